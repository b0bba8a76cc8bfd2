import { FieldworkError } from "@fieldwork/core";
import { discharge } from "@fieldwork/safety/resolution/discharge";
import { argument, flag, operation, option, type Person } from "../../operation.ts";
import { renderActed } from "../../render/index.ts";
import { givenCommand, withProgress } from "../running.ts";

export default operation({
  example: "trips discharge last --rerun",
  details:
    "If the trip is about a state, the wire must now find nothing wrong. If it is about what a program did, use --rerun, or change the program and give --reason. For a connected agent, end the session or turn that tripped and give --reason. A run does not count as --evidence if it began before the trip, or if the notes or code have changed since.",
  input: {
    trip: argument("<trip>"),
    command: argument("[command...]"),
    reason: option("--reason <text>", "what caused it, and what you changed"),
    rerun: flag("--rerun", "run what tripped again, under the wires; after --, a mended `exec` command", {
      conflicts: ["evidence"],
    }),
    evidence: option("--evidence <run>", "a run that has done so already"),
  },
  async run({ trip, command: words, ...options }, person: Person) {
    if (words.length > 0 && !options.rerun)
      throw new FieldworkError("USAGE", "A command is taken only with --rerun.", {
        hint: 'Give a reason with --reason "…".',
      });
    const command = words.length > 0 ? givenCommand(words) : undefined;
    return withProgress(person, (workspace, starter) => discharge(workspace, trip, { ...options, command }, starter));
  },
  text: (result) => renderActed("Closed", result),
});
