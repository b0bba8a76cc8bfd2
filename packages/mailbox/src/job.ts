import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { jsonIn } from "@fieldwork/core";
import { isHeld, namesIn, Repository, replaceFile, textIn } from "@fieldwork/git";
import * as z from "zod";

const STALE_MS = 24 * 3_600_000;

const data = z.record(z.string(), z.unknown());

const originSchema = z.union([
  z.object({
    cwd: z.string(),
    /** The words after `fieldwork`, and the folder in which they were typed. */
    args: z.array(z.string()),
    typedIn: z.string(),
  }),
  /** `party` stands for the connected agent and its reading rights. */
  z.object({ cwd: z.string(), tool: z.string(), input: data, party: z.string() }),
]);
const headSchema = z.object({ origin: originSchema, env: z.record(z.string(), z.string()) });
const requestSchema = z.object({ system: z.string(), prompt: z.string(), schema: data.optional(), at: z.number() });
/** What a command printed: `json` with `--json`, and otherwise `text`, or `error` on standard error. */
const resultSchema = z.object({ code: z.int(), json: z.array(data), text: z.string(), error: z.string().optional() });

export type Origin = z.infer<typeof originSchema>;
export type Head = z.infer<typeof headSchema>;
export type PostedRequest = z.infer<typeof requestSchema>;
export type OpenRequest = PostedRequest & { id: string };
export type Result = Omit<z.infer<typeof resultSchema>, "json"> & { json: object[] };

/** `waiting`: its process waits for answers. `expired`: it gave up. `delivered`: somebody has seen its result. */
type Mark = "waiting" | "expired" | "delivered";

export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);

/** Each worktree has its own. Outside a repository, as for `compare`, it lies in the user's cache. */
export async function mailboxOf(cwd: string): Promise<string> {
  const repository = await Repository.find(cwd).catch(() => undefined);
  if (repository) return join(repository.localDir, "mailbox");
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fieldwork", "mailbox", digest(cwd));
}

/** One command or tool call that needs the agent, through all its attempts. Each fact is a file, so writers need no lock. */
export class Job {
  readonly folder: string;

  constructor(
    mailbox: string,
    readonly id: string,
  ) {
    this.folder = join(mailbox, id);
  }

  /** The newest first. Those that nobody has touched for a day are deleted. */
  static allIn(mailbox: string): Job[] {
    const jobs = namesIn(mailbox).flatMap((id) => (/^[\da-f]{8}$/.test(id) ? new Job(mailbox, id) : []));
    for (const job of jobs) if (Date.now() - job.touchedAt > STALE_MS && !job.isAlive) job.#remove("");
    return jobs.filter(({ head }) => head).sort((a, b) => b.touchedAt - a.touchedAt);
  }

  path(name: "lock" | "starting" | "input" | "log"): string {
    return join(this.folder, name);
  }

  get head(): Head | undefined {
    return this.#read("job.json", headSchema);
  }

  get result(): Result | undefined {
    return this.#read("result.json", resultSchema);
  }

  get isAlive(): boolean {
    return existsSync(this.path("lock")) && isHeld(this.path("lock"));
  }

  get touchedAt(): number {
    const times = ["", "requests", "answers"].map(
      (name) => statSync(join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    );
    return Math.max(...times);
  }

  /** Answers stay from one attempt to the next. What is still needed of the rest is asked again. */
  begin(head: Head): void {
    for (const name of ["requests", "result.json", "waiting", "expired", "delivered"]) this.#remove(name);
    replaceFile(join(this.folder, "job.json"), JSON.stringify(head));
  }

  /** After an error the answers stay, since they may not have reached the cache. */
  finish(result: Result): void {
    replaceFile(join(this.folder, "result.json"), JSON.stringify(result));
    for (const name of ["requests", "input", ...(result.error ? [] : ["answers"])]) this.#remove(name);
  }

  mark(mark: Mark): void {
    mkdirSync(join(this.folder, mark), { recursive: true });
  }

  is(mark: Mark): boolean {
    return existsSync(join(this.folder, mark));
  }

  post(id: string, request: PostedRequest): void {
    replaceFile(join(this.folder, "requests", id), JSON.stringify(request));
  }

  withdraw(id: string): void {
    this.#remove(join("requests", id));
  }

  request(id: string): PostedRequest | undefined {
    return this.#read(join("requests", id), requestSchema);
  }

  /** In the order in which they were asked. */
  open(): OpenRequest[] {
    const answered = this.answered();
    return namesIn(join(this.folder, "requests"))
      .flatMap((id) => {
        const request = id.startsWith(".") || answered.has(id) ? undefined : this.request(id);
        return request ? { id, ...request } : [];
      })
      .sort((a, b) => a.at - b.at);
  }

  answered(): Set<string> {
    return new Set(namesIn(join(this.folder, "answers")));
  }

  /** Empty if there is none. */
  answer(id: string): string {
    return textIn(join(this.folder, "answers", id));
  }

  keep(id: string, text: string): void {
    replaceFile(join(this.folder, "answers", id), text);
  }

  #read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    return schema.safeParse(jsonIn(textIn(join(this.folder, name)))).data;
  }

  #remove(name: string): void {
    rmSync(join(this.folder, name), { recursive: true, force: true });
  }
}
