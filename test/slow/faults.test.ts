import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { usersState, violations } from "../../scripts/faults/invariants.ts";
import { Site } from "../../scripts/faults/site.ts";
import { Tally } from "../../scripts/faults/tally.ts";
import { PROJECT, scratch, workspace } from "../support/sandbox.ts";
import { commitTo } from "../support/trips.ts";

test("the short campaign kills at every named step, and every invariant holds", { timeout: 900_000 }, (context) => {
  context.skip(process.platform !== "linux", "the campaign needs Linux");
  const args = ["--import", "tsx", "scripts/faults.ts", "--kills", "0", "--jobs", "3", "--json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: PROJECT, encoding: "utf8" });
  expect(status, stderr + stdout).toBe(0);
  const { tally, skipped } = JSON.parse(stdout);
  expect(Object.keys(tally.victims).sort()).toEqual(["all", "engine", "git", "invocable"]);
  context.skip(
    skipped.length > 0 && !process.env.FIELDWORK_REQUIRE_TOOLS,
    "all passed but the full disk: none can be mounted",
  );
  expect(skipped).toEqual([]);
});

test("a step at which nothing was killed is reported", () => {
  const tally = new Tally();
  tally.kill("engine", "run", "journal.synced");
  expect(tally.unreached()).toContain("journal.written");
  expect(tally.unreached()).not.toContain("journal.synced");
});

test("the checker catches a lost write, a doubled one, harm to the user's work and a damaged repository", async () => {
  const run = "fieldwork/run/20270101-aaaaaa";
  const box = workspace({ "src/mine.txt": "Mine.\n" });
  const site = new Site(box.dir, scratch(), scratch());
  const onRun = (files: Record<string, string>): string => {
    box.git("switch", "-q", run);
    box.commit(files, "Write\n\nDispatch: one").git("switch", "-q", "main");
    return box.git("rev-parse", run);
  };
  box.git("branch", run);
  const ended = box.git("rev-parse", run);
  expect(await violations(site, await usersState(site))).toEqual([`not recovered: refs/heads/${run} has not ended`]);
  commitTo(box, "fieldwork/ledger", { "fields/runs/2027-01/20270101-aaaaaa-0.md": "status: failed\n" });
  site.acknowledge({ token: "tok-1", commit: onRun({ "fields/notes/a.md": "tok-1\n" }), place: "run" });
  const user = await usersState(site);
  expect(await violations(site, user)).toEqual([]);

  onRun({ "fields/notes/b.md": "tok-1\n" });
  expect(await violations(site, user)).toEqual([
    `doubled: tok-1 in refs/heads/${run}`,
    "doubled: tok-1 by two commits",
  ]);

  box.git("branch", "-f", run, ended);
  expect(await violations(site, user)).toEqual([expect.stringMatching(/^lost: tok-1/)]);

  box.write({ "src/mine.txt": "Theirs.\n", ".git/index.lock": "", [join(".git/objects/00", "0".repeat(38))]: "Noise" });
  const found = (await violations(site, user)).join("\n");
  for (const words of ["git fsck:", "the user lost: src/mine.txt", "not recovered: index.lock"])
    expect(found).toContain(words);
});
