import { isInLibrary, type Pattern, patternFile, versionOf } from "@fieldwork/governance/patterns/pattern";
import { recordOf, type TrackRecord } from "@fieldwork/governance/patterns/record";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook";
import type { Unreadable } from "@fieldwork/workspace/queries";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type Due, dueIn } from "./due.ts";
import { outcomesOf, readHistory, type Use } from "./history.ts";
import { patternNamed, readLibrary } from "./library.ts";

export { recordInWords } from "@fieldwork/governance/patterns/record";

export type Listed = Pick<Pattern, "name" | "description" | "status" | "agents" | "group"> & { record: TrackRecord };

export async function listPatterns(
  workspace: Workspace,
  options: { agent?: string },
): Promise<{ patterns: Listed[]; due: Due[] } & Unreadable> {
  const { records } = await workspace.store.working();
  const { patterns, unreadable } = readLibrary(records);
  const history = await readHistory(workspace.repository);
  const book = options.agent === undefined ? undefined : await readRulebook(workspace);
  const agent = book && requireAgent(book, options.agent ?? "");
  const own = patterns.filter((pattern) => isInLibrary(pattern, agent, book?.agents.get(agent ?? "")?.library));
  return {
    patterns: own.map((pattern) => {
      const { name, description, status, agents, group } = pattern;
      return { name, description, status, agents, group, record: recordOf(outcomesOf(history, pattern)) };
    }),
    due: dueIn(own, history),
    ...(unreadable.length > 0 && { unreadable }),
  };
}

export interface ShownPattern extends Pattern {
  file: string;
  record: TrackRecord;
  /** Oldest first. Those that followed `earlier` steps are not in the record. */
  uses: (Use & { earlier: boolean })[];
  proposals: { kind: Due["kind"]; run: string; status: string }[];
  due: Due[];
}

export async function showPattern({ store, repository }: Workspace, typed: string): Promise<ShownPattern> {
  const { records } = await store.working();
  const library = readLibrary(records);
  const pattern = patternNamed(library, typed);
  const history = await readHistory(repository);
  const { name } = pattern;
  return {
    ...pattern,
    file: patternFile(name),
    record: recordOf(outcomesOf(history, pattern)),
    uses: (history.uses.get(name) ?? []).map((use) => ({ ...use, earlier: use.version !== versionOf(pattern) })),
    proposals: history.proposals.flatMap(({ kind, run, status, versions }) =>
      Object.hasOwn(versions, name) ? { kind, run, status } : [],
    ),
    due: dueIn(library.patterns, history).filter(({ patterns }) => patterns.includes(name)),
  };
}
