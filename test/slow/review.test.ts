import { chmodSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { BIN, note, relation, repository, type Sandbox, workspace } from "../support/sandbox.ts";

const NOTES = {
  "fields/ops/a.md": "---\nx: 1\ny: 1\n---\nKeep logs for 30 days.\n",
  "fields/ops/b.md": "Keep logs for 90 days.\n",
  "fields/ops/c.md": "Disks are cheap.\n",
};
const TENSION = relation("ops/a", "ops/b", "tension", { quotes: ["30 days", "90 days"] });
const BINDING = relation("ops/b", "ops/c", "binding");
const QUESTION = {
  id: "ops/q",
  key: "why-30",
  body: { text: "Why 30 days?" },
  placements: [
    { scope_id: "ops", type: "instance" },
    { scope_id: "core/question", type: "instance" },
    { scope_id: "ops/a", type: "relates", kind: "question" },
  ],
};
const ANSWER = relation("ops/c", "ops/q", "answer");

const setUp = (files = {}) => workspace({ ...NOTES, ...files }).withProposer();
const kinds = (repo: Sandbox) =>
  repo
    .json("scope", "ops")
    .chunks.items.flatMap(({ placements }) => placements.flatMap(({ kind }) => kind ?? []))
    .sort();
const statusOf = (repo: Sandbox, id: string) => repo.json("runs").runs.find((run) => run.id === id).status;
const findingsOf = (repo: Sandbox, id: string) => repo.json("review", id).findings.map(({ kind }) => kind);
const applying = (...chunks: object[]) => chunks.map((chunk) => `await apply(${JSON.stringify(chunk)});`).join("");

describe("review", () => {
  it("lists tensions, then questions, then bindings, with files, reasons and origin, and changes nothing", () => {
    const repo = setUp();
    const before = repo.checkout();
    const id = repo.propose("ops", BINDING, QUESTION, TENSION);
    const { findings, run, outlook } = repo.json("review", id);
    expect(findings.map(({ number, kind }) => [number, kind])).toEqual([
      [1, "tension"],
      [2, "question"],
      [3, "binding"],
    ]);
    expect(findings[0]).toMatchObject({
      dispatch: run.dispatches[0].id,
      why: TENSION.placements[0].why,
      evidence: [
        { file: "fields/ops/a.md", quote: "30 days" },
        { file: "fields/ops/b.md", quote: "90 days" },
      ],
    });
    expect([run.usage.cost_usd, outlook]).toMatchObject([
      0,
      { mode: "merge", notes: [], dropped: [], problems: [], conflicts: [] },
    ]);
    expect(repo.run("review").stdout).toMatch(
      /Conflicts.*fields\/ops\/a\.md.*“30 days”.*Open questions.*Why 30 days\?.*Links/s,
    );
    expect(repo.run("review", id, "--format", "markdown").stdout).toMatch(
      /```mermaid\ngraph LR\n.*conflict 1.*### Conflicts/s,
    );
    expect(repo.checkout()).toEqual(before);
  });

  it("keeps users' text from becoming markup in a pull request", () => {
    const repo = setUp({ 'fields/ops/x"]-->y.md': "Odd.\n" });
    const why = "![x](https://example.com/x.png) <img src=x> @team closes #1\n\n# Heading ```";
    const id = repo.propose("ops", relation("ops/a", 'ops/x"]-->y', "tension", { why }));
    const { stdout } = repo.run("review", id, "--markdown");
    expect(stdout).toContain("Heading");
    expect(stdout).not.toMatch(/(?<!\\)!\[|(?<!\\)<img|@team|#1\b|^# Heading|https:\/\//m);
    expect(stdout).toContain('["x#34;#93;--#62;y"]');
  });

  it("shows a file that somebody added to the branch, whatever their commit claims", () => {
    const repo = setUp();
    const id = repo.propose("ops", BINDING);
    repo.git("checkout", "-q", `fieldwork/run/${id}`);
    const files = {
      "deploy.sh": "exit 0\n",
      "fields/ops/t.placement.yaml": "chunk: ops/a\nscope: ops/c\ntype: relates\nkind: binding\n",
    };
    repo.commit(files, `Bind two notes\n\nDispatch: ${id}-proposer\nRun: ${id}`).git("checkout", "-q", "main");
    expect(repo.run("review", id).stdout).toContain("deploy.sh");
  });
});

describe("accept", () => {
  it("merges a whole run, runs the hooks, and leaves staged and unstaged work as it was", () => {
    const repo = setUp({ "staged.txt": "0\n" });
    const id = repo.propose("ops", TENSION, BINDING);
    repo.write({ "staged.txt": "1\n", "new.txt": "1\n" }).git("add", ".");
    repo.write({
      "staged.txt": "2\n",
      "loose.txt": "1\n",
      ".git/hooks/pre-merge-commit": "#!/bin/sh\necho Not today; exit 1\n",
    });
    chmodSync(repo.path(".git/hooks/pre-merge-commit"), 0o755);
    const { status, head } = repo.checkout();
    expect(repo.exits(3, "accept", id).error.message).toContain("Not today");
    expect(repo.checkout()).toMatchObject({ status, head });

    repo.delete(".git/hooks/pre-merge-commit");
    expect(repo.json("accept", id)).toMatchObject({ mode: "merge", accepted: [1, 2] });
    expect(repo.git("rev-parse", "HEAD^2")).toBe(repo.git("rev-parse", `fieldwork/run/${id}`));
    expect([repo.checkout().status, repo.git("show", ":staged.txt"), repo.read("staged.txt")]).toEqual([
      status,
      "1",
      "2\n",
    ]);
    expect([statusOf(repo, id), repo.json("accept", id).commit]).toEqual(["accepted", null]);
    expect(repo.exits(4, "reject", id).error.hint).toContain("revert");
  });

  it("takes ten runs from one base in any order, and makes one of the same finding", () => {
    const repo = setUp();
    const ids = Array.from({ length: 10 }, (_, n) => repo.propose("ops", note(`Note ${n}`, "ops"), TENSION, QUESTION));
    for (const at of [7, 2, 9, 0, 4, 1, 8, 3, 6, 5]) repo.json("accept", ids[at]);
    expect([repo.ids("ops").length, kinds(repo), repo.json("check").problems]).toEqual([
      14,
      ["question", "tension"],
      [],
    ]);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  it("leaves out chosen findings with those that need them, and remembers", () => {
    const repo = setUp();
    const id = repo.propose("ops", BINDING, QUESTION, ANSWER, TENSION);
    expect(repo.exits(2, "accept", id, "--without", "9").error.hint).toContain("1 to 4");
    const { dropped, accepted } = repo.json("accept", id, "--without", "2,4");
    expect([accepted, dropped.map(({ reason }) => reason)]).toEqual([
      [1],
      ["you left it out", "it needs finding 2", "you left it out"],
    ]);
    expect([kinds(repo), statusOf(repo, id)]).toEqual([["tension"], "accepted"]);
    expect(findingsOf(repo, repo.propose("ops", BINDING, QUESTION, TENSION))).toEqual([]);
  });

  it.skipIf(process.platform !== "linux")("asks about each finding in a terminal, and never without one", () => {
    const repo = setUp();
    const id = repo.propose("ops", BINDING, TENSION);
    expect(repo.exits(2, "accept", id, "-i").error.hint).toContain("--without");
    const typist = `
      const child = require("node:child_process").spawn("script", ["-qec", ${JSON.stringify(`"${process.execPath}" "${BIN}" accept ${id} -i`)}, "/dev/null"]);
      const answers = ["n", "y"];
      child.stdout.on("data", (data) => /\\[q\\]uit/.test(data) && answers.length && child.stdin.write(answers.shift() + "\\n"));`;
    repo.exec(process.execPath, ["-e", typist]);
    expect(kinds(repo)).toEqual(["binding"]);
  });

  it("takes one dispatch with what it needs, then the rest less what was rejected", () => {
    const repo = setUp()
      .invocable("asks", applying(QUESTION, TENSION))
      .invocable(
        "answers",
        `for (let seen = { head: "" }; !seen.quiet; ) seen = (await ask("wait", { since: seen.head })).result; ${applying(ANSWER)}`,
      )
      .invocable("binds", applying(BINDING));
    const { run, dispatches } = repo.json("run", "asks", "answers", "binds", "--field", "ops");
    expect(findingsOf(repo, dispatches[1].id)).toEqual(["answer"]);
    repo.json("accept", dispatches[1].id);
    expect([kinds(repo), statusOf(repo, run.id)]).toEqual([["answer", "question"], "partial"]);
    repo.json("reject", dispatches[2].id);
    repo.json("accept", run.id);
    expect([kinds(repo), statusOf(repo, run.id)]).toEqual([["answer", "question", "tension"], "accepted"]);
  });

  it("takes a run over uncommitted notes, and drops findings on those since edited or deleted", () => {
    const drafts = ["kept", "edited", "deleted"];
    const repo = setUp().write(
      Object.fromEntries(drafts.map((name) => [`fields/ops/${name}.md`, `The ${name} draft.\n`])),
    );
    repo.write({
      "fields/ops/leaning.md": "---\nrelates: [edited]\n---\nIt needs the edited draft.\n",
      "private.txt": "Not a note.\n",
    });
    const before = repo.checkout();
    const id = repo.propose("ops", ...drafts.map((name) => relation(`ops/${name}`, "ops/a", "binding")));
    expect(repo.checkout()).toEqual(before);
    expect(repo.git("ls-tree", "-r", "--name-only", `fieldwork/run/${id}`)).not.toContain("private.txt");

    repo.write({ "fields/ops/edited.md": "Now it says something else.\n" }).delete("fields/ops/deleted.md");
    const { notes, dropped } = repo.json("accept", id);
    expect(notes).toEqual(["fields/ops/kept.md"]);
    expect(dropped.map(({ reason }) => reason).sort()).toEqual([
      "ops/deleted is gone",
      "ops/edited has changed since the run",
    ]);
    expect(repo.git("status", "--porcelain")).toBe("?? fields/ops/edited.md\n?? fields/ops/leaning.md\n?? private.txt");
    expect([repo.exists("fields/ops/deleted.md"), repo.read("fields/ops/edited.md")]).toEqual([
      false,
      "Now it says something else.\n",
    ]);
    expect([kinds(repo), repo.json("check", "--at", "HEAD").problems]).toEqual([["binding"], []]);
  });

  it("does not bring in the branch that the run was made on", () => {
    const repo = setUp();
    repo.git("checkout", "-q", "-b", "feature");
    const id = repo.commit({ "feature.txt": "x" }).propose("ops", BINDING);
    repo.git("checkout", "-q", "main");
    repo.json("accept", id);
    expect([kinds(repo), repo.exists("feature.txt")]).toEqual([["binding"], false]);
  });

  it("refuses a merge that git finds clean but that breaks the field, and offers the way out", () => {
    const repo = setUp();
    const id = repo.propose("ops", TENSION, BINDING);
    const before = repo.delete("fields/ops/c.md").commit().checkout();
    expect(repo.json("review", id).outlook.problems).toMatchObject([{ code: "broken-placement" }]);
    const { error } = repo.exits(3, "accept", id);
    expect([error.hint, error.problems[0].hint]).toEqual([
      expect.stringContaining("--without 2"),
      expect.stringContaining("deleted"),
    ]);
    expect(repo.checkout()).toEqual(before);
    repo.json("accept", id, "--without", "2");
    expect(kinds(repo)).toEqual(["tension"]);
  });

  it("reports a conflict with both sides, and settles only the contested line", () => {
    const repo = setUp();
    const id = repo.propose("ops", { id: "ops/a", body: { x: 2, y: 2, text: "Keep logs for 30 days." } }, BINDING);
    const before = repo.commit({ "fields/ops/a.md": NOTES["fields/ops/a.md"].replace("x: 1", "x: 3") }).checkout();
    const { error } = repo.exits(4, "accept", id);
    expect(error.conflicts).toMatchObject([
      { path: "fields/ops/a.md", mine: expect.stringContaining("x: 3"), theirs: expect.stringContaining("x: 2") },
    ]);
    expect(repo.run("accept", id).stderr).toMatch(/mine:\s+x: 3.*theirs:\s+x: 2.*--mine/s);
    expect(repo.checkout()).toEqual(before);
    repo.json("accept", id, "--mine", "fields/ops/a.md");
    expect([repo.json("show", "ops/a").body, kinds(repo)]).toMatchObject([{ x: 3, y: 2 }, ["binding"]]);
  });

  it("never overwrites an uncommitted edit of a note that the run changed", () => {
    const repo = setUp();
    const id = repo.propose("ops", { id: "ops/b", body: { text: "Theirs." } });
    repo.write({ "fields/ops/b.md": "Mine.\n" });
    expect(repo.exits(4, "accept", id).error.message).toContain("fields/ops/b.md");
    repo.git("add", ".");
    repo.write({ "fields/ops/b.md": NOTES["fields/ops/b.md"] });
    repo.exits(4, "accept", id);
    expect(repo.git("show", ":fields/ops/b.md")).toBe("Mine.");
  });
});

describe("afterwards", () => {
  it("does not propose a rejected finding again until one of its notes changes", () => {
    const repo = setUp();
    const proposals = [TENSION, BINDING, QUESTION, note("A thought.", "ops")];
    const id = repo.propose("ops", ...proposals);
    repo.json("reject", id, "--why", "Drafts.");
    expect(repo.json("search", "drafts", "--at", "fieldwork/ledger").items[0].body).toMatchObject({
      verdict: "rejected",
      run: id,
    });
    const again = repo.propose("ops", ...proposals);
    expect([statusOf(repo, id), statusOf(repo, again), findingsOf(repo, again)]).toEqual(["rejected", "empty", []]);
    repo.commit({ "fields/ops/c.md": "Disks are dear.\n" });
    expect(findingsOf(repo, repo.propose("ops", ...proposals))).toEqual(["binding"]);
    repo.json("accept", id);
    expect(kinds(repo)).toEqual(["binding", "question", "tension"]);
  });

  it("keeps counting good verdicts beside a record that is none", () => {
    const repo = setUp();
    repo.json("reject", repo.propose("ops", TENSION));
    repo.git("checkout", "-q", "fieldwork/ledger");
    repo.commit({ "fields/verdicts/x.md": "---\njunk: [\n---\n" }).git("checkout", "-q", "main");
    expect(findingsOf(repo, repo.propose("ops", TENSION))).toEqual([]);
    expect(repo.run("doctor").stdout).toContain("fields/verdicts/x.md");
  });

  it("closes a tension when its passage is edited away, but not when it is rewrapped", () => {
    const repo = setUp();
    repo.json("accept", repo.propose("ops", TENSION));
    expect(
      repo.write({ "fields/ops/b.md": "Keep logs for 90\ndays. Really.\n" }).json("tensions").tensions,
    ).toHaveLength(1);
    expect(repo.write({ "fields/ops/b.md": "Keep logs for 30 days.\n" }).json("tensions").tensions).toEqual([]);
  });

  it.each([
    ["accept", (repo: Sandbox, branch: string) => repo.json("accept", branch)],
    ["a merge", (repo: Sandbox, branch: string) => repo.git("merge", "-q", "--no-edit", branch)],
    ["a squash", (repo: Sandbox, branch: string) => repo.git("merge", "-q", "--squash", branch) + repo.commit().dir],
    [
      "a rebase",
      (repo: Sandbox, branch: string) =>
        repo.git(
          "cherry-pick",
          ...repo.git("rev-list", "--no-merges", "--reverse", "--topo-order", `HEAD..${branch}`).split("\n"),
        ),
    ],
  ])("knows a run that came in by %s, reverts it, and can take it again", (_, bringIn) => {
    const repo = setUp();
    const id = repo.propose("ops", TENSION, { id: "ops/c", body: { text: "Edited." } });
    const tree = repo.commit({ "later.txt": "x" }).git("rev-parse", "HEAD^{tree}");
    expect(repo.exits(4, "revert", id).error.message).toContain("Nothing of");
    bringIn(repo, `fieldwork/run/${id}`);
    expect(statusOf(repo, id)).toBe("accepted");
    repo.json("revert", id);
    expect([repo.git("rev-parse", "HEAD^{tree}"), statusOf(repo, id)]).toEqual([tree, "reverted"]);
    expect(findingsOf(repo, repo.propose("ops", TENSION))).toEqual([]);
    repo.json("accept", id);
    expect([kinds(repo), repo.read("fields/ops/c.md")]).toEqual([["tension"], "Edited.\n"]);
  });

  it("reverts a run whose notes have been moved since", () => {
    const repo = setUp();
    repo.json("accept", repo.propose("ops", TENSION, QUESTION));
    repo.json("mv", "ops/a", "ops/logs");
    repo.json("revert", "last");
    expect([kinds(repo), repo.ids("ops")]).toEqual([[], ["ops/b", "ops/c", "ops/logs"]]);
  });

  it("shows what a hand-made merge on a run's branch adds to its parents", () => {
    const repo = setUp();
    const id = repo.propose("ops", BINDING);
    repo.commit({ "later.txt": "x" }).git("checkout", "-q", `fieldwork/run/${id}`);
    repo.git("merge", "-q", "--no-commit", "main");
    repo.commit({ "slipped-in.sh": "exit 0\n" }, "Update the branch").git("checkout", "-q", "main");
    expect(repo.json("review", id).findings.flatMap(({ other_files }) => other_files)).toEqual(["slipped-in.sh"]);
  });

  it("will not revert a run that later work rests on", () => {
    const repo = setUp();
    const id = repo.propose("ops", QUESTION);
    repo.json("accept", id);
    repo.json("accept", repo.propose("ops", ANSWER));
    expect(repo.exits(3, "revert", id).error.message).toContain("Later work");
  });
});

describe("a bare start", () => {
  const RULES = {
    "fields/ops/a.md": "Application logs are kept for 30 days.\n",
    "fields/ops/b.md": "Application logs are kept for 90 days.\n",
  };

  it("works before the first commit", () => {
    const repo = repository().write(RULES);
    repo.json("init", "--no-commit");
    const { run } = repo.json("run", "triad", "--field", "ops");
    expect(run.base).toBeNull();
    repo.json("accept", run.id);
    expect([repo.json("tensions", "--at", "HEAD").tensions.length, repo.git("status", "--porcelain")]).toEqual([
      1,
      "?? policies/",
    ]);
  });

  it("runs without a git identity, and says what to type before it commits", () => {
    const repo = workspace().write(RULES);
    repo.git("config", "--global", "--remove-section", "user");
    repo.git("config", "user.useConfigOnly", "true");
    const { run } = repo.json("run", "triad", "--field", "ops");
    const before = repo.checkout();
    for (const args of [
      ["accept", run.id],
      ["add", "ops", "Text."],
    ])
      expect(repo.exits(2, ...args).error.hint).toContain("git config user.name");
    expect(repo.checkout()).toEqual(before);
  });

  it("says what to do about a branch whose name is in the way", () => {
    const repo = workspace(RULES);
    repo.git("branch", "fieldwork");
    expect(repo.exits(4, "run", "triad", "--field", "ops").error.hint).toContain("git branch -m fieldwork");
  });
});
