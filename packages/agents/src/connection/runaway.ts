import { digest } from "@fieldwork/core/fingerprint";
import { respondToAll, settingAt } from "@fieldwork/safety/inspect";
import type { Trip } from "@fieldwork/safety/trip";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import type { TraceStep } from "@fieldwork/tripwires/evidence";
import { reaches } from "@fieldwork/tripwires/wire";
import { livelock } from "@fieldwork/tripwires/wires/livelock";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** Reports an everyday agent that went on looping after its nudge. `stops` is false if the wire's rung is too low for that. */
export async function reportRunaway(
  workspace: Workspace,
  agent: string,
  steps: readonly TraceStep[],
): Promise<{ trip?: Trip; stops: boolean }> {
  const { repository, store } = workspace;
  const firings = await evaluateWires([livelock], { trace: [...steps] });
  // A report is shared, so it holds the shape of the steps and the tools' names, and nothing that they were given or gave.
  const trace = steps.map(({ action, observation }) => ({
    action: `${/^[\w.-]*/.exec(action)?.[0]} ${digest(action, 8)}`,
    observation: digest(observation, 8),
  }));
  const setting = { ...settingAt(repository, "live", store.status.head), subject: `a session of ${agent}` };
  const own = firings.map((firing) => ({
    ...firing,
    violation: { ...firing.violation, condition: `session of ${agent}` },
  }));
  const [found] = await respondToAll(workspace, own, { trace }, setting);
  return { trip: found?.trip, stops: found !== undefined && reaches(found.trip.rung, "park") };
}
