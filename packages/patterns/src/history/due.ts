import { memo } from "@fieldwork/core";
import { type Pattern, versionOf } from "@fieldwork/governance/patterns/pattern";
import { dueFor, groupGraduates, type TrackRecord, trackRecordOf } from "@fieldwork/governance/patterns/record";
import { outcomesOf, type PatternHistory } from "./history.ts";

export interface DueProposal {
  kind: "graduation" | "retirement";
  patterns: string[];
  /** Set when they graduate together, as a group. */
  group?: string;
  record: TrackRecord;
}

export function dueProposal(
  kind: DueProposal["kind"],
  patterns: readonly Pattern[],
  history: PatternHistory,
  group?: string,
): DueProposal {
  const record = trackRecordOf(patterns.flatMap((pattern) => outcomesOf(history, pattern)));
  return { kind, patterns: patterns.map(({ name }) => name), group, record };
}

/** The graduations and retirements that track records call for, except those already proposed for these steps. */
export function dueProposals(patterns: readonly Pattern[], history: PatternHistory): DueProposal[] {
  const active = patterns.filter(({ status }) => status === "active");
  const wasProposed = (kind: DueProposal["kind"], pattern: Pattern): boolean =>
    history.proposals.some((each) => each.kind === kind && each.versions[pattern.name] === versionOf(pattern));
  const groups = new Map<string, Pattern[]>();
  for (const pattern of active) if (pattern.group) memo(groups, pattern.group, () => []).push(pattern);
  const together = [...groups].flatMap(([group, members]) => {
    // A member with no judged use is no evidence either way, so the group's policy leaves it out.
    const judged = members.filter(
      (each) => outcomesOf(history, each).some(Boolean) && !wasProposed("graduation", each),
    );
    const graduates = judged.length > 1 && groupGraduates(judged.map((each) => outcomesOf(history, each)));
    return graduates ? dueProposal("graduation", judged, history, group) : [];
  });
  const grouped = new Set(together.flatMap((due) => due.patterns));
  const alone = active.flatMap((pattern) => {
    const kind = history.uses.has(pattern.name) && dueFor(trackRecordOf(outcomesOf(history, pattern)));
    return kind && !grouped.has(pattern.name) && !wasProposed(kind, pattern)
      ? dueProposal(kind, [pattern], history)
      : [];
  });
  return [...together, ...alone];
}
