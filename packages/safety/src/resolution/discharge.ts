import { FieldworkError } from "@fieldwork/core";
import { reportPath } from "@fieldwork/ledger/names";
import { requirePerson } from "@fieldwork/policy/rulebook/require-person";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { RunResult } from "@fieldwork/runtime/run";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import { isPastEvent, needsReason, type TripReport } from "@fieldwork/tripwires/records";
import { evidenceIn } from "@fieldwork/tripwires/report-text";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readTripLedger } from "../trips/ledger.ts";
import { nextSteps } from "../trips/next-steps.ts";
import { requireTrip } from "../trips/trip.ts";
import { causeIsGone, isSilentNow, type Proof, ranClean } from "./proof.ts";
import { recordStep, requireOpen, requireText, type StepResult } from "./record-step.ts";
import { mendCommand, runAgain, type StartOptions } from "./rerun.ts";

export interface DischargeOptions {
  reason?: string;
  /** Run what tripped again now, under the wires. */
  rerun?: boolean;
  /** For the rerun, in place of the command that tripped. */
  command?: Invocable;
  /** An earlier run that did. */
  evidence?: string;
}

/** Closes a trip on evidence that is gathered now. A failure is recorded too, and then refused. */
export async function discharge(
  workspace: Workspace,
  typed: string,
  options: DischargeOptions,
  starter: StartOptions,
): Promise<StepResult & { rerun?: RunResult }> {
  requirePerson(workspace.repository);
  const { repository, store } = workspace;
  const { registry, files } = await readTripLedger(repository);
  const state = requireTrip(registry, typed);
  requireOpen(state);
  const { report } = state;
  const { trip, wire } = report;
  if (report.origin === "induced")
    return recordStep(repository, { record: "discharged", trip, text: "It was induced, so nothing was wrong." });
  const frozen = evidenceIn(files.get(reportPath(trip)) ?? "");
  const byRun = options.rerun || options.evidence !== undefined;
  if (byRun && (wire === "code-drift" || report.invocables.length === 0))
    throw new FieldworkError("USAGE", `Another run says nothing about the trip ${trip}.`, {
      hint: nextSteps(state).join("\n"),
    });
  if (options.command) mendCommand(workspace, report, options.command);
  const rerun = options.rerun ? await runAgain(workspace, report, { ...starter, supervised: true }) : undefined;
  const run = rerun?.run.id ?? options.evidence;
  const proof = await prove(workspace, report, frozen ?? {}, run, starter);
  const evidence = run ?? store.status.head;
  if (!proof.holds) {
    await recordStep(repository, { record: "discharge-failed", trip, evidence, text: proof.text });
    throw new FieldworkError("POLICY_VIOLATION", `The trip ${trip} stays open. ${proof.text}`, {
      hint: nextSteps(state).join("\n"),
    });
  }

  const reason =
    (!byRun && needsReason(report)) || options.reason
      ? requireText(
          options.reason,
          "a reason, since what happened cannot be undone",
          'Say what caused it and what you changed, with --reason "…".',
        )
      : undefined;
  const title = report.message;
  // A built-in's case is the evidence in its report. That of a user's wire is the snapshot.
  const isCase = !report.broke && (WIRES.some(({ name }) => name === wire) ? frozen : report.snapshot);
  const entry = { record: "discharged", trip, evidence, text: [proof.text, reason].filter(Boolean).join(" ") } as const;
  return {
    ...(await recordStep(repository, entry, { record: isCase ? "case" : "blind-spot", title, wire, trip })),
    rerun,
  };
}

function prove(
  workspace: Workspace,
  report: TripReport,
  frozen: Evidence,
  run: string | undefined,
  { builtIns }: StartOptions,
): Promise<Proof> {
  if (run !== undefined) return ranClean(workspace, report, run, builtIns);
  return isPastEvent(report) ? causeIsGone(workspace, report, builtIns) : isSilentNow(workspace, report, frozen);
}
