import { inPlainWords, inWords, plural } from "@fieldwork/core";
import { tripInFull } from "@fieldwork/safety/trips/list";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { bold, dim, lines, paragraphs, renderDecision, tripHeadline, wrapped } from "../../render/index.ts";

const DECISIONS_SHOWN = 5;

/** A loop fills the history with one step, whose lines differ only in their times. */
const withoutRepeats = (report: string): string =>
  report.replace(
    /^(-[\d.]+ s( .*))((?:\n-[\d.]+ s\2$)+)/gm,
    (_, first: string, _step, rest: string) => `${first}\n  and ${plural(rest.split("\n").length - 1, "more time")}`,
  );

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
      withoutRepeats(inPlainWords(report.trim())),
      dim(`The whole report: git show fieldwork/ledger:./${trip.report}`),
      lines(
        tripHeadline(trip),
        ...entries.map(({ at, record, by, text = "" }) =>
          wrapped(`  ${dim(at.slice(0, 16).replace("T", " "))}  `, `${inWords(record)} (${by}) ${text}`),
        ),
        ...decisions.slice(0, DECISIONS_SHOWN).map((decision) => `  Run ${decision.run}: ${renderDecision(decision)}`),
      ),
      next.length > 0 && lines(bold("Next"), ...next.map((line) => `  ${line}`)),
    );
  },
});
