import { memo } from "@fieldwork/core/memo";
import { type Pattern, versionOf } from "@fieldwork/governance/patterns/pattern";
import { dueFor, groupGraduates, recordOf, type TrackRecord } from "@fieldwork/governance/patterns/record";
import { type History, outcomesOf } from "./history.ts";

export interface Due {
  kind: "graduation" | "retirement";
  patterns: string[];
  /** Set when they graduate together, as a group. */
  group?: string;
  record: TrackRecord;
}

export function dueOf(kind: Due["kind"], patterns: readonly Pattern[], history: History, group?: string): Due {
  const record = recordOf(patterns.flatMap((pattern) => outcomesOf(history, pattern)));
  return { kind, patterns: patterns.map(({ name }) => name), group, record };
}

/** What the records call for, less what has been proposed for these same steps already, whatever came of it. */
export function dueIn(patterns: readonly Pattern[], history: History): Due[] {
  const active = patterns.filter(({ status }) => status === "active");
  const wasProposed = (kind: Due["kind"], pattern: Pattern): boolean =>
    history.proposals.some((each) => each.kind === kind && each.versions[pattern.name] === versionOf(pattern));
  const groups = new Map<string, Pattern[]>();
  for (const pattern of active) if (pattern.group) memo(groups, pattern.group, () => []).push(pattern);
  const together = [...groups].flatMap(([group, members]) => {
    // A member that nobody has judged is neither for nor against, and the policy will not speak for it.
    const judged = members.filter(
      (each) => outcomesOf(history, each).some(Boolean) && !wasProposed("graduation", each),
    );
    const graduates = judged.length > 1 && groupGraduates(judged.map((each) => outcomesOf(history, each)));
    return graduates ? dueOf("graduation", judged, history, group) : [];
  });
  const grouped = new Set(together.flatMap((due) => due.patterns));
  const alone = active.flatMap((pattern) => {
    const kind = history.uses.has(pattern.name) && dueFor(recordOf(outcomesOf(history, pattern)));
    return kind && !grouped.has(pattern.name) && !wasProposed(kind, pattern) ? dueOf(kind, [pattern], history) : [];
  });
  return [...together, ...alone];
}
