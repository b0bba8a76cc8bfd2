import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentSchema } from "@fieldwork/governance/policy/agent";
import { policySchema } from "@fieldwork/governance/policy/policy";
import { definition } from "@fieldwork/runtime/invocables/invocable";
import { wireDefinition } from "@fieldwork/safety/inspection/wire-program";
import {
  configSchema,
  frontMatterSchema,
  nameSchema,
  placementSchema,
  scopeEntrySchema,
} from "@fieldwork/store/format/schemas";
import * as z from "zod";

/** Writes the JSON Schemas for editors into `schemas/`, or into the folder that is given. */

const wikilink = z.array(nameSchema);

/** Where the parser is more lenient than the schema that describes a key. */
function asParsed(key: string, schema: z.core.$ZodType): z.ZodType {
  // A `body` that is no mapping is plain data.
  if (key === "body") return z.unknown();
  // An unquoted `[[name]]` is a list in a list, and may itself stand in a list.
  const isList = key === "instance" || key === "relates";
  // An empty key is read as if it were absent.
  return z.nullable(
    isList ? z.union([schema, z.array(z.union([nameSchema, scopeEntrySchema, wikilink, z.array(wikilink)]))]) : schema,
  );
}

const chunkKeys = Object.fromEntries(
  Object.entries(frontMatterSchema.shape).map(([key, { def }]) => [
    key,
    asParsed(key, def.innerType)
      .optional()
      .meta({ description: z.globalRegistry.get(def.innerType)?.description }),
  ]),
);

const SCHEMAS: Record<string, [title: string, schema: z.core.$ZodType]> = {
  fieldwork: ["A Fieldwork workspace: fieldwork.yaml", configSchema],
  placement: ["A Fieldwork placement: *.placement.yaml", placementSchema],
  "front-matter": ["The front matter of a Fieldwork chunk", z.looseObject(chunkKeys)],
  wire: ["The front matter of a Fieldwork wire", z.looseObject({ ...chunkKeys, ...wireDefinition.shape })],
  invocable: ["The front matter of a Fieldwork invocable", z.looseObject({ ...chunkKeys, ...definition.shape })],
  policy: ["The front matter of a Fieldwork policy", z.looseObject(policySchema.shape)],
  agent: ["The front matter of a Fieldwork agent", z.looseObject(agentSchema.shape)],
};

const folder = process.argv[2] ?? join(import.meta.dirname, "../schemas");
mkdirSync(folder, { recursive: true });
for (const [name, [title, schema]] of Object.entries(SCHEMAS)) {
  // Draft 7 is the one that every YAML language server reads. A file holds the input, before any transform.
  const { $schema, ...rest } = z.toJSONSchema(schema, { target: "draft-7", io: "input" });
  writeFileSync(join(folder, `${name}.schema.json`), `${JSON.stringify({ $schema, title, ...rest }, null, 2)}\n`);
}
