import { expect, test } from "vitest";
import { repository, Sandbox, scratch } from "./support/sandbox.ts";
import { RUNAWAY, withNotes } from "./support/trips.ts";

const next = (repo) => repo.run().stdout.match(/(?<=^ {2}fieldwork ).+?(?= {2})/gm) ?? [];

function stale() {
  const repo = repository().commit({
    "README.md": "Read [it](guide.md).\n\nSee [the tool](tool.js).\n",
    "guide.md": "# Guide\n\nEnough words that git takes it for the same file when it moves.\n",
    "tool.js": "export const tool = true;\n",
  });
  repo.git("mv", "guide.md", "manual.md");
  return repo.delete("tool.js").commit();
}

test("with no command it says what to do next, until nothing is left", () => {
  const repo = stale();
  expect(next(repo)).toEqual(["drift", "drift --fix", "settle", "hooks install", "setup claude"]);
  const { id } = repo.json("drift", "--fix").run;
  expect(next(repo)[0]).toBe(`review ${id}`);
  repo.json("accept", id);
  expect(next(repo)).toEqual(["drift", "settle", "hooks install", "setup claude"]);
  const refs = repo.git("for-each-ref");
  expect(repo.json("drift", "--fix")).toMatchObject({ run: null, findings: [{ line: 3 }] });
  expect(repo.git("for-each-ref")).toBe(refs);
  expect(next(repo)).toEqual(["drift", "settle", "hooks install", "setup claude"]);
  repo.json("settle", "README.md:3", "--both");
  repo.json("hooks", "install");
  repo.json("setup", "codex");
  expect(repo.run().stdout).toMatch(/Hooks +installed\nAgents +Codex\n\nNothing waits for you/);
  repo.exec("chmod", ["-x", ".git/hooks/pre-push"]);
  expect(next(repo)).toEqual(["hooks install"]);
});

test("it changes nothing, and takes the options of every command", () => {
  const repo = stale();
  const before = [repo.checkout(), repo.git("for-each-ref")];
  const standing = repo.json("status");
  expect(standing).toMatchObject({ documents: 2, findings: { stale: 2 }, fixes: 1, runs: [], hooks: "missing" });
  const outside = new Sandbox(scratch());
  expect(outside.json("-C", repo.dir, "--model", "lexical")).toEqual(standing);
  expect([repo.checkout(), repo.git("for-each-ref")]).toEqual(before);
  expect(outside.exits(2).error.hint).toContain("--help");
});

test("a trip comes first", () => {
  const repo = withNotes().invocable("loop", RUNAWAY);
  repo.exits(1, "run", "loop", "--field", "ops");
  expect(next(repo)[0]).toBe("trips");
});

test("setup makes the workspace that it needs, at the top, and search still has the docs", () => {
  const repo = repository().commit({ "docs/backups.md": "Backups are kept for 30 days.\n" });
  expect(repo.run("setup", "claude", "--check").stdout).toContain("Run `fieldwork setup claude`");
  repo.write({ ".mcp.json": "{ not JSON" }).exits(3, "setup", "claude");
  repo.delete(".mcp.json");
  expect(repo.exists("fieldwork.yaml")).toBe(false);
  const head = repo.git("rev-parse", "HEAD");
  repo.json("-C", "docs", "setup", "claude");
  expect([repo.exists("fieldwork.yaml"), repo.exists("policies"), repo.git("rev-parse", "HEAD")]).toEqual([
    true,
    false,
    head,
  ]);
  // Whether the person has approved the server is not in these files.
  expect(repo.run("setup", "claude", "--check").stdout).toMatch(/are in\s+place.*approve/s);
  expect(repo.json("search", "backups").items[0].passage.file).toBe("docs/backups.md");
});

test("setup says so if git ignores what teammates need", () => {
  const repo = repository().commit({ ".gitignore": ".claude/\n.mcp.json\nAGENTS.md\n" });
  expect(repo.run("setup", "claude").stdout).toContain("Git ignores .mcp.json, .claude/settings.json, AGENTS.md,");
  expect(repository().commit().run("setup", "claude").stdout).not.toContain("Git ignores");
});

test("setup makes no second workspace, which would take the hooks from the first", () => {
  const repo = repository().commit({ "kb/fieldwork.yaml": "format: 1\n" });
  repo.json("-C", "kb", "setup", "claude");
  const hooks = repo.read(".claude/settings.json");
  expect(repo.exits(2, "setup", "claude").error.hint).toMatch(/-C .*kb/);
  expect([repo.exists("fieldwork.yaml"), repo.read(".claude/settings.json")]).toEqual([false, hooks]);
  expect(repo.exits(2, "setup", "claude", "--remove").error.hint).not.toContain("init");
  const withFixture = repository().commit({ "test/fixtures/kb/fieldwork.yaml": "format: 1\n" });
  withFixture.json("setup", "claude");
  expect(withFixture.exists("fieldwork.yaml")).toBe(true);
});

test("init after setup names the command that adds the rules", () => {
  const repo = repository().commit({ "docs/a.md": "A.\n" });
  repo.json("setup", "claude");
  expect(repo.run("init").stdout).toMatch(/^This folder is a workspace already.*`fieldwork policy init`[^\n]*\n$/s);
});

test("init says so when it takes the docs out of search", () => {
  expect(repository().commit({ "docs/a.md": "A.\n" }).run("init").stdout).toContain("fieldwork mount . --as prose");
  expect(repository().run("init").stdout).not.toContain("prose");
});

test("the commands that setup prints commit all that git does not ignore, from any folder", () => {
  const repo = repository().commit({ "docs/a.md": "A.\n", ".gitignore": ".claude/commands\n" }).installed();
  const docs = repo.at("docs");
  const printed = docs.run("setup", "claude").stdout.match(/^ {2}git .+/gm);
  expect(docs.exec("sh", ["-ec", printed.join("\n")]).status).toBe(0);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(repo.clone().exists(".claude/skills")).toBe(true);
  expect(docs.run("setup", "claude").stdout).not.toContain("git add");
});
