import { type Repository, randomName } from "@fieldwork/git";
import { appendToLedger } from "@fieldwork/git/ledger/ledger";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import { readRecords, recordText } from "@fieldwork/policy/rulebook/ledger-records";
import * as z from "zod/mini";

const use = z.object({
  kind: z.literal("use"),
  run: z.string(),
  dispatch: z.string(),
  pattern: z.string(),
  /** Identifies the steps that were followed. */
  version: z.string(),
  agent: z.string(),
  /** The gist of the instruction, with secrets redacted. */
  instruction: z.string(),
  at: z.string(),
});

const review = z.object({
  kind: z.literal("review"),
  run: z.string(),
  dispatch: z.string(),
  agent: z.string(),
  good: z.boolean(),
  why: z.optional(z.string()),
  /** The model that gave the verdict. Absent if the agent gave it directly. */
  model: z.optional(z.string()),
  at: z.string(),
});

const proposal = z.object({
  kind: z.enum(["graduation", "retirement"]),
  run: z.string(),
  /** The version of each pattern that it is about. */
  versions: z.record(z.string(), z.string()),
  at: z.string(),
});

const patternRecord = z.union([use, review, proposal]);

export type UseRecord = z.infer<typeof use>;
export type ReviewRecord = z.infer<typeof review>;
export type ProposalRecord = z.infer<typeof proposal>;
export type PatternRecord = z.infer<typeof patternRecord>;

/** The records live in the ledger, which no dispatch can write and no rejection can erase. */
const FOLDER = "agents/patterns";

export function readPatternRecords(repository: Repository): Promise<PatternRecord[]> {
  return readRecords(repository, FOLDER, patternRecord);
}

export function addPatternRecord(repository: Repository, record: PatternRecord): Promise<void> {
  const path = `${FOLDER}/${record.at.slice(0, 7)}/${record.run}-${record.kind}-${randomName(8)}.json`;
  const message = `Record a pattern's ${record.kind}\n\nRun: ${record.run}\n`;
  return appendToLedger(repository, FIELDWORK_IDENTITY, message, [[path, recordText(record)]]);
}
