import { FieldworkError, isTooDeep, LIMITS, messageOf, TOO_DEEP } from "@fieldwork/core";
import { withLineFeeds } from "@fieldwork/store/format/text";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import type { TraceStep } from "@fieldwork/tripwires/evidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { livelock } from "@fieldwork/tripwires/wires/livelock";
import { readInput } from "@fieldwork/workspace/input";

const SHAPE = 'Write one {"action": …, "observation": …} a line.';

/** Values that differ only in the order of their keys are the same. */
function textOf(value: unknown): string {
  const sorted = (_: string, each: unknown): unknown =>
    each && typeof each === "object" && !Array.isArray(each)
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)))
      : each;
  return typeof value === "string" ? value : (JSON.stringify(value, sorted) ?? "");
}

/** `-` is standard input. Each step knows its line. */
export async function readTrace(file: string): Promise<(TraceStep & { line: number })[]> {
  const text = withLineFeeds(await readInput(file, LIMITS.traceBytes));
  const steps = text.split("\n").flatMap((written, at) => {
    if (written.trim() === "") return [];
    try {
      const { action, observation, wait }: Record<string, unknown> = JSON.parse(written) ?? {};
      if (action === undefined) throw new Error("it has no `action`");
      if ([action, observation].some(isTooDeep)) throw new Error(`it ${TOO_DEEP}`);
      return {
        action: textOf(action),
        observation: observation === undefined ? undefined : textOf(observation),
        wait: wait === true || undefined,
        line: at + 1,
      };
    } catch (error) {
      throw new FieldworkError("VALIDATION_ERROR", `Line ${at + 1} is no step: ${messageOf(error)}.`, {
        file,
        line: at + 1,
        hint: SHAPE,
      });
    }
  });
  if (steps.length > 0 && steps.every(({ observation }) => observation === undefined))
    throw new FieldworkError(
      "VALIDATION_ERROR",
      "No step has an `observation`, so nothing shows whether it brought anything new.",
      { file, hint: SHAPE },
    );
  // A result that was not recorded is not known to be the same as another.
  return steps.map((step) => ({ ...step, observation: step.observation ?? `unknown ${step.line}` }));
}

export type Replayed = Pick<Trip, "id" | "wire" | "origin" | "status" | "report" | "message"> & {
  step: number;
  line: number;
};

/** Runs the loop wires over a trace. It records nothing, so a trip's `report` is the finding itself. */
export async function replay(file: string): Promise<{ trips: Replayed[]; steps: number }> {
  const trace = await readTrace(file);
  const trips = (await evaluateWires([livelock], { trace })).map(
    ({ wire, violation: { message, line: step = 1 } }): Replayed => ({
      ...{ id: `replay-${step}`, wire: wire.name, origin: "induced", status: "open", report: message, message },
      ...{ step, line: trace[step - 1]?.line ?? step },
    }),
  );
  return { trips, steps: trace.length };
}
