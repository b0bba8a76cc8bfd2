import { colourOfType } from "../colours.ts";
import { type GraphModel, type GraphNode, joined } from "../graph/model.ts";
import { type Folder, folderName, foldersIn, notesIn } from "./folders.ts";

/** As many labelled nodes as fit a small window. */
export const MOST_NODES = 32;

export interface Picture {
  model: GraphModel;
  /** How many more nodes belong in it. */
  omitted: number;
}

function pictureOf(field: GraphModel, ranked: GraphNode[], nodeFor = (id: string): string => id): Picture {
  const nodes = new Map(ranked.slice(0, MOST_NODES).map((node) => [node.id, node]));
  return { model: joined(nodes, field.edges, nodeFor), omitted: ranked.length - nodes.size };
}

/** A small folder with all that lies in it. Of a larger one, its own notes, and each folder in it as one node. */
export function folderPicture(field: GraphModel, folder: Folder): Picture {
  const nodesOf = (items: { id: string }[]): GraphNode[] => items.flatMap(({ id }) => field.nodes.get(id) ?? []);
  const all = new Set(nodesOf([...foldersIn(folder), ...notesIn(folder)]));
  if (all.size <= MOST_NODES) return pictureOf(field, [...all]);
  const into = new Map(folder.folders.flatMap((inner) => notesIn(inner).map(({ id }) => [id, inner.id])));
  const folders = folder.folders.map(
    ({ id, count, tense }, rank): GraphNode => ({
      id,
      title: folderName(id),
      colour: colourOfType(id, rank),
      role: "folder",
      proposed: false,
      folded: count,
      tense: tense > 0,
      degree: 0,
    }),
  );
  const notes = nodesOf(folder.notes).sort((a, b) => Number(b.tense) - Number(a.tense) || b.degree - a.degree);
  const ranked = [...folders.sort((a, b) => b.folded - a.folded), ...notes];
  // Every node here lies in the same folder, which lines would only repeat.
  const edges = field.edges.filter(({ kind }) => kind !== "instance");
  return pictureOf({ ...field, edges }, ranked, (id) => into.get(id) ?? id);
}

export const hitsPicture = (field: GraphModel, hits: readonly { id: string }[]): Picture =>
  pictureOf(
    field,
    hits.flatMap(({ id }) => field.nodes.get(id) ?? []),
  );
