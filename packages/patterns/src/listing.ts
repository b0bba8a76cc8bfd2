import { isInLibrary, type Pattern, patternFile, versionOf } from "@fieldwork/governance/patterns/pattern";
import { type TrackRecord, trackRecordOf } from "@fieldwork/governance/patterns/record";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook/rulebook";
import type { Unreadable } from "@fieldwork/workspace/queries";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type DueProposal, dueProposals } from "./history/due.ts";
import { outcomesOf, type PatternUse, readPatternHistory } from "./history/history.ts";
import { patternNamed, readLibrary } from "./library.ts";

export type ListedPattern = Pick<Pattern, "name" | "description" | "status" | "agents" | "group"> & {
  record: TrackRecord;
};

export async function listPatterns(
  workspace: Workspace,
  options: { agent?: string },
): Promise<{ patterns: ListedPattern[]; due: DueProposal[] } & Unreadable> {
  const { records } = await workspace.store.working();
  const { patterns, unreadable } = readLibrary(records);
  const history = await readPatternHistory(workspace.repository);
  const book = options.agent === undefined ? undefined : await readRulebook(workspace);
  const agent = book && requireAgent(book, options.agent ?? "");
  const own = patterns.filter((pattern) => isInLibrary(pattern, agent, book?.agents.get(agent ?? "")?.library));
  return {
    patterns: own.map((pattern) => {
      const { name, description, status, agents, group } = pattern;
      return { name, description, status, agents, group, record: trackRecordOf(outcomesOf(history, pattern)) };
    }),
    due: dueProposals(own, history),
    ...(unreadable.length > 0 && { unreadable }),
  };
}

export interface ShownPattern extends Pattern {
  file: string;
  record: TrackRecord;
  /** Oldest first. A use marked `earlier` followed an older version of the steps, and is not counted in `record`. */
  uses: (PatternUse & { earlier: boolean })[];
  proposals: { kind: DueProposal["kind"]; run: string; status: string }[];
  due: DueProposal[];
}

export async function showPattern({ store, repository }: Workspace, typed: string): Promise<ShownPattern> {
  const { records } = await store.working();
  const library = readLibrary(records);
  const pattern = patternNamed(library, typed);
  const history = await readPatternHistory(repository);
  const { name } = pattern;
  return {
    ...pattern,
    file: patternFile(name),
    record: trackRecordOf(outcomesOf(history, pattern)),
    uses: (history.uses.get(name) ?? []).map((use) => ({ ...use, earlier: use.version !== versionOf(pattern) })),
    proposals: history.proposals.flatMap(({ kind, run, status, versions }) =>
      Object.hasOwn(versions, name) ? { kind, run, status } : [],
    ),
    due: dueProposals(library.patterns, history).filter(({ patterns }) => patterns.includes(name)),
  };
}
