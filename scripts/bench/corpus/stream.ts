import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export type Files = Iterable<readonly [path: string, text: string]>;

export interface NewCommit {
  branch: string;
  /** Marks of earlier commits. */
  parents: string[];
  message: string;
  files: Files;
  author?: string;
}

const PERSON = "Example <example@fieldwork.invalid>";
const START = Date.UTC(2025, 0, 1);
const STEP_MS = 3_600_000;

/** Feeds commits to one `git fast-import`, an hour apart from a fixed date, so that their ids never change. */
export class Stream {
  readonly #git;
  readonly #replies;
  #marks = 0;

  constructor(cwd: string) {
    this.#git = spawn("git", ["fast-import", "--quiet"], { cwd, stdio: ["pipe", "pipe", "inherit"] });
    this.#replies = createInterface({ input: this.#git.stdout })[Symbol.asyncIterator]();
  }

  get now(): Date {
    return new Date(START + this.#marks * STEP_MS);
  }

  /** Returns the commit's mark. */
  async commit({ branch, parents, message, files, author = PERSON }: NewCommit): Promise<string> {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const [mark, stamp] = [`:${++this.#marks}`, `${author} ${this.now.getTime() / 1000} +0000`];
    const ancestry = parents.map((parent, at) => `${at === 0 ? "from" : "merge"} ${parent}\n`).join("");
    await this.#send(`commit refs/heads/${branch}\nmark ${mark}\ncommitter ${stamp}\n${data(message)}${ancestry}`);
    for (const [path, text] of files) await this.#send(`M 100644 inline ${path}\n${data(text)}`);
    await this.#send("\n");
    return mark;
  }

  async idOf(mark: string): Promise<string> {
    await this.#send(`get-mark ${mark}\n`);
    return String((await this.#replies.next()).value);
  }

  async close(): Promise<void> {
    this.#git.stdin.end();
    const [status] = await once(this.#git, "close");
    if (status !== 0) throw new Error("git fast-import failed.");
  }

  async #send(text: string): Promise<void> {
    if (!this.#git.stdin.write(text)) await once(this.#git.stdin, "drain");
  }
}
