import { digest } from "@fieldwork/core";
import { contextAt, respondToAll } from "@fieldwork/safety/inspection/inspect";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import type { TraceStep } from "@fieldwork/tripwires/evidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { reaches } from "@fieldwork/tripwires/wire";
import { livelock } from "@fieldwork/tripwires/wires/livelock";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** Reports a coding agent that kept looping after a warning. `stops` is false if the wire's rung is too low to stop it. */
export async function reportLoop(
  workspace: Workspace,
  agent: string,
  steps: readonly TraceStep[],
): Promise<{ trip?: Trip; stops: boolean }> {
  const { repository, store } = workspace;
  const firings = await evaluateWires([livelock], { trace: [...steps] });
  // Reports are shared, so the trace keeps only tool names and hashes of their inputs and outputs.
  const trace = steps.map(({ action, observation }) => ({
    action: `${/^[\w.-]*/.exec(action)?.[0]} ${digest(action, 8)}`,
    observation: digest(observation, 8),
  }));
  const setting = { ...contextAt(repository, "live", store.status.head), subject: `a session of ${agent}` };
  const own = firings.map((firing) => ({
    ...firing,
    violation: { ...firing.violation, condition: `session of ${agent}` },
  }));
  const [found] = await respondToAll(workspace, own, { trace }, setting);
  return { trip: found?.trip, stops: found !== undefined && reaches(found.trip.rung, "park") };
}
