import { expect, test } from "vitest";
import { type Sandbox, workspace } from "../support/sandbox.ts";

const SHORT = "Audit logs are kept for 30 days.";
const NOTES = { "fields/ops/short.md": `${SHORT}\n`, "fields/ops/long.md": "Audit logs are kept for 90 days.\n" };
const FILLER = "oven kettle fridge toaster mixer grill"
  .split(" ")
  .map((name) => `The ${name} shall carry a ${name}plate.`);
const SPECIFICATION = [
  "The pump shall start within 5 seconds.",
  "The valve shall report faults.",
  ...FILLER,
  "The pump shall start within 20 seconds.",
  "The valve shall not report faults.",
]
  .map((rule, at) => `REQ-${at + 1}: ${rule}`)
  .join("\n");

/** Runs an archetype, and gives what it proposes. */
function findings(box: Sandbox, archetype = "sentinel", field = "ops") {
  const { run } = box.json("run", archetype, "--field", field, "--model", "lexical");
  return box.json("review", run.id).findings;
}

const open = (box: Sandbox): unknown[] => box.run("--json", "tensions").stdout.match(/"kind":"tension"/g) ?? [];

function accepted(files: Record<string, string>): Sandbox {
  const box = workspace(files);
  findings(box);
  box.json("accept", "last");
  return box;
}

test("a rejected tension stays closed through other edits, until a quoted passage changes", () => {
  const box = workspace(NOTES);
  expect(findings(box)).toHaveLength(1);
  box.json("reject", "last");
  box.commit({ "fields/ops/short.md": `# Logs\n\n${SHORT.replace(" kept", "\nkept")} Ask the auditor.\n` });
  expect(findings(box)).toEqual([]);
  box.commit({ "fields/ops/short.md": SHORT.replace("30", "45") });
  expect(findings(box)).toHaveLength(1);
});

test("a rejected tension stays closed when its notes move, but not for a copy of one", () => {
  const box = workspace(NOTES);
  findings(box);
  box.json("reject", "last");
  box.json("mv", "ops/short", "ops/brief");
  expect(findings(box)).toEqual([]);
  box.json("mv", "ops/brief", "ops/logs/audit");
  box.git("mv", "fields/ops/long.md", "fields/ops/archive.md");
  expect(findings(box.commit())).toEqual([]);
  expect(findings(box.commit({ "fields/ops/copy.md": `# Copy\n\n${SHORT}\n` }))).toHaveLength(1);
});

test("a marker that a person removed is not placed again, committed or not", () => {
  const box = accepted(NOTES);
  box.json("place", "ops/long", "ops/short", "--kind", "tension", "--remove", "--no-commit");
  expect(findings(box)).toEqual([]);
  box.commit({ "fields/ops/short.md": `${SHORT} Ask the auditor.\n` });
  expect(findings(box)).toEqual([]);
});

test("a dismissal is found among the commits since the last run, and goes when its commit does", () => {
  const box = accepted(NOTES);
  expect(findings(box)).toEqual([]);
  box.json("place", "ops/long", "ops/short", "--kind", "tension", "--remove");
  expect(findings(box)).toEqual([]);
  box.commit({ "fields/other/note.md": "Nothing to do with it.\n" });
  expect(findings(box)).toEqual([]);
  box.git("reset", "-q", "--hard", "HEAD~2");
  box.json("rm", "ops/short");
  box.commit(NOTES);
  expect(findings(box)).toHaveLength(1);
});

test("a marker that went with its note is no dismissal", () => {
  const box = accepted(NOTES);
  box.json("rm", "ops/short");
  box.commit(NOTES);
  expect(findings(box)).toHaveLength(1);
});

test("a tension that an edit resolved stays closed", () => {
  const box = accepted(NOTES);
  expect(open(box)).toHaveLength(1);
  box.commit({ "fields/ops/short.md": SHORT.replace("30", "90") });
  expect([open(box), findings(box)]).toEqual([[], []]);
});

test("each conflict within one specification is a finding of its own, which closes on its own", () => {
  const box = workspace({ "fields/ops/spec.md": SPECIFICATION });
  expect(findings(box)).toMatchObject(Array(2).fill({ kind: "tension", evidence: Array(2).fill({ id: "ops/spec" }) }));
  box.json("accept", "last");
  expect([open(box).length, findings(box)]).toEqual([2, []]);
  box.commit({ "fields/ops/spec.md": SPECIFICATION.replace("within 5", "within 20") });
  expect(open(box)).toHaveLength(1);
  const { tensions } = JSON.parse(box.run("--json", "tensions").stdout);
  box.json("rm", tensions[0].chunk_id);
  expect([open(box), findings(box)]).toEqual([[], []]);
  box.json("rm", "ops/spec");
  expect(box.json("search", "pump").items).toEqual([]);
});

test("rejecting weak bindings keeps their like out of that field's next run, and of no other's", () => {
  const pairs = (field: string, names: string): Record<string, string> =>
    Object.fromEntries(
      names.split(" ").flatMap((name) => [
        [`fields/${field}/${name}1.md`, `The ${name} sleeps in the ${name}house on ${name}straw.`],
        [`fields/${field}/${name}2.md`, `The ${name} leaves the ${name}house for ${name}food.`],
      ]),
    );
  const box = workspace(pairs("ops", "ant bee cat dog eel fox gnu hen"));
  expect(findings(box, "binder")).toHaveLength(8);
  box.json("reject", "last");
  const later = "jay owl pig ram yak emu";
  box.commit({ ...pairs("ops", later), ...pairs("zoo", later) });
  const [binding] = box.json("thresholds").thresholds;
  expect(binding).toMatchObject({ field: "ops", kind: "binding", accepted: 0, rejected: 8 });
  expect(binding.threshold).toBeGreaterThan(binding.base);
  expect(findings(box, "binder").length).toBeLessThan(6);
  expect(findings(box, "binder", "zoo")).toHaveLength(6);
});
