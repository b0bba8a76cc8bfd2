import * as z from "zod";
import type { Chunk, ScopeResult } from "./chunk.ts";
import type { DriftEvidence, DriftFinding } from "./drift.ts";
import { isTooDeep, LIMITS, TOO_DEEP } from "./limits.ts";

/** A name that a dispatch may give to something new. */
export const newName = z
  .string()
  .min(1)
  .max(LIMITS.idChars)
  .regex(/^[^\p{Cc}\p{Cs}\s]([^\p{Cc}\p{Cs}]*[^\p{Cc}\p{Cs}\s])?$/u, "must be one line with no space at either end")
  .normalize("NFC");
export const newId = newName.refine(
  (text) => text.split("/").every((segment) => !/^\.{0,2}$/.test(segment)),
  'must have no part that is empty, "." or ".."',
);
/** Looser than `newId`: existing ids and names come from people's file names, and only the field knows which exist. */
const id = z.string().min(1).max(LIMITS.referenceChars).normalize("NFC");
const ids = z.array(id).max(LIMITS.chunksPerApply);
const messageText = z.string().trim().min(1).max(LIMITS.messageChars);
const data = z.record(z.string(), z.unknown()).refine((value) => !isTooDeep(value), TOO_DEEP);
const line = z.string().regex(/^[^\r\n]*$/, "must be one line");
const count = z.int().nonnegative();

const spec = z.strictObject({
  ordered: z.boolean().optional(),
  accepts: z.array(id).optional(),
  required: z.array(newName).optional(),
  unique: z.array(newName).optional(),
  propagate: z.boolean().optional(),
});

const declaredPlacement = z.strictObject({
  scope_id: id,
  type: z.enum(["instance", "relates"]),
  seq: z.int().optional(),
  kind: newName.optional(),
  why: z.string().optional(),
  quotes: z.array(z.string()).optional(),
  score: z.number().optional(),
  removed: z.boolean().optional(),
});

/** Zod silently drops a `__proto__` key, so it is refused before the object is parsed. */
const body = z
  .unknown()
  .refine((value) => !Object.hasOwn(Object(value), "__proto__"), 'must not have the key "__proto__"')
  .pipe(z.looseObject({ text: z.string().optional() }));

const declaredChunk = z.strictObject({
  id: id.optional(),
  /** A content key: chunks made with the same key in the same field are one chunk, whichever run made them. */
  key: z.string().min(1).optional(),
  name: id.optional(),
  spec: spec.optional(),
  body: body.optional(),
  removed: z.boolean().optional(),
  placements: z.array(declaredPlacement).max(LIMITS.chunksPerApply).optional(),
});

export const declaration = z.object({ chunks: z.array(declaredChunk).max(LIMITS.chunksPerApply) });

/** The arguments of each operation. A request is one of these beside `id` and `op`. */
export const REQUESTS = {
  scope: z.object({
    scopes: ids,
    not: ids.optional(),
    deep: z.boolean().optional(),
    limit: count.optional(),
    offset: count.optional(),
  }),
  search: z.object({ query: z.string(), limit: count.optional() }),
  apply: z.object({ declaration }),
  drift: z.object({}),
  edit: z.object({
    /** Relative to the top of the repository, as in a finding. */
    file: z
      .string()
      .max(LIMITS.referenceChars)
      .refine((path) => path.split("/").every((part) => !/^\.{0,2}$|\0/.test(part)), "must be a plain path"),
    line: z.int().positive(),
    /** The whole line as it stands, and as it should read. */
    from: line,
    to: line,
    subject: messageText,
    why: z.string().optional(),
    /** The words that it makes a link. With a `why`, a review shows such an edit as a fix. */
    linked: line.optional(),
  }),
  locate: z.object({ ids: z.array(z.string().max(LIMITS.referenceChars)) }),
  dispatch: z.object({
    /** An invocable's name, or an agent's. */
    invocable: newName,
    args: z
      .object({
        /** A chunk that exists may be given as its id alone. */
        chunks: z
          .array(z.union([declaredChunk, z.string().min(1)]))
          .max(LIMITS.chunksPerApply)
          .optional(),
        /** Each boundary defaults to the parent's. */
        readBoundary: ids.optional(),
        writeBoundary: ids.optional(),
        /** In milliseconds. It can only shorten the invocable's own. */
        timeout: z.int().positive().optional(),
        /** The child's task, which it finds in the body of its own scope. */
        instruction: messageText.optional(),
        /** Rules in prose for this request, which pass down to whatever it requests in turn. */
        guidelines: z.array(messageText).optional(),
        /** The guidelines also bind every pattern that the agent creates from now on. */
        remember: z.boolean().optional(),
      })
      .default({}),
  }),
  await: z.object({ dispatches: ids }),
  cancel: z.object({ dispatches: ids }),
  embed: z.object({ texts: z.array(z.string()).max(LIMITS.textsPerModelCall) }),
  judge: z.object({ pairs: z.array(z.object({ a: z.string(), b: z.string() })).max(LIMITS.textsPerModelCall) }),
  complete: z.object({
    system: z.string().max(LIMITS.promptChars).optional(),
    prompt: z.string().min(1).max(LIMITS.promptChars),
    /** A JSON Schema that the reply must satisfy. */
    schema: data.optional(),
    max_tokens: z.int().positive().optional(),
    /** Set when writing a pattern: the agent's remembered guidelines then go into the system prompt too. */
    creating: z.boolean().optional(),
  }),
  threshold: z.object({ kind: newName, base: z.number().min(0).max(1) }),
  wait: z.object({ since: z.string(), scopes: ids.optional(), after: newName.optional() }),
  progress: z.object({
    message: z.string().max(200),
    done: count.optional(),
    total: count.optional(),
    /** It is printed on a line of its own, which stays. */
    notice: z.boolean().optional(),
  }),
  cache: z.object({ key: newName, text: z.string().optional() }),
  match: z.object({ text: z.string(), limit: count.optional() }),
  use: z.object({ pattern: newName, instruction: z.string() }),
  policies: z.object({}),
  vet: z.object({ texts: z.array(z.string()).max(LIMITS.textsPerModelCall), creating: z.boolean().optional() }),
  propose: z.object({
    text: messageText,
    explanation: messageText.optional(),
    name: newName.optional(),
    agents: z.array(newName).optional(),
    /** Front matter, such as `{paths: {deny: ["src"]}}`. */
    rules: data.optional(),
    amend: z.boolean().optional(),
  }),
  refuse: z.object({ reason: messageText }),
  ask: z.object({ question: messageText }),
  escalate: z.object({ reason: messageText }),
  send: z.object({
    /** Agents, dispatches, or `requester`. With a `conversation`, they join it. */
    to: z.union([newName, z.array(newName).max(LIMITS.participants)]).optional(),
    conversation: z.string().optional(),
    text: messageText,
    off_record: z.boolean().optional(),
  }),
  receive: z.object({ wait: z.boolean().optional() }),
  recall: z.object({ query: z.string().max(LIMITS.referenceChars).optional(), limit: count.optional() }),
  conclude: z.object({ view: messageText.optional() }),
};

export type OpName = keyof typeof REQUESTS;
export type Request<Op extends OpName> = z.infer<(typeof REQUESTS)[Op]>;
export type Declaration = z.infer<typeof declaration>;
export type DeclaredChunk = z.infer<typeof declaredChunk>;
export type DeclaredPlacement = z.infer<typeof declaredPlacement>;

export interface ApplyResult {
  /** The commit that holds the write, or the dispatch's latest commit when nothing was written. */
  commit: { id: string; parent_id: string | null; timestamp: string; dispatch_id: string };
  chunks: { id: string; created: boolean }[];
  /** Why nothing was written: the field says this already, a reviewer rejected it, or a chunk was edited since it was read. */
  skipped?: "unchanged" | "rejected" | "outdated";
}

/** Probabilities that `b` contradicts, follows from, or is independent of `a`. They add up to 1. */
export interface Judgement {
  contradiction: number;
  entailment: number;
  neutral: number;
}

/** A message between agents. If `to` is empty, it is addressed to the person, or is a submitted view. */
export interface Message {
  id: string;
  conversation: string;
  kind: "message" | "request" | "refusal" | "question" | "escalation" | "view";
  from: string;
  to: string[];
  text: string;
  on_record: boolean;
  run: string;
  dispatch: string;
  at: string;
}

/** The id of the note that contains a line, if there is one and it is readable. */
interface InNote {
  chunk?: string;
}

export interface Results {
  scope: ScopeResult;
  search: Chunk[];
  apply: ApplyResult;
  drift: { findings: (Omit<DriftFinding, "evidence"> & InNote & { evidence: (DriftEvidence & InNote)[] })[] };
  edit: Omit<ApplyResult, "chunks">;
  locate: { files: Record<string, string> };
  dispatch: { dispatch: string };
  /** Each dispatch's own scope, whose body also holds its `status`, the `reason` if it failed, and any `reply`. */
  await: Record<string, ScopeResult>;
  cancel: Record<string, never>;
  /** Each vector is unit-length little-endian float32, in base64. `model` is `lexical` when no model answered. */
  embed: { model: string; vectors: string[] };
  judge: { model: string; judgements: Judgement[] };
  /** `value` is the reply as data, when a schema was given. */
  complete: { model: string; text: string; value?: unknown };
  /** The minimum score for a finding of that kind in this field now, derived from the invocable's own `base`. */
  threshold: { threshold: number };
  /**
   * The readable chunks that others have written, placed or removed since. `quiet` means that there are none, and
   * that every other dispatch has ended or is waiting too; under `watch`, the field is never quiet.
   */
  wait: { quiet: boolean; head: string; changed: string[]; removed: string[] };
  progress: Record<string, never>;
  /** What this built-in last stored under the key, with the same model and rights. */
  cache: { text?: string };
  /** The best of the patterns that this agent may use. `pattern` is null when none fits. */
  match: { pattern: string | null; candidates: { name: string; score: number; why: string; description: string }[] };
  /** A pattern's steps, and the text files of its folder. Asking for them counts as a use. */
  use: { name: string; description: string; text: string; resources: { path: string; text: string }[] };
  /** What binds this dispatch. `prompt` is what the engine puts before the system prompt of each `complete`. */
  policies: {
    agent: string;
    requesters: string[];
    roles: string[];
    policies: { id: string; statement: string; text: string; enforced: string[]; origin: string; from?: string }[];
    guidelines: { text: string; from: string; remembered?: string }[];
    prompt: string;
  };
  /** Passages that seem to go against a policy or a guideline. `source` is the text's index. */
  vet: { breaches: { policy: string; rule: string; source: string; passage: string; score: number; why: string }[] };
  propose: {
    policy: string;
    file: string;
    findings: { severity: string; code: string; message: string; quotes: string[]; other?: string }[];
  };
  refuse: Record<string, never>;
  ask: Record<string, never>;
  escalate: Record<string, never>;
  send: { message: string; conversation: string; to: string[] };
  /** `quiet` means that nothing will come: every other dispatch has ended or is waiting too. */
  receive: { messages: Message[]; quiet: boolean };
  /** The latest recorded messages that this agent sent or received, oldest first. */
  recall: { messages: Message[]; total: number };
  /** The views of the agents that this one was blind to. */
  conclude: { views: Message[]; head: string };
}
