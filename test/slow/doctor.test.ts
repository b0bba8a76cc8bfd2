import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { branches, liveRun, propose, team } from "../support/team.ts";

const problems = (box: Sandbox, ...args: string[]) =>
  box.exits(1, "doctor", ...args).checks.filter(({ status }) => status === "problem");
const about = (box: Sandbox, name: string, ...args: string[]) =>
  box.json("doctor", ...args).checks.find(({ check }) => check === name);
const age = (box: Sandbox, file: string): void => utimesSync(box.path(file), 1e9, 1e9);

test("a sound clone passes, and is told what it has not synced or fetched", () => {
  const { ann } = team();
  ann.json("reject", propose(ann, "Proposed."));
  const before = ann.checkout();
  expect(about(ann, "sync").message).toBe("Not yet synced: 1 run and new records in the ledger.");
  ann.json("sync");
  expect(about(ann, "sync").status).toBe("ok");
  ann.env.HF_HUB_CACHE = scratch();
  expect(about(ann, "models", "--model", "local").status).toBe("note");
  expect(readdirSync(ann.env.HF_HUB_CACHE)).toEqual([]);
  expect(ann.checkout()).toEqual(before);
});

test("it goes on past a broken or missing configuration, and leaves what only a person can judge", () => {
  const box = workspace({ "fieldwork.yaml": "format: 1\nmounts: [\n" });
  box.git("branch", "fieldwork");
  box.git("config", "user.name", "");
  age(box.write({ ".git/index.lock": "" }), ".git/index.lock");
  const found = problems(box, "--fix");
  expect(found.map(({ check }) => check)).toEqual(["identity", "branches", "index.lock", "workspace"]);
  expect(found.at(-1).message).toMatch(/^fieldwork.yaml:\d+:\d+: /);
  expect(box.exists(".git/index.lock")).toBe(true);
  expect(problems(workspace().delete("fieldwork.yaml"))).toMatchObject([
    { hint: expect.stringContaining("fieldwork init") },
  ]);
  expect(about(repository().commit({ "README.md": "Prose.\n" }), "field").status).toBe("ok");
});

test("it names a missing mount, an error in the field and a stale hook", () => {
  const box = workspace({
    "fieldwork.yaml": "format: 1\nmounts: {adr: docs/adr}\n",
    "fields/ops/a.md": "---\nrelates: [ops/gone]\n---\n",
  });
  box.json("hooks", "install");
  box.exec("chmod", ["-x", ".git/hooks/pre-commit"]);
  expect(problems(box)).toMatchObject([
    { check: "mounts" },
    { check: "field", message: expect.stringContaining("fields/ops/a.md:2:") },
    { check: "hooks" },
  ]);
});

test.each([0, 8192])("an index damaged from byte %i on is discarded only by --fix", (from) => {
  const box = workspace({ "fields/ops/a.md": "A.\n" });
  box.json("check");
  const file = `.git/fieldwork/${readdirSync(box.path(".git/fieldwork")).find((name) => name.endsWith(".sqlite"))}`;
  const damaged = readFileSync(box.path(file)).fill(0x5a, from);
  box.write({ [file]: damaged, [`${file}-wal`]: "" });
  expect(problems(box)).toMatchObject([{ check: "index", repairs: [expect.stringContaining(file)] }]);
  expect(readFileSync(box.path(file)).equals(damaged)).toBe(true);
  box.json("doctor", "--fix");
  expect(box.ids("ops")).toEqual(["ops/a"]);
});

test("--fix removes exactly the leftovers that were previewed, and nothing of a live process", async () => {
  const { ann } = team();
  const { child, ended } = await liveRun(ann);
  const staging = (): string => ann.git("for-each-ref", "--format=%(refname)", "refs/fieldwork/staging");
  const liveRefs = staging();
  const dead = [`.git/fieldwork/scratch-${randomUUID()}`, "fields/ops/.fieldwork-7k2mq9xa.tmp"];
  const live = [`.git/fieldwork/scratch-${randomUUID()}`, "fields/ops/.fieldwork-notes.tmp"];
  for (const file of [...dead, ...live]) ann.write({ [file]: "" });
  age(ann, dead[0]);
  ann.git("update-ref", "refs/fieldwork/staging/20200101-aaaaaa/x/lane", "HEAD");

  const [{ repairs }, ...others] = problems(ann);
  expect([repairs.length, others]).toEqual([3, []]);
  expect(dead.every((file) => ann.exists(file))).toBe(true);
  expect(ann.json("doctor", "--fix").repaired).toEqual(repairs);
  expect([...dead, ...live].filter((file) => ann.exists(file))).toEqual(live);
  expect(staging()).toBe(liveRefs);
  expect(liveRefs).not.toBe("");
  child.kill("SIGINT");
  await ended;
});

test.each(["kept", "lost"])("a run whose engine died is ended with its work (journal %s)", async (journal) => {
  const { ann } = team();
  const { child, ended } = await liveRun(ann);
  child.kill("SIGKILL");
  await ended;
  if (journal === "lost") ann.delete(".git/fieldwork/journals");
  const before = branches(ann);
  expect(problems(ann).map(({ check }) => check)).toContain("runs");
  expect(branches(ann)).toBe(before);
  ann.json("doctor", "--fix");
  expect(ann.json("runs").runs).toMatchObject([{ status: "open", outcome: "failed", commits: 1 }]);
  expect(ann.json("accept", "last").accepted).toEqual([1]);
});
