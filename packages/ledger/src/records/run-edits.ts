import { crc32 } from "node:zlib";
import { isEngineRecord, isGenerated } from "@fieldwork/core";
import { type Repository, readLog, readVersions, type TreeChange, trailerOf, treeChanges } from "@fieldwork/git";
import type { Edit, LineChecksums, RunRecord } from "../run-record.ts";
import { isSnapshot, netChanges } from "../snapshots.ts";

/** How many line checksums identify an edit. More would only make the record larger. */
const SAMPLE = 8;

const checksums = (content: Buffer | undefined): Set<number> =>
  new Set(
    (content?.toString("latin1") ?? "").split("\n").flatMap((line) => (line.trim() ? crc32(line.trimEnd()) : [])),
  );

/** The lines that each change adds and removes. A generated file needs none: its random name tells it apart. */
export async function linesOf(
  repository: Repository,
  changes: readonly TreeChange[],
): Promise<Map<TreeChange, LineChecksums>> {
  const written = changes.filter(({ path }) => !isGenerated(path));
  const only = (these: Set<number>, those: Set<number>): number[] =>
    [...these].filter((line) => !those.has(line)).sort((a, b) => a - b);
  const lines = new Map<TreeChange, LineChecksums>();
  for await (const [change, before, after] of readVersions(repository, written, checksums))
    lines.set(change, { added: only(after, before), removed: only(before, after) });
  return lines;
}

export const sampleOf = ({ added = [], removed = [] }: LineChecksums = {}): LineChecksums => ({
  ...(added.length > 0 && { added: added.slice(0, SAMPLE) }),
  ...(removed.length > 0 && { removed: removed.slice(0, SAMPLE) }),
});

/** Whether two changes touch the same lines in the same way, as far as a sample shows. */
export function isSameEdit(a: LineChecksums | undefined, b: LineChecksums | undefined): boolean {
  const [first, second] = [a, b].map((lines) => JSON.stringify(sampleOf(lines)));
  return first === second && first !== "{}";
}

/** Whether a change makes this edit, alone or among others, and whatever else the file holds by then. */
export function makesEdit(edit: Edit, { before, after }: TreeChange, lines: LineChecksums = {}): boolean {
  if (after?.id === edit.after || isSameEdit(edit, lines)) return true;
  const { added = [], removed = [] } = lines;
  // A file that is new in this history, as a draft or any file of a shallow clone is, shows only what it lacks.
  const isGone = (line: number): boolean => (before ? removed.includes(line) : !added.includes(line));
  return edit.added?.every((line) => added.includes(line)) === true && (edit.removed ?? []).every(isGone);
}

/** What the run's own commits at `tip` do to each file, with whatever a reviewer has changed there since. */
export async function readEdits(repository: Repository, { run, base }: RunRecord, tip: string): Promise<Edit[]> {
  const log = await readLog(repository, ["--topo-order", "--reverse", "--"], [tip, ...(base ? [`^${base}`] : [])]);
  const own = log.filter((commit) => trailerOf(commit, "Run") === run && !isSnapshot(commit));
  const firsts = new Map<string, Pick<Edit, "step" | "dispatch">>();
  for (const [at, commit] of own.entries())
    for (const { path } of commit.changes)
      if (!firsts.has(path)) firsts.set(path, { step: at + 1, dispatch: trailerOf(commit, "Dispatch") });
  const later = log.some((commit) => !trailerOf(commit, "Run"))
    ? await treeChanges(repository, own.at(-1)?.id, tip)
    : [];
  const amended = later.filter(({ path }) => firsts.has(path));
  const net = netChanges([...own, { changes: amended }]).filter(({ path }) => !isEngineRecord(path));
  const lines = await linesOf(repository, net);
  return net.map((change) => ({
    file: change.path,
    step: 0,
    ...firsts.get(change.path),
    after: change.after?.id,
    ...sampleOf(lines.get(change)),
  }));
}
