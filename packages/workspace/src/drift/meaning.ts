import { posix } from "node:path";
import type { Chunk, DriftReport } from "@fieldwork/core";
import type { DriftContext } from "@fieldwork/drift/detector";
import type { FoundConflict } from "@fieldwork/drift/detectors/conflicts";
import type { Document } from "@fieldwork/drift/documents/document";
import { mayBeCurrent } from "@fieldwork/drift/documents/passed-over";
import { namedLinesIn } from "@fieldwork/drift/tree/named-lines";
import { notesOf } from "@fieldwork/invocables/notes/note";
import { findConflicts } from "@fieldwork/invocables/tensions/tensions";
import { completes } from "../models/backend.ts";
import { readersOf } from "../models/compare.ts";
import { memoryOf } from "../models/memory.ts";
import { type ModelChoice, withModels } from "../models/with-models.ts";
import type { Workspace } from "../workspace.ts";
import { keepConflicts } from "./kept-conflicts.ts";

/** Reads the documents for what cannot hold together. `unanswered` counts the clusters that the model has not read. */
export type MeaningReader = (
  context: Pick<DriftContext, "documents" | "documentAt" | "tree"> & Pick<DriftReport, "passedOver">,
  paths: readonly string[],
) => Promise<{ conflicts: FoundConflict[]; unanswered: number; passedOver: DriftReport["passedOver"] }>;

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

/** With `mayRead`, the model is shown only those files. */
export function meaningReader(
  workspace: Workspace,
  choice: ModelChoice,
  mayRead?: (file: string) => boolean,
): MeaningReader {
  return async (context, paths) => {
    const isShown = ({ path }: Document): boolean => mayRead?.(path) ?? true;
    const doubtful = context.passedOver.flatMap(({ why, files }) =>
      files.flatMap((file) => (mayBeCurrent(file, why) && context.documentAt(file)) || []),
    );
    const { conflicts, unanswered, documents } = await withModels(workspace, choice, async (models, backend) => {
      const readers = await readersOf(models, completes(backend), (message, done = 0, total = 0) =>
        choice.onEvent?.({ type: "progress", message, done, total }),
      );
      const documents = [...context.documents, ...(readers.adviser ? doubtful : [])];
      const hidden = documents.filter((each) => !isShown(each)).map(({ path }) => path);
      const linesNamedIn = readers.adviser && namedLinesIn(context.tree);
      const found = await findConflicts(notesOf(documents.filter(isShown).map(chunkOf)), {
        ...readers,
        isRepeated: backend === "agent",
        announce: (notice) => choice.onEvent?.({ type: "cost", notice }),
        // What was found among more documents could tell of those that are hidden now.
        memory: memoryOf(workspace.repository, "drift", backend, paths, hidden),
        findCode: (markdown) => linesNamedIn?.(markdown).filter(({ file }) => mayRead?.(file) ?? true) ?? [],
      });
      return { ...found, documents: new Set(documents.map(({ path }) => path)) };
    });
    const found = conflicts.map(({ sides, why }) => ({
      why,
      sides: sides.map(({ note, passage: { line, quote }, code, words, mended, isBorneOut }) =>
        code ? { ...code, isCode: true } : { file: note.id, line, quote, words, mended, isBorneOut },
      ),
    }));
    keepConflicts(workspace.repository, found, context.tree);
    return {
      passedOver: context.passedOver
        .flatMap(({ why, files }) => [
          { why, files: files.filter((file) => !documents.has(file)) },
          { why: `${why}, except for conflicts`, files: files.filter((file) => documents.has(file)) },
        ])
        .filter(({ files }) => files.length > 0),
      conflicts: found,
      unanswered,
    };
  };
}
