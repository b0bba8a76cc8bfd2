import { FieldworkError } from "@fieldwork/core";
import { answer, answerBy } from "@fieldwork/safety/resolution/investigation";
import { argument, operation, option, type Person } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";
import { withProgress } from "../running.ts";

export default operation({
  example: 'trips answer last "It retried a refused write"',
  details:
    "With --by, the program finds `investigation: {trip, report}` in the body of its own scope. It answers by placing a note on that scope.",
  input: {
    trip: argument("<trip>"),
    text: argument("[text]"),
    by: option("--by <program>", "let this program answer"),
  },
  async run({ trip, text, by }, person: Person) {
    if (by && text) throw new FieldworkError("USAGE", "Give an answer or --by, not both.");
    return withProgress(person, (workspace, starter) =>
      by ? answerBy(workspace, trip, by, starter) : answer(workspace, trip, text),
    );
  },
  text: (result) => renderActed("Answered", result),
});
