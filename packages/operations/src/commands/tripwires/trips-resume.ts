import { resume } from "@fieldwork/safety/resolution/investigation";
import { argument, operation, type Person } from "../../operation.ts";
import { runOutcome, withProgress } from "../running.ts";

export default operation({
  example: "trips resume last",
  input: { trip: argument("<trip>") },
  run: ({ trip }, person: Person) =>
    withProgress(person, async (workspace, starter, told) => runOutcome(await resume(workspace, trip, starter), told)),
});
