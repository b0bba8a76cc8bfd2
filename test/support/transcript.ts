import { expect } from "vitest";
import type { Sandbox } from "./sandbox.ts";

/** Each kind of random name, and where it can be recognised. */
const NAMES = {
  trip: /\b\d{8}-[a-z]+-[a-z0-9]{6}\b/g,
  run: /\b\d{8}-[a-z0-9]{6}\b/g,
  suffix: /(?<=^Added \S+-)[a-z0-9]{6}\b/gm,
  hash: /\b(?!ed25519)[0-9a-f]{7,40}\b/g,
};

/** Replaces what differs each time. Names are numbered, so that a snapshot still shows which two are the same. */
export function normalised(session: string): string {
  let text = session
    .replace(/\b\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?/g, "[date]")
    .replace(/\b\d+00 times/g, "[many] times")
    .replace(/\b\d+(\.\d+)? m?s\b/g, "[duration]");
  for (const [label, pattern] of Object.entries(NAMES))
    for (const [at, name] of [...new Set(text.match(pattern))].entries())
      text = text.replaceAll(name, `[${label} ${at + 1}]`);
  return text;
}

/** A session at a shell: each command line, all that it printed, and its exit code unless that is 0. */
export class Transcript {
  readonly #repo: Sandbox;
  readonly #entries: string[] = [];

  constructor(repo: Sandbox) {
    this.#repo = repo;
  }

  /** Types each command line. Double quotes keep words together. */
  type(...lines: string[]): this {
    for (const line of lines) {
      const [program = "", ...args] = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
      const { status, stdout, stderr } =
        program === "fieldwork" ? this.#repo.run(...args) : this.#repo.exec(program, args);
      const errors = stderr && `--- stderr ---\n${stderr}`;
      this.#entries.push(`$ ${line}\n${stdout}${errors}${status === 0 ? "" : `[exit ${status}]\n`}`);
    }
    return this;
  }

  /** Compares the session to a text file beside the test. */
  expectToMatch(name: string): Promise<void> {
    return expect(normalised(this.#entries.join("\n"))).toMatchFileSnapshot(`${name}.txt`);
  }
}
