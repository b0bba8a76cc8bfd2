import { type MeaningReader, meaningReader } from "@fieldwork/workspace/drift/meaning";
import { withModels } from "@fieldwork/workspace/models/with-models";
import type { Person } from "../../operation.ts";
import { withModelInWorkspace } from "../progress.ts";

export const readingMeaning =
  (person: Person): MeaningReader =>
  (context, paths) =>
    withModelInWorkspace(person, (workspace, choice) =>
      withModels(workspace, choice, (models, backend) => {
        const announce = (notice: string): void => choice.onEvent?.({ type: "cost", notice });
        return meaningReader(workspace.repository, { models, backend }, announce)(context, paths);
      }),
    );
