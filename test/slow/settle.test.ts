import { chmodSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { longNote } from "../support/canvas.ts";
import { atTerminal, served, withModel } from "../support/patterns.ts";
import { relation, repository, type Sandbox, workspace } from "../support/sandbox.ts";

const [KEPT, RETAINED] = ["Logs are kept for 90 days.", "We retain\nlogs for twelve months."];
const [A, B] = ["fields/ops/logs.md", "fields/ops/audit.md"];
const tension = (quotes: string[]) => relation("ops/logs", "ops/audit", "tension", { quotes, score: 0.9 });

/** Two long notes, and a run that marks them as in conflict. */
function disputed(a = KEPT, b = RETAINED) {
  const repo = workspace({
    [A]: longNote("Logs", `Ask first. ${a} Then they go.`),
    [B]: longNote("Audit", b).replaceAll("\n", "\r\n"),
  }).withProposer();
  return { repo, run: repo.propose("ops", tension([a, b])) };
}

/** A repository with no workspace, whose README has a link with a fix and two without. */
function stale(): Sandbox {
  const links =
    "See [the guide](docs/guide.md).\n\n- Read [the plan](docs/plan.md) first.\n- And [steps](docs/use.md#steps).";
  const repo = repository().commit({
    "README.md": longNote("Tool", links),
    "docs/guide.md": longNote("Guide", "Start here."),
    "docs/plan.md": "# Plan\n",
    "docs/use.md": "# Use\n\n## Steps\n",
  });
  repo.git("mv", "docs/guide.md", "docs/manual.md");
  return repo.delete("docs/plan.md").commit({ "docs/use.md": "# Use\n" }, "Tidy the docs");
}

const open = (repo: Sandbox) => repo.json("findings").findings;
const changed = (repo: Sandbox): string[] =>
  repo
    .git("show", "--format=", "-U0")
    .split(/\r?\n/)
    .filter((line) => /^[-+](?!--|\+\+)/.test(line));

describe("a conflict", () => {
  it("is settled by its number in the last review, as one line in the person's own commit", () => {
    const { repo, run } = disputed();
    const other = repo.propose("ops", relation("ops/logs", "ops/audit", "binding"));
    repo.json("review", run);
    const { commit } = repo.json("settle", "1", "--keep", A);
    expect(changed(repo)).toEqual(["-logs for twelve months.", "+logs for 90 days."]);
    expect(repo.git("log", "-1", "--format=%H %an")).toBe(
      `${commit} ${repo.git("log", "-1", "--format=%an", "HEAD~")}`,
    );
    expect(repo.read(B)).toBe(longNote("Audit", "We retain\nlogs for 90 days.").replaceAll("\n", "\r\n"));
    expect(open(repo)).toEqual([]);
    expect(repo.exits(2, "settle", "1", "--both").error.message).toContain("No open finding");
    repo.git("revert", "--no-edit", commit);
    expect(open(repo)).toHaveLength(1);
    repo.json("review", other);
    expect(repo.exits(2, "settle", "1", "--both").error.message).toContain("no stale line, conflict or question");
  });

  it("closes its marker when the other side is kept, and refuses a file that is neither", () => {
    const { repo, run } = disputed();
    repo.json("accept", run);
    const [{ id }] = open(repo);
    expect(repo.exits(2, "settle", id, "--keep", "fieldwork.yaml").error.hint).toMatch(/logs.md:\d+ or .*audit.md:\d+/);
    repo.at("fields/ops").json("settle", id, "--keep", "audit.md");
    expect(changed(repo)[1]).toBe("+Ask first. Logs are kept for twelve months. Then they go.");
    expect(repo.json("tensions").tensions).toEqual([]);
  });

  it.each([
    ["the sentence", "Logs are kept for twelve months at most."],
    ["the whole line", "Ask first. Logs are kept for twelve months at most. Then they go."],
  ])("takes %s as the person's own, and loses nothing beside it", (_, text) => {
    const { repo } = disputed();
    repo.json("settle", "1", "--text", text);
    expect(changed(repo)[1]).toBe("+Ask first. Logs are kept for twelve months at most. Then they go.");
  });

  it("with a draft quotes nothing of the draft in its commit", () => {
    const repo = workspace({ [A]: longNote("Logs", KEPT) }).withProposer();
    repo.write({ [B]: longNote("Audit", RETAINED) }).propose("ops", tension([KEPT, RETAINED]));
    repo.json("settle", "1", "--keep", B);
    expect(repo.git("log", "-1", "--format=%b")).toMatch(/^Why: \S+logs.md:\d+ said “Logs are kept for 90 days.”$/);
  });

  it("refuses to guess which copy of a sentence is meant", () => {
    const { repo } = disputed();
    repo.commit({ [A]: `${repo.read(A)}\n## Paid\n\n${KEPT}\n` });
    const [, last] = /Name one of them: \S+, (\S+)\./.exec(repo.exits(2, "settle", "1", "--keep", B).error.hint) ?? [];
    repo.json("settle", last, "--keep", B);
    expect(changed(repo)).toEqual([`-${KEPT}`, "+Logs are kept for twelve months."]);
    expect(open(repo)).toMatchObject([{ sides: [{ text: expect.stringContaining("Ask first.") }, { file: B }] }]);
  });

  it("asks for the line where the differing words are not plain", () => {
    const { repo } = disputed("Anybody on call may read the logs.", "Only auditors get access, after a request.");
    const before = repo.checkout();
    expect(repo.exits(2, "settle", "1", "--keep", A).error.hint).toContain("--text");
    expect(repo.exits(2, "settle", "1").error.message).toContain("--both");
    expect(repo.checkout()).toEqual(before);
    repo.json("settle", "1", "--keep", A, "--text", "Whoever is on call gets access.");
    expect(changed(repo)).toEqual(["-Only auditors get access, after a request.", "+Whoever is on call gets access."]);
  });

  it.each(["proposed", "accepted"])("that is %s is not found again once both stand", (state) => {
    const { repo, run } = disputed();
    if (state === "accepted") repo.json("accept", run);
    const [head, notes] = [repo.git("rev-parse", "HEAD"), [A, B].map((file) => repo.read(file))];
    repo.json("settle", open(repo)[0].id, "--both");
    expect(repo.git("rev-parse", "HEAD") === head).toBe(state === "proposed");
    expect([A, B].map((file) => repo.read(file))).toEqual(notes);
    expect(repo.json("runs").runs[0]).toMatchObject({ settled: true });
    if (state === "proposed") expect(repo.json("accept", run).commit).toBe(null);
    const again = repo.propose("ops", tension([KEPT, RETAINED]));
    expect([repo.json("review", again).findings, repo.json("tensions").tensions, open(repo)]).toEqual([[], [], []]);
  });

  it("that drift --meaning found is settled with no workspace and no second call of the model", async () => {
    const sentences = [
      "Backups of the orders database are kept for 30 days.",
      "Backups of the orders database are kept for 90 days.",
    ];
    const repo = repository()
      .commit({ "a.md": `# A\n\n${sentences[0]}\n` })
      .commit({ "b.md": `# B\n\n${sentences[1]}\n` });
    const [{ id, file }] = repo.exits(1, "drift", "--meaning").findings;
    expect(file).toBe("a.md");
    repo.commit({ "b.md": `# B\n\nMore text.\n\n${sentences[1]}\n` });
    const asked = await withModel(repo, () => "");
    await served(repo, 0, "settle", id, "--keep", "a.md");
    expect([changed(repo), asked]).toEqual([[`-${sentences[1]}`, `+${sentences[0]}`], []]);
    repo.git("reset", "-q", "--hard", "HEAD~");
    repo.json("settle", "b.md:5", "--both");
    repo.env.FIELDWORK_MODEL = "lexical";
    expect(repo.json("drift", "--meaning").findings).toEqual([]);
  });
});

describe("a stale line", () => {
  it("is fixed, rewritten or let stand, by its id or its place", () => {
    const repo = stale();
    const [fixable, dead, heading] = open(repo);
    expect(repo.exits(2, "settle", dead.id, "--fix").error.hint).toContain("--text");
    repo.json("settle", fixable.id.slice(0, 7), "--fix");
    expect(changed(repo)[1]).toBe("+See [the guide](docs/manual.md).");
    repo.json("settle", `README.md:${dead.line}`, "--text", "");
    expect(changed(repo)).toEqual(["-- Read [the plan](docs/plan.md) first."]);
    expect(repo.json("settle", heading.id, "--both")).toMatchObject({ inLedger: true, files: [] });
    expect([open(repo), repo.json("drift").findings, repo.json("runs").runs]).toEqual([[], [], []]);
    expect(repo.json("findings", "--at", "HEAD~2").findings).toHaveLength(2);
  });

  it("that stands is left out of a run that would mend it", () => {
    const repo = stale();
    const { id } = repo.json("drift", "--fix").run;
    repo.json("settle", "1", "--both");
    expect(repo.json("accept", id)).toMatchObject({
      commit: null,
      dropped: [{ reason: "it has been dismissed since" }],
    });
  });

  it("is left as it was when its commit cannot be made alone", () => {
    const repo = stale().write({ ".git/hooks/pre-commit": "#!/bin/sh\necho 'Not today' >&2\nexit 1\n" });
    chmodSync(repo.path(".git/hooks/pre-commit"), 0o755);
    const [[{ id }], text] = [open(repo), repo.read("README.md")];
    expect(repo.run("settle", id, "--fix")).toMatchObject({ stderr: expect.stringContaining("Not today") });
    expect([repo.read("README.md"), repo.checkout().status]).toEqual([text, ""]);
    repo.delete(".git/hooks/pre-commit").write({ "README.md": `${text}A draft.\n` });
    expect(repo.exits(4, "settle", id, "--fix").error.message).toContain("not committed");
    expect(repo.json("settle", id, "--fix", "--no-commit").commit).toBe(null);
    expect(repo.read("README.md")).toBe(`${text.replace("docs/guide.md", "docs/manual.md")}A draft.\n`);
  });

  it("is not settled by a dispatch", () => {
    const repo = stale();
    const [{ id }] = open(repo);
    repo.env.FIELDWORK_DISPATCH = "20270101-abcdef-agent";
    repo.exits(3, "settle", id, "--both");
  });
});

describe("in a terminal", () => {
  const PROMPT = /Quit |\[n\]o |back\): |\[q\]uit /;

  it("goes through every finding, and shows each edit before it is committed", () => {
    const repo = stale();
    const shown = atTerminal(repo, "settle", PROMPT, ["f", "l", "y", "p", "w", "- And more.", "y"]);
    expect(shown).toContain("+ - Read the plan first.");
    expect(shown).toContain("Settled 3 of 3.");
    expect(repo.read("README.md")).toContain("(docs/manual.md).\n\n- Read the plan first.\n- And more.\n");
  });

  it("accept -i offers to settle a tension", () => {
    const { repo, run } = disputed();
    atTerminal(repo, `accept ${run} -i`, PROMPT, ["s", "a", "y"]);
    expect(repo.read(B)).toContain("logs for 90 days.");
    expect([repo.json("tensions").tensions, repo.git("log", "-1", "--format=%s")]).toEqual([
      [],
      `Change “twelve months” to “90 days” in ${B}, as in ${A}`,
    ]);
  });
});

describe("a tension placed by hand", () => {
  const notes = () =>
    workspace({
      [A]: longNote("Logs", `${KEPT}\n\nDeploys need two approvals before they merge.`),
      [B]: longNote("Audit", `${RETAINED}\n\nA deploy needs one approval before it merges.`),
    });

  it("closes once its passages agree, and not for an edit elsewhere", () => {
    const repo = notes();
    const place = [
      "place",
      "ops/logs",
      "ops/audit",
      "--kind",
      "tension",
      "--why",
      "They disagree on how long logs are retained",
    ];
    expect(repo.exits(2, ...place, "--quote", "Not there.", "--quote", RETAINED).error.message).toContain("ops/logs");
    expect(repo.json(...place).quotes).toEqual([KEPT, RETAINED]);
    repo.commit({ [A]: repo.read(A).replace("Part 3", "Part three") });
    expect(repo.json("tensions").tensions).toHaveLength(1);
    repo.commit({ [A]: repo.read(A).replace("90 days", "twelve months") });
    expect(repo.json("tensions").tensions).toEqual([]);
  });

  it("closes too if its file was written in an editor", () => {
    const marker = {
      chunk: "ops/logs",
      scope: "ops/audit",
      type: "relates",
      kind: "tension",
      quotes: [KEPT, RETAINED],
    };
    const repo = notes().commit({ "fields/ops/logs.placement.yaml": JSON.stringify(marker) });
    expect(repo.json("tensions").tensions).toHaveLength(1);
    repo.commit({ [A]: repo.read(A).replace("90 days", "a year") });
    expect(repo.json("tensions").tensions).toEqual([]);
    repo.commit({ [B]: repo.read(B).replace("twelve months", "a year") });
    expect(repo.json("tensions").tensions).toEqual([]);
    repo.commit({
      "fields/ops/logs.placement.yaml": JSON.stringify({ ...marker, quotes: ["one quarter only", "about a year"] }),
    });
    expect(repo.json("tensions").tensions).toHaveLength(1);
  });

  it("with no passages is ended by settle, which takes its marker away", () => {
    const repo = notes().commit({ [A]: `---\nrelates: [{scope: ops/audit, kind: tension}]\n---\n${KEPT}\n` });
    repo.json("settle", open(repo)[0].id, "--keep", B, "--text", "Logs are kept for a year.");
    expect([repo.json("tensions").tensions, repo.read(A)]).toEqual([
      [],
      expect.stringMatching(/^[-\n]*Logs are kept for a year.\n$/),
    ]);
  });
});

it("our own markers never keep a note from being deleted, though a person's placement does", () => {
  const { repo, run } = disputed();
  repo.json("accept", run);
  repo.json("hooks", "install");
  repo.git("rm", "-q", B);
  repo.git("commit", "-qm", "Drop the audit");
  expect([repo.json("check").problems.map(({ severity }) => severity), open(repo)]).toEqual([["warning"], []]);
  repo.commit({ "fields/ops/other.md": "---\nrelates: [ops/logs]\n---\nMine.\n" }).git("rm", "-q", A);
  expect(repo.exec("git", ["commit", "-qm", "Drop the logs"]).stderr).toContain("other.md");
  expect(repo.exists(A) || repo.git("status", "--short")).toBe(`D  ${A}`);
});

it.skipIf(process.platform !== "linux")("`accept -i` says that a yes only marks, and answers a wrong key", () => {
  const repo = workspace({
    [A]: "# Logs\n\nLogs are kept for 30 days.\n\nSee [the plan](plan.md).\n",
    [B]: "# Audit\n\nLogs are kept for 90 days.\n",
    "fields/ops/plan.md": "# Plan\n",
  });
  repo.delete("fields/ops/plan.md").commit().json("run", "sentinel", "--field", "ops");
  const shown = atTerminal(repo, "accept last -i", /\[q\]uit/, ["?", "y", "y"]);
  expect(shown).toContain("Mark this line as stale, without changing it?");
  expect(shown).toContain("Mark this conflict, without changing the text?");
  expect(shown).toContain("Type y, n, s, a or q, then Enter. Enter alone means y.");
});
