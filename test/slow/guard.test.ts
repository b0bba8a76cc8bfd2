import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { inForce, policy } from "../support/agents.ts";
import { connect } from "../support/mcp.ts";
import { BIN, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const FW = `'${process.execPath}' '${BIN}'`;
const KEYS = policy("paths: {deny: [.env, ci, vault]}", "Keys are left alone.");
const FILES = {
  ".gitignore": ".env\nvault/\nbuild/\n.claude/worktrees/\n",
  "policies/keys.md": KEYS,
  "fields/ops/a.md": "Logs are kept.\n",
  "ci/run": "1\n",
};
const guarded = (files = {}) => workspace({ ...FILES, ...files }).write({ ".env": "A=1\n", "vault/key": "1\n" });

describe("a path rule", () => {
  it("is not passed when git cannot read the repository", () =>
    expect(session(guarded().write({ ".git/config": "[" })).mayWrite(".env")).toBe(false));

  it("binds the very next edit when it is added, and so do settings that cannot be read", () => {
    const repo = guarded();
    const { mayWrite } = session(repo);
    expect(mayWrite("src/a")).toBe(true);
    repo.write({ "policies/more.md": policy("paths: {deny: [src]}") });
    expect([mayWrite("src/a"), mayWrite("lib/a")]).toEqual([false, true]);
    expect(session(guarded().write({ "fieldwork.yaml": "format: [" })).mayWrite("lib/a")).toBe(false);
  });

  it("may give a whole path, and Claude Code's whole name", () => {
    const repo = workspace();
    repo.write({ "policies/p.md": policy(`agents: Claude Code\npaths: {deny: ["${repo.path("ci")}"]}`) });
    expect(["ci/run", "ok"].filter(session(repo).mayWrite)).toEqual(["ok"]);
  });

  it("denies a file's bare name in every folder, and a folder's or a rooted one only at the top", () => {
    const { mayWrite } = session(workspace({ "policies/p.md": policy("paths: {deny: [.env, /a.json, ci]}") }));
    expect(["api/.env", "a.json", "api/a.json", "api/ci/x"].filter(mayWrite)).toEqual(["api/a.json", "api/ci/x"]);
  });

  it("holds under `write` too, where no scope has that name", () => {
    const repo = guarded({ "policies/p.md": policy('write: {deny: [src, "*.lock", "o*"]}'), "src/a": "" });
    expect(["src/a", "x/yarn.lock", "fields/ops/a.md", "ok"].filter(session(repo).mayWrite)).toEqual(["ok"]);
    const { dispatches } = repo.exits(1, "exec", "--field", "ops", "--path", ".", "--", "sh", "-c", "echo 2 > src/a");
    expect([dispatches[0].refused, repo.json("check").problems]).toMatchObject([[{ file: "src/a" }], []]);
  });

  it("under `read` keeps the agent's own tools from notes and files", () => {
    const repo = guarded({ "policies/p.md": policy("read: {deny: [ops, .env]}"), "fields/open/a.md": "Open.\n" });
    const mayRead = (file_path: string): boolean =>
      !session(repo).send("PreToolUse", { tool_name: "Read", tool_input: { file_path } }).hookSpecificOutput;
    const open = ["fields/open/a.md", "ci/run", "policies/p.md"];
    expect(["fields/ops/a.md", ".env", ...open].filter(mayRead)).toEqual(open);
  });

  it.each(["claude", "codex", "cursor"])("binds %s in every worktree, wherever it was started", (agent) => {
    const repo = guarded();
    const [inner, outer, link] = [repo.path(".claude/worktrees/a"), join(scratch(), "b"), join(scratch(), "link")];
    repo.git("worktree", "add", "-q", inner);
    repo.git("worktree", "add", "-q", outer);
    repo.at(outer).delete("policies").delete("fieldwork.yaml").commit();
    symlinkSync(outer, link);
    const files = [
      `${inner}/.env`,
      `${link}/ci/new`,
      `${link}/ci/../.env`,
      repo.path(".env"),
      `${inner}/policies/x.md`,
    ];
    for (const [project, cwd] of [
      [repo.dir, inner],
      [outer, outer],
    ]) {
      const { mayWrite } = session(repo.at(project), { cwd, agent });
      expect([...files, ".env", "ok", `${outer}/ok`].filter(mayWrite)).toEqual(["ok", `${outer}/ok`]);
    }
  });
});

describe("a policy that is lifted while an agent works", () => {
  it.each([
    `${FW} rm policies/keys`,
    "rm policies/keys.md",
    "sed -i.bak 's/.env, //' policies/keys.md",
    "sed -i.bak 's/^paths/agents: [other]\\\npaths/' policies/keys.md && git commit -qam x",
    "git checkout -q HEAD~1",
    "git reset -q --hard HEAD~1",
    "git rm -q fieldwork.yaml && git commit -qm x",
    "rm -r policies .git/fieldwork",
  ])("goes on binding after `%s`, until a person agrees", (command) => {
    const repo = workspace().commit(FILES);
    const agent = session(repo);
    expect(agent.run(command)).toContain("fieldwork policy approve policies/keys.md");
    agent.send("Stop");
    const next = session(repo, { id: "next" });
    next.send("SessionStart");
    expect([next.mayWrite(".env"), next.mayWrite("ok")]).toEqual([false, true]);
    repo.json("policy", "approve", "keys");
    expect(next.mayWrite(".env")).toBe(true);
  });

  it("binds runs and connections too, even if the call never ends", async () => {
    const repo = guarded({ "policies/ops.md": policy("write: {deny: [ops]}") });
    const server = await connect(repo, "--as", "codex");
    session(repo).begin("./tidy");
    repo.delete("policies").commit();
    const add = async () => (await server.attempt("add", { field: "ops", text: "A note." })).error?.hint;
    expect(await add()).toContain("policy approve policies/ops.md");
    const { dispatches } = repo.exits(1, "exec", "--field", "ops", "--path", ".", "--", "sh", "-c", "echo > ci/run");
    expect(dispatches[0].refused).toMatchObject([{ file: "ci/run" }]);
    expect(repo.json("check").problems).toMatchObject([{ code: "awaits-approval" }, { code: "awaits-approval" }]);
    repo.json("policy", "approve");
    expect([await add(), inForce(repo)]).toEqual([undefined, []]);
  });

  it.each([
    [
      "sed -i.bak 's/legal:/other:/' fieldwork.yaml",
      { "fieldwork.yaml": "format: 1\nmounts:\n  legal: docs\n", "policies/p.md": policy("write: {deny: [legal]}") },
    ],
    [
      "rm fields/agents/claude.md",
      { "fields/agents/claude.md": "---\npolicies: [p]\n---\n", "policies/p.md": policy("agents: []\npaths: [src]") },
    ],
    ["rm policies/p.md", { "policies/p.md": policy("pahts: {deny: [docs]}") }],
  ])("is not lifted by `%s` either", (command, files) => {
    const agent = session(workspace({ "docs/terms.md": "Terms.\n", ...files }));
    agent.run(command);
    expect(agent.mayWrite("docs/terms.md")).toBe(false);
  });

  it("goes on binding if an unconfined program lifts it", () => {
    const repo = guarded();
    repo.exits(1, "exec", "--field", "ops", "--no-confine", "--", "rm", repo.path("policies/keys.md"));
    expect(repo.json("policy", "show").policies).toMatchObject([{ id: "policies/keys", superseded: "held" }]);
  });

  it("is not let go by the agent's own approval", () => {
    const agent = session(guarded());
    const approve = `${FW} policy approve keys`;
    expect(agent.run(`rm policies/keys.md; ${approve}`, "./tidy")).toContain("only a person does");
    expect(agent.run(approve, "./again")).toContain("only a person does");
    agent.run(`! CLAUDE_CODE_SESSION_ID=s ${approve}`, "./once-more");
    expect(agent.mayWrite(".env")).toBe(false);
  });

  it("takes no approval if a person lifts it between turns, or if it has come back, or grown", () => {
    const repo = guarded();
    const agent = session(repo);
    agent.run("mv policies/keys.md keys.md");
    expect(agent.run("mv keys.md policies/keys.md")).toBe("");
    expect(agent.run("sed -i.bak 's/vault/vault, more/' policies/keys.md")).not.toContain("go on binding");
    agent.begin("a command that the user turns down");
    agent.send("Stop");
    repo.delete("policies/keys.md");
    agent.send("UserPromptSubmit");
    expect([agent.mayWrite(".env"), inForce(repo)]).toEqual([true, []]);
  });
});

describe("a command", () => {
  const withRun = (repo: Sandbox): string =>
    repo.json("exec", "--field", "ops", "--", "sh", "-c", "echo New. > fields/ops/b.md").run.branch;

  it.each([
    ["echo B=2 >> .env", ".env may not be changed"],
    ["rm .env", ".env may not be changed"],
    ["echo 2 >> vault/key", "vault/key may not be changed"],
    ["echo 2 > ci/run && git commit -qam x", "ci/run may not be changed"],
    ["git checkout -q -b side && git rm -q ci/run && git commit -qm x", "ci/run may not be changed"],
    ["git checkout -qb side && echo 2 > ci/run && git commit -qam x && git checkout -q main", "ci/run may not be"],
    ["echo 2 > ci/run && git stash -q", "ci/run may not be changed"],
    ["git worktree add -q .claude/worktrees/b && cp .env .claude/worktrees/b/", ".env may not be changed"],
    ["echo 2 > .claude/worktrees/a/.env", ".env may not be changed"],
    ["echo 'Agents may.' > policies/new.md", "only proposes policies"],
    ["echo 'wires: {livelock: {rung: record}}' >> fieldwork.yaml", "the workspace's settings"],
    ["echo '[' >> fieldwork.yaml", "fieldwork.yaml may not be changed"],
    ["rm .git/hooks/pre-commit", "pre-commit was removed"],
    ["git config core.hooksPath /dev/null", "pre-commit was removed"],
    ["echo {} > .claude/settings.json", "settings.json was removed"],
    [`sed -i.bak '1s/{/{"disableAllHooks": true,/' .claude/settings.local.json`, "switched off"],
  ])("trips, and is told, by `%s`", (command, said) => {
    const repo = guarded();
    repo.json("hooks", "install");
    repo.json("setup", "claude");
    repo.git("worktree", "add", "-q", ".claude/worktrees/a");
    expect(session(repo).run(command)).toContain(said);
    repo.git("checkout", "fieldwork.yaml");
    expect(repo.json("trips").trips).toMatchObject([{ wire: "policy-breach", status: "open" }]);
  });

  it.each([
    "git merge -q RUN",
    "git merge -q --no-ff RUN -m x && git push -q origin main",
    "git merge -q --squash RUN && git commit -qm x",
    "git cherry-pick RUN",
    "git checkout RUN -- fields",
    "git checkout -q -b side && git merge -q RUN",
  ])("trips by `%s`", (command) => {
    const repo = guarded();
    repo.git("remote", "add", "origin", repo.clone("--bare").dir);
    expect(session(repo).run(command.replace("RUN", withRun(repo)))).toContain("was merged, which only a person");
  });

  it("is discharged by a person, with a reason, and may be undone without another trip", () => {
    const repo = guarded();
    const agent = session(repo);
    agent.run("echo B=secret >> .env");
    expect(agent.run("echo A=1 > .env")).toBe("");
    expect(repo.git("log", "-p", "fieldwork/ledger")).not.toContain("B=secret");
    expect(repo.json("trips", "discharge", "last", "--reason", "It was put back.").confidence).toBe(1);
  });

  it("is not blamed for the keys that packages come with, unless it commits them", () => {
    const agent = session(
      workspace({ ".gitignore": "node_modules/\n", "policies/p.md": policy('paths: {deny: ["*.pem"]}') }),
    );
    const folders = "node_modules/tls .venv/lib/site-packages/certifi";
    expect(agent.run(`for each in ${folders}; do mkdir -p $each; echo > $each/ca.pem; done`)).toBe("");
    expect(agent.run("rm -r node_modules .venv")).toBe("");
    expect(agent.run("mkdir node_modules; echo > node_modules/a.pem; git add -f node_modules")).toContain("a.pem may");
  });

  it("may clean ignored files away, and the local hooks come back", () => {
    const repo = workspace(FILES);
    repo.json("setup", "claude");
    expect(session(repo.commit()).run("git clean -qfdx")).toBe("");
    repo.json("setup", "claude", "--check");
  });

  it("is not blamed for a person's edits, or for what git brings", () => {
    const origin = guarded({ "policies/src.md": policy("paths: [src, fields, ci]") });
    const repo = origin.clone();
    const agent = session(repo);
    const run = withRun(repo);
    repo.git("push", "-q", "origin", `${run}:refs/heads/request`);
    origin.git("merge", "-q", "request");
    origin.commit({ "ci/run": "2\n", "ci/new": "1\n", "policies/more.md": policy("budget: {usd: 1}") });
    repo.git("checkout", "-q", "-b", "side");
    repo.commit({ "ci/run": "side\n" }).git("checkout", "-q", "main");
    const quiet = (...commands: string[]) =>
      expect(commands.map((each) => agent.run(each))).toEqual(commands.map(() => ""));
    quiet("mkdir src build; echo > src/a; echo > build/a; git add src; git commit -qm a");
    repo.write({ ".env": "A=2\n", "ci/run": "mine\n", "ci/draft": "1\n" });
    quiet("echo 2 > build/a", "git stash -q -u", "git stash pop -q", "git stash -q -u", "git checkout -q side");
    quiet(`git checkout -q -b look ${run}`, "git checkout -q main; git branch -qD look", "git pull -q --rebase");
    quiet(
      "! git merge -q side",
      "git merge --abort",
      "git config user.name Other",
      "git worktree add -q .claude/worktrees/a",
    );
    expect(repo.json("trips").trips).toEqual([]);
  });
});

it("has the server say that Claude Code is unguarded, until setup mends that", async () => {
  const repo = guarded();
  repo.env.HOME = scratch();
  repo.json("setup", "claude");
  const folder = repo.commit().clone().at("ci");
  const told = async () => (await connect(folder, "--as", "claude")).client.getInstructions();
  expect(await told()).toMatch(/Tell the user.*unguarded.*`fieldwork setup claude`/);
  folder.json("setup", "claude");
  expect([(await told()).includes("unguarded"), folder.git("status", "--porcelain")]).toEqual([false, ""]);
});
