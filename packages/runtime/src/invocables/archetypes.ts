import { ARCHETYPE, type Field, FieldworkError, lastSegment } from "@fieldwork/core";
import * as z from "zod";

const role = z.strictObject({
  type: z.string().min(1),
  cues: z.array(z.string().min(1).max(200)).min(1).max(32),
  least: z.int().positive(),
});

/** Strict, so that a proposed archetype cannot carry any other keys to the invocable. */
const enacts = z.strictObject({ role, partner: role.optional(), position: z.enum(["points", "gathers", "is cited"]) });

/**
 * The enactor's argument for the archetype with this name or id. `field` is the state at the run's start, so an
 * archetype that is only proposed is not found.
 */
export function archetypeArgument(field: Field, name: string): string | undefined {
  const [id, ...others] = field.instancesOf(ARCHETYPE).filter((each) => each === name || lastSegment(each) === name);
  if (id === undefined) return undefined;
  if (others.length > 0)
    throw new FieldworkError("USAGE", `"${name}" could mean ${[id, ...others].join(" or ")}.`, {
      hint: "Give the whole id.",
    });
  const { data, error } = enacts.safeParse(field.body(id).enacts);
  if (data) return JSON.stringify(data);
  const [issue] = error.issues;
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `\`${["enacts", ...(issue?.path ?? [])].join(".")}\` of the archetype ${id} is wrong: ${issue?.message}.`,
    { file: field.file(id)?.path, line: 1, column: 1 },
  );
}
