import { Field } from "@fieldwork/core/field";
import { NO_RECORDS } from "@fieldwork/core/record";
import { type BuiltIns, findInvocables, type Invocable } from "./invocables.ts";

/** For work that the person did not ask of any program of this checkout, even if one has a built-in's name. */
export const findBuiltIn = (name: string, builtIns: BuiltIns): Invocable[] =>
  findInvocables(new Field(NO_RECORDS), [name], builtIns).map((invocable) => ({ ...invocable, isPinned: true }));
