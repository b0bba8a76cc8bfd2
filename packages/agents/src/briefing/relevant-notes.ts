import { posix } from "node:path";
import { LIMITS, type View } from "@fieldwork/core";
import { readLog } from "@fieldwork/git";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { parseQuery } from "@fieldwork/search/query";
import { type Hit, lookUp } from "@fieldwork/search/rank";
import { holdersOf } from "@fieldwork/store/index/search";
import { queryTerms } from "@fieldwork/store/index/search-terms";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** How many of the notes that share a word with a file's path are checked for naming it. */
const PER_FILE = 100;
const RECENT_COMMITS = 20;

/** A task and the words of its files' names. */
export const questionOf = (task: string, files: readonly string[]): string =>
  [
    task,
    ...files.map((file) =>
      posix
        .parse(file)
        .name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
        .replace(/[_.]/g, " "),
    ),
  ].join(" ");

/** The notes that are one of these files, are linked with one, name one, or list one under `paths`. */
export function notesOnFiles(notes: View, files: readonly string[]): Hit[] {
  const { field, readable } = notes;
  const whole = (id: string): Hit => ({ id, passage: () => undefined });
  return files.flatMap((file) => {
    const own = field.records.get(file)?.chunk?.id;
    const linked = (own === undefined ? [] : [...field.placementsOf(own), ...field.placementsOn(own)])
      .filter(({ type }) => type === "relates")
      .map(({ chunk_id, scope_id }) => (chunk_id === own ? scope_id : chunk_id));
    const listing = holdersOf(notes, queryTerms(file).slice(0, LIMITS.searchTerms), PER_FILE, "any").filter((id) =>
      isPathAmong(
        [field.body(id).paths].flat().filter((glob) => typeof glob === "string"),
        file,
      ),
    );
    const name = posix.basename(file);
    const naming = lookUp(notes, parseQuery(`"${name}"`), PER_FILE).filter(({ id }) =>
      field.body(id).text?.includes(name),
    );
    return [
      ...[...(own === undefined ? [] : [own]), ...linked].filter(readable).map(whole),
      ...listing.map(whole),
      ...naming,
    ];
  });
}

/** The notes that the latest commits to any note have changed, the newest first. */
export async function recentNotes(
  { repository, store }: Workspace,
  { field, readable }: View,
  most: number,
): Promise<string[]> {
  const { head } = store.status;
  const selection = [
    `-${RECENT_COMMITS}`,
    "--no-merges",
    head ?? "",
    "--",
    ...repository.pathspecs(store.layout.roots),
  ];
  const recent = new Set<string>();
  for (const { path } of head ? (await readLog(repository, selection)).flatMap(({ changes }) => changes) : []) {
    const id = store.layout.slotOf(path) && field.records.get(path)?.chunk?.id;
    if (id && readable(id) && recent.add(id).size === most) break;
  }
  return [...recent];
}
