import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Trip } from "@fieldwork/tripwires/trip";
import type { Wire } from "@fieldwork/tripwires/wire";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { contextAt } from "../inspection/inspect.ts";
import { readUserWires } from "../inspection/user-wires.ts";
import { readTripRegistry } from "../trips/ledger.ts";
import { respond } from "../trips/respond.ts";

/** Naming a user's wire on the command line is consent to run it. */
export async function wireNamed(repository: Repository, name: string): Promise<Wire> {
  const all = [...WIRES, ...(await readUserWires(repository)).wires];
  const wire = all.find((each) => each.name === name);
  if (wire) return wire;
  throw new FieldworkError("NOT_FOUND", `There is no wire "${name}".`, {
    hint: `Choose from ${all.map((each) => each.name).join(", ")}.`,
  });
}

/** Shows a wire one of its incidents, and takes the trip through recording and summoning. */
export async function drill(workspace: Workspace, name: string): Promise<{ trips: Trip[]; confidence: number }> {
  const { repository, store } = workspace;
  const wire = await wireNamed(repository, name);
  const [incident] = wire.incidents;
  const [firing] = incident ? await evaluateWires([wire], incident.evidence) : [];
  if (!incident || !firing || firing.broke)
    throw new FieldworkError(
      "DISPATCH_FAILED",
      firing?.violation.message ?? `The wire ${name} did not trip on its own incident.`,
      { hint: "See `fieldwork wires calibrate`." },
    );
  const violation = {
    ...firing.violation,
    message: `Drill on "${incident.name}": ${firing.violation.message}`,
    run: undefined,
    dispatches: [],
  };
  const scene = {
    ...contextAt(repository, "check", store.status.head),
    evidence: incident.evidence,
    subject: "a drill",
    origin: "induced",
  } as const;
  const trip = await respond(workspace, { wire, violation }, scene);
  return { trips: [trip], confidence: (await readTripRegistry(repository)).confidence };
}
