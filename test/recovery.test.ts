import { spawn } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { GitKilled, openDatabase, Repository } from "@fieldwork/git";
import { awaitUnlocked } from "@fieldwork/git/refs/git-locks";
import { Store } from "@fieldwork/store/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "./support/mcp.ts";
import { note, type Sandbox, workspace } from "./support/sandbox.ts";

function hook(box: Sandbox, name: string, script: string): void {
  box.write({ [`.git/hooks/${name}`]: `#!/bin/sh\nrm "$0"\n${script}\n` });
  chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

function age(box: Sandbox, file: string, seconds: number): string {
  const then = Date.now() / 1000 - seconds;
  utimesSync(box.path(file), then, then);
  return box.path(file);
}

test("a git that is killed has not said no", async () => {
  const { git } = await Repository.find(workspace().dir);
  await expect(git.attempt(["-c", "alias.die=!kill -9 $PPID", "die"])).rejects.toThrow(GitKilled);
});

test("undoing a killed move keeps what the person has edited since", async () => {
  const box = workspace({ "fields/ops/a.md": "A.\n", "fields/ops/b.md": "---\nrelates: [ops/a]\n---\nB.\n" });
  // The command has a process group of its own, and this kills all of it.
  hook(box, "pre-commit", "kill -9 0");
  await box.start("mv", "ops/a", "ops/c").ended;
  expect([box.exists("fields/ops/a.md"), box.exists(".git/index.lock")]).toEqual([false, true]);
  box.write({ "fields/ops/c.md": "A, and more.\n" });
  box.write({ "fields/ops/b.md": `${box.read("fields/ops/b.md")}More of B.\n` });
  expect(box.exits(1, "doctor").checks).toContainEqual(expect.objectContaining({ check: "checkout" }));
  const { stderr } = box.run("--json", "add", "ops", "Next.", "--name", "next");
  expect(stderr).toMatch(/Removed .*index.lock.*"Move ops\/a to ops\/c" was undone.*kept, in fields\/ops\/a.md/s);
  expect(box.git("status", "--porcelain")).toBe("M fields/ops/a.md\n M fields/ops/b.md");
  expect(box.read("fields/ops/a.md")).toBe("A, and more.\n");
  expect(box.read("fields/ops/b.md")).toBe("---\nrelates: [ops/a]\n---\nB.\nMore of B.\n");
});

test("a merge that fails does not rewrite the person's edits, even in a sparse checkout", () => {
  const box = workspace({
    "fields/ops/a.md": "A.\n",
    "src/mine.txt": "Old.\n",
    "far/away.txt": "Far.\n",
  }).withProposer();
  const run = box.propose("ops", note("Found.", "ops"));
  box.git("sparse-checkout", "set", "fields", "src");
  const [inTheWay] = box.git("diff", "--name-only", `HEAD...fieldwork/run/${run}`).split("\n");
  box.write({ "src/mine.txt": "Mine.\n", [inTheWay]: "Mine too.\n" });
  const { ctimeMs } = statSync(box.path("src/mine.txt"));
  expect(box.exits(4, "accept", run).error.message).toContain("would be overwritten");
  expect(statSync(box.path("src/mine.txt")).ctimeMs).toBe(ctimeMs);
  box.delete(inTheWay).json("accept", run);
  expect([box.git("status", "--porcelain"), box.exists("far")]).toEqual(["M src/mine.txt", false]);
});

test("a connection and a watcher go on once their journal can be written again", async (context) => {
  const box = workspace({ "fields/ops/a.md": "A.\n" }).invocable("idle", "");
  context.skip(
    box.exec("prlimit", ["-V"]).status !== 0 && !process.env.FIELDWORK_REQUIRE_TOOLS,
    "prlimit is not installed",
  );
  const limit = (pid: number, bytes: string) => box.exec("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);

  const { attempt, call, close, pid } = await connect(box);
  await call("add", { field: "ops", text: "Kept before." });
  limit(pid, "1000");
  expect((await attempt("add", { field: "ops", text: "Refused." })).error.message).toContain("journal");
  limit(pid, "unlimited");
  await call("add", { field: "ops", text: "Kept after." });
  await close();
  expect(
    box
      .git("log", "--all", "--format=%s")
      .match(/Kept \w+|Refused/g)
      .sort(),
  ).toEqual(["Kept after", "Kept before"]);

  const { child, ended } = box.start("watch", "idle");
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
  const savesUntil = (words: RegExp) =>
    vi.waitFor(
      () => {
        if (!words.test(said)) box.write({ "fields/ops/a.md": `${Date.now()}\n` });
        expect(said).toMatch(words);
      },
      { timeout: 100_000, interval: 300 },
    );
  await savesUntil(/Watching/);
  limit(child.pid, "1000");
  await savesUntil(/Paused: .*Could not write the journal/);
  limit(child.pid, "unlimited");
  await savesUntil(/Paused.*Watching/s);
  child.kill("SIGINT");
  expect((await ended).status).toBe(0);
});

test("a lock is removed only if no git can be holding it", async () => {
  const box = workspace();
  const repository = await Repository.find(box.dir);
  const unlock = (file: string, patienceMs = 100) => awaitUnlocked(repository, [file], { patienceMs });

  // Its holder may be out of sight, in another container.
  await expect(unlock(age(box.write({ ".git/index.lock": "" }), ".git/index.lock", 60))).rejects.toThrow(/locked/);
  await expect(unlock(age(box.write({ ".git/index.lock": "DIRC" }), ".git/index.lock", 1e6))).rejects.toThrow(/locked/);

  const holder = spawn("git", ["update-ref", "--stdin"], { cwd: box.dir, env: box.env });
  onTestFinished(() => void holder.kill("SIGKILL"));
  holder.stdin.write("start\ncreate refs/heads/held HEAD\nprepare\n");
  const name = box.exists(".git/reftable") ? ".git/reftable/tables.list.lock" : ".git/refs/heads/held.lock";
  await vi.waitUntil(() => box.exists(name) && box.read(name) !== "", 60_000);
  await expect(unlock(age(box, name, 1e6))).rejects.toThrow(/locked/);
  holder.kill("SIGKILL");
  await unlock(box.path(name), 60_000);
  expect(box.exists(name)).toBe(false);
});

test("a search does not trust a damaged list of words", async () => {
  const box = workspace({ "fields/ops/a.md": "Quarantine first.\n" });
  box.ids("ops");
  const index = openDatabase(Store.indexFile(await Repository.find(box.dir)));
  index.exec(
    "UPDATE terms_data SET block = CAST(substr(block, 1, 4) || zeroblob(length(block) - 4) AS BLOB) WHERE id > 10",
  );
  index.close();
  expect(box.json("search", "quarantine").items).toHaveLength(1);
});

test.each([
  ["is not UTF-8", 0xff],
  ["is not JSON", 0x22],
])("an index with a row that %s is built anew for the first question", async (_, byte) => {
  const box = workspace({ "fields/ops/a.md": "Quarantine first.\n" });
  const damage = (): void => {
    for (const name of readdirSync(box.path(".git/fieldwork")).filter((each) => /sqlite(-wal)?$/.test(each))) {
      const bytes = readFileSync(box.path(`.git/fieldwork/${name}`));
      for (let at = bytes.indexOf("Quarantine"); at >= 0; at = bytes.indexOf("Quarantine")) bytes[at] = byte;
      box.write({ [`.git/fieldwork/${name}`]: bytes });
    }
  };
  box.ids("ops");
  const { call } = byte === 0x22 ? await connect(box) : {};
  // The server opens the index as it starts, and files come and go until it has answered once.
  await call?.("trips");
  damage();
  const answer = call ? await call("search", { query: "first" }) : box.json("show", "ops/a");
  expect(JSON.stringify(answer)).toContain("Quarantine first.");
});

test("a search whose index has lost a file's row finds that file all the same", () => {
  const box = workspace({ "fields/ops/a.md": "Red.\n", "fields/ops/b.md": "Red too.\n" });
  const found = box.json("search", "red");
  const file = readdirSync(box.path(".git/fieldwork")).find((name) => /^index-.*sqlite$/.test(name));
  const database = openDatabase(box.path(`.git/fieldwork/${file}`));
  database.exec("DELETE FROM files WHERE path = 'fields/ops/b.md'");
  database.close();
  expect([found.items.length, box.json("search", "red")]).toEqual([2, found]);
});

test("a run that cannot write as it starts ends, and does not hang", () => {
  const box = workspace({ "fields/ops/a.md": "Red.\n" }).write({ ".git/fieldwork/cancellable": "In the way." });
  expect(box.exits(1, "run", "sentinel", "--field", "ops").error.message).toContain("cancellable");
});

test("a watching run is recovered from a journal that ends at its first note", async () => {
  const box = workspace({ "fields/ops/a.md": "Red.\n" }).invocable("idle", "await sleep(100);");
  const { child, ended } = box.start("--json", "watch", "idle", "--field", "ops");
  await new Promise((watching) => child.stdout.on("data", (data) => `${data}`.includes('"watching"') && watching(0)));
  child.kill("SIGKILL");
  await ended;
  const folder = ".git/fieldwork/journals/workspace-";
  const journal = `${folder}/${readdirSync(box.path(folder)).find((name) => name.endsWith(".journal"))}`;
  box.write({ [journal]: /^.*?"note".*?\n/s.exec(box.read(journal))[0] });
  for (const ref of box.git("for-each-ref", "--format=%(refname)", "refs/heads/fieldwork").split("\n"))
    box.git("update-ref", "-d", ref);
  expect([box.json("runs").runs.length, box.exists(journal)]).toEqual([1, false]);
});
