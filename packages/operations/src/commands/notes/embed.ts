import { constants, setPriority } from "node:os";
import { plural } from "@fieldwork/core";
import { embedNotes } from "@fieldwork/search/meaning/embed-notes";
import { flag, Outcome, operation, type Person } from "../../operation.ts";
import { withModel } from "../progress.ts";

export default operation({
  example: "embed",
  details:
    "Waits until the notes are indexed, so use it in scripts and CI. Only changed passages are indexed again. If background indexing fails, searches say why and try again after an hour. The index is under the git directory and is safe to delete.",
  input: { background: flag("--background", "give way to other programs, and to an embedding that is under way") },
  async run({ background }, person: Person) {
    if (background) setPriority(constants.priority.PRIORITY_LOW);
    return withModel(person, ({ onEvent }) =>
      person.withStatus(async (show) => {
        const onProgress = (done: number, total: number): void => show(`Embedding notes: ${done}/${total}`);
        return (await embedNotes(person.cwd, { onEvent, onProgress, waits: !background })) ?? Outcome.printed();
      }),
    );
  },
  text: ({ notes, embedded }) =>
    `${plural(notes, "note")} can be found by meaning${embedded > 0 ? `, ${embedded} of them newly` : ""}.`,
});
