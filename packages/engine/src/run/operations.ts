import { FieldworkError } from "@fieldwork/core/errors";
import { type Operation, REQUESTS, type Request, type Results } from "@fieldwork/core/protocol";
import { intersect, present } from "@fieldwork/core/scope";
import type { Commit } from "@fieldwork/store/git/history";
import type { Writer } from "@fieldwork/store/git/writer";
import { search } from "@fieldwork/store/index/search";
import type * as z from "zod";
import type { MeteredModels } from "./models.ts";
import type { Quiet } from "./quiet.ts";
import type { DispatchRecord } from "./record.ts";
import { admit, readableId } from "./references.ts";
import type { Member, SharedField } from "./shared-field.ts";

/** What an operation works with: the run's shared parts, and the dispatch that asked. */
export interface Session {
  member: Member;
  record: DispatchRecord;
  shared: SharedField;
  writer: Writer;
  models: MeteredModels;
  quiet: Quiet;
  /** The commit that the run started from. */
  start: string;
  report(progress?: Request<"progress">): void;
  /** Runs `work` off the dispatch's clock. */
  idle<T>(work: Promise<T>): Promise<T>;
}

const DEFAULT_SEARCH_LIMIT = 100;

function idOf({ writer, start }: Session, commit: Commit | undefined): Promise<string> | string {
  return commit ? writer.durable(commit) : start;
}

/** Each handler reads or writes the field before its first `await`, so requests take effect in the order sent. */
const HANDLERS: { [Op in Operation]: (session: Session, request: Request<Op>) => Promise<Results[Op]> } = {
  async scope(session, query) {
    const { shared, member } = session;
    const ids = (references: string[] = []): string[] =>
      references.map((reference) => readableId(shared.field, shared.accessOf(member), reference));
    const result = intersect(shared.viewOf(member), { ...query, scopes: ids(query.scopes), not: ids(query.not) });
    return { ...result, head: await idOf(session, shared.latest) };
  },

  async search({ shared, member }, { query, limit = DEFAULT_SEARCH_LIMIT }) {
    const view = shared.viewOf(member);
    return present(view, search(view, query, limit));
  },

  async apply(session, { declaration }) {
    const { shared, member, writer, record, quiet } = session;
    const { commit: made, ...outcome } = shared.apply(
      member,
      admit(shared.field, shared.accessOf(member), member.id, declaration.chunks),
    );
    if (outcome.skipped === "rejected") record.rejected_before = (record.rejected_before ?? 0) + 1;
    if (made) {
      record.commits++;
      quiet.wrote();
      session.report();
    }
    const own = writer.history.commitsOf(member.branch);
    const [commit, parent] = [own.at(-1), own.at(-2)];
    // A write that changed nothing may still rest on a sibling's, which has to be safe before this is acknowledged.
    const [id, parentId] = await Promise.all([commit, parent, shared.latest].map((each) => idOf(session, each)));
    const timestamp = new Date(commit ? commit.time * 1000 : Date.now()).toISOString();
    return {
      commit: { id: id ?? "", parent_id: commit ? (parentId ?? null) : null, timestamp, dispatch_id: member.id },
      ...outcome,
    };
  },

  async embed({ models }, { texts }) {
    const { model, vectors } = await models.embed(texts);
    return {
      model,
      vectors: vectors.map(({ buffer, byteOffset, byteLength }) =>
        Buffer.from(buffer, byteOffset, byteLength).toString("base64"),
      ),
    };
  },

  judge: ({ models }, { pairs }) => models.judge(pairs),

  complete: ({ models }, request) => models.complete(request),

  async wait(session, { since }) {
    const { shared, quiet, member } = session;
    const seen = shared.latest;
    const moved = (await idOf(session, seen)) !== since || shared.latest !== seen;
    const isQuiet = !moved && (await session.idle(quiet.wait(member.id)));
    return { quiet: isQuiet, changed: [], removed: [], head: await idOf(session, shared.latest) };
  },

  async progress(session, progress) {
    session.report(progress);
    return {};
  },
};

const SCHEMAS: { [Op in Operation]: z.ZodType<Request<Op>> } = REQUESTS;

const isOperation = (op: unknown): op is Operation => typeof op === "string" && Object.hasOwn(HANDLERS, op);

export async function perform(session: Session, op: unknown, request: unknown): Promise<unknown> {
  if (isOperation(op)) return handle(session, op, request);
  throw new FieldworkError("INVALID_REQUEST", `\`op\` must be one of ${Object.keys(HANDLERS).join(", ")}.`);
}

function handle<Op extends Operation>(session: Session, op: Op, request: unknown): Promise<Results[Op]> {
  const parsed = SCHEMAS[op].safeParse(request);
  if (parsed.success) return HANDLERS[op](session, parsed.data);
  const [issue] = parsed.error.issues;
  throw new FieldworkError("INVALID_REQUEST", `${op}: ${issue?.path.join(".")}: ${issue?.message}`);
}
