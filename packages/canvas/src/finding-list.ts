import { spawn } from "node:child_process";
import { constants, setPriority } from "node:os";
import { text } from "node:stream/consumers";
import { FieldworkError, jsonIn } from "@fieldwork/core";
import type { Decision, OpenFinding } from "@fieldwork/findings/finding";
import type { OpenFindings } from "@fieldwork/findings/open";
import { type Settled, settle, type Undo } from "@fieldwork/findings/settle";
import type { Repository } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { OFFLINE } from "@fieldwork/git/history/partial-clone";
import type { Saved } from "@fieldwork/workspace/edits/save";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { failed } from "./run-spawner.ts";

const printed = z.union([failed, z.custom<OpenFindings>((value) => Array.isArray(Object(value).findings))]);

/** The open findings as pages were shown them, and the decisions that were made on them. */
export class FindingList {
  readonly #shown = new Map<string, OpenFinding>();
  readonly #undos = new Map<string, Undo>();
  readonly #closing = new AbortController();
  #reading: Promise<unknown> = Promise.resolve();
  #next: Promise<OpenFindings> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly engine: string,
  ) {}

  /** A search takes seconds in a large repository. So it is a process of its own, which gives way to the person's commits. */
  async find(at?: string): Promise<OpenFindings> {
    const { signal } = this.#closing;
    const args = [this.engine, "--json", "findings", ...(at ? ["--at", at] : [])];
    const child = spawn(process.execPath, args, {
      cwd: this.repository.root,
      stdio: ["ignore", "pipe", "ignore"],
      signal,
    });
    child.on("error", (error) => child.stdout.destroy(error));
    if (child.pid) setPriority(child.pid, constants.priority[at ? "PRIORITY_LOW" : "PRIORITY_BELOW_NORMAL"]);
    const { data } = printed.safeParse(jsonIn(await text(child.stdout)));
    if (data && "findings" in data) return data;
    throw new FieldworkError("DISPATCH_FAILED", data?.error.message ?? "The search for findings stopped.", {
      hint: data ? data.error.hint : "`fieldwork findings` shows why.",
    });
  }

  /** What is open now. Those who ask while a search is under way share the next one. */
  read(): Promise<OpenFindings> {
    this.#next ??= this.#reading.then(async () => {
      this.#next = undefined;
      const found = await this.find();
      for (const finding of found.findings) this.#shown.set(finding.id, finding);
      return found;
    });
    this.#reading = this.#next.catch(() => undefined);
    return this.#next;
  }

  /** A file that a finding is about. No other can be read this way. */
  async document(id: string, file: string): Promise<{ file: string; text: string }> {
    const { sides, evidence } = await this.#named(id);
    const bytes =
      [...sides, ...evidence].some((each) => each.file === file) && readWorkingFile(this.repository.within(""), file);
    if (!bytes) throw new FieldworkError("NOT_FOUND", `This finding has no file ${file} on the disk.`);
    return { file, text: bytes.toString() };
  }

  /** Who last changed a line of such a file, and when, in seconds. */
  async authorOf(id: string, file: string, line: number): Promise<{ author?: string; time?: number }> {
    await this.document(id, file);
    const { stdout } = await this.repository
      .within("")
      .git.attempt(["blame", "--porcelain", "-w", `-L${line},${line}`, "--", file], { env: OFFLINE });
    const [, author, time] = /^author (.*)\n.*\nauthor-time (\d+)/m.exec(stdout) ?? [];
    return author ? { author, time: Number(time) } : {};
  }

  /** `undo` names the decision to `undo`. */
  async settle(id: string, decision: Decision, commit: boolean): Promise<Settled & { undo: string }> {
    const finding = await this.#named(id);
    const { settled, undo } = await inAnyCheckout(this.repository.root, (workspace) =>
      settle(workspace, finding, decision, { commit }),
    );
    const name = crypto.randomUUID();
    this.#undos.set(name, undo);
    return { ...settled, undo: name };
  }

  async undo(name: string): Promise<Saved> {
    const undo = this.#undos.get(name);
    if (!undo)
      throw new FieldworkError(
        "NOT_FOUND",
        "This decision was made before the server last started, or is undone already.",
        {
          hint: "`git revert` takes a commit back.",
        },
      );
    const undone = await inAnyCheckout(this.repository.root, undo);
    this.#undos.delete(name);
    return undone;
  }

  close(): void {
    this.#closing.abort();
  }

  async #named(id: string): Promise<OpenFinding> {
    // A page may outlive its server.
    if (!this.#shown.has(id)) await this.read();
    const finding = this.#shown.get(id);
    if (finding) return finding;
    throw new FieldworkError("NOT_FOUND", "This finding is no longer open.");
  }
}
