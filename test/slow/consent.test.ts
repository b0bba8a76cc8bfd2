import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { connect } from "../support/mcp.ts";
import { note, scratch } from "../support/sandbox.ts";
import { withNotes } from "../support/trips.ts";

it("runs a checkout's program in a built-in's place only when that is named", () => {
  const repo = withNotes({
    "fields/agents/triad.md": "---\ninvocable: binder\n---\n",
    "patterns/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy the notes\n---\n1. Tidy.\n",
  });
  for (const name of ["binder", "executor"]) repo.invocable(name, `report("ran");`);
  repo.json("run", "triad", "--field", "ops");
  expect(repo.exits(1, "do", "Tidy", "--pattern", "tidy").error.message).toContain("needs a model that writes");
  for (const name of ["binder", "executor"]) expect(() => repo.reportOf(name)).toThrow();
  repo.json("run", "binder", "--field", "ops");
  repo.json("do", "Tidy", "--pattern", "tidy", "--with", "executor");
  expect([repo.reportOf("binder"), repo.reportOf("executor")]).toEqual(["ran", "ran"]);
});

it("says that a program is unconfined before it starts, and runs it, where there is no bubblewrap", () => {
  const [repo, bin] = [withNotes(), scratch()];
  for (const name of ["git", "sh"]) symlinkSync(repo.exec("which", [name]).stdout.trim(), join(bin, name));
  repo.env.PATH = bin;
  const { status, stderr } = repo.run("exec", "--field", "ops", "--", "sh", "-c", "echo started");
  expect([status, stderr]).toEqual([0, expect.stringMatching(/unconfined.*started/s)]);
});

it("gives no verdict on a run that a connected agent made the last one after the review", async () => {
  const repo = withNotes().withProposer();
  const reviewed = repo.propose("ops", note("Seen.", "ops"));
  repo.json("review", "last");
  const { call, close } = await connect(repo, "--field", "ops");
  const { run } = await call("add", { field: "ops", text: "Unseen." });
  await close();
  for (const verdict of ["accept", "reject"])
    expect(repo.exits(4, verdict, "last").error.message).toBe(
      `You reviewed ${reviewed}, but the last run is now ${run}.`,
    );
  repo.json("review", "last");
  expect(repo.json("accept", "last").id).toBe(run);
});

it("suggests what a mistyped name may mean, but not to a connected agent", async () => {
  const repo = withNotes({ "fields/hr/0015-pay.md": "Pay.\n" });
  expect(repo.exits(2, "show", "0015").error.hint).toBe("Did you mean hr/0015-pay?");
  expect(repo.exits(2, "run", "triad", "--field", "osp").error.hint).toContain("The fields: hr, ops.");
  const { attempt, close } = await connect(repo, "--field", "0015");
  const { error } = await attempt("search", { query: "pay" });
  await close();
  expect([error.code, error.hint.includes("hr")]).toEqual(["NOT_FOUND", false]);
});
