import { CONNECTED } from "@fieldwork/ledger/names";
import { isPastEvent, needsReason, type TripReport } from "@fieldwork/tripwires/records";
import type { TripState } from "@fieldwork/tripwires/trip-registry";

function remedyOf({ wire, phase, subject, broke, file, run, invocables }: TripReport): string {
  if (broke) return "Mend the wire and calibrate it";
  if (wire === "code-drift") return "Restart the process, or put its code back";
  if (wire === "provenance" && phase === "accept")
    return `Mend the branch, or read it as it is now with \`fieldwork review ${subject}\``;
  if (wire === "ledger-closure" && phase === "check") return "End the run with `fieldwork doctor --fix`";
  if (wire === "credential" && phase !== "live") return `Take it out of ${file}, staged and on disk`;
  if (phase === "live" && invocables.some((name) => name.startsWith(CONNECTED))) return "End the agent's session";
  if (wire === "policy-breach") return "Undo the change, or keep it if you want it";
  if (wire === "livelock" && !run) return "Tell the agent how to go on";
  return "Remove its cause";
}

/** What a person can type next about a trip. */
export function nextSteps({ report, status, investigation }: TripState): string[] {
  const { trip, wire, origin, invocables } = report;
  const command = (verb: string, rest = ""): string => `fieldwork trips ${verb} ${trip}${rest}`;

  const closing =
    origin === "induced"
      ? [`Close it: ${command("discharge")}`]
      : [
          report.inline && isPastEvent(report)
            ? `Run a mended command: ${command("discharge", ` --rerun -- ${invocables[0]} …`)}`
            : `${remedyOf(report)}, then: ${command("discharge", needsReason(report) ? ' --reason "…"' : "")}`,
          ...(invocables.some((name) => !name.startsWith(CONNECTED)) && wire !== "code-drift"
            ? [`Or show that it now runs clean: ${command("discharge", " --rerun")}`]
            : []),
          `Or rule that it was a false alarm: ${command("overrule", ' --reason "…"')}`,
        ];
  return [
    ...(status === "open" && wire === "checkout" && report.run
      ? [`If the changes are not yours, undo them: fieldwork restore ${report.run}`]
      : []),
    ...(status === "open" ? closing : []),
    ...(investigation === "open" ? [`Say what happened: ${command("answer", ' "…"')}`] : []),
    ...(investigation === "open" || investigation === "answered"
      ? [`Then go on with the paused work: ${command("resume")}`, `Or end it: ${command("cancel")}`]
      : []),
  ];
}
