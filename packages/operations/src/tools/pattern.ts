import { FieldworkError } from "@fieldwork/core";
import { gistOf } from "@fieldwork/governance/patterns/passages";
import { lineOf, patternFile, patternId } from "@fieldwork/governance/patterns/pattern";
import { requirePattern, requireRole } from "@fieldwork/governance/policy/terms";
import { nameFrom, skillFile } from "@fieldwork/patterns/convert";
import { proposeFile } from "@fieldwork/patterns/run-in-process";
import { requireNoBreach } from "@fieldwork/patterns/vetting";
import { termsFor } from "@fieldwork/policy/enforcement/member-terms";
import { vet } from "@fieldwork/policy/protocol";
import type { Dispatch } from "@fieldwork/runtime/dispatch";

/** A pattern that a connected agent has written itself. */
export async function proposePattern(
  dispatch: Dispatch,
  { summary, text, name: given }: { summary: string; text: string; name?: string },
): Promise<{ pattern: string; file: string }> {
  const { run, member } = dispatch;
  const name = nameFrom(given ?? gistOf(summary));
  requireRole(termsFor(member), "instructee");
  requirePattern(termsFor(member), name);
  if (run.shared.field.file(patternId(name)))
    throw new FieldworkError("CONFLICT", `There is a pattern ${name} already.`, {
      hint: "Follow that one, or give another name.",
    });
  requireNoBreach(name, (await vet(dispatch, { texts: [`${summary}\n\n${text}`], creating: true })).breaches, false);
  const file = patternFile(name);
  if (proposeFile(dispatch, file, skillFile(name, lineOf(summary), {}, text)))
    throw new FieldworkError("CONFLICT", `The very same ${name} was proposed before, and a reviewer rejected it.`);
  await run.head();
  return { pattern: name, file };
}
