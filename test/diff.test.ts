import { expect, test } from "vitest";
import { note, relation, workspace } from "./support/sandbox.ts";

const NOTES = {
  "fields/ops/a.md": "---\nowner: dana\ntags: [x, y]\n---\n# Logs\n\nKeep *all* logs for 30 days.\n\n- one\n- two\n",
  "fields/ops/b.md": "---\nid: fixed\nrelates: [ops/a]\n---\nKeep logs for 90 days. Ask first.\n",
  "fields/dev/c.md": "Every change is reviewed by two other people before it ships.\n",
};
const NOTHING = {
  chunks: { added: [], removed: [], changed: [], renamed: [] },
  placements: { added: [], removed: [], changed: [] },
  tensions: { opened: [], closed: [] },
};
const ids = (chunks) => chunks.map(({ id }) => id);

test("shows chunks added, removed, and changed by key and by word", () => {
  const w = workspace(NOTES).delete("fields/dev/c.md");
  w.write({
    "fields/ops/a.md": NOTES["fields/ops/a.md"].replace("dana", "lee").replace("30", "60"),
    "fields/new/d.md": "Fresh.\n",
  });
  const { chunks } = w.json("diff");
  expect([ids(chunks.added), ids(chunks.removed)]).toEqual([["new/d"], ["dev/c"]]);
  expect(chunks.changed).toMatchObject([{ id: "ops/a", keys: [{ key: "owner", before: "dana", after: "lee" }] }]);
  expect(w.run("diff").stdout).toMatch(/owner: "dana" → "lee"\n~ fields\/ops\/a\.md:7\n.*for \[-30-\]\{\+60\+\} days/);
  expect(w.run("diff", "--stat").stdout).toContain("notes: 1 added, 1 removed, 1 changed\n");
  expect(w.json("diff", "--scope", "ops").stat.chunks).toMatchObject({ added: 0, removed: 0, changed: 1 });
  expect(ids(w.json("diff", "--scope", "dev").chunks.removed)).toEqual(["dev/c"]);
});

test("each edited line is shown by itself, at a place that opens", () => {
  const text = "---\nowner: dana\n---\n# Links\n\n[1] one\n[2] two\n[3] three\n";
  const w = workspace({ "fields/ops/a.md": text });
  w.write({ "fields/ops/a.md": text.replace("one", "first\nand more").replace("three", "third") });
  expect(w.at("fields").run("diff").stdout).toBe(
    "Notes\n~ ops/a.md:6\n    [1] [-one-]{+first+}\n~ ops/a.md:7\n    {+and more\n    +}[2] two\n~ ops/a.md:9\n    [3] [-three-]{+third+}\n\nnotes: 1 changed\n",
  );
});

test("a run's markers are shown as the lines that they mark, and the count is of what was shown", () => {
  const w = workspace({
    "fields/ops/a.md": "# A\n\nBackups are kept for 30 days.\n\nSee [the plan](plan.md).\n",
    "fields/ops/b.md": "# B\n\nBackups are kept for 90 days.\n",
    "fields/ops/plan.md": "# Plan\n",
  });
  w.delete("fields/ops/plan.md").commit().json("run", "sentinel", "--field", "ops");
  const { stdout } = w.run("diff", "last");
  expect(stdout).toMatch(/^\+ fields\/ops\/[ab]\.md:3 ─conflict→ fields\/ops\/[ab]\.md:3$/m);
  expect(stdout).toMatch(
    /\nStale lines marked\n\+ fields\/ops\/a\.md:5\n.*plan\.md.*\n\nconflicts: 1 opened\nstale lines: 1 marked\n$/,
  );
});

test("reformatting, or renaming a file with a fixed id, is no change", () => {
  const w = workspace(NOTES).write({
    "fields/ops/a.md":
      "\uFEFF---\r\n# why\r\ntags:\r\n- x\r\n- 'y'\r\nowner: \"dana\"\r\n---\r\n\r\nLogs\r\n===\r\nKeep _all_ logs\r\nfor 30 days\\.\r\n\r\n* one\r\n* two",
  });
  w.git("mv", "fields/ops/b.md", "fields/ops/z.md");
  expect(w.json("diff")).toMatchObject(NOTHING);
  expect(w.run("diff").stdout).toBe("No difference.\n");
});

test.each(["ops/sub", "dev"])("moving a file with a fixed id to %s changes only its folder", (to) => {
  const w = workspace(NOTES).delete("fields/ops/b.md");
  const diff = w.write({ [`fields/${to}/b.md`]: NOTES["fields/ops/b.md"] }).json("diff");
  expect(diff).toMatchObject(NOTHING);
  expect(diff.chunks.moved).toEqual([{ id: "fixed", from: "ops", to }]);
  expect(w.run("diff").stdout).toContain(`fields/${to}/b.md  ops → ${to}`);
});

test("a renamed note is one rename, also when it is edited, and its placements follow", () => {
  const w = workspace(NOTES);
  w.json("mv", "ops/a", "dev/logs");
  w.delete("fields/dev/c.md").commit({ "fields/dev/d.md": NOTES["fields/dev/c.md"].replace("two", "three") });
  expect(w.json("diff", "HEAD~2..HEAD")).toMatchObject({
    chunks: {
      added: [],
      removed: [],
      changed: [{ id: "dev/d" }],
      renamed: [
        { from: "ops/a", to: "dev/logs" },
        { from: "dev/c", to: "dev/d" },
      ],
    },
    placements: NOTHING.placements,
  });
});

test("shows placements, specs, patterns and policies", () => {
  const w = workspace({ ...NOTES, "policies/care.md": "Never delete logs.\n" }).write({
    "fields/ops/b.md": NOTES["fields/ops/b.md"].replace("[ops/a]", "[dev/c]"),
    "fields/ops/_index.md": "---\nspec: {unique: [owner]}\n---\n",
    "patterns/undo/SKILL.md": "---\nname: undo\ndescription: Roll back\n---\nRedeploy.\n",
    "policies/care.md": "Never delete backups.\n",
  });
  const { stdout } = w.run("diff");
  expect(stdout).toMatch(/Policies\n~ policies\/care\.md:1\n.*\[-logs-\]\{\+backups\+\}/);
  expect(stdout).toContain("Patterns\n+ patterns/undo");
  expect(stdout).toContain('spec: {} → {"unique":["owner"]}');
  expect(stdout).toContain(
    "+ fields/ops/b.md ─is about→ fields/dev/c.md\n- fields/ops/b.md ─is about→ fields/ops/a.md",
  );
});

test("compares runs, dispatches, revisions and the working tree", () => {
  const w = workspace(NOTES).withProposer();
  const first = w.propose("ops", note("First.", "ops"));
  const { run, dispatches } = w.json("run", "proposer", "--field", "ops");
  const third = w.propose("ops", note("Third.", "ops"));
  w.write({ "fields/ops/draft.md": "Draft.\n" });
  const texts = (...sides: string[]) => {
    const { added, removed } = w.json("diff", ...sides).chunks;
    return [added, removed].map((chunks) => chunks.map(({ body }) => body.text).join());
  };
  for (const name of [first, run.branch, dispatches[0].id]) expect(texts(name)).toEqual(["First.", ""]);
  expect(texts(first, third)).toEqual(["Third.", "First."]);
  expect(texts(`${first}...${third}`)).toEqual(["Third.", ""]);
  expect(texts(`..${third}`)).toEqual(["Third.", ""]);
  expect(texts("main", third)).toEqual(["Third.", ""]);
  expect(texts(third, ".")).toEqual(["Draft.", "Third."]);
  expect(texts("HEAD~")[0]).toContain("Draft.");
  expect(w.run("diff", "nothing").stderr).toContain("is no run or git revision");
});

test("a tension opens with its marker, and closes with it or with the passage that it quotes", () => {
  const w = workspace(NOTES).withProposer();
  const run = w.propose("ops", relation("ops/a", "fixed", "tension", { quotes: ["for 30 days", "for 90 days"] }));
  expect(w.json("diff", run).stat.tensions).toEqual({ opened: 1, closed: 0 });
  w.json("accept", run);
  const closedBy = (from: string, to: string) =>
    w.write({ "fields/ops/b.md": NOTES["fields/ops/b.md"].replace(from, to) }).json("diff").tensions.closed.length;
  expect(closedBy("90", "30")).toBe(1);
  expect(w.run("diff").stdout).toContain("Conflicts closed");
  expect(closedBy("Ask first", "Do not ask")).toBe(0);
  expect(closedBy("90 days", "90\ndays")).toBe(0);
  w.commit().json("mv", "ops/a", "logs");
  expect(w.json("diff", "HEAD~").tensions).toEqual(NOTHING.tensions);
  w.json("place", "ops/logs", "fixed", "--kind", "tension", "--remove");
  expect(w.json("diff", "HEAD~").stat.tensions).toEqual({ opened: 0, closed: 1 });
});

test("a note with a typo is named as unreadable, not as removed", () => {
  const w = workspace(NOTES).write({ "fields/ops/a.md": "---\ntags: [x\n---\n" });
  expect(w.json("diff")).toMatchObject(NOTHING);
  expect(w.run("diff").stderr).toContain("fields/ops/a.md");
});
