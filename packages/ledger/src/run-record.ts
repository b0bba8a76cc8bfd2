import { FieldworkError, jsonIn, MiB, redact } from "@fieldwork/core";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { unlessMalformed } from "@fieldwork/store/format/text";
import { writeChunk } from "@fieldwork/store/format/write";
import { type Data, isData } from "@fieldwork/store/format/yaml";
import { decisionSchema } from "@fieldwork/tripwires/confidence";
import * as z from "zod/mini";
import { driftFinding } from "./drift-finding.ts";
import { runRecordPath } from "./names.ts";

const commitId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));

export const DISPATCH_STATUSES = ["pending", "running", "completed", "failed", "parked"] as const;
export const RUN_STATUSES = ["running", "completed", "failed"] as const;

/** `unanswered` requests were left behind when a process ended. `writes` are the commits that it was told of. */
const turns = z.object({ requests: z.number(), replies: z.number(), unanswered: z.number(), writes: z.number() });

const dispatchRecord = z.object({
  id: z.string().check(z.regex(/^[0-9a-z-]+$/)),
  invocable: z.string(),
  branch: z.string(),
  status: z.enum(DISPATCH_STATUSES),
  commits: z.number(),
  turns: z.optional(turns),
  /** A hash of the code that it loaded. */
  code: z.optional(z.string()),
  /** The agent that it worked as, where that is not the invocable's name. */
  agent: z.optional(z.string()),
  pattern: z.optional(z.string()),
  /** Its answer to a request that it did not carry out. */
  reply: z.optional(z.object({ kind: z.enum(["refusal", "question", "escalation"]), text: z.string() })),
  /** Passages of its work that seem to go against its policies. */
  breaches: z.optional(
    z.array(
      z.object({
        policy: z.string(),
        rule: z.string(),
        source: z.string(),
        passage: z.string(),
        score: z.number(),
        why: z.string(),
      }),
    ),
  ),
  /** Why it failed. */
  reason: z.optional(z.string()),
  /** It was ended on purpose, by its parent, which is no failure of the run. */
  cancelled: z.optional(z.boolean()),
  parent: z.optional(z.string()),
  /** Whether a user-defined program was kept from the checkout's files. Built-in ones are part of the engine. */
  confined: z.optional(z.boolean()),
  /** In a queued run, the part that it belongs to, and the worker's clone. */
  part: z.optional(z.number()),
  worker: z.optional(z.string()),
  restarts: z.optional(z.number()),
  /** Files that it saved but that were not taken, and the ref that keeps them. */
  refused: z.optional(z.array(z.object({ file: z.string(), reason: z.string() }))),
  kept: z.optional(z.string()),
  /** Proposals that it made again although a reviewer had rejected them, and that were not written. */
  rejected_before: z.optional(z.number()),
});

/** `content` is the id of the blob, or null for a removal. */
const proposedPolicy = z.object({ file: z.string(), content: z.nullable(z.string()), is_new: z.boolean() });

/** Checksums of lines, in ascending order. */
export const editedLines = z.object({
  added: z.optional(z.array(z.number())),
  removed: z.optional(z.array(z.number())),
});

/** What a run did to one file: enough to recognise the edit in a squash, without any of its text. */
const edit = z.extend(editedLines, {
  file: z.string(),
  /** The id of the blob, unless the file was removed. */
  after: z.optional(z.string()),
  /** Which of the run's commits first changed it, and whose that was. */
  step: z.number(),
  dispatch: z.optional(z.string()),
});

export const runRecord = z.object({
  run: z.string(),
  status: z.enum(RUN_STATUSES),
  field: z.string(),
  /** It follows the working tree, and may be reviewed while it runs. `snapshot` is then the latest of many. */
  watch: z.optional(z.boolean()),
  /** It was left to workers. `notices` are theirs, for whoever collects it. */
  queue: z.optional(z.object({ parts: z.number(), notices: z.optional(z.array(z.string())) })),
  /** In a worker's record of one part of a split run: the ids from `from` on, and before `before`, are its share. */
  part: z.optional(
    z.object({ number: z.number(), of: z.number(), from: z.optional(z.string()), before: z.optional(z.string()) }),
  ),
  /** `HEAD` when the run began; null before a repository's first commit. */
  base: z.nullable(commitId),
  /** The commit of the person's uncommitted edits, if there were any. */
  snapshot: z.optional(commitId),
  /** Under `watch`, the commit that its dispatches began from. */
  start: z.optional(commitId),
  /** The completion backend, or else what answered: `local`, `lexical`, or `local+lexical` when one fell back. */
  model: z.string(),
  models: z.record(z.string(), z.string()),
  /** What ran the local models, if they were asked: `wasm`, or `native` and its version. */
  runtime: z.optional(z.string()),
  usage: z.object({
    texts_embedded: z.number(),
    pairs_judged: z.number(),
    /** Those of them that reached a local model, since the cache did not have them. */
    texts_computed: z.optional(z.number()),
    pairs_computed: z.optional(z.number()),
    /** These appear with a run's first completion. `completions` includes the cached ones. */
    completions: z.optional(z.number()),
    completions_cached: z.optional(z.number()),
    /** Calls that gave no usable reply. The triad then keeps what the local models found. */
    completions_failed: z.optional(z.number()),
    input_tokens: z.optional(z.number()),
    output_tokens: z.optional(z.number()),
    /** Null when the cost of any call is unknown. */
    cost_usd: z.nullable(z.number()),
  }),
  started: z.string(),
  ended: z.optional(z.string()),
  dispatches: z.array(dispatchRecord),
  /** The policies that its dispatches changed. */
  policies: z.optional(z.array(proposedPolicy)),
  /** The ids of the run's trips. */
  trips: z.optional(z.array(z.string())),
  /** The stale lines that it set out to mend, those without a fix included. */
  drift: z.optional(z.array(driftFinding)),
  /** The decisions that depended on the confidence level. */
  decisions: z.optional(z.array(decisionSchema)),
  /** In the ledger: the last commit of its branch, and the work there. */
  tip: z.optional(commitId),
  edits: z.optional(z.array(edit)),
});

export type RunRecord = z.infer<typeof runRecord>;
export type DispatchRecord = z.infer<typeof dispatchRecord>;
export type ProposedPolicy = z.infer<typeof proposedPolicy>;
export type Edit = z.infer<typeof edit>;
export type LineChecksums = z.infer<typeof editedLines>;
export type Turns = z.infer<typeof turns>;

export const isUnended = ({ status }: DispatchRecord): boolean => status === "running" || status === "pending";

export const endingOf = (dispatches: readonly DispatchRecord[]): RunRecord["status"] =>
  dispatches.every(({ status, cancelled }) => status === "completed" || cancelled) ? "completed" : "failed";

/** A sum is unknown, which is null, if any of its terms is. */
export const addCost = (a: number | null, b: number | null): number | null =>
  a === null || b === null ? null : Number((a + b).toFixed(6));

export const fieldsOf = ({ field, watch }: RunRecord): string[] => (watch ? field.split(", ") : [field]);

/** The commit that the run's findings rest on. */
export const startOf = ({ snapshot, base }: RunRecord): string => snapshot ?? base ?? "";

export const RECORD_BYTES = 256 * MiB;

/** Front matter has a limit, and is slow to parse. A value longer than this goes below it, as JSON. */
const LONGEST_IN_FRONT = 4096;
const [OPENING, CLOSING] = ["\n---\n```json\n", "\n```"];

export function writeRunRecord(record: RunRecord): string {
  // The ledger redacts what it takes, which must not cut across the quotes of a value.
  const clean = (value: unknown): string =>
    JSON.stringify(value, (_, each: unknown) => (typeof each === "string" ? redact(each) : each));
  const values = Object.entries(record).flatMap(([key, value]) =>
    value === undefined ? [] : { key, json: clean(value) },
  );
  const isLong = ({ key, json }: (typeof values)[number]): boolean => key === "edits" || json.length > LONGEST_IN_FRONT;
  const front = values.filter((value) => !isLong(value)).map(({ key, json }) => [key, JSON.parse(json)]);
  const below = values.filter(isLong).map(({ key, json }) => `"${key}": ${json}`);
  const text = below.length > 0 ? `\`\`\`json\n{\n${below.join(",\n")}\n}${CLOSING}` : "";
  return writeChunk({ id: `runs/${record.run}`, ...Object.fromEntries(front) }, undefined) + (text && `${text}\n`);
}

/** A record's front matter, before any schema. */
export function frontMatterOf(content: Buffer): Data | undefined {
  const end = content.indexOf(OPENING);
  const head = end < 0 ? content.toString() : `${content.toString("utf8", 0, end)}\n---\n`;
  return unlessMalformed(() => readFrontMatter(head))?.data;
}

/** All of a record's keys, before any schema. A part that cannot be read leaves none. */
export function keysOfRecord(content: Buffer, head: unknown = frontMatterOf(content)): Data {
  const start = content.indexOf(OPENING);
  const below = start < 0 ? {} : jsonIn(content.toString("utf8", start + OPENING.length, content.lastIndexOf(CLOSING)));
  return isData(head) && isData(below) ? { ...below, ...head } : {};
}

export function readRunRecord(run: string, content: Buffer): RunRecord {
  return runRecordFrom(run, runRecordPath(run), frontMatterOf(content), content);
}

export function runRecordFrom(run: string, file: string, head: unknown, content: Buffer): RunRecord {
  const { data, error } = z.safeParse(runRecord, keysOfRecord(content, head));
  if (data?.run === run && startOf(data) !== "") return data;
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `The record of run ${run} has been edited, and no longer describes it.`,
    { file, hint: `Revert the commit that changed it: git log --all -- ${file}`, cause: error },
  );
}
