import { Field, FieldworkError, KEY, lastSegment, NO_RECORDS, refusal } from "@fieldwork/core";
import * as z from "zod";
import type { Dispatch } from "../dispatch.ts";
import { archetypeArgument } from "./archetypes.ts";

export interface Invocable {
  name: string;
  executable: string[];
  /** Limits of its own, as references. They narrow whatever a run grants. */
  read?: string[];
  write?: string[];
  timeoutMs: number;
  /** `files`: it edits a private checkout, and speaks no protocol. */
  mode?: "protocol" | "files";
  builtIn?: true;
  /** It was asked for as the built-in, so no file of its name replaces it. */
  isPinned?: true;
  /** It keeps to the part of the field that its dispatch names. */
  split?: boolean;
  /** It reads what the person pipes in. */
  inheritsInput?: true;
  /** What a program in a private checkout finds on its standard input instead. */
  input?: string;
  /** The agent that it works as, where that has another name. */
  agent?: string;
  /** It stands for the person, whom no policy binds. */
  isPerson?: boolean;
  /** Work that the engine does itself, in place of a process. It says why it failed, if it did. */
  perform?(dispatch: Dispatch): Promise<string | undefined>;
  file?: string;
}

/** The command line of each built-in invocable, which only the bundle knows. */
export type BuiltIns = Readonly<Record<string, string[]>>;

export const TRIAD = ["questioner", "binder", "sentinel"];
const DEFAULT_TIMEOUT_MS = 300_000;
/** A built-in's time goes into model calls. */
const BUILT_IN_TIMEOUT_MS = 3_600_000;
/** The triad's model calls grow in number with the field, and its first reading of a large field takes hours. */
const TRIAD_TIMEOUT_MS = 24 * BUILT_IN_TIMEOUT_MS;

const word = z.union([z.string().min(1), z.number(), z.boolean()]).transform(String);
const references = z
  .union([z.array(word), word.transform((one) => [one])], "must be a list of fields or notes")
  .optional();

const WHOLE = "must be a whole number of milliseconds, from 1 to 2147483647";
const milliseconds = z
  .int(WHOLE)
  .positive(WHOLE)
  .max(2 ** 31 - 1, WHOLE);

/** The front matter of an invocable. The JSON Schema for editors is made from this. */
export const definition = z.object({
  executable: z
    .union(
      [
        z.array(word).min(1),
        z
          .string()
          .regex(/^\S+$/, "must be a list when it has arguments, such as [node, scripts/tidy.mjs]")
          .transform((one) => [one]),
      ],
      "must be a list of the program and its arguments, such as [node, scripts/tidy.mjs]",
    )
    .describe("The program and its arguments, relative to the workspace. The dispatch id is appended."),
  mode: z
    .enum(["protocol", "files"], "must be protocol or files")
    .optional()
    .describe("How the program reaches the field."),
  read: references.describe("The scopes that it may read at most, whatever a run grants."),
  write: references.describe("The scopes that it may write at most, whatever a run grants."),
  split: z
    .boolean("must be true or false")
    .optional()
    .describe("The program keeps to the `part` in its own scope, so a queued run may share it out among workers."),
  timeout_ms: z
    .union(
      [
        milliseconds,
        z
          .string()
          .regex(/^[1-9]\d*$/, WHOLE)
          .transform(Number)
          .pipe(milliseconds),
      ],
      WHOLE,
    )
    .optional()
    .describe(`The dispatch fails after this many milliseconds. By default, ${DEFAULT_TIMEOUT_MS}.`),
});

/** The invocables with these names. A file in `fields/invocables/` replaces a built-in of its name. */
export function findInvocables(field: Field, names: readonly string[], builtIns: BuiltIns): Invocable[] {
  // Being an invocable comes from the path alone: a placement on that scope makes nothing runnable.
  const files = field.records
    .find(KEY.inside("invocables"))
    .filter(({ chunk, path }) => chunk?.origin !== "folder" && path.startsWith("fields/"));
  const byName = new Map(files.map((file) => [lastSegment(file.chunk?.location ?? ""), file]));
  const wanted = names.flatMap((name) =>
    name === "triad" && !byName.has(name) ? TRIAD : name.replace(/^(?:fields\/)?invocables\/|\.md$/g, ""),
  );
  return wanted.map((name) => {
    const file = byName.get(name);
    const builtIn = Object.hasOwn(builtIns, name) ? builtIns[name] : undefined;
    const timeoutMs = [...TRIAD, "composer"].includes(name) ? TRIAD_TIMEOUT_MS : BUILT_IN_TIMEOUT_MS;
    if (!file && builtIn) return { name, executable: builtIn, timeoutMs, builtIn: true };
    if (!file) {
      // An archetype is data for a built-in, so it can do nothing that the run does not grant.
      const data = archetypeArgument(field, name);
      const executable = data && builtIns.enactor && [...builtIns.enactor, data];
      if (executable) return { name: lastSegment(name), executable, timeoutMs: BUILT_IN_TIMEOUT_MS, builtIn: true };
      const known = [...new Set(["triad", ...Object.keys(builtIns), ...byName.keys()])];
      throw new FieldworkError("NOT_FOUND", `There is no program "${name}".`, {
        hint: `Choose from ${known.join(", ")}, or define it in fields/invocables/${name}.md.`,
      });
    }
    if (file.problems) throw refusal(`The program ${name} cannot be read`, file.problems);
    const { data, error } = definition.safeParse(field.records.body(file.path));
    if (!data) {
      const [issue] = error.issues;
      throw new FieldworkError(
        "VALIDATION_ERROR",
        `\`${String(issue?.path[0])}\` of the program ${name} ${issue?.message}.`,
        { file: file.path, line: 1, column: 1 },
      );
    }
    const { timeout_ms = DEFAULT_TIMEOUT_MS, ...defined } = data;
    return { name, ...defined, timeoutMs: timeout_ms, file: file.path };
  });
}

/** For work that the person did not ask of any program of this checkout, even if one has a built-in's name. */
export const findBuiltIn = (name: string, builtIns: BuiltIns): Invocable[] =>
  findInvocables(new Field(NO_RECORDS), [name], builtIns).map((invocable) => ({ ...invocable, isPinned: true }));
