import { type MeaningReader, meaningReader } from "@fieldwork/workspace/drift/meaning";
import type { Person } from "../../operation.ts";
import { withModelInWorkspace } from "../progress.ts";

export const readingMeaning =
  (person: Person): MeaningReader =>
  (context, paths) =>
    withModelInWorkspace(person, (workspace, choice) => meaningReader(workspace, choice)(context, paths));
