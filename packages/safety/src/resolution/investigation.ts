import { FieldworkError } from "@fieldwork/core";
import { reportPath } from "@fieldwork/ledger/names";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { findInvocables } from "@fieldwork/runtime/invocables/invocable";
import { type RunResult, run } from "@fieldwork/runtime/run";
import { writeChunk } from "@fieldwork/store/format/write";
import type { TripState } from "@fieldwork/tripwires/trip-registry";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readTripLedger } from "../trips/ledger.ts";
import { heldBy } from "../trips/trip.ts";
import { recordStep, requireText, type StepResult, tripNamed } from "./record-step.ts";
import { carryOver, runAgain, type StartOptions } from "./rerun.ts";

/** The trip, if its investigation is at one of these stages. */
async function investigated(
  { repository }: Workspace,
  typed: string,
  ...stages: TripState["investigation"][]
): Promise<TripState> {
  requireNoDispatch(repository);
  const state = await tripNamed(repository, typed);
  const { investigation, report } = state;
  if (stages.includes(investigation)) return state;
  if (investigation !== "open")
    throw new FieldworkError(
      "USAGE",
      investigation
        ? `The work that ${report.trip} paused has been ${investigation} already.`
        : `The trip ${report.trip} paused nothing.`,
    );
  throw new FieldworkError(
    "POLICY_VIOLATION",
    `The work that ${report.trip} paused waits until you say what happened.`,
    {
      hint: `Say it with \`fieldwork trips answer ${report.trip} "…"\`, or let a program answer with --by <program>.`,
    },
  );
}

export async function answer(workspace: Workspace, typed: string, given: string | undefined): Promise<StepResult> {
  const { report } = await investigated(workspace, typed, "open", "answered");
  const text = requireText(given, "an answer", "Say what happened, or let a program answer with --by.");
  return recordStep(workspace.repository, { record: "answered", trip: report.trip, text });
}

/** The reviewer finds the report in its own scope's body, and answers with the text of what it places on that scope. */
export async function answerBy(
  workspace: Workspace,
  typed: string,
  reviewer: string,
  starter: StartOptions,
): Promise<StepResult> {
  const { report } = await investigated(workspace, typed, "open", "answered");
  const { trip, invocables, fields } = report;
  const { field } = await workspace.store.working();
  if (findInvocables(field, [reviewer], starter.builtIns).some(({ name }) => invocables.includes(name)))
    throw new FieldworkError("POLICY_VIOLATION", `${reviewer} is what tripped, so it cannot review that.`, {
      hint: "Name another program with --by, or give the answer yourself.",
    });
  const text = (await readTripLedger(workspace.repository)).files.get(reportPath(trip));
  const started: Dispatch[] = [];
  const beforeStart = async (dispatch: Dispatch): Promise<void> => {
    const { shared } = dispatch.run;
    const { id } = dispatch.member;
    shared.setScope(id, writeChunk({ id, ...shared.field.body(id), investigation: { trip, report: text } }, undefined));
    started.push(dispatch);
  };
  const result = await run(workspace, { ...starter, invocables: [reviewer], field: fields[0] ?? "", beforeStart });
  const said = started.flatMap(({ run: { shared }, member }) =>
    shared.field.instancesOf(member.id).flatMap((id) => shared.field.body(id).text ?? []),
  );
  const failed = result.dispatches.find(({ status }) => status !== "completed");
  if (failed || said.length === 0)
    throw new FieldworkError(
      "DISPATCH_FAILED",
      `${reviewer} gave no answer: it ${failed?.reason ?? "wrote no answer"}.`,
      { hint: `Try again, or answer yourself: fieldwork trips answer ${trip} "…"` },
    );
  return recordStep(workspace.repository, {
    record: "answered",
    trip,
    by: result.dispatches[0]?.id,
    evidence: result.run.id,
    text: said.join("\n\n").slice(0, 20_000),
  });
}

export async function cancel(workspace: Workspace, typed: string): Promise<StepResult> {
  const { report } = await investigated(workspace, typed, "answered");
  return recordStep(workspace.repository, { record: "cancelled", trip: report.trip });
}

/** A discharge says that the fault is gone. That the work should go on is a second decision, which is this one. */
export async function resume(workspace: Workspace, typed: string, starter: StartOptions): Promise<RunResult> {
  const { report, status } = await investigated(workspace, typed, "answered");
  if (status === "open") throw heldBy("Resuming", [report]);
  const result = await runAgain(workspace, report, {
    ...starter,
    beforeStart: (dispatch) => carryOver(workspace, report, dispatch),
  });
  await recordStep(workspace.repository, { record: "resumed", trip: report.trip, evidence: result.run.id });
  return result;
}
