import type { CitedPassage } from "@fieldwork/workspace/evidence";
import { renderEvidence } from "./chunks.ts";
import { green, lines } from "./terminal.ts";

/** A marker may sit on an excerpt, and two notes may have several, so it goes by the notes and their passages. */
export function renderClosed(evidence: CitedPassage[]): string {
  const notes = [...new Set(evidence.map(({ id }) => id))];
  if (evidence.length === 1)
    return lines(`${green("Closed:")} a stale line in ${notes[0]}`, renderEvidence(evidence, "  "));
  const where = notes.length === 1 ? `within ${notes[0]}` : `between ${notes.join(" and ")}`;
  return lines(`${green("Closed:")} the conflict ${where}`, renderEvidence(evidence, "  "));
}
