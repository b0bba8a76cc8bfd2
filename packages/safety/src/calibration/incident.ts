import { FieldworkError } from "@fieldwork/core";
import { tripsOn } from "@fieldwork/tripwires/calibration";
import type { Deposit } from "@fieldwork/tripwires/records";
import { parseEvidence } from "@fieldwork/tripwires/report-text";
import type { CalibrationCase } from "@fieldwork/tripwires/wire";
import { readInput } from "@fieldwork/workspace/input";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { requireText, sign } from "../resolution/record-step.ts";
import { wireNamed } from "./drill.ts";
import { readTrace } from "./replay.ts";

/** A case is kept in front matter, which has a limit. */
const CASE_CHARS = 100_000;

/** Closes an incident that no wire reported: as a case for a wire that trips on it, or else on the blind-spot map. */
export async function depositIncident(
  { repository }: Workspace,
  told: string,
  { wire, evidence }: { wire?: string; evidence?: string },
): Promise<Pick<Deposit, "record" | "title" | "wire">> {
  const title = requireText(told, "a sentence on what happened", "Put it in quotes.");
  const found = evidence === undefined ? undefined : await readEvidence(evidence);
  if (wire !== undefined) {
    if (!found)
      throw new FieldworkError("USAGE", "A case needs its evidence.", {
        hint: "Give a trace or an evidence file with --evidence.",
      });
    if (!(await tripsOn([await wireNamed(repository, wire)], { name: title, evidence: found })))
      throw new FieldworkError("VALIDATION_ERROR", `The wire ${wire} does not trip on that evidence.`, {
        hint: "Mend the wire, or leave --wire out to put the incident on the blind-spot map.",
      });
  }
  const deposit = { record: wire === undefined ? "blind-spot" : "case", title, wire } as const;
  await sign(repository, "Record an incident", [{ ...deposit, evidence: found && JSON.stringify(found) }]);
  return deposit;
}

async function readEvidence(file: string): Promise<CalibrationCase["evidence"]> {
  const trace = await readTrace(file).catch(async (error) => {
    const mayBeWhole = error.code === "VALIDATION_ERROR" && file !== "-";
    const whole = mayBeWhole ? parseEvidence((await readInput(file)).trim()) : undefined;
    if (whole && Object.keys(whole).length > 0) return whole;
    throw error;
  });
  const evidence = Array.isArray(trace) ? { trace } : trace;
  if (JSON.stringify(evidence).length <= CASE_CHARS) return evidence;
  throw new FieldworkError("VALIDATION_ERROR", `A case holds at most ${CASE_CHARS} characters of evidence.`, {
    file,
    hint: "Cut it down to the part that shows the fault.",
  });
}
