// Counts the contradictions that `policy check` finds among model-labelled pairs of rules. Usage: tsx scripts/bench/policies.ts [model]
//
// With `local`, 17 of the 18 contradictions that it finds are errors and not warnings, and so are 2 of its 3 false
// reports.
import { readFileSync } from "node:fs";
import { examine } from "@fieldwork/governance/policy/examine";
import { fileOf } from "@fieldwork/policy/proposals/draft";
import { withComparer } from "@fieldwork/workspace/models/compare";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { PROJECT } from "../project.ts";

const pair = z.object({ a: z.string(), b: z.string(), contradiction: z.boolean() });
const lines = readFileSync(new URL("policy-pairs.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");
const pairs = lines.map((line) => pair.parse(JSON.parse(line)));

const results = await inWorkspace(PROJECT, (workspace) =>
  withComparer(workspace, { model: process.argv[2] ?? "local" }, (compare) =>
    Promise.all(
      pairs.map(async (each) => {
        const policies = [each.a, each.b].map((text, at) => fileOf({ text, name: `p${at}` }).policy);
        const { findings } = await examine(policies, [], { agents: [], compare, isProposal: () => false });
        const finding = findings.find(({ code }) => code === "contradiction");
        return { ...each, found: finding !== undefined, severity: finding?.severity };
      }),
    ),
  ),
);
for (const label of [true, false]) {
  const own = results.filter(({ contradiction }) => contradiction === label);
  console.log(
    `${label ? "Contradictions" : "Compatible pairs"}: ${own.filter(({ found }) => found).length} of ${own.length} reported, ${own.filter(({ severity }) => severity === "error").length} as errors`,
  );
  for (const { a, b } of own.filter(({ found }) => found !== label)) console.log(`  wrong: ${a} | ${b}`);
}
