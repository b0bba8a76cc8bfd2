import { DRIFT_KINDS, FLAG_WORDS, isSet, RUNGS } from "@fieldwork/core";
import * as z from "zod/mini";
import { FormatError } from "./text.ts";
import { isData, type Yaml } from "./yaml.ts";

/** The schemas of the files that people write. The JSON Schemas for editors are generated from them. */

function described<T extends z.ZodMiniType>(schema: T, description: string): T {
  const copy = schema.clone();
  z.globalRegistry.add(copy, { description });
  return copy;
}

/** `id: 42` and `relates: 2024` mean text. */
const word = z.pipe(
  z.union([z.string().check(z.minLength(1, "must not be empty")), z.number()], "must be text"),
  z.transform((value) => String(value).normalize()),
);
const text = z.pipe(z.union([z.string(), z.number()], "must be text"), z.transform(String));
/** Accepts `0.90` and `007`, which the YAML reader keeps as text because they do not print back the same. */
const number = z.pipe(
  z.union([z.number(), z.string().check(z.regex(/^[-+]?(?:\d*\.)?\d+$/, "must be a number"))], "must be a number"),
  z.transform(Number),
);
const flag = z.pipe(z.union([z.boolean(), z.enum(FLAG_WORDS)], "must be true or false"), z.transform(isSet));
/** Lower-cases the known kinds. Any word is a valid kind, so `Tension` would otherwise silently be a new one. */
const kind = z.pipe(
  word,
  z.transform((name) => (/^(?:binding|tension|question|answer)$/i.test(name) ? name.toLowerCase() : name)),
);
const words = z.pipe(
  z.union([z.array(word), word], "must be a list of names"),
  z.transform((value) => [value].flat()),
);

export const nameSchema = word;

export const specSchema = z.strictObject(
  {
    ordered: z.optional(described(flag, "Each instance has a position, `seq`.")),
    accepts: z.optional(described(words, "Each instance is also an instance of exactly one of these types.")),
    required: z.optional(described(words, "Each instance has these body keys.")),
    unique: z.optional(described(words, "These body keys differ between instances.")),
    propagate: z.optional(described(flag, "The contract applies one level down, to the instances of each instance.")),
  },
  "takes only ordered, accepts, required, unique and propagate",
);

const detail = {
  seq: z.optional(described(number, "The position in an ordered scope.")),
  kind: z.optional(described(kind, "What sort of relation this is: binding, tension, question, answer or your own.")),
  why: z.optional(described(text, "One sentence that a reviewer can check.")),
  quotes: z.optional(
    described(z.array(text, "must be a list"), "The passage in the chunk, then the passage in the scope."),
  ),
  score: z.optional(number),
  verbatim: z.optional(described(flag, "The quotes were exact, so a tension closes when one is edited away.")),
};

export const scopeEntrySchema = z.object({ scope: word, ...detail }, "must be a reference, or {scope, seq}");

export const placementSchema = z.object(
  {
    chunk: described(word, "The id, path or name of the chunk that is placed."),
    scope: described(word, "The id, path or name of the chunk that it is placed on."),
    type: described(
      z.enum(["instance", "relates"], "must be instance or relates"),
      "`instance`: is a member of. `relates`: is about.",
    ),
    ...detail,
  },
  "must be a mapping with chunk, scope and type",
);

const scopeEntries = z.union([word, scopeEntrySchema, z.array(z.union([word, scopeEntrySchema]))]);

export const frontMatterSchema = z.looseObject({
  id: z.optional(described(word, "Fixes the id, so that it survives a move. By default it is the path under fields/.")),
  name: z.optional(described(word, "By default, the file's name without its extension.")),
  instance: z.optional(described(scopeEntries, "The scopes that this chunk is a member of.")),
  relates: z.optional(described(scopeEntries, "The chunks that this one is about.")),
  spec: z.optional(described(specSchema, "A contract on this chunk's instances.")),
  body: z.optional(described(z.record(z.string(), z.unknown()), "Body keys whose names are reserved.")),
});

const amount = number.check(z.gte(0, "must not be negative"));

const rung = z.optional(
  described(z.enum(RUNGS, `must be one of ${RUNGS.join(", ")}`), "How far the response to a trip goes."),
);
const seconds = z.optional(described(number.check(z.gte(1, "must be at least 1")), "The wire's window."));
const timed = z.optional(z.strictObject({ rung, seconds }, "takes only rung and seconds"));
const untimed = z.optional(z.strictObject({ rung }, "takes only rung"));
const wireSettings = z.strictObject(
  { wedge: timed, "wall-clock": timed, livelock: untimed, spending: untimed, "code-drift": untimed },
  "takes only wedge, wall-clock, livelock, spending and code-drift",
);

const globs = z.array(word, "must be a list of globs");
const silenced = z.strictObject(
  {
    files: z.optional(globs),
    kinds: z.optional(z.array(z.enum(DRIFT_KINDS, `must be among ${DRIFT_KINDS.join(", ")}`), "must be a list")),
  },
  "takes only files and kinds",
);
const driftSettings = z.strictObject(
  {
    block: z.optional(described(z.boolean("must be true or false"), "Findings stop a commit in the pre-commit hook.")),
    ignore: z.optional(
      described(z.array(silenced, "must be a list"), "Findings of these kinds in these files are not reported."),
    ),
  },
  "takes only block and ignore",
);

export const configSchema = z.strictObject(
  {
    format: z.literal([1, "1"], "must be given as 1; a higher number would need a newer Fieldwork"),
    mounts: z.optional(
      described(
        z.nullable(z.record(z.string(), word, "must map field names to folders")),
        "Folders of this repository that are read in place, by field name.",
      ),
    ),
    include: z.optional(described(globs, "Only these documents are read, by `drift` and in mounts.")),
    exclude: z.optional(described(globs, "These documents are not read, by `drift` or in mounts.")),
    drift: z.optional(described(driftSettings, "Settings of `drift`.")),
    model: z.optional(
      described(word, "`local` (the default) or `lexical`. Only the user chooses a completion backend."),
    ),
    budget: z.optional(
      described(
        z.strictObject({ usd: z.optional(amount), tokens: z.optional(amount) }, "takes only usd and tokens"),
        "Lowers what a run may spend on completions. Only the user can raise it.",
      ),
    ),
    wires: z.optional(described(wireSettings, "Settings of the built-in wires, by name.")),
    models_dir: z.optional(described(word, "A folder that holds the local models' files, so that none is fetched.")),
  },
  "takes only format, mounts, include, exclude, drift, model, budget, wires and models_dir",
);

/** Drops keys with no value, which templates and note editors leave behind. */
function withoutBlanks(value: unknown): unknown {
  if (!isData(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(filled.map(([key, item]) => [key, withoutBlanks(item)]));
}

/** Validates the value found under `path`. The error gives the position of the fault in the file. */
export function checked<T>(
  schema: z.core.$ZodType<T>,
  value: unknown,
  yaml: Yaml,
  problem: string,
  ...path: PropertyKey[]
): T {
  const { data, error } = z.safeParse(schema, withoutBlanks(value));
  const [issue] = error?.issues ?? [];
  if (!issue) return data as T;
  const where = [...path, ...issue.path];
  const stray = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  const subject = where.length > 0 ? `\`${where.filter((key) => typeof key === "string").join(".")}\`` : "The file";
  const message = `${subject} ${issue.message}${stray.map((key) => `, not "${key}"`).join("")}.`;
  throw new FormatError(problem, message, yaml.at(...where, ...stray));
}
