import type { ChunkNode } from "@fieldwork/canvas/graph-nodes";
import { DRIFT, lastSegment, memo, parentOf, RESERVED_FIELDS } from "@fieldwork/core";
import type { Dots } from "../graph/model.ts";

/** The id of the folder that holds the fields. */
export const TOP = "";

export interface Folder {
  id: string;
  folders: Folder[];
  /** Its own text, if it has one, comes first. */
  notes: ChunkNode[];
  /** How many notes lie in it, at any depth. */
  count: number;
  /** How many of those are under tension or have a marked stale line. */
  tense: number;
}

export interface Folders {
  top: Folder;
  byId: ReadonlyMap<string, Folder>;
  /** The folder in which each note is listed. */
  homes: ReadonlyMap<string, string>;
  tense: ReadonlySet<string>;
}

const { compare } = new Intl.Collator(undefined, { numeric: true });

/** A folder and those around it, the outermost first. */
export const trailOf = (id: string): string[] => (id === TOP ? [] : [...trailOf(parentOf(id) ?? TOP), id]);

export const folderName = (id: string): string => (id === TOP ? "All" : lastSegment(id));

/** The tree of the folders that hold any of `members`. */
export function foldersOf(dots: Dots, members?: ReadonlySet<string>): Folders {
  const [holders, tense] = [new Set<string | undefined>(), new Set<string>()];
  for (const { id, home, folder, ties } of dots.values()) {
    holders.add(home).add(folder && id);
    for (const { kind, scope } of ties) if (kind === "tension" || kind === DRIFT) tense.add(id).add(scope);
  }
  const empty = (id: string): Folder => ({ id, folders: [], notes: [], count: 0, tense: 0 });
  const top = empty(TOP);
  const [byId, homes] = [new Map([[TOP, top]]), new Map<string, string>()];
  const folderAt = (id: string): Folder =>
    memo(byId, id, () => {
      const folder = empty(id);
      folderAt(parentOf(id) ?? TOP).folders.push(folder);
      return folder;
    });
  for (const dot of dots.values()) {
    if (dot.folder || members?.has(dot.id) === false) continue;
    // What a run made lies in no folder, and is placed on its field instead.
    const placed = dot.ties.find(({ type, scope }) => type === "instance" && holders.has(scope));
    const home = holders.has(dot.id) ? dot.id : (dot.home ?? placed?.scope ?? TOP);
    homes.set(dot.id, home);
    folderAt(home).notes.push(dot);
    for (const folder of [TOP, ...trailOf(home)].map(folderAt)) {
      folder.count++;
      if (tense.has(dot.id)) folder.tense++;
    }
  }
  for (const { id, folders, notes } of byId.values()) {
    const rank = (note: ChunkNode): number => (note.id === id ? 0 : note.proposed ? 2 : 1);
    folders.sort((a, b) => compare(a.id, b.id));
    notes.sort((a, b) => rank(a) - rank(b) || compare(a.title, b.title));
  }
  return { top, byId, homes, tense };
}

/** Passes through folders that hold nothing but one other folder. */
export function firstFork(folder: Folder): Folder {
  const [only, ...others] = folder.folders;
  return only && others.length + folder.notes.length === 0 ? firstFork(only) : folder;
}

/** Where the view opens. Our own policies and patterns beside one folder of notes are no choice to start with. */
export function firstFolder(top: Folder): Folder {
  const [only, ...others] = top.folders.filter(({ id }) => !RESERVED_FIELDS.includes(id));
  return firstFork(only && others.length + top.notes.length === 0 ? only : top);
}

/** In the order of the tree. */
export const notesIn = ({ folders, notes }: Folder): ChunkNode[] => [...folders.flatMap(notesIn), ...notes];

export const foldersIn = ({ folders }: Folder): Folder[] => folders.flatMap((each) => [each, ...foldersIn(each)]);
