import { chmodSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { relation, type Sandbox, workspace } from "../support/sandbox.ts";

const NOTES = {
  "fields/n/retention.md": "# Retention\n\nAudit logs are kept for 90 days.\n\nAsk Dana before you change this.\n",
  "fields/n/backups.md": "# Backups\n\nDatabase backups run every 6 hours.\n",
  "fields/n/recovery.md": "# Recovery\n\nRestores are rehearsed on the first Monday of each month.\n",
  "fields/n/index.md": "# Index\n\nStart with [how we restore](recovery.md), and then read the others.\n",
};
const [RETENTION, BACKUPS, RECOVERY, INDEX] = Object.keys(NOTES) as (keyof typeof NOTES)[];
const edit = (file: string, from: string, to: string) => `sed 's/${from}/${to}/' ${file} > .new && mv .new ${file}`;
const TO_30 = edit("retention.md", "90", "30");
const MERGE = "cat recovery.md >> backups.md; rm recovery.md";
const REWORDED = "echo We practise restores monthly. >> backups.md; rm recovery.md";

const setUp = (files = {}) => workspace({ ...NOTES, ...files });
const exec = (repo: Sandbox, script: string): string =>
  repo.json("exec", "--field", "n", "--", "sh", "-c", `cd fields/n; ${script}`).run.id;
const numberOf = (repo: Sandbox, id: string, file: string): string =>
  String(repo.json("review", id).findings.find(({ files }) => files.includes(file)).number);
const retain = (repo: Sandbox, days: string) => repo.commit({ [RETENTION]: NOTES[RETENTION].replace("90", days) });
const treeOf = (repo: Sandbox) => repo.git("rev-parse", "HEAD^{tree}");
const changedSince = (repo: Sandbox, tree: string) => repo.git("diff", "--name-status", "--no-renames", tree, "HEAD");

describe("work that git does not have", () => {
  const NEW = "fields/n/sub/todo.md";
  const ignore = (repo: Sandbox) => repo.write({ ".git/info/exclude": "todo.md\nsub\n" });
  const hide = (flag: string) => (repo: Sandbox) =>
    repo.write({ [BACKUPS]: "Mine.\n" }).git("update-index", flag, BACKUPS);

  it.each([
    ["an ignored file", NEW, (repo: Sandbox) => ignore(repo).write({ [NEW]: "Mine.\n" })],
    [
      "a file in a folder's place",
      "fields/n/sub",
      (repo: Sandbox) => ignore(repo).write({ "fields/n/sub": "Mine.\n" }),
    ],
    ["a folder in a file's place", `${NEW}/x`, (repo: Sandbox) => ignore(repo).write({ [`${NEW}/x`]: "Mine.\n" })],
    ["a symlink", "fields/n/sub", (repo: Sandbox) => symlinkSync("/nowhere", ignore(repo).path("fields/n/sub"))],
    ["an edit assumed unchanged", BACKUPS, hide("--assume-unchanged")],
    ["an edit that git skips", BACKUPS, hide("--skip-worktree")],
  ])("stops an accept before it commits a draft, as the review foretells: %s", (_, file, arrange) => {
    const repo = setUp().write({ "fields/n/draft.md": "A draft.\n" });
    const id = exec(repo, "mkdir sub; echo Theirs > sub/todo.md; echo More >> backups.md; echo Longer >> draft.md");
    arrange(repo);
    const before = repo.checkout();
    expect(repo.json("review", id).outlook.unsaved).toMatchObject([{ path: file }]);
    expect(repo.exits(4, "accept", id).error.file).toBe(file);
    expect(repo.checkout()).toEqual(before);
  });

  it("stops a revert", () => {
    const repo = setUp();
    repo.json("accept", exec(repo, "rm recovery.md"));
    repo.write({ ".git/info/exclude": "recovery.md\n", [RECOVERY]: "Mine.\n" });
    expect([repo.exits(4, "revert", "last").error.file, repo.read(RECOVERY)]).toEqual([RECOVERY, "Mine.\n"]);
  });

  it("stays as it is, and hidden, in other files, whether the merge is refused or made", () => {
    const repo = setUp();
    const id = exec(repo, TO_30);
    hide("--assume-unchanged")(repo);
    const hook = ".git/hooks/pre-merge-commit";
    chmodSync(repo.write({ [hook]: "#!/bin/sh\nexit 1\n" }).path(hook), 0o755);
    repo.exits(3, "accept", id);
    repo.delete(hook).json("accept", id);
    expect([repo.read(BACKUPS), repo.git("status", "--porcelain")]).toEqual(["Mine.\n", ""]);
  });

  it("stays hidden when drift --apply mends its file", () => {
    const repo = workspace({ "README.md": "See [the tool](src/a.js).\n", "src/a.js": "export const a = 1;\n" });
    repo.git("mv", "src/a.js", "src/b.js");
    repo.commit().git("update-index", "--skip-worktree", "README.md");
    repo.write({ "README.md": "See [the tool](src/a.js).\n\nMine.\n" }).run("drift", "--apply");
    repo.git("commit", "-qam", "Mend");
    expect([repo.git("show", "HEAD:README.md"), repo.read("README.md")]).toEqual([
      "See [the tool](src/b.js).",
      "See [the tool](src/b.js).\n\nMine.\n",
    ]);
  });
});

describe("changes that belong together", () => {
  it.each([
    ["a merge", MERGE, BACKUPS],
    ["a merge in other words", REWORDED, BACKUPS],
    ["a split", "tail -1 retention.md > ask.md; sed '$d' retention.md > .new; mv .new retention.md", "fields/n/ask.md"],
    ["a rename and its links", `mv recovery.md restore.md; ${edit("index.md", "recovery", "restore")}`, INDEX],
    ["links and their rename", `mv recovery.md restore.md; ${edit("index.md", "recovery", "restore")}`, RECOVERY],
  ])("are left out together, and the rest is taken: %s", (_, script, file) => {
    const repo = setUp();
    const [tree, id] = [treeOf(repo), exec(repo, `${script}; echo Unrelated. > other.md`)];
    repo.json("accept", id, "--without", numberOf(repo, id, file));
    expect(changedSince(repo, tree)).toBe("A\tfields/n/other.md");
  });

  it("are found among an invocable's separate writes too", () => {
    const repo = setUp().withProposer();
    const text = NOTES[BACKUPS] + NOTES[RECOVERY];
    const id = repo.propose("n", { id: "n/recovery", removed: true }, { id: "n/backups", body: { text } });
    expect(repo.json("review", id).findings.map(({ needs }) => needs)).toEqual([[2], [1]]);
    expect(repo.json("accept", id, "--without", "1").accepted).toEqual([]);
  });

  it("do not include a removal that has nothing to do with an edit", () => {
    const repo = setUp();
    const [tree, id] = [treeOf(repo), exec(repo, `${TO_30}; rm backups.md`)];
    repo.json("accept", id, "--without", numberOf(repo, id, RETENTION));
    expect(changedSince(repo, tree)).toBe(`D\t${BACKUPS}`);
  });

  it("do not include two renames of notes with the same heading", () => {
    const heading = "Owned by the platform team, and reviewed each quarter.\n";
    const repo = setUp({ [RETENTION]: heading + NOTES[RETENTION], [BACKUPS]: heading + NOTES[BACKUPS] });
    const id = exec(repo, "mv retention.md logs.md; mv backups.md copies.md");
    expect(repo.json("review", id).findings.map(({ needs }) => needs)).toEqual([[], []]);
  });

  it.each([MERGE, REWORDED, "echo Drill it. >> backups.md; rm recovery.md"])(
    "keep their text when the note that took it is gone, or --mine wins there: %s",
    (script) => {
      const repo = setUp();
      const id = exec(repo, script);
      repo.commit({ [BACKUPS]: `${NOTES[BACKUPS]}They are encrypted.\n` });
      repo.exits(4, "accept", id);
      repo.git("switch", "-qc", "gone");
      repo.delete(BACKUPS).commit().json("accept", id, "--mine", ".");
      expect(repo.exists(RECOVERY)).toBe(true);
      repo.git("switch", "-q", "main");
      repo.json("accept", id, "--mine", ".");
      expect(repo.exists(RECOVERY)).toBe(true);
    },
  );

  it("are not proposed by halves after one half was rejected", () => {
    const repo = setUp().withProposer();
    const halves = [
      { id: "n/backups", body: { text: "Drill it." } },
      { id: "n/recovery", removed: true },
    ];
    repo.json("reject", repo.propose("n", ...halves.slice(0, 1)));
    repo.json("accept", repo.propose("n", ...halves));
    expect(repo.exists(RECOVERY)).toBe(true);
  });

  it("take the person's later edit along in a rename, there and back", () => {
    const repo = setUp().write({ "fields/n/draft.md": "A draft.\n" });
    const id = exec(repo, "mv retention.md logs.md");
    retain(repo, "60").json("accept", id);
    expect([repo.exists(RETENTION), repo.read("fields/n/logs.md")]).toEqual([false, expect.stringContaining("60")]);
    repo.commit({ "fields/n/logs.md": NOTES[RETENTION].replace("90", "45") }).json("revert", id);
    expect([repo.exists("fields/n/logs.md"), repo.read(RETENTION)]).toEqual([false, expect.stringContaining("45")]);
  });
});

describe("a finding follows", () => {
  it("a note that has moved, and is reverted after another move", () => {
    const repo = setUp();
    const id = exec(repo, `${MERGE}; echo 'See [the backups](backups.md).' >> retention.md`);
    repo.json("mv", "n/backups", "n/db/copies");
    expect(repo.json("accept", id).dropped).toEqual([]);
    expect([repo.read("fields/n/db/copies.md"), repo.read(RETENTION), repo.exists(BACKUPS)]).toEqual([
      NOTES[BACKUPS] + NOTES[RECOVERY],
      expect.stringContaining("(db/copies.md)"),
      false,
    ]);
    repo.json("mv", "n/db/copies", "n/dumps");
    repo.json("revert", id);
    expect(["fields/n/dumps.md", RECOVERY, RETENTION].map((file) => repo.read(file))).toEqual(
      [BACKUPS, RECOVERY, RETENTION].map((file) => NOTES[file]),
    );
  });

  it.each([
    [RECOVERY, "fields/n/restore.md", "n/restore"],
    ["fields/n", "fields/m", "m/recovery"],
  ])("git's move of %s with its placements", (from, to, moved) => {
    const repo = setUp().withProposer();
    const id = repo.propose("n", relation("n/recovery", "n/backups", "binding"));
    repo.git("mv", from, to);
    expect(repo.commit().json("accept", id).accepted).toEqual([1]);
    expect(repo.json("show", moved).placements).toContainEqual(expect.objectContaining({ kind: "binding" }));
    expect(repo.exists(from)).toBe(false);
  });

  it("no move that is uncommitted, and does not bring the old file back", () => {
    const repo = setUp();
    const id = exec(repo, TO_30);
    repo.delete(RETENTION).write({ "fields/n/logs.md": NOTES[RETENTION] });
    expect(repo.exits(4, "accept", id).error.file).toBe(RETENTION);
  });
});

describe("of the person's drafts, accept commits", () => {
  it("those that the taken findings need, with those that they cannot be valid without", () => {
    const repo = setUp().withProposer();
    repo.write({
      "fields/n/needed.md": "---\nrelates: [below]\n---\nIt links to [[linked]].\n",
      "fields/n/below.md": "Below.\n",
      "fields/n/linked.md": "Linked.\n",
      "fields/n/refused.md": "Refused.\n",
      "fields/diary/today.md": "Private.\n",
      [RETENTION]: `${NOTES[RETENTION]}\nA private remark.\n`,
    });
    const id = repo.propose(
      "n",
      relation("n/needed", "n/backups", "binding"),
      relation("n/retention", "n/backups", "tension", { quotes: ["90 days", "6 hours"] }),
      relation("n/refused", "n/backups", "binding"),
    );
    const { number } = repo.json("review", id).findings.find(({ summary }) => summary.includes("refused"));
    const { notes, accepted } = repo.json("accept", id, "--without", String(number));
    expect([notes, accepted.length]).toEqual([["fields/n/below.md", "fields/n/needed.md"], 2]);
    repo.json("revert", id);
    expect(repo.git("ls-files", ...notes)).toBe(notes.join("\n"));
  });

  it("both halves of a move", () => {
    const repo = setUp().withProposer().delete(BACKUPS).write({ "fields/n/copies.md": NOTES[BACKUPS] });
    const id = repo.propose("n", relation("n/copies", "n/recovery", "binding"));
    expect(repo.json("accept", id).notes).toEqual([BACKUPS, "fields/n/copies.md"]);
  });
});

describe("revert", () => {
  const squash = (repo: Sandbox, id: string, side: string) => {
    repo.git("merge", "-q", "--squash", `-X${side}`, `fieldwork/run/${id}`);
    repo.git("commit", "-q", "--no-edit");
  };

  it.each([
    ["--mine", "60", (repo: Sandbox, id: string) => repo.json("accept", id, "--mine", ".")],
    ["--theirs", "60", (repo: Sandbox, id: string) => repo.json("accept", id, "--theirs", ".")],
    ["the same edit by hand", "30", (repo: Sandbox, id: string) => repo.json("accept", id)],
    ["a merge by git", "60", (repo: Sandbox, id: string) => repo.git("merge", "-Xtheirs", `fieldwork/run/${id}`)],
    ["a squash that took the run's line", "60", (repo: Sandbox, id: string) => squash(repo, id, "theirs")],
    ["a squash that did not", "60", (repo: Sandbox, id: string) => squash(repo, id, "ours")],
  ])("gives back the person's own value after %s", (_, days, bringIn) => {
    const repo = setUp();
    const id = exec(repo, `${TO_30}; echo New > new.md`);
    const tree = treeOf(retain(repo, days));
    bringIn(repo, id);
    repo.json("revert", id);
    expect(changedSince(repo, tree)).toBe("");
  });

  it("conflicts over a line changed since, and with --mine keeps the text that it cannot put back", () => {
    const repo = setUp();
    const id = exec(repo, `tail -1 retention.md > ask.md; ${edit("retention.md", "^Ask.*", "Moved.")}`);
    repo.json("accept", id);
    repo.commit({ [RETENTION]: repo.read(RETENTION).replace("Moved.", "It is elsewhere.") }).exits(4, "revert", id);
    expect(repo.json("revert", id, "--mine", ".").kept).toEqual(["fields/n/ask.md", RETENTION]);
    expect(repo.read("fields/n/ask.md")).toContain("Dana");
  });
});

it("renames a note only with the mend of a link to it by its address on a git host", () => {
  const repo = setUp({ [INDEX]: `See [this](https://github.com/acme/shop/blob/main/${RECOVERY}).\n` });
  const id = exec(repo, `mv recovery.md drills.md; ${edit("index.md", "recovery", "drills")}; ${TO_30}`);
  const before = treeOf(repo);
  repo.json("accept", id, "--without", numberOf(repo, id, INDEX));
  expect(changedSince(repo, before)).toBe(`M\t${RETENTION}`);
});
