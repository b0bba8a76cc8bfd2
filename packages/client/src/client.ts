import type { Readable, Writable } from "node:stream";
import {
  type ApplyResult,
  type Chunk,
  type Declaration,
  type ErrorCode,
  FieldworkError,
  Lines,
  type Message,
  type OpName,
  type Request,
  type Results,
  type ScopeResult,
} from "@fieldwork/core";

export type * from "@fieldwork/core/chunk";
export type {
  ApplyResult,
  Declaration,
  DeclaredChunk,
  DeclaredPlacement,
  Judgement,
  Message,
} from "@fieldwork/core/protocol";
export { dot } from "@fieldwork/core/vector";
export { FieldworkError };

interface Reply {
  id: number;
  result?: unknown;
  error?: { code: ErrorCode; message: string };
}

const CLOSED = { code: "DISPATCH_FAILED", message: "The engine closed the connection." } as const;

/** An invocable's side of the protocol. Requests may overlap; an error reply rejects with a `FieldworkError`. */
export class Client {
  /** The id of this dispatch, which is also a scope of its own. */
  readonly dispatchId: string;
  readonly #output: Writable;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #lastId = 0;
  #isClosed = false;

  constructor(dispatchId: string, input: Readable, output: Writable) {
    this.dispatchId = dispatchId;
    this.#output = output;
    const lines = new Lines();
    input
      .setEncoding("utf8")
      .on("data", (text: string) => {
        for (const line of lines.add(text)) {
          const reply: Reply = JSON.parse(line);
          this.#waiting.get(reply.id)?.(reply);
        }
      })
      .on("end", () => {
        this.#isClosed = true;
        for (const [id, settle] of this.#waiting) settle({ id, error: CLOSED });
      });
  }

  request<Op extends OpName>(op: Op, args: Request<Op>): Promise<Results[Op]> {
    if (this.#isClosed) return Promise.reject(new FieldworkError(CLOSED.code, CLOSED.message));
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ result, error }) => {
        this.#waiting.delete(id);
        if (error) reject(new FieldworkError(error.code, error.message));
        else resolve(result as Results[Op]);
      });
      this.#output.write(`${JSON.stringify({ id, op, ...args })}\n`);
    });
  }

  /** The chunks placed on every one of `scopes`. */
  scope(scopes: string[], options: Omit<Request<"scope">, "scopes"> = {}): Promise<ScopeResult> {
    return this.request("scope", { scopes, ...options });
  }

  search(query: string, limit?: number): Promise<Chunk[]> {
    return this.request("search", { query, limit });
  }

  /** Writes all of a declaration as one commit, or none of it. */
  apply(declaration: Declaration): Promise<ApplyResult> {
    return this.request("apply", { declaration });
  }

  /** The lines that no longer hold, in the documents that this dispatch may read. */
  async drift(): Promise<Results["drift"]["findings"]> {
    return (await this.request("drift", {})).findings;
  }

  /** Replaces one line of a document as one commit, and keeps every other byte. */
  edit(edit: Request<"edit">): Promise<Results["edit"]> {
    return this.request("edit", edit);
  }

  /** The file of each chunk that has one, from the top of the repository, as `edit` takes it. */
  async locate(ids: string[]): Promise<Results["locate"]["files"]> {
    return (await this.request("locate", { ids })).files;
  }

  /** Starts a child, whose rights are never wider than this dispatch's. Resolves to its id at once. */
  async dispatch(invocable: string, args: Request<"dispatch">["args"] = {}): Promise<string> {
    return (await this.request("dispatch", { invocable, args })).dispatch;
  }

  /** Resolves to each child's own scope once all of them have ended. */
  await(dispatches: string[]): Promise<Results["await"]> {
    return this.request("await", { dispatches });
  }

  async cancel(dispatches: string[]): Promise<void> {
    await this.request("cancel", { dispatches });
  }

  async embed(texts: string[]): Promise<{ model: string; vectors: Float32Array[] }> {
    const { model, vectors } = await this.request("embed", { texts });
    // The copy gives each vector a buffer of its own: a pooled Buffer may start off a 4-byte boundary.
    const decode = (vector: string): Float32Array =>
      new Float32Array(new Uint8Array(Buffer.from(vector, "base64")).buffer);
    return { model, vectors: vectors.map(decode) };
  }

  judge(pairs: { a: string; b: string }[]): Promise<Results["judge"]> {
    return this.request("judge", { pairs });
  }

  /** Needs a completion model; see `canComplete`. */
  complete(request: Request<"complete">): Promise<Results["complete"]> {
    return this.request("complete", request);
  }

  /** The minimum score for a finding of this kind: `base`, adjusted by reviewers' verdicts and raised by open trips. */
  async threshold(kind: string, base: number): Promise<number> {
    return (await this.request("threshold", { kind, base })).threshold;
  }

  /** Resolves when somebody else has changed something in `scopes` after `since`, the `head` of an earlier reply. */
  wait(since: string, scopes?: string[]): Promise<Results["wait"]> {
    return this.request("wait", { since, scopes });
  }

  /** Resolves once the siblings that run `invocable` have ended or are waiting, with what has changed after `since`. */
  waitFor(invocable: string, since: string): Promise<Results["wait"]> {
    return this.request("wait", { since, after: invocable });
  }

  async progress(message: string, done?: number, total?: number): Promise<void> {
    await this.request("progress", { message, done, total });
  }

  /** Tells the person something that stays on the screen. */
  async notify(message: string): Promise<void> {
    await this.request("progress", { message, notice: true });
  }

  /** Stores `text` for later runs, or without one gives what was stored. Only a built-in may. */
  async cache(key: string, text?: string): Promise<string | undefined> {
    return (await this.request("cache", { key, text })).text;
  }

  /** The policies and guidelines that bind this dispatch, and where each came from. */
  policies(): Promise<Results["policies"]> {
    return this.request("policies", {});
  }

  /** The passages in these texts that seem to breach this dispatch's policies or guidelines. */
  async vet(texts: string[], creating?: boolean): Promise<Results["vet"]["breaches"]> {
    return (await this.request("vet", { texts, creating })).breaches;
  }

  /** Puts a policy on this dispatch's branch. It binds nobody until a person approves it. */
  propose(policy: Request<"propose">): Promise<Results["propose"]> {
    return this.request("propose", policy);
  }

  /** Refuses the request that started this dispatch. Exit afterwards. */
  async refuse(reason: string): Promise<void> {
    await this.request("refuse", { reason });
  }

  /** Answers the request with a question. Exit afterwards: the requester may ask again. */
  async ask(question: string): Promise<void> {
    await this.request("ask", { question });
  }

  /** Hands the request to the person. */
  async escalate(reason: string): Promise<void> {
    await this.request("escalate", { reason });
  }

  send(message: Request<"send">): Promise<Results["send"]> {
    return this.request("send", message);
  }

  /** The messages that arrived since the last call. With `wait`, an empty result means that no more will arrive. */
  async receive(wait?: boolean): Promise<Message[]> {
    return (await this.request("receive", { wait })).messages;
  }

  /** The recorded messages that this agent sent or received, in this run and in earlier ones. */
  async recall(query?: string, limit?: number): Promise<Message[]> {
    return (await this.request("recall", { query, limit })).messages;
  }

  /** Submits this agent's view. Resolves to the views of the agents that it is blind to, once all have submitted. */
  async conclude(view?: string): Promise<Message[]> {
    return (await this.request("conclude", { view })).views;
  }

  /** The pattern of this agent's library that fits an instruction, if one does. */
  match(text: string, limit?: number): Promise<Results["match"]> {
    return this.request("match", { text, limit });
  }

  /** Fetches a pattern's steps. The review of this dispatch's work then counts in the pattern's track record. */
  use(pattern: string, instruction: string): Promise<Results["use"]> {
    return this.request("use", { pattern, instruction });
  }

  /** What was asked of this dispatch, if anything was. */
  async instruction(): Promise<string | undefined> {
    const { instruction } = await this.#record();
    return instruction === undefined ? undefined : String(instruction);
  }

  /** The field that this dispatch was started on. */
  async field(): Promise<string> {
    return String((await this.#record()).field);
  }

  /** Whether the user chose a model that can complete. */
  async canComplete(): Promise<boolean> {
    return (await this.#record()).completes === true;
  }

  async #record(): Promise<Chunk["body"]> {
    return (await this.scope([this.dispatchId], { limit: 0 })).scope[0]?.body ?? {};
  }
}

/** Runs `work` as this process's dispatch, then lets the process end. An uncaught `FieldworkError` fails it. */
export async function invocable(work: (client: Client) => Promise<void>): Promise<void> {
  try {
    await work(new Client(process.argv.at(-1) ?? "", process.stdin, process.stdout));
  } catch (error) {
    if (!(error instanceof FieldworkError)) throw error;
    // The user sees the end of the log, so print one line and no stack. Exiting stops anything `work` left running.
    await new Promise((flushed) =>
      process.stderr.write(`${error.code}: ${error.message.replace(/\s*\n\s*/g, " ")}\n`, flushed),
    );
    process.exit(1);
  } finally {
    process.stdin.destroy();
  }
}
