import { tripInFull } from "@fieldwork/safety/trips/list";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { bold, dim, lines, paragraphs, renderDecision, tripHeadline, wrapped } from "../../render/index.ts";

const DECISIONS_SHOWN = 5;

export default operation({
  example: "trips show last",
  input: { trip: argument("[trip]") },
  run: ({ trip = "last" }, { cwd }) => inWorkspace(cwd, (workspace) => tripInFull(workspace, trip)),
  text(result) {
    const { trip, entries, decisions, next } = result;
    // The front matter repeats the table, and the raw evidence is for programs.
    const report = result.text.slice(
      result.text.indexOf("\n# ") + 1,
      result.text.lastIndexOf("\nThis report never changes"),
    );
    return paragraphs(
      report.trim(),
      dim(`The whole report: git show fieldwork/ledger:./${trip.report}`),
      lines(
        tripHeadline(trip),
        ...entries.map(({ at, record, by, text = "" }) =>
          wrapped(`  ${dim(at.slice(0, 16).replace("T", " "))}  `, `${record} (${by}) ${text}`),
        ),
        ...decisions.slice(0, DECISIONS_SHOWN).map((decision) => `  Run ${decision.run}: ${renderDecision(decision)}`),
      ),
      next.length > 0 && lines(bold("Next"), ...next.map((line) => `  ${line}`)),
    );
  },
});
