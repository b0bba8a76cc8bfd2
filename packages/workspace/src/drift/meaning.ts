import { posix } from "node:path";
import { type Chunk, plural } from "@fieldwork/core";
import type { DriftContext } from "@fieldwork/drift/detector";
import type { FoundConflict } from "@fieldwork/drift/detectors/conflicts";
import type { Document } from "@fieldwork/drift/documents/document";
import { namedLinesIn } from "@fieldwork/drift/tree/named-lines";
import type { Repository } from "@fieldwork/git";
import { notesOf } from "@fieldwork/invocables/notes/note";
import { findConflicts } from "@fieldwork/invocables/tensions/tensions";
import { type Backend, completes } from "../models/backend.ts";
import { readersOf } from "../models/compare.ts";
import { memoryOf } from "../models/memory.ts";
import type { MeteredModels } from "../models/metered-models.ts";

/** Reads the documents for what cannot hold together. `unread` says what it could not read, a sentence each. */
export type MeaningReader = (
  context: Pick<DriftContext, "documents" | "tree">,
  paths: readonly string[],
) => Promise<{ conflicts: FoundConflict[]; unread: string[] }>;

/** Every line keeps its number. */
function chunkOf({ path, lines, keys }: Document): Chunk {
  const text = lines.map(({ kind, text }) => (kind === "front-matter" ? "" : text)).join("\n");
  return {
    id: path,
    name: posix.parse(path).name,
    spec: {},
    body: { title: keys.get("title")?.value, text },
    placements: [],
  };
}

/** `announce` is told what a completion model will cost, before it is asked. */
export function meaningReader(
  repository: Repository,
  { models, backend }: { models: MeteredModels; backend: Backend },
  announce: (cost: string) => void,
): MeaningReader {
  return async ({ documents, tree }, paths) => {
    const readers = await readersOf(models, completes(backend));
    const { conflicts, unanswered } = await findConflicts(notesOf(documents.map(chunkOf)), {
      ...readers,
      announce,
      memory: memoryOf(repository, "drift", backend, paths),
      findCode: readers.adviser && namedLinesIn(tree),
    });
    return {
      conflicts: conflicts.map(({ sides, why }) => ({
        why,
        sides: sides.map(({ note, passage: { line, quote }, code, words, mended }) =>
          code ? { ...code, isCode: true } : { file: note.id, line, quote, words, mended },
        ),
      })),
      unread:
        unanswered > 0
          ? [`The model gave no answer on ${plural(unanswered, "cluster")}. Run this again to go on.`]
          : [],
    };
  };
}
