import { type DriftFinding, messageOf, type Problem } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { OWN_MERGE } from "@fieldwork/git/transaction/merge";
import { ownSetting } from "../settings.ts";

export interface LeftBehind {
  findings: DriftFinding[];
  /** Why `drift` could not tell. */
  failure?: string;
  /** The user has asked that findings, or a failure, stop the commit. */
  blocks: boolean;
}

/** `accept` and `revert` undo their merge when a hook refuses, so nothing is left to stage or to abort. */
export const isOwnMerge = (): boolean => process.env[OWN_MERGE] !== undefined;

/** The person's own choice, which comes before the repository's. */
export function blocksByOwnChoice(repository: Repository): boolean | undefined {
  const chosen = ownSetting({ repository }, "driftBlock");
  return chosen === undefined ? undefined : /^(?:true|yes|on|1)$/i.test(chosen);
}

/** What the next commit makes untrue in the documents. It never throws, since only the user may let it stop a commit. */
export async function leftBehind(repository: Repository): Promise<LeftBehind> {
  // Accepting or reverting drift fixes needs no check: the person has judged those lines, and the rest were stale before.
  if (process.env[OWN_MERGE] === "fixes") return { findings: [], blocks: false };
  let blocks = blocksByOwnChoice(repository);
  try {
    const { driftSettings, findDrift } = await import("../drift/drift.ts");
    blocks ??= (await driftSettings(repository)).drift?.block;
    return { findings: (await findDrift(repository, { staged: true })).findings, blocks: blocks === true };
  } catch (error) {
    return { findings: [], failure: messageOf(error), blocks: blocks === true };
  }
}

/** Whether a finding is about the very link that `check` warns of. For a wikilink, that points at the brackets. */
export const isAmong = (findings: readonly DriftFinding[], { code, file, line, column }: Problem): boolean =>
  code === "unresolved-link" &&
  findings.some((each) => each.file === file && each.line === line && [column, column + 2].includes(each.column));
