import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Corpus } from "../../scripts/bench/corpus/notes.ts";
import { makeWorkspace } from "../../scripts/bench/corpus/workspace.ts";
import { editRecord } from "../support/runs.ts";
import { Sandbox, scratch } from "../support/sandbox.ts";

test("what is remembered of 300 runs and their verdicts changes no answer", async () => {
  const root = join(scratch(), "workspace");
  await makeWorkspace(new Corpus(100, "history"), root);
  const box = new Sandbox(root);
  const { runs } = box.json("runs");
  const counted = (status) => runs.filter((run) => run.status === status).length;
  expect(["accepted", "rejected", "open"].map(counted)).toEqual([180, 90, 30]);
  const kept = readdirSync(box.path(".git/fieldwork")).filter((name) =>
    /^(?:run-records|verdicts|arrivals)-/.test(name),
  );
  expect(kept).toHaveLength(3);

  const [{ id }, ...others] = runs;
  editRecord(box, id, (text) => text.replace("status: completed", "status: splendid"));
  const edited = box.json("runs");
  expect(edited).toEqual({
    runs: others,
    notices: [expect.stringContaining(`The record of run ${id} has been edited`)],
  });

  box.write(Object.fromEntries(kept.map((name) => [`.git/fieldwork/${name}`, '{"cut'])));
  expect(box.json("runs")).toEqual(edited);
});
