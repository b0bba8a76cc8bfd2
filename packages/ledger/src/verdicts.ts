import { compareText } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { findIdentity } from "@fieldwork/git/checkout/commit";
import { appendToLedger, type LedgerAddition, readLedger } from "@fieldwork/git/ledger/ledger";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import { parseFile } from "@fieldwork/store/format/parse";
import { writeChunk } from "@fieldwork/store/format/write";
import { Layout } from "@fieldwork/store/layout";
import * as z from "zod/mini";
import { verdictPath } from "./names.ts";
import { parseCached } from "./parse-cache.ts";
import { keysOf } from "./record-format.ts";

const text = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
const fingerprints = z.array(text);

const verdict = z.object({
  verdict: z.enum(["accepted", "rejected", "reverted"]),
  run: z.string(),
  /** Set when the verdict is on one dispatch only. */
  dispatch: z.optional(z.string()),
  at: z.string(),
  /** The commit that was judged. */
  reviewed: z.string(),
  accepted: fingerprints,
  rejected: fingerprints,
  /** The run's field, whose thresholds learn from `scores`. */
  field: z.optional(text),
  scores: z.optional(z.array(z.object({ id: text, kind: text, score: z.number().check(z.gte(0), z.lte(1)) }))),
  /** Why an accept left a finding out that the reviewer had kept, or took only a part of it. */
  remarks: z.optional(z.array(z.object({ id: text, reason: text, in_part: z.optional(z.boolean()) }))),
  /** Each of the run's findings was decided outside it, and so there was nothing left to take. */
  settled: z.optional(z.boolean()),
  /** How many of the run's findings the branch had after an accept. */
  taken: z.optional(z.object({ count: z.number(), of: z.number() })),
});

export type Verdict = z.infer<typeof verdict>;

export const VERDICTS = "fields/verdicts";

export const bareCopyPath = (file: string): string => file.replace(/\.md$/, "-bare.md");
export const isBareCopy = (file: string): boolean => file.endsWith("-bare.md");

/** A verdict without any reasons and the field's name. Undefined if the file is none. */
export function bareVerdict(content: string): string | undefined {
  const { data } = z.safeParse(verdict, keysOf(content));
  return data && writeChunk({ ...data, field: undefined, scores: undefined, remarks: undefined }, undefined);
}

/**
 * Every verdict in the ledger, oldest first, and the files there that are none. The ledger is append-only, so a bad
 * record can never be taken out: it must not stop the good ones from counting.
 */
export async function readVerdictFiles(repository: Repository): Promise<{ verdicts: Verdict[]; unreadable: string[] }> {
  const layout = new Layout({});
  const all = await readLedger(repository, VERDICTS);
  const copies = new Set([...all.keys()].map(bareCopyPath));
  const files = [...all].filter(([file]) => !copies.has(file));
  const bodies = parseCached(repository, "verdicts", files, (file, content) => parseFile(layout, file, content)?.body);
  const parsed = files.map(([file], at) => ({ file, data: z.safeParse(verdict, bodies[at]).data }));
  return {
    verdicts: parsed.flatMap(({ data }) => data ?? []).sort((a, b) => compareText(a.at, b.at)),
    unreadable: parsed.flatMap(({ file, data }) => (data ? [] : file)),
  };
}

export async function readVerdicts(repository: Repository): Promise<Verdict[]> {
  return (await readVerdictFiles(repository)).verdicts;
}

/** The fingerprints of the proposals whose latest verdict is a rejection. */
export function rejectedIn(verdicts: readonly Verdict[]): Set<string> {
  const rejected = new Set<string>();
  for (const each of verdicts) {
    for (const id of each.accepted) rejected.delete(id);
    for (const id of each.rejected) rejected.add(id);
  }
  return rejected;
}

/** A record holds this many at most, to stay under the limit on front matter. */
const PER_RECORD = { accepted: 4000, rejected: 4000, remarks: 150 };

export async function recordVerdict(repository: Repository, given: Omit<Verdict, "at">, why?: string): Promise<void> {
  const { author, message, files } = await verdictRecord(repository, given, why);
  await appendToLedger(repository, author, message, files);
}

export async function verdictRecord(
  repository: Repository,
  given: Omit<Verdict, "at">,
  why?: string,
): Promise<LedgerAddition> {
  const author = (await findIdentity(repository)) ?? FIELDWORK_IDENTITY;
  const message = `Record that ${given.dispatch ?? given.run} was ${given.verdict}\n\nRun: ${given.run}\n`;
  const at = new Date().toISOString();
  const files: [string, string][] = [];
  const part = <T>(items: T[] | undefined, size: number): T[] =>
    items?.slice(files.length * size, (files.length + 1) * size) ?? [];
  for (;;) {
    const accepted = part(given.accepted, PER_RECORD.accepted);
    const rejected = part(given.rejected, PER_RECORD.rejected);
    const remarks = part(given.remarks, PER_RECORD.remarks);
    if (files.length > 0 && accepted.length + rejected.length + remarks.length === 0) return { author, message, files };
    const scores = given.scores?.filter(({ id }) => accepted.includes(id) || rejected.includes(id));
    const own = { accepted, rejected, scores, remarks: remarks.length > 0 ? remarks : undefined };
    files.push([verdictPath(given.run), writeChunk({ ...given, at, by: author.name, ...own }, why)]);
  }
}
