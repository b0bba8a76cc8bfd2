import { describe, expect, it } from "vitest";
import { connect } from "../support/mcp.ts";
import { statusOf } from "../support/runs.ts";
import { note, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { branches, commitOn, propose, team } from "../support/team.ts";
import { isCommitted, ledgerFiles, TOKEN } from "../support/trips.ts";

const SECRET = "resignation";
const DRAFT = { [`fields/ops/${SECRET}.md`]: `My ${SECRET}.\n` };

/** Whether any of its commits has the word in a file, a path or a message. */
const knows = (repo: Sandbox): boolean => repo.git("log", "--all", "-p", "--format=%B").includes(SECRET);

/** A run whose work and record both name the secret note. */
const edit = (ann: Sandbox): string =>
  ann.json("exec", "--field", "ops", "--", "sh", "-c", `echo More. >> fields/ops/${SECRET}.md`).run.id;

/** Puts the private refs where earlier versions kept them. */
function asBranches(repo: Sandbox): void {
  const places = ["run", "dispatch", "ledger"].map((name) => `refs/fieldwork/${name}`);
  for (const ref of repo.git("for-each-ref", "--format=%(refname)", ...places).split("\n")) {
    repo.git("update-ref", ref.replace("refs/", "refs/heads/"), ref);
    repo.git("update-ref", "-d", ref);
  }
}

describe("a run on a draft", () => {
  it("stays here with its records under sync and push --all, and its rejections go without their reason", () => {
    const { remote, ann } = team();
    const { id } = ann
      .write(DRAFT)
      .json("exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/backups.md").run;
    ann.json("reject", id, "--why", `It bears on my ${SECRET}.`);
    ann.json("reject", edit(ann));
    ann.git("push", "-q", "--all");
    expect(branches(remote)).toBe("");
    expect(ann.json("sync")).toMatchObject({ pushed: [], ledger: { pushed: 2 }, unshared_records: 4 });
    expect(ann.json("sync").ledger).toEqual({ pulled: 0, pushed: 0 });
    expect(ann.run("doctor").stdout).toContain("Nothing is waiting to be pushed.");
    expect(knows(remote)).toBe(false);
    const again = remote
      .clone()
      .json("exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/backups.md");
    expect(again.dispatches[0]).toMatchObject({ commits: 0, rejected_before: 1 });

    expect(ann.git("log", "--format=%s", `fieldwork/run/${id}`)).toContain("Keep uncommitted notes");
    ann.json("sync", "--include", id);
    expect(branches(ann)).toContain(`refs/heads/fieldwork/run/${id}`);
    expect(isCommitted(remote, `It bears on my ${SECRET}.`)).toBe(true);
  });

  it("of an earlier version turns private with the first command, and its ledger too", () => {
    const { remote, ann } = team();
    const id = edit(ann.write(DRAFT));
    asBranches(ann);
    expect(statusOf(ann.delete(".git/fieldwork/runs-sorted"), id)).toBe("open");
    ann.git("push", "-q", "--all");
    expect(branches(remote)).toBe("");
  });

  it("is kept from push --mirror by the hook", () => {
    const { remote, ann } = team();
    ann.json("hooks", "install");
    const { stdout } = ann
      .write(DRAFT)
      .run("exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/backups.md");
    expect(stdout).toContain("`git push --all` skip it");
    expect(ann.exec("git", ["push", "--mirror"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("stopped the push"),
    });
    expect(knows(remote)).toBe(false);
  });

  it("turns private when a connected agent comes to read one", async () => {
    const { remote, ann } = team();
    const agent = await connect(ann, "--field", "ops");
    await agent.call("add", { field: "ops", text: "Restores are tried monthly." });
    ann.write({ "fields/diary/today.md": "Out of its reach.\n" });
    await agent.call("add", { field: "ops", text: "Alerts go to the pager." });
    expect(branches(ann)).toContain("fieldwork/run/");
    ann.write(DRAFT);
    await agent.call("add", { field: "ops", text: "Logs are rotated daily." });
    await agent.close();
    ann.git("push", "-q", "--all");
    expect([branches(remote), knows(ann), isCommitted(ann, "Out of its reach.")]).toEqual(["", true, false]);
    expect(ann.json("review", "last").findings).toHaveLength(3);
  });
});

describe("a run on a commit that the remote lacks", () => {
  it("waits for that commit, and then is a branch like any other", () => {
    const { remote, ann } = team();
    const id = edit(ann.commit(DRAFT));
    expect(ann.json("sync")).toMatchObject({ pushed: [], held: [{ reason: "unpushed" }] });
    expect([knows(remote), branches(ann)]).toEqual([false, ""]);
    ann.git("push", "-q");
    expect(ann.json("sync")).toMatchObject({ held: [], ledger: { pushed: 1 } });
    expect(branches(ann)).toContain(`refs/heads/fieldwork/run/${id}`);
  });

  it.each([
    ["reset", ["reset", "-q", "--hard", "HEAD~"]],
    ["amended", ["commit", "-q", "--amend", "-m", "Other words"]],
    ["left with its branch", ["switch", "-q", "-C", "topic", "main"]],
  ])("never leaves once that is %s", (_, discard) => {
    const { remote, ann } = team();
    ann.git("switch", "-q", "-c", "topic");
    const id = edit(ann.commit(DRAFT));
    ann.git(...discard);
    expect(ann.json("sync", "--include", id).held).toMatchObject([{ reason: "discarded" }]);
    expect(ann.exits(3, "pr", id, "--yes").error.message).toContain("none of your branches has");
    ann.git("switch", "-q", "main");
    ann.git("branch", "-D", "topic");
    ann.git("push", "-q", "--all");
    expect(knows(remote)).toBe(false);
  });

  it("is held back when a reviewer has merged that commit into it", () => {
    const { remote, ann } = team();
    const branch = `fieldwork/run/${propose(ann, "Proposed.")}`;
    commitOn(ann, branch, { "fields/ops/more.md": "More.\n" });
    ann.commit(DRAFT).git("switch", "-q", branch);
    ann.git("merge", "-q", "--no-edit", "main");
    ann.git("switch", "-q", "main");
    expect(ann.json("sync").held).toMatchObject([{ reason: "unpushed", message: expect.stringContaining("1 commit") }]);
    expect(knows(remote)).toBe(false);
  });

  it("is kept from one remote while only another has it", () => {
    const { remote, ann } = team();
    ann.git("remote", "add", "backup", remote.clone("--bare").dir);
    ann.git("switch", "-q", "-c", "topic");
    ann.commit(DRAFT).git("push", "-q", "backup", "topic");
    edit(ann);
    ann.git("switch", "-q", "main");
    ann.git("branch", "-D", "topic");
    ann.json("sync");
    ann.git("push", "-q", "--all", "origin");
    expect(knows(remote)).toBe(false);
  });

  it("needs a yes for its request when that commit is of another branch", () => {
    const { remote, ann } = team();
    ann.git("switch", "-q", "-c", "topic");
    const id = edit(ann.commit(DRAFT, "Not yet"));
    ann.git("switch", "-q", "main");
    expect(ann.exits(3, "pr", id).error.message).toContain('another branch: "Not yet"');
    expect(knows(remote)).toBe(false);
    ann.json("pr", id, "--yes");
    expect(knows(remote)).toBe(true);
  });

  it.each(["accept", "reject"])("turns private with %s, once a forced push has taken that commit back", (verdict) => {
    const { remote, ann } = team();
    ann.commit(DRAFT).git("push", "-q");
    const id = propose(ann, "Proposed.");
    ann.git("reset", "-q", "--hard", "HEAD~");
    ann.git("push", "-q", "--force");
    ann.json(verdict, id);
    ann.git("push", "-q", "--all");
    expect(knows(remote)).toBe(false);
  });

  it("is caught by the hook if it was made before there was a remote", () => {
    const ann = workspace({ "fields/ops/backups.md": "Backups.\n" }).commit();
    ann.json("hooks", "install");
    edit(ann.commit(DRAFT));
    ann.git("reset", "-q", "--hard", "HEAD~");
    const remote = ann.at(scratch());
    remote.git("init", "-q", "--bare");
    ann.git("remote", "add", "origin", remote.dir);
    expect(ann.exec("git", ["push", "--all", "origin"]).status).toBe(1);
    ann.git("push", "-q", "--all", "origin");
    expect([knows(remote), remote.git("rev-parse", "main")]).toEqual([false, ann.git("rev-parse", "main")]);
  });
});

it("keeps a trip about the person's own files here, also from the request of a run that met it", () => {
  const { remote, ann } = team();
  ann.write({ [`fields/ops/${SECRET}.md`]: TOKEN });
  const { id } = ann.exits(1, "exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/backups.md").run;
  expect(knows(ann)).toBe(true);
  ann.json("trips", "overrule", ann.json("trips").trips[0].id, "--reason", `My ${SECRET} has no token.`);
  ann.json("pr", id);
  ann.json("sync");
  ann.git("push", "-q", "--all");
  expect([knows(remote), ledgerFiles(remote).length]).toEqual([false, 1]);
});

it.each(["write", "commit"])("says nothing in a request of what the person has done since, by %s", (act) => {
  const { ann } = team();
  const id = ann.propose("ops", { id: "ops/backups", body: { text: "Backups are kept for 60 days." } });
  expect(ann.json("pr", id).body).toContain("would break nothing");
  ann[act]({ "fields/ops/backups.md": `Backups are kept until my ${SECRET}.\n` });
  expect(ann.json("pr", id).body).not.toMatch(/resignation|would|current branch/);
});

it("snapshots the drafts that a run may read and the rules that bind it, and no other", () => {
  const repo = workspace({ "fields/ops/a.md": "A.\n", "fields/ops/leaving.md": "B.\n", "fields/diary/old.md": "C.\n" })
    .withProposer()
    .delete("fields/ops/leaving.md")
    .delete("fields/diary/old.md")
    .write({
      "fields/ops/draft.md": "---\ninstance: [kinds/runbook]\n---\nSee [[today]].\n",
      "fields/ops/hr/pay.md": "Hidden by a policy.\n",
      "fields/kinds/runbook.md": "---\nspec: {required: [text]}\n---\n",
      "fields/diary/today.md": "Linked to, which grants nothing.\n",
      "fields/diary/shared.md": "---\ninstance: [ops]\n---\nA member of the field.\n",
      "fields/ops/about.placement.yaml": "chunk: ops/a\nscope: diary/today\ntype: relates\n",
      "policies/pay.md": "---\nread: {deny: [ops/hr]}\n---\nAgents never read what people earn.\n",
    });
  const { snapshot } = repo.json("review", repo.propose("ops", note("Proposed.", "ops"))).run;
  expect(repo.git("show", "--format=", "--name-only", "--no-renames", snapshot).split("\n")).toEqual([
    "fields/diary/shared.md",
    "fields/kinds/runbook.md",
    "fields/ops/draft.md",
    "fields/ops/leaving.md",
    "policies/pay.md",
  ]);
});

describe("a clone that was made without the ledger", () => {
  function rejected() {
    const { remote, ann } = team();
    ann.json("reject", propose(ann, "Unwanted."));
    ann.json("sync");
    return remote;
  }
  const repeat = (clone: Sandbox) => clone.json("run", "proposer", "--field", "ops");

  it.each([
    ["--depth=1", "+refs/heads/*:refs/remotes/origin/*"],
    ["--single-branch", "+refs/heads/main:refs/remotes/origin/main"],
  ])("by %s fetches it for its first run, and sends nothing", (option, refspec) => {
    const remote = rejected();
    const [before, bob] = [branches(remote), remote.clone(option)];
    bob.git("config", "remote.origin.fetch", refspec);
    expect(repeat(bob)).toMatchObject({ dispatches: [{ commits: 0 }], notices: [expect.stringContaining("Fetched")] });
    expect([repeat(bob).notices, branches(remote)]).toEqual([[], before]);
  });

  it("says so when it is offline and in drift, and fetches it later", () => {
    const remote = rejected();
    const bob = remote.clone("--depth=1").commit({ "README.md": "See [it](docs/gone.md).\n" });
    expect(bob.run("drift").stdout).toContain("`fieldwork sync origin` fetches it");
    bob.git("remote", "set-url", "origin", bob.path("nowhere"));
    expect(repeat(bob).notices).toEqual([expect.stringContaining("`fieldwork sync origin` fetches it")]);
    bob.git("remote", "set-url", "origin", remote.dir);
    expect(repeat(bob).dispatches).toMatchObject([{ commits: 0 }]);
  });
});

it("lets no git host act on a note's words, in any commit or in a request", () => {
  const { ann } = team();
  const words = "fixes #34 [skip ci] @dana";
  ann.write({ [`fields/ops/${words}.md`]: `This ${words}.\n` }).json("add", "ops", `Also ${words}.`);
  const { id } = ann.json(
    "exec",
    "--field",
    "ops",
    "--",
    "sh",
    "-c",
    `echo '${words}' >> 'fields/ops/${words}.md'`,
  ).run;
  const { title, body } = ann.json("pr", id, "--yes");
  ann.json("accept", id);
  ann.json("revert", id);
  ann.json("rm", `ops/${words}`);
  const written = [title, body, ann.git("log", "--all", "--format=%B")].join("\n");
  expect(written).not.toMatch(/#34|\[skip ci\]|@dana/);
  expect(written.replaceAll("\u2060", "")).toContain(words);
});
