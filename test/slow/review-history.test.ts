import { utimesSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { editRecord, recordOf } from "../support/runs.ts";
import { relation, repository, type Sandbox, workspace } from "../support/sandbox.ts";

const LINES = ["One.", "Two.", "Three.", "Four.", "Five."].join("\n");
const NOTES = {
  "fields/ops/a.md": "Keep logs for 30 days.\n",
  "fields/ops/b.md": "Keep logs for 90 days.\n",
  "fields/ops/c.md": `${LINES}\n`,
};
const TENSION = relation("ops/a", "ops/b", "tension", { quotes: ["30 days", "90 days"] });
const ON_DRAFT = relation("ops/draft", "ops/a", "binding");
const DRAFT = { "fields/ops/draft.md": "A private draft.\n" };

const setUp = () => workspace(NOTES).withProposer();
const branchOf = (id: string) => `fieldwork/run/${id}`;

function withRemote(repo: Sandbox): Sandbox {
  const remote = repository("--bare");
  repo.git("remote", "add", "origin", remote.dir);
  repo.git("push", "-qu", "origin", "main");
  return remote;
}

function onBranch(repo: Sandbox, branch: string, work: () => unknown): void {
  repo.git("checkout", "-q", branch);
  work();
  repo.git("checkout", "-q", "main");
}

describe("a snapshot", () => {
  it("stays private, and a deleted draft stays deleted, after its branch is rebased", () => {
    const repo = setUp();
    const remote = withRemote(repo);
    const id = repo.write(DRAFT).propose("ops", TENSION, ON_DRAFT);
    repo.delete("fields/ops/draft.md").commit({ "fields/ops/later.md": "Later.\n" });
    onBranch(repo, branchOf(id), () => repo.git("rebase", "-q", "main"));
    expect(repo.exits(3, "pr", id).error.notes).toEqual(["fields/ops/draft.md"]);
    expect(repo.json("sync").held).toMatchObject([{ reason: "snapshot" }]);
    expect(remote.git("log", "--all", "--name-only")).not.toContain("draft.md");
    expect(repo.json("diff", id).chunks.added).toEqual([]);
    expect([repo.json("accept", id).accepted, repo.exists("fields/ops/draft.md")]).toEqual([[1], false]);
  });

  it("stays private under a run that was started on its branch, even once its own run is pruned", () => {
    const repo = setUp();
    withRemote(repo);
    const first = repo.write(DRAFT).propose("ops", ON_DRAFT);
    onBranch(repo.delete("fields/ops/draft.md"), branchOf(first), () => repo.propose("ops", TENSION));
    repo.json("reject", first);
    repo.json("prune");
    expect(repo.json("sync")).toMatchObject({ pushed: [], held: [{ reason: "discarded" }] });
  });

  it("that was published comes whole to the teammate who accepts it, and not back to its author", () => {
    const repo = setUp();
    const remote = withRemote(repo);
    const id = repo.write(DRAFT).propose("ops", ON_DRAFT);
    repo.json("sync", "--include", id);
    const teammate = remote.clone();
    expect([teammate.json("accept", id).dropped, teammate.read("fields/ops/draft.md")]).toEqual([
      [],
      "A private draft.\n",
    ]);
    repo.delete("fields/ops/draft.md").json("accept", id);
    expect(repo.exists("fields/ops/draft.md")).toBe(false);
  });

  it("holds an edit of the same size that was made in the same second as the last commit", () => {
    const repo = setUp();
    // Git trusts a file's size and time unless the index is no newer than the file.
    const second = new Date(Date.now() - 5000);
    const stamp = (...files: string[]) => files.map((file) => utimesSync(repo.path(file), second, second));
    repo.git("config", "core.trustCtime", "false");
    stamp("fields/ops/a.md");
    repo.git("status");
    repo.write({ "fields/ops/a.md": "Keep logs for 60 days.\n" });
    stamp("fields/ops/a.md", ".git/index");
    expect(repo.json("show", "ops/a", "--at", repo.propose("ops")).body.text).toBe("Keep logs for 60 days.");
  });

  it("is not accepted on mounts that would stay uncommitted", () => {
    const repo = workspace({ "docs/a.md": "A.\n", "docs/b.md": "B.\n" }).withProposer();
    repo.json("mount", "docs", "--as", "d", "--no-commit");
    const id = repo.propose("d", relation("d/a", "d/b", "binding"));
    repo.write({ "fieldwork.yaml": `${repo.read("fieldwork.yaml")}# Edited since.\n` });
    expect(repo.exits(3, "accept", id).error.file).toBe("fieldwork.yaml");
    expect(repo.commit().json("accept", id).accepted).toEqual([1]);
  });

  it("does not have half of a move committed", () => {
    const repo = setUp()
      .delete("fields/ops/c.md")
      .write({ "fields/ops/moved.md": `${LINES}\n` });
    const id = repo.propose("ops", TENSION);
    expect(repo.write({ "fields/ops/moved.md": `${LINES}\nSix.\n` }).json("accept", id).notes).toEqual([]);
    expect(repo.ids("ops", "--at", "HEAD")).toContain("ops/c");
  });

  it("does not replace a staged version of its note", () => {
    const repo = setUp();
    repo.write({ "fields/ops/a.md": "Only staged.\n" }).git("add", ".");
    const onDraft = relation("ops/a", "ops/b", "tension", { quotes: ["30 days, on disk", "90 days"] });
    const id = repo.write({ "fields/ops/a.md": "Keep logs for 30 days, on disk.\n" }).propose("ops", onDraft);
    expect(repo.json("accept", id).dropped).toMatchObject([{ reason: expect.stringContaining("is staged") }]);
    expect(repo.git("show", ":fields/ops/a.md")).toBe("Only staged.");
  });
});

describe("a run's branch that somebody edited", () => {
  it.each(["snapshot", "base"])("cannot hide a file from review behind its record's %s", (key) => {
    const repo = setUp();
    const id = repo.propose("ops", TENSION);
    onBranch(repo, branchOf(id), () => {
      repo.commit({ "build.sh": "exit 0\n" }, "Tidy\n\nSnapshot: uncommitted").commit();
    });
    const hidden = repo.git("rev-parse", `${branchOf(id)}^`);
    editRecord(repo, id, (text) =>
      text.replace(new RegExp(`^${key}: .*\n`, "m"), "").replace("model:", `${key}: "${hidden}"\nmodel:`),
    );
    expect(repo.run("review", id, "--markdown").stdout).toContain("build.sh");
  });

  it("does not keep other runs from being reviewed when its record is spoilt", () => {
    const repo = setUp();
    const [good, bad] = [repo.propose("ops", TENSION), repo.propose("ops", TENSION)];
    editRecord(repo, bad, () => "---\nstatus: looks good\n---\n");
    expect(repo.json("runs")).toMatchObject({ runs: [{ id: good }], notices: [expect.stringContaining(bad)] });
    expect([repo.json("review").id, repo.exits(3, "review", bad).error.file]).toEqual([good, recordOf(repo, bad)]);
  });

  it("has a commit that came after it was accepted taken by a second accept", () => {
    const repo = setUp();
    const id = repo.propose("ops", TENSION);
    repo.json("accept", id);
    onBranch(repo, branchOf(id), () => repo.commit({ "fields/ops/fix.md": "A fix.\n" }));
    expect([repo.json("accept", id).summary, repo.exists("fields/ops/fix.md"), repo.json("accept", id).commit]).toEqual(
      ["1 change", true, null],
    );
  });
});

describe("notes that changed since the run", () => {
  it("are merged with the run's edits in a replay too, and a conflict closes nothing", () => {
    const repo = setUp().write(DRAFT);
    const edit = () => repo.propose("ops", { id: "ops/c", body: { text: LINES.replace("One", "First") } });
    const [clean, contested] = [
      edit(),
      repo.propose("ops", { id: "ops/c", body: { text: LINES.replace("Five", "Last") } }),
    ];
    repo.write({ "fields/ops/c.md": `${LINES.replace("Five", "Fifth")}\n` }).git("commit", "-qam", "Edit the end");
    const before = repo.checkout();
    expect(repo.exits(4, "accept", contested).error.conflicts).toMatchObject([{ path: "fields/ops/c.md" }]);
    expect(repo.checkout()).toEqual(before);
    repo.json("accept", clean);
    expect(repo.read("fields/ops/c.md")).toMatch(/^First.*Fifth/s);
    repo.json("accept", contested, "--theirs", "fields/ops/c.md");
    expect(repo.read("fields/ops/c.md")).toMatch(/^First.*Last/s);
  });

  it("are pointed out in the review, and stop a merge if one is deleted on disk", () => {
    const repo = setUp();
    const id = repo.propose("ops", TENSION);
    expect(repo.commit({ "fields/ops/b.md": "Keep logs for ever.\n" }).json("review", id).outdated).toEqual([1]);
    repo.commit({ "fields/ops/b.md": NOTES["fields/ops/b.md"] });
    expect(repo.delete("fields/ops/b.md").exits(3, "accept", id).error.hint).toContain("--without 1");
  });
});

describe("revert", () => {
  it("takes out all of a run that was merged after one dispatch was accepted, and follows a moved note", () => {
    const repo = setUp();
    const { run, dispatches } = repo.json(
      "exec",
      "--field",
      "ops",
      "--",
      "sh",
      "-c",
      "echo Dee is a new note. > fields/ops/d.md",
    );
    repo.json("accept", dispatches[0].id);
    onBranch(repo, run.branch, () => repo.commit({ "fields/ops/more.md": "More.\n" }, `Add more\n\nRun: ${run.id}`));
    repo.git("merge", "-q", "--no-edit", run.branch);
    repo.json("mv", "ops/d", "ops/e");
    repo.json("revert", run.id);
    expect(repo.ids("ops")).toEqual(["ops/a", "ops/b", "ops/c"]);
  });

  it("tells apart new files with the same text, and minds uncommitted work that rests on them", () => {
    const repo = setUp();
    const save = (...names: string[]) =>
      repo.json(
        "exec",
        "--field",
        "ops",
        "--",
        "sh",
        "-c",
        names.map((name) => `echo TODO > fields/ops/${name}.md`).join(";"),
      );
    const { id } = save("p", "q").run;
    repo.json("accept", id, "--without", "1");
    expect(save("r").dispatches[0].commits).toBe(1);
    repo.write({ "fields/ops/draft.md": "---\nrelates: [q]\n---\n" }).exits(3, "revert", id);
    repo.delete("fields/ops/draft.md").json("revert", id);
    expect(repo.exists("fields/ops/q.md")).toBe(false);
  });

  it("leaves a finding that another accepted run also made", () => {
    const repo = setUp().write(DRAFT);
    const ids = [repo.propose("ops", TENSION), repo.propose("ops", TENSION)];
    for (const id of ids) repo.json("accept", id);
    const left = ids.map((id) => repo.json("revert", id) && repo.json("tensions").tensions.length);
    expect(left).toEqual([1, 0]);
  });
});

it("lets a run that was accepted on another branch be reviewed and rejected on this one", () => {
  const repo = setUp();
  const id = repo.propose("ops", TENSION);
  repo.git("branch", "topic");
  onBranch(repo, "topic", () => repo.json("accept", id));
  expect(repo.json("review", id)).toMatchObject({
    run: { status: "accepted", here: false },
    outlook: { problems: [] },
  });
  expect(repo.json("reject", id).rejected).toEqual([1]);
});

it("says how to get a run's history in a shallow clone", () => {
  const repo = setUp();
  const id = repo.propose("ops", TENSION);
  const shallow = repo.clone("--depth=1", "--no-single-branch");
  expect(shallow.exits(2, "review", id).error.hint).toContain("fieldwork sync");
  shallow.json("sync");
  expect(shallow.json("accept", id).accepted).toEqual([1]);
});
