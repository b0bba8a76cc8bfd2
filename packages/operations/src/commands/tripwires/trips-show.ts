import { oneLine, TRIP_STEPS } from "@fieldwork/core";
import { BACKUP_DAYS } from "@fieldwork/git/backup/backup";
import { type ShownTrip, tripInFull } from "@fieldwork/safety/trips/list";
import { requestsIn } from "@fieldwork/tripwires/report-text";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import {
  bold,
  dim,
  firstFew,
  lines,
  minuteOf,
  paragraphs,
  repositoryPlace,
  tripHeadline,
  workspacePlace,
  wrapped,
} from "../../render/index.ts";

const CHANGES_SHOWN = 10;

const section = (title: string, rows: string[]): string | false => rows.length > 0 && lines(bold(title), ...rows);

function changedInCheckout({ trip, changes }: ShownTrip): string[] {
  if (!changes) return [`  That is kept for ${BACKUP_DAYS} days, and only in the checkout where it ran.`];
  return firstFew(
    changes.toSorted((a, b) => Number(b.change === "removed") - Number(a.change === "removed")),
    CHANGES_SHOWN,
    ({ kind, name, change }) => {
      const file = oneLine(name, 300);
      return `  ${change}: ${kind === "file" || kind === "staged" ? repositoryPlace({ file }) : file}`;
    },
    `which \`fieldwork restore ${trip.run} --dry-run\` lists`,
  );
}

/** A loop fills the history with the same few requests, so each is shown once. */
function lastRequests({ trip, text }: ShownTrip): string[] {
  const all = requestsIn(text).map(({ dispatch, request }) => `  ${dispatch.replace(`${trip.run}-`, "")}  ${request}`);
  return [...new Set(all)].map((row) =>
    all.indexOf(row) < all.lastIndexOf(row) ? `${row} ${dim("(repeated)")}` : row,
  );
}

export default operation({
  example: "trips show last",
  input: { trip: argument("[trip]") },
  run: ({ trip = "last" }, { cwd }) => inWorkspace(cwd, (workspace) => tripInFull(workspace, trip)),
  text(result) {
    const { trip, entries, next } = result;
    const { message, file, effects, run } = trip;
    return paragraphs(
      lines(
        tripHeadline(trip),
        wrapped("  ", message),
        file && `  File: ${workspacePlace({ file })}`,
        dim(`  ${minuteOf(trip.at)}${run ? `, in run ${run}` : ""}`),
      ),
      lines(...effects.map((effect) => wrapped("", effect))),
      trip.wire === "checkout" && run
        ? section("What changed", changedInCheckout(result))
        : section("Last requests", lastRequests(result)),
      section(
        "Since then",
        entries.map(({ at, record, by, text }) =>
          lines(`  ${TRIP_STEPS[record]} ${dim(`(${by}, ${minuteOf(at)})`)}`, text && wrapped("    ", text)),
        ),
      ),
      section(
        "Next",
        next.map((line) => `  ${line}`),
      ),
      dim(`The full report: git show fieldwork/ledger:./${workspacePlace({ file: trip.report })}`),
    );
  },
});
