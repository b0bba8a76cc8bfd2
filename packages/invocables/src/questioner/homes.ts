import { type DeclaredChunk, FieldworkError } from "@fieldwork/client";
import type { Reading } from "../field/reading.ts";

/**
 * Proposes a new chunk about a note, as a member of a scope that has no contract: the field, or else the note. From
 * either it reaches the field, so later runs can read it, which they could not on this dispatch's own scope.
 */
export async function proposeAbout(
  reading: Reading,
  note: string,
  { placements = [], ...chunk }: DeclaredChunk,
  homes: string[] = [reading.field, note],
): Promise<string | undefined> {
  for (const home of homes) {
    if (reading.hasContract(home)) continue;
    try {
      return await reading.propose({ ...chunk, placements: [{ scope_id: home, type: "instance" }, ...placements] });
    } catch (error) {
      // A contract that is propagated from outside the boundary shows only by refusing.
      if (!(error instanceof FieldworkError && error.code === "VALIDATION_ERROR")) throw error;
      console.error(error.message);
    }
  }
  console.error(`Nothing is added about ${note}, because both it and ${reading.field} have a contract.`);
  return undefined;
}
