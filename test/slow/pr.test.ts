import { chmodSync, symlinkSync } from "node:fs";
import { compareUrl, hostedAt } from "@fieldwork/sharing/git-host";
import { describe, expect, test } from "vitest";
import { BIN, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { branches, commitOn, LEDGER, propose, team } from "../support/team.ts";

const REQUEST = "https://github.com/acme/notes/pull/7";

/** A team whose remote is written as `url`, which git rewrites to the local one. Only a scripted gh is on PATH. */
function hosted(script: string | undefined, url = "https://ann:s3cret@github.com/acme/notes.git") {
  const { remote, ann } = team();
  ann.git("config", `url.${remote.dir}.insteadOf`, url);
  ann.git("remote", "set-url", "origin", url);
  const tools = ann.at(scratch());
  for (const name of ["git", "cat", "node"])
    symlinkSync(ann.exec("sh", ["-c", `command -v ${name}`]).stdout.trim(), tools.path(name));
  if (script) {
    const record = `printf '%s\\n' "$@" > '${tools.path("args")}'; cat > '${tools.path("body")}'`;
    chmodSync(tools.write({ gh: `#!/bin/sh\n${record}\n${script}\n` }).path("gh"), 0o755);
  }
  const { PATH } = ann.env;
  ann.env.PATH = tools.dir;
  return { remote, ann, tools, PATH };
}

test("pushes the run and opens its request through gh", () => {
  const { remote, ann, tools } = hosted(`echo ${REQUEST}`);
  const id = propose(ann, "Proposed.");
  const before = ann.checkout();
  const { url, state, title, branch } = ann.json("pr", id, "--draft");
  expect([url, state]).toEqual([REQUEST, "opened"]);
  expect(tools.read("args").trim().split("\n")).toEqual([
    ...["pr", "create", "--head", branch, "--base", "main", "--title", title, "--body-file", "-"],
    ...["--repo", "github.com/acme/notes", "--draft"],
  ]);
  expect(`${tools.read("body")}\n`).toBe(ann.run("review", id, "--markdown").stdout);
  expect(branches(remote).split("\n")).toEqual([
    expect.stringContaining(LEDGER),
    `refs/heads/${branch} ${ann.git("rev-parse", branch)}`,
  ]);
  expect(ann.checkout()).toEqual(before);
  expect(ann.json("pr", `${id}-proposer`).branch).toBe(`fieldwork/dispatch/${id}-proposer`);
});

test("finds the request that is already open", () => {
  const said = `a pull request for branch "x" into branch "main" already exists:\n${REQUEST}`;
  const { ann } = hosted(`echo '${said}' >&2; exit 1`);
  expect(ann.json("pr", propose(ann, "Proposed."))).toMatchObject({ state: "exists", url: REQUEST });
});

test.each([
  ["not installed", undefined, 0],
  ["not logged in", "echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4", 0],
  ["GitHub host", "echo 'none of the git remotes point to a known GitHub host. Use gh auth login' >&2; exit 1", 0],
  ["gh failed: HTTP 502", "echo 'HTTP 502' >&2; exit 1", 1],
])("prints the compare URL and the body: %s", (why, script, code) => {
  const { ann } = hosted(script);
  const id = propose(ann, "Proposed.");
  const { status, stdout, stderr } = ann.run("pr", id);
  expect(status, stderr).toBe(code);
  for (const part of [why, `https://github.com/acme/notes/compare/main...fieldwork/run/${id}?expand=1`, "Proposed."])
    expect(stdout).toContain(part);
  expect(stdout + stderr).not.toContain("s3cret");
});

test("does not call gh for GitLab", () => {
  const { ann, tools } = hosted("exit 0", "git@gitlab.com:acme/team/notes.git");
  expect(ann.json("pr", propose(ann, "Proposed.")).url).toContain("gitlab.com/acme/team/notes/-/merge_requests/new?");
  expect(tools.exists("args")).toBe(false);
});

test.each([
  ["git@github.com:acme/notes.git", "https://github.com/acme/notes"],
  ["ssh://git@ssh.github.com:443/acme/notes.git/", "https://github.com/acme/notes"],
  ["https://token@git.example.com:8443/acme/notes?key=s3cret", "https://git.example.com:8443/acme/notes"],
  ["/srv/git/notes.git", undefined],
  ["C:\\git\\notes", undefined],
  ["file:///srv/git/notes.git", undefined],
])("reads the address %s", (address, web) => {
  const host = hostedAt(address);
  expect(host && compareUrl(host, "a#b", "c/d")).toBe(web && `${web}/compare/a%23b...c/d?expand=1`);
});

describe("what else the branch carries", () => {
  const withDraft = (ann: Sandbox): string => propose(ann.write({ "fields/ops/draft.md": "Private.\n" }), "Proposed.");

  test("uncommitted notes need --yes when there is no terminal", () => {
    const { remote, ann, tools } = hosted(`echo ${REQUEST}`);
    const id = withDraft(ann);
    for (const name of [id, `${id}-proposer`])
      expect(ann.exits(3, "pr", name).error.notes).toEqual(["fields/ops/draft.md"]);
    expect([branches(remote), tools.exists("args")]).toEqual(["", false]);
    expect(ann.json("pr", id, "--yes").state).toBe("opened");
    expect(ann.json("pr", id).notes).toEqual([]);
  });

  test.runIf(process.platform === "linux")("a terminal is asked, and Enter means no", () => {
    const { remote, ann, PATH } = hosted(`echo ${REQUEST}`);
    const command = `'${process.execPath}' '${BIN}' pr ${withDraft(ann)}`;
    ann.env.PATH += `:${PATH}`;
    const answer = (text: string): string => ann.exec("script", ["-qec", command, "/dev/null"], text).stdout;
    expect(answer("\n")).toContain("fields/ops/draft.md");
    expect(branches(remote)).toBe("");
    expect(answer("y\n")).toContain(REQUEST);
  });

  test("unpushed commits are named", () => {
    const { ann } = hosted(`echo ${REQUEST}`);
    const { stdout } = ann.run("pr", propose(ann.commit({}, "Work in progress"), "Proposed."));
    expect(stdout).toMatch(/1 commit of yours that origin did not have:\n {2}\w{7} Work in progress/);
  });
});

test("refuses an empty run, an unknown base, and to overwrite a reviewer's commit", () => {
  const { remote, ann } = hosted(`echo ${REQUEST}`);
  ann.exits(2, "pr", ann.propose("ops"));
  const id = propose(ann, "Proposed.");
  ann.exits(2, "pr", id, "--base", "nowhere");
  expect(branches(remote)).toBe("");
  const { branch } = ann.json("pr", id);
  const bob = remote.clone();
  const theirs = commitOn(bob, branch, { "fields/ops/bob.md": "Bob.\n" });
  bob.git("push", "-q", "origin", branch);
  expect(ann.exits(4, "pr", id).error.hint).toContain("fieldwork sync");
  expect(remote.git("rev-parse", branch)).toBe(theirs);
});

test("a run that changed nothing gets no request", () => {
  const repo = workspace({ "fields/ops/a.md": "Alpha.\n" });
  repo.git("remote", "add", "origin", repo.clone("--bare").dir);
  const { run } = repo.json("exec", "--field", "ops", "--", "true");
  expect(repo.exits(2, "pr", run.id).error.message).toContain("proposes nothing");
});
