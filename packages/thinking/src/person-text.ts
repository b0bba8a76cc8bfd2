import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { leakRefusal, newCredentials, notOverruled } from "@fieldwork/safety/inspection/credentials";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";

const MAX_CHARS = 4000;

/** Normalises a person's question or thought. Refuses credentials, since it will be committed and sent to a model. */
export async function parsePersonText(repository: Repository, typed: string, what: string): Promise<string> {
  const text = typed.replace(/\r\n?/g, "\n").trim().normalize();
  if (text === "") throw new FieldworkError("USAGE", `The ${what} is empty.`);
  if (text.length > MAX_CHARS)
    throw new FieldworkError("USAGE", `A ${what} holds at most ${MAX_CHARS} characters.`, {
      hint: "Put longer text in a note, and name its field with `fieldwork think --read`.",
    });
  const found = newCredentials(repository, undefined, [[`the ${what}`, text]]);
  const leaks = found.length > 0 ? notOverruled(await readTripRegistry(repository), found) : [];
  if (leaks.length > 0) throw leakRefusal(leaks, "Nothing was added", "Say it again without the credential.");
  return text;
}
