import * as z from "zod/mini";

const ledgerAddition = z.object({
  author: z.object({ name: z.string(), email: z.string() }),
  message: z.string(),
  files: z.array(z.tuple([z.string(), z.string()])),
});

/**
 * `before` and `after` are digests, or null for no file. The old file is kept in the intent's folder under its digest.
 * `from` is where it was, if it moves.
 */
const savedFile = z.object({
  path: z.string(),
  from: z.optional(z.string()),
  before: z.nullable(z.string()),
  after: z.nullable(z.string()),
});

/** The note that a transaction writes before it changes the checkout. Only recovery parses it, so only that loads zod. */
export const intentSchema = z.object({
  prefix: z.string(),
  /** `HEAD` before the change. */
  head: z.optional(z.string()),
  /** `staging` are the paths that it puts in git's index. */
  save: z.optional(
    z.object({ subject: z.optional(z.string()), files: z.array(savedFile), staging: z.array(z.string()) }),
  ),
  /** `record` belongs in the ledger once the merge is committed on the ref `into`. */
  merge: z.optional(z.object({ commit: z.string(), into: z.string(), subject: z.string(), record: ledgerAddition })),
});

export type Intent = z.infer<typeof intentSchema>;
export type SaveIntent = NonNullable<Intent["save"]>;
export type MergeIntent = NonNullable<Intent["merge"]>;

/** How a change that was cut off has ended. */
export interface RecoveryResult {
  isFinished: boolean;
  /** Files that were put back with the person's later edits in them. */
  edited?: string[];
  /** Files that could not be put back. */
  left?: string[];
}
