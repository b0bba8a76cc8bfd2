import { retire } from "@fieldwork/patterns/graduate";
import { argument, operation, type Person } from "../../operation.ts";
import { renderProposal } from "../../render/index.ts";
import { withProgress } from "../running.ts";

export default operation({
  example: "pattern retire deploy-by-hand",
  input: { pattern: argument("<pattern>") },
  run: ({ pattern }, person: Person) =>
    withProgress(person, (workspace, starter) => retire(workspace, pattern, starter)),
  text: renderProposal,
});
