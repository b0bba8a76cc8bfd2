import { FieldworkError, LIMITS } from "@fieldwork/core";
import { type Repository, readObjects } from "@fieldwork/git";
import { importChain } from "@fieldwork/git/writer/importer";
import { recording, runCommit } from "@fieldwork/ledger/join-dispatches";
import { runRecordPath } from "@fieldwork/ledger/names";
import { RECORD_BYTES, type RunRecord, readRunRecord, startOf } from "@fieldwork/ledger/run-record";
import * as z from "zod";

export const MOST_PARTS = 64;

const ORDER_FILE = "fieldwork-order.json";
const REPORT_FILE = "fieldwork-report.json";

const word = z.string().min(1).max(LIMITS.referenceChars);

/** What a queued run asks for. It names things, and holds no command: a worker looks the names up for itself. */
const order = z.strictObject({
  grant: z.strictObject({ field: word, read: z.array(word), write: z.array(word) }),
  model: word,
  /** As the person named them. For `do`, it is what they gave to --with, if anything. */
  invocables: z.array(word).max(LIMITS.dispatchesPerRun),
  parts: z
    .array(
      z.strictObject({
        /** What the record calls the part's dispatches if it is never run. */
        names: z.array(word).min(1).max(LIMITS.dispatchesPerRun),
        from: word.optional(),
        before: word.optional(),
      }),
    )
    .min(1)
    .max(MOST_PARTS),
  /** What `do` is to carry out. */
  pattern: word.optional(),
  as: word.optional(),
  instruction: z.string().max(LIMITS.promptChars).optional(),
  guidelines: z.array(z.string()).optional(),
  remember: z.boolean().optional(),
  talk: z.boolean().optional(),
  env: z.array(word).optional(),
  paths: z.array(word).optional(),
  timeoutMs: z.int().positive().optional(),
});

/** What a worker says beside a part's own run record. A part that was never run has only this. */
const report = z.object({
  worker: z.string(),
  notices: z.array(z.string()),
  refusal: z.string().optional(),
});

export type Order = z.infer<typeof order>;
export type PartReport = z.infer<typeof report>;

/** An order, with the run as it was queued. */
export interface QueuedRun {
  order: Order;
  record: RunRecord;
}

/**
 * An order and a report are each a commit on top of the run's work and its record. So they travel with it, and are no
 * part of the history that a reviewer accepts.
 */
function attach(repository: Repository, run: string, to: string, file: string, value: object): Promise<string> {
  const commit = runCommit(run, `Attach ${file}`, [[file, `${JSON.stringify(value, null, 2)}\n`]]);
  return importChain(repository, to, [commit], async (id) => id);
}

async function readAttached<T>(
  repository: Repository,
  run: string,
  tip: string,
  file: string,
  schema: z.ZodType<T>,
): Promise<{ value: T; record: RunRecord } | undefined> {
  const names = [file, runRecordPath(run)].map((path) => `${tip}:${repository.toGit(path)}`);
  const [attached, record] = await readObjects(repository, names, undefined, RECORD_BYTES);
  if (!attached || !record) return undefined;
  return { value: checked(schema, attached.toString(), `${file} of run ${run}`), record: readRunRecord(run, record) };
}

function checked<T>(schema: z.ZodType<T>, text: string, what: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    const [issue] = cause instanceof z.ZodError ? cause.issues : [];
    const fault = issue ? [...issue.path, issue.message].join(": ") : "it is not JSON";
    throw new FieldworkError("VALIDATION_ERROR", `${what} is not valid: ${fault}.`, { cause });
  }
}

export async function writeOrder(
  repository: Repository,
  record: RunRecord,
  asked: Order,
): Promise<{ queued: string; tip: string }> {
  const valid = checked(order, JSON.stringify(asked), "The request");
  const queued = await importChain(repository, startOf(record), [recording(record)], async (id) => id);
  return { queued, tip: await attach(repository, record.run, queued, ORDER_FILE, valid) };
}

/** Undefined for an order of another workspace in the repository. */
export async function readOrder(repository: Repository, run: string, tip: string): Promise<QueuedRun | undefined> {
  const read = await readAttached(repository, run, tip, ORDER_FILE, order);
  return read && { order: read.value, record: read.record };
}

/** `tip` is the part's run branch, or the run's start if it has none. */
export async function writeReport(
  repository: Repository,
  record: RunRecord,
  tip: string,
  said: PartReport,
): Promise<string> {
  const recorded = await importChain(repository, tip, [recording(record)], async (id) => id);
  return attach(repository, record.run, recorded, REPORT_FILE, said);
}

export async function readReport(
  repository: Repository,
  run: string,
  tip: string,
): Promise<PartReport & { record: RunRecord }> {
  const read = await readAttached(repository, run, tip, REPORT_FILE, report);
  if (read) return { ...read.value, record: read.record };
  throw new FieldworkError("VALIDATION_ERROR", `${tip.slice(0, 12)} holds no report on run ${run}.`);
}
