import { compareText } from "@fieldwork/core/chunk";
import { memo } from "@fieldwork/core/memo";
import type { Repository } from "@fieldwork/git/repository";
import { type Pattern, versionOf } from "@fieldwork/governance/patterns/pattern";
import { type Judgement, type Outcome, outcomeOf } from "@fieldwork/governance/patterns/record";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import { type ProposalRecord, type ReviewRecord, readPatternRecords, type UseRecord } from "./ledger.ts";

export interface Use extends Omit<UseRecord, "kind"> {
  reviews: ReviewRecord[];
  outcome?: Outcome;
}

/** What the ledger says of a library. */
export interface History {
  /** By pattern, oldest first. */
  uses: ReadonlyMap<string, Use[]>;
  proposals: (ProposalRecord & { status: "open" | "accepted" | "rejected" })[];
}

/** An accept that leaves out more than it takes is no success. */
const isGood = ({ verdict, accepted, rejected }: Verdict): boolean =>
  verdict === "accepted" && accepted.length >= rejected.length;

function byRun<T extends { run: string }>(records: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const record of records) memo(groups, record.run, () => []).push(record);
  return groups;
}

/** Outcomes are derived and never stored, so a merge on a git host counts as `accept` does, and a revert takes it back. */
export async function readHistory(repository: Repository): Promise<History> {
  const all = (await readPatternRecords(repository)).sort((a, b) => compareText(a.at, b.at));
  const uses = new Map<string, Use[]>();
  if (all.length === 0) return { uses, proposals: [] };
  const verdicts = byRun(await (await import("@fieldwork/ledger/verdicts")).readVerdicts(repository));
  const unjudged = new Set(
    all.map(({ run }) => run).filter((run) => verdicts.get(run)?.at(-1)?.verdict !== "accepted"),
  );
  const merged = await (await import("@fieldwork/review/runs")).mergedRuns(repository, unjudged);
  const reviews = byRun(all.filter((record) => record.kind === "review"));
  const byPerson = (run: string, dispatch?: string): Judgement[] => {
    const own = (verdicts.get(run) ?? []).filter((each) => !dispatch || (each.dispatch ?? dispatch) === dispatch);
    const isMerged = merged.has(run);
    const wasOverruled = own.at(-1)?.dispatch !== undefined;
    return [...own.map((each) => ({ good: isGood(each) })), ...(isMerged && !wasOverruled ? [{ good: true }] : [])];
  };
  const proposals: History["proposals"] = [];
  const seen = new Set<string>();
  for (const record of all) {
    if (record.kind === "use") {
      const { kind: _, ...use } = record;
      // A dispatch that takes up one pattern again and again has still used it once.
      if (seen.size === seen.add(`${use.dispatch}\0${use.pattern}`).size) continue;
      const own = (reviews.get(use.run) ?? []).filter(({ dispatch }) => dispatch === use.dispatch);
      const outcome = outcomeOf({ agent: use.agent, judgements: [...own, ...byPerson(use.run, use.dispatch)] });
      memo(uses, use.pattern, () => []).push({ ...use, reviews: own, outcome });
    } else if (record.kind !== "review") {
      const last = byPerson(record.run).at(-1);
      proposals.push({ ...record, status: last ? (last.good ? "accepted" : "rejected") : "open" });
    }
  }
  return { uses, proposals };
}

/** The outcomes of a pattern's steps as they are now. */
export function outcomesOf({ uses }: History, pattern: Pattern): (Outcome | undefined)[] {
  const own = uses.get(pattern.name) ?? [];
  const current = own.length > 0 && versionOf(pattern);
  return own.filter(({ version }) => version === current).map(({ outcome }) => outcome);
}

/** The instructions on which a person accepted its work, the newest first. */
export function learnedBy({ uses }: History, { name }: Pattern): string[] {
  const accepted = (uses.get(name) ?? []).filter(({ outcome }) => outcome?.good && outcome.by === "person");
  return accepted.map(({ instruction }) => instruction).reverse();
}
