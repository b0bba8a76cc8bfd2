import { mkdirSync } from "node:fs";
import { wireFeatures } from "@fieldwork/operations/wiring";
import { run } from "@fieldwork/runtime/run";
import { discharge } from "@fieldwork/safety/resolution/discharge";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { expect, it } from "vitest";
import { sendChat, startService } from "../../packages/models/src/testing/service.ts";
import { served } from "../support/patterns.ts";
import { adopt } from "../support/sandbox.ts";
import { RUNAWAY, TOKEN, tripped, withNotes } from "../support/trips.ts";

wireFeatures();

it("a workspace that moves keeps its trips and their stop-lines, and a new neighbour gets none", () => {
  const { repo, trip } = tripped();
  mkdirSync(repo.path("kb"));
  repo.git("mv", "fieldwork.yaml", "fields", "scripts", "kb");
  expect(repo.at("kb").json("trips").confidence).toBe(0.7);
  repo.commit().git("mv", "kb", "team");
  const moved = repo.commit().commit({ "other/fieldwork.yaml": "format: 1\n" }).at("team");
  expect(repo.at("other").json("trips").trips).toEqual([]);
  expect(moved.exits(3, "run", "loop", "--field", "ops").error.message).toContain(trip.id);
  expect(repo.clone().at("team").json("trips").confidence).toBe(0.7);
  expect(moved.invocable("loop", "").json("trips", "discharge", trip.id, "--rerun").confidence).toBe(1);
  expect(moved.json("check")).toMatchObject({ problems: [], trips: [] });
});

it("an inline command is discharged by a clean run of a mended one, never by a reason", () => {
  const repo = withNotes();
  const writing = (text: string) => ["--", "sh", "-c", `echo ${text} > fields/ops/key.md`];
  const { id } = repo.exits(1, "exec", "--field", "ops", ...writing(TOKEN)).trips[0];
  const other = repo.clone();
  for (const clone of [repo, other])
    expect(clone.exits(3, "trips", "discharge", id, "--reason", "Trust me.").error.hint).toContain("--rerun -- sh");
  repo.exits(2, "trips", "discharge", id, "--rerun", "--", "true");
  other.exits(2, "trips", "discharge", id, "--rerun");
  expect(other.json("trips", "discharge", id, "--rerun", ...writing("Ask the vault.")).confidence).toBe(1);
});

it("a built-in that trips under `triad` is not taken for a file of its name", async () => {
  const repo = adopt(withNotes().invocable("loop", RUNAWAY).invocable("binder", ""));
  const builtIns = {
    questioner: ["true"],
    binder: [process.execPath, repo.path("scripts/loop.mjs")],
    sentinel: ["true"],
  };
  const starter = { builtIns, client: "", onEvent: () => undefined, signal: new AbortController().signal };
  const { trips } = await inWorkspace(repo.dir, (at) => run(at, { ...starter, invocables: ["triad"], field: "ops" }));
  const discharging = (options) => inWorkspace(repo.dir, (at) => discharge(at, trips[0].id, options, starter));
  await expect(discharging({ reason: "Trust me." })).rejects.toThrow("still the code that tripped");
  await expect(discharging({ rerun: true })).rejects.toThrow("tripped too");
});

it("a call that costs more than the whole budget trips the spending wire, live", async () => {
  const repo = withNotes().invocable(
    "asker",
    `report([await ask("complete", { prompt: "a" }), await ask("complete", { prompt: "b" })]);`,
  );
  const { url, requests } = await startService((_, response) =>
    sendChat(response, "Yes.", { prompt_tokens: 9, completion_tokens: 1, cost: 3 }),
  );
  repo.env.OPENAI_BASE_URL = url;
  const { trips } = await served(repo, 1, "run", "asker", "--field", "ops", "--model", "openai:toy");
  expect(trips).toMatchObject([{ wire: "spending", origin: "genuine", message: expect.stringContaining("$3.00") }]);
  expect([requests.length, repo.reportOf("asker")[1].error.code]).toEqual([1, "BUDGET_EXCEEDED"]);
  repo.exits(3, "run", "asker", "--field", "ops");
});
