import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it, type TestContext, vi } from "vitest";
import { PROJECT, repository, type Sandbox, workspace } from "../support/sandbox.ts";
import { branches, propose, team } from "../support/team.ts";

const NOTES = {
  "fieldwork.yaml": "format: 1\n",
  "fields/ops/café.md": "Application logs are kept for 30 days.\n",
  "fields/ops/audit.md": "Application logs are kept for 90 days.\n",
};

const UNUSUAL = `
[core]
autocrlf = true
safecrlf = true
abbrev = 4
commentChar = A
splitIndex = true
untrackedCache = true
[color]
ui = always
[column]
ui = always
[i18n]
commitEncoding = ISO-8859-1
logOutputEncoding = UTF-16
[diff]
renames = copies
noprefix = true
relative = true
external = false
[log]
showSignature = true
showRoot = false
follow = true
decorate = full
[format]
pretty = oneline
[grep]
patternType = perl
lineNumber = true
[status]
showUntrackedFiles = no
showStash = true
[commit]
cleanup = strip
[merge]
ff = only
log = true
autoStash = true
[branch "main"]
mergeOptions = --squash
[submodule]
recurse = true
[feature]
manyFiles = true
# From 2.40 on manyFiles sets this, and together with splitIndex it makes a plain git add damage the index.
[index]
skipHash = false
`;

/** A repository whose refs are in a reftable, made by the git that .ci/run installs if the system's is older than 2.45. */
function reftable(context: TestContext): Sandbox {
  const PATH = [join(PROJECT, ".ci/tools/git/bin"), process.env.PATH].join(delimiter);
  const isKnown = spawnSync("git", ["init", "-h"], { env: { PATH } }).stdout.includes("ref-format");
  context.skip(!isKnown && !process.env.FIELDWORK_REQUIRE_TOOLS, "this git has no reftable; .ci/run installs one");
  const repo = repository().delete(".git");
  repo.env.PATH = PATH;
  repo.git("init", "-q", "--ref-format=reftable");
  return repo.commit(NOTES);
}

it("gives the same results under unusual settings, in another language", () => {
  const { "fields/ops/audit.md": draft, ...committed } = NOTES;
  const repo = workspace(committed);
  appendFileSync(repo.path(".git/config"), UNUSUAL);
  Object.assign(repo.env, { LC_ALL: "C.UTF-8", LANGUAGE: "de" });
  repo.json("add", "ops", "Déjà vu at 東京.");
  expect(repo.git("log", "-1", "--encoding=UTF-8", "--format=%s")).toContain("Déjà vu at 東京");
  const { run } = repo.write({ "fields/ops/draft.md": draft }).json("run", "sentinel", "--field", "ops");
  expect(repo.json("accept", run.id)).toMatchObject({ notes: ["fields/ops/draft.md"], accepted: [1] });
  expect(repo.git("log", "-1", "--encoding=UTF-8", "--format=%s")).toContain(`Accept run ${run.id}`);
  expect([repo.json("tensions").tensions.length, repo.git("status", "--porcelain", "-uall")]).toEqual([1, ""]);
  expect(repo.at("..").exits(2, "tensions").error.hint).toContain("git init");
});

it("reads and accepts into a field that a sparse checkout leaves out", () => {
  const repo = workspace({ ...NOTES, "fields/hr/leave.md": "Leave is 25 days.\n" });
  repo.git("sparse-checkout", "set", "--sparse-index", "fields/hr");
  repo.json("accept", repo.json("run", "sentinel", "--field", "ops").run.id);
  repo.json("add", "ops", "Deploys stop on Fridays.");
  expect([repo.ids("ops", "--at", "HEAD").length, repo.json("tensions").tensions.length]).toEqual([3, 1]);
  expect([repo.exists("fields/ops/audit.md"), repo.git("status", "--porcelain")]).toEqual([false, ""]);
});

it("starts no run that would commit past an encrypting filter, and lets one on attachments be", () => {
  const repo = workspace({ ...NOTES, ".gitattributes": "*.png filter=lfs\n" });
  repo.write({ "fields/ops/chart.png": "" }).json("run", "binder", "--field", "ops");
  const before = repo.git("for-each-ref");
  for (const pattern of ["fields/ops/**", "secret.md"]) {
    repo.write({ ".gitattributes": `${pattern} filter=crypt\n`, "fields/ops/secret.md": "Private.\n" });
    expect(repo.exits(3, "run", "binder", "--field", "ops").error.message).toMatch(/fields\/ops\/.*"crypt"/);
  }
  expect(repo.git("for-each-ref")).toBe(before);
});

it("follows a verdict under `watch` in a reftable repository", async (context) => {
  const repo = reftable(context);
  const { child } = repo.start("watch", "sentinel", "--json");
  let said = "";
  child.stdout?.on("data", (data) => {
    said += data;
  });
  await vi.waitUntil(() => said.includes('"findings":1'), 60_000);
  // The watcher looks once more by itself, a second after its start.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  repo.json("reject", "last");
  await vi.waitUntil(() => said.includes("was reviewed"), 60_000);
});

it("commits nothing in the middle of a cherry-pick in a reftable repository", (context) => {
  const repo = reftable(context).commit({ "a.txt": "1" }).commit({ "a.txt": "2" });
  expect(repo.exec("git", ["cherry-pick", "HEAD~"]).status).toBe(1);
  expect(repo.exits(4, "add", "ops", "New.").error.message).toContain("cherry-pick is in progress");
});

it("names the setting when git distrusts the folder, or a run's unsigned commits", () => {
  const repo = workspace(NOTES);
  repo.git("config", "merge.verifySignatures", "true");
  const { hint } = repo.exits(3, "accept", repo.json("run", "sentinel", "--field", "ops").run.id).error;
  for (const [, name, value] of hint.matchAll(/(GIT_\w+)=([\w.]+)/g)) repo.env[name] = value;
  repo.json("accept", "last");
  repo.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = "1";
  expect(repo.exits(2, "tensions").error).toMatchObject({
    message: expect.stringContaining("does not trust"),
    hint: expect.stringContaining("safe.directory"),
  });
});

it("pushes where `git push` would, which for a fork is not where it pulls from", () => {
  const { ann, remote } = team();
  const fork = remote.clone("--bare");
  ann.git("remote", "add", "fork", fork.dir);
  ann.git("config", "remote.pushDefault", "fork");
  const run = propose(ann, "Restores are drilled.");
  ann.json("sync");
  expect([branches(fork).includes(run), branches(remote)]).toEqual([true, ""]);
});
