import { compareText, groupBy, memo } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type Pattern, versionOf } from "@fieldwork/governance/patterns/pattern";
import { outcomeOf, type UseOutcome, type UseVerdict } from "@fieldwork/governance/patterns/record";
import type { Verdict } from "@fieldwork/ledger/verdicts";
import { type ProposalRecord, type ReviewRecord, readPatternRecords, type UseRecord } from "./records.ts";

export interface PatternUse extends Omit<UseRecord, "kind"> {
  reviews: ReviewRecord[];
  outcome?: UseOutcome;
}

/** The uses of patterns and the proposals about them, read from the ledger. */
export interface PatternHistory {
  /** By pattern, oldest first. */
  uses: ReadonlyMap<string, PatternUse[]>;
  proposals: (ProposalRecord & { status: "open" | "accepted" | "rejected" })[];
}

/** An accept counts as a success only if it took at least as many findings as it rejected. */
const isGood = ({ verdict, accepted, rejected }: Verdict): boolean =>
  verdict === "accepted" && accepted.length >= rejected.length;

/** Outcomes are derived, never stored, so a merge on a git host counts like `accept`, and a revert undoes it. */
export async function readPatternHistory(repository: Repository): Promise<PatternHistory> {
  const all = (await readPatternRecords(repository)).sort((a, b) => compareText(a.at, b.at));
  const uses = new Map<string, PatternUse[]>();
  if (all.length === 0) return { uses, proposals: [] };
  const verdicts = groupBy(
    await (await import("@fieldwork/ledger/verdicts")).readVerdicts(repository),
    ({ run }) => run,
  );
  const unjudged = new Set(
    all.map(({ run }) => run).filter((run) => verdicts.get(run)?.at(-1)?.verdict !== "accepted"),
  );
  const merged = await (await import("@fieldwork/review/runs")).mergedRuns(repository, unjudged);
  const reviews = groupBy(
    all.filter((record) => record.kind === "review"),
    ({ run }) => run,
  );
  const byPerson = (run: string, dispatch?: string): UseVerdict[] => {
    const own = (verdicts.get(run) ?? []).filter((each) => !dispatch || (each.dispatch ?? dispatch) === dispatch);
    const isMerged = merged.has(run);
    const wasOverruled = own.at(-1)?.dispatch !== undefined;
    return [...own.map((each) => ({ good: isGood(each) })), ...(isMerged && !wasOverruled ? [{ good: true }] : [])];
  };
  const proposals: PatternHistory["proposals"] = [];
  const seen = new Set<string>();
  for (const record of all) {
    if (record.kind === "use") {
      const { kind: _, ...use } = record;
      // Repeated uses of one pattern by one dispatch count once.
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

/** The outcomes of the uses of a pattern's current steps. */
export function outcomesOf({ uses }: PatternHistory, pattern: Pattern): (UseOutcome | undefined)[] {
  const own = uses.get(pattern.name) ?? [];
  const current = own.length > 0 && versionOf(pattern);
  return own.filter(({ version }) => version === current).map(({ outcome }) => outcome);
}

/** The instructions for which a person accepted this pattern's work, newest first. */
export function acceptedInstructions({ uses }: PatternHistory, { name }: Pattern): string[] {
  const accepted = (uses.get(name) ?? []).filter(({ outcome }) => outcome?.good && outcome.by === "person");
  return accepted.map(({ instruction }) => instruction).reverse();
}
