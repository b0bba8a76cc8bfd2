import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { type Sandbox, workspace } from "./support/sandbox.ts";

const NOTES = {
  "fields/kinds/rule.md": "A rule.\n",
  "fields/kinds/fact.md": "A fact.\n",
  "fields/ops/backups.md": "---\ninstance: [rule]\nowner: platform\n---\nBackups are kept for 30 days.\n",
  "fields/ops/hooks.md":
    "---\ninstance: [fact]\nrelates: [backups]\n---\nOur pre-commit hook is written in C++, and it's slow.\n",
  "fields/ops/db/restore.md": "---\ninstance: [rule]\n---\nRestore a backup every quarter. Backups rot.\n",
};

const indexFiles = (repo: Sandbox) =>
  readdirSync(repo.path(".git/fieldwork"))
    .filter((name) => name.startsWith("index-"))
    .map((name) => repo.path(`.git/fieldwork/${name}`));
const found = (repo: Sandbox, ...args: string[]) => repo.json("search", ...args).items.map(({ id }) => id);

describe("scope", () => {
  it("intersects, negates, descends and pages", () => {
    const repo = workspace(NOTES);
    expect(repo.ids("ops")).toEqual(["ops/backups", "ops/db", "ops/hooks"]);
    expect(repo.ids("ops", "rule")).toEqual(["ops/backups"]);
    expect(repo.ids("ops", "rule", "--deep")).toEqual(["ops/backups", "ops/db/restore"]);
    expect(repo.ids("ops", "--not", "rule")).toEqual(["ops/db", "ops/hooks"]);
    expect(repo.ids("ops", "--limit", "1", "--offset", "1")).toEqual(["ops/db"]);
  });

  it("counts the scope and names the scopes connected to it", () => {
    const repo = workspace(NOTES);
    const { chunks, connected, head } = repo.json("scope", "ops", "--limit", "0");
    expect(chunks).toEqual({ total: 8, in_scope: 3, instance: 3, relates: 0, items: [] });
    expect(connected).toEqual([
      { id: "kinds/fact", name: "fact", shared: 1, instance: 1, relates: 0 },
      { id: "kinds/rule", name: "rule", shared: 1, instance: 1, relates: 0 },
      { id: "ops/backups", name: "backups", shared: 1, instance: 0, relates: 1 },
    ]);
    expect(head).toBe(repo.git("rev-parse", "HEAD"));
  });

  it("reads an earlier revision, with the mounts that it had", () => {
    const repo = workspace({ ...NOTES, "fieldwork.yaml": "format: 1\nmounts: {old: docs}\n", "docs/a.md": "A.\n" });
    repo.delete("fields/ops/hooks.md").commit({ "fieldwork.yaml": "format: 1\nmounts: {new: docs}\n" });
    expect(repo.ids("ops", "--at", "HEAD~1")).toContain("ops/hooks");
    expect(repo.ids("ops")).not.toContain("ops/hooks");
    expect(repo.ids("old", "--at", "HEAD~1")).toEqual(["old/a"]);
    expect(repo.exits(2, "scope", "old").error.code).toBe("NOT_FOUND");
    expect(repo.exits(2, "scope", "ops", "--at", "nowhere").error.message).toContain("nowhere");
  });

  it("refuses an ambiguous name, and says what it could mean", () => {
    const repo = workspace({ "fields/a/plan.md": "One.\n", "fields/b/plan.md": "Two.\n" });
    expect(repo.exits(2, "show", "plan").error.message).toContain("a/plan or b/plan");
    expect(repo.at("fields/b").json("show", "./plan.md").id).toBe("b/plan");
  });
});

describe("search", () => {
  it("ranks, stems, and takes any text as words", () => {
    const repo = workspace(NOTES);
    expect(found(repo, "backup")).toEqual(["ops/backups", "ops/db/restore"]);
    for (const query of ["pre-commit", "c++", "it's", '"slow" (hook*'])
      expect(found(repo, query)).toEqual(["ops/hooks"]);
    for (const query of ["zebra", '"backup zebra"', "***", "NEAR("]) expect(found(repo, query)).toEqual([]);
    expect(found(repo, "backup", "--limit", "1")).toEqual(["ops/backups"]);
  });

  it("sees a hand edit at once, and forgets the words that it removed", () => {
    const repo = workspace(NOTES);
    found(repo, "backup");
    repo.write({ "fields/ops/db/restore.md": "Rehearse a failover.\n" });
    expect([found(repo, "failover"), found(repo, "quarter")]).toEqual([["ops/db/restore"], []]);
    repo.git("checkout", "--", ".");
    expect([found(repo, "failover"), found(repo, "quarter")]).toEqual([[], ["ops/db/restore"]]);
  });
});

describe("the index", () => {
  const answers = (repo: Sandbox) => [repo.json("scope"), repo.json("search", "backup"), repo.json("check")];

  it("follows a pull, and gives the same answers when deleted or damaged", () => {
    const repo = workspace(NOTES);
    answers(repo);
    const other = repo
      .clone()
      .delete("fields/ops/db")
      .commit({ "fields/ops/offsite.md": "One backup is kept offsite.\n" });
    repo.git("pull", "-q", other.dir, "main");
    repo.json("place", "ops/hooks", "core/material");
    expect(repo.git("show", "--name-only", "--format=").split("\n")).toHaveLength(1);
    const warm = answers(repo);
    expect(warm[1].items.map(({ id }) => id)).toEqual(["ops/backups", "ops/offsite"]);

    for (const file of indexFiles(repo)) rmSync(file);
    expect(answers(repo)).toEqual(warm);
    for (const file of indexFiles(repo)) writeFileSync(file, "not a database ".repeat(1000));
    expect(answers(repo)).toEqual(warm);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  it("survives the loss of the commit that it was built from", () => {
    const repo = workspace(NOTES).commit({ "fields/ops/draft.md": "A draft.\n" });
    expect(repo.ids("ops")).toContain("ops/draft");
    repo.git("reset", "-q", "--hard", "HEAD~1");
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "-q", "--prune=now");
    expect(repo.ids("ops")).not.toContain("ops/draft");
  });

  it("is built once when several first commands meet", async () => {
    const repo = workspace(NOTES);
    const ends = await Promise.all(Array.from({ length: 6 }, () => repo.start("scope", "ops", "--json").ended));
    expect(ends.map(({ stdout }) => JSON.parse(stdout).chunks?.in_scope ?? stdout)).toEqual([3, 3, 3, 3, 3, 3]);
  });
});

describe("the command line", () => {
  it("reports wrong usage as JSON with exit code 2", () => {
    const repo = workspace();
    expect(repo.exits(2, "scoop").error).toMatchObject({ code: "USAGE", message: expect.stringContaining("scope") });
    expect(repo.exits(2, "run", "triad").error.message).toContain("--field");
    expect(repo.delete("fieldwork.yaml").exits(2, "scope").error.hint).toContain("fieldwork init");
    expect(repo.delete(".git").exits(2, "init").error.hint).toContain("git init");
  });

  it("keeps a note's escape codes away from the terminal", () => {
    const repo = workspace({ "fields/a/b.md": "Plain \x1b]0;title\x07 and \x9b31m text.\n" });
    for (const args of [
      ["show", "a/b"],
      ["scope", "a"],
      ["show", "a/b", "--json"],
    ]) {
      const { stdout } = repo.run(...args);
      expect(stdout).toContain("Plain");
      expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
    }
  });
});
