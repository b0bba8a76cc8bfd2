import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@fieldwork/store/config";
import { parseFile } from "@fieldwork/store/format/parse";
import { Layout } from "@fieldwork/store/layout";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PROJECT, scratch, workspace } from "./support/sandbox.ts";

const SHIPPED = join(PROJECT, "schemas");
const filesIn = (folder: string) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);

test("the schemas are current; `npx tsx scripts/schemas.ts` makes them so", () => {
  const folder = scratch();
  execFileSync(process.execPath, ["--import", "tsx", "scripts/schemas.ts", folder], { cwd: PROJECT });
  expect(filesIn(SHIPPED)).toEqual(filesIn(folder));
});

const reads = (path: string, text: string) => !parseFile(new Layout({}), path, text)?.record.problems;

const KINDS = {
  fieldwork: {
    accepts(yaml: string) {
      try {
        return Boolean(parseConfig(yaml, ""));
      } catch {
        return false;
      }
    },
    good: ["format: 1", "format: 1\nmounts:", "format: 1\nmounts: {adr: docs/adr}\nmodel: lexical\nmodels_dir: m"],
    bad: ["format: 2", "model: local", "format: 1\nmount: {}", "format: 1\nmounts: [docs]"],
  },
  placement: {
    accepts: (yaml: string) => reads("fields/a/x.placement.yaml", yaml),
    good: [
      "{chunk: a, scope: 2024, type: instance, seq: 2}",
      "{chunk: a, scope: b, type: relates, kind: tension, why: So., quotes: [x, y], score: 0.90, verbatim: true}",
    ],
    bad: [
      "{chunk: a, type: relates}",
      "{chunk: a, scope: b, type: about}",
      "{chunk: '', scope: b, type: relates}",
      "{chunk: a, scope: b, type: relates, score: high}",
    ],
  },
  "front-matter": {
    accepts: (yaml: string) => reads("fields/a/x.md", `---\n${yaml}\n---\n`),
    good: [
      "{id: 42, name: x, owner: dana}",
      "{instance: [a, {scope: b, seq: 1}], relates: c}",
      "relates:\nspec:",
      "relates: [[a]]",
      "relates:\n  - [[a]]\n  - '[[b]]'",
      "body: plain",
      "spec: {ordered: true, accepts: a, required: [x], unique: [x], propagate: false}",
    ],
    bad: ["id: [a]", "instance: [{seq: 1}]", "relates: true", "spec: {requires: [x]}", "spec: {ordered: maybe}"],
  },
  invocable: {
    accepts(yaml: string) {
      const box = workspace({ "fields/a/x.md": "X.\n", "fields/invocables/it.md": `---\n${yaml}\n---\n` });
      return box.run("run", "it", "--field", "a").status !== 3;
    },
    good: [
      "executable: [node, -e, 0]\nmode: protocol\nread: a\nwrite: [a]\ntimeout_ms: 9000\nowner: dana",
      'executable: [node, -e, 0]\ntimeout_ms: "9000"',
    ],
    bad: ["read: [a]", "executable: node x.mjs", "executable: []", "executable: [node]\ntimeout_ms: 0"],
  },
};

test.each(Object.entries(KINDS))("the %s schema and the product agree", (name, { accepts, good, bad }) => {
  const schema = JSON.parse(readFileSync(join(SHIPPED, `${name}.schema.json`), "utf8"));
  const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
  for (const yaml of [...good, ...bad]) {
    const expected = good.includes(yaml);
    expect({ schema: validate(parse(yaml)), product: accepts(yaml) }, yaml).toEqual({
      schema: expected,
      product: expected,
    });
  }
});
