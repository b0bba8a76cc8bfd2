import { messageOf } from "@fieldwork/core";
import type { Evidence } from "./evidence.ts";
import type { CalibrationCase, Violation, Wire } from "./wire.ts";

export interface Firing {
  wire: Wire;
  violation: Violation;
  /** The wire threw. That is recorded as a fault of the wire, and blocks no work. */
  broke?: true;
}

export async function evaluateWires(wires: readonly Wire[], evidence: Evidence): Promise<Firing[]> {
  const firings = wires.map(async (wire): Promise<Firing[]> => {
    try {
      return (await wire.check(evidence)).map((violation) => ({ wire, violation }));
    } catch (error) {
      const message = `The wire ${wire.name} could not be evaluated, so it watched nothing: ${messageOf(error)}`;
      return [{ wire, violation: { condition: "broke", message }, broke: true }];
    }
  });
  return (await Promise.all(firings)).flat();
}

export async function tripsOn(wires: readonly Wire[], { evidence }: CalibrationCase): Promise<boolean> {
  return (await evaluateWires(wires, evidence)).some(({ broke }) => !broke);
}

export interface Calibration {
  armed: boolean;
  incidents: number;
  controls: number;
  missed: string[];
  /** Why it is not armed. */
  faults: string[];
}

/** `deposited` are the incidents that this workspace has added to the wire's own. */
export async function calibrate(wire: Wire, deposited: readonly CalibrationCase[] = []): Promise<Calibration> {
  const incidents = [...wire.incidents, ...deposited];
  const [missed, faults]: [string[], string[]] = [[], []];
  if (incidents.length === 0) faults.push("It has no incident to trip on.");
  if (wire.controls.length === 0) faults.push("It has no healthy control.");
  for (const { name, evidence } of incidents) {
    const [first] = await evaluateWires([wire], evidence);
    if (first && !first.broke) continue;
    missed.push(name);
    faults.push(first?.violation.message ?? `It is silent on the incident "${name}".`);
  }
  for (const { name, evidence } of wire.controls) {
    const [first] = await evaluateWires([wire], evidence);
    if (first) faults.push(first.broke ? first.violation.message : `It trips on the healthy control "${name}".`);
  }
  const counts = { incidents: incidents.length, controls: wire.controls.length };
  return { armed: faults.length === 0, ...counts, missed, faults: [...new Set(faults)] };
}
