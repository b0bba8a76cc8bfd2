import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { repository, type Sandbox, workspace } from "./support/sandbox.ts";

const filesIn = (repo: Sandbox, field: string): string[] =>
  repo
    .json("scope", field, "--deep")
    .chunks.items.flatMap(({ id, body }) => (body.text ? id : []))
    .sort();

const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ file, reason }) => [file, reason]));

describe("a mount", () => {
  it("of the whole workspace reads dot-folders and rule files, and says what it leaves out", () => {
    const repo = workspace({
      "README.md": "See [the rule](.cursor/rules/style.mdc).",
      ".github/copilot-instructions.md": "Be brief.",
      ".cursor/rules/style.mdc": "---\nglobs: *.ts\n---\nUse tabs.",
      ".cursorrules": "Use spaces.",
      ".draft.md": "An editor's copy.",
      ".trash/old.md": "Deleted.",
      ".gitignore": "private.md\n",
      "private.md": "Mine.",
      "guide.rst": "Another format.",
      "main.ts": "export {};",
      "fields/ops/a.md": "A note.",
      "patterns/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploy it.\n---\nSteps.",
      "patterns/deploy/reference.md": "Details.",
      "policies/README.md": "Our policies.",
    });
    symlinkSync("README.md", repo.path("CLAUDE.md"));
    expect(reasons(repo.commit().json("mount", ".", "--as", "r"))).toEqual({
      ".draft.md": "hidden",
      ".trash/old.md": "in a tool's own folder",
      "CLAUDE.md": "a symlink",
      "guide.rst": "not markdown",
      "private.md": "git ignores it",
      "fields/ops/a.md": "part of the workspace itself",
      "patterns/deploy/SKILL.md": "part of the workspace itself",
      "patterns/deploy/reference.md": "part of the workspace itself",
      "policies/README.md": "part of the workspace itself",
    });
    expect(filesIn(repo, "r")).toEqual([
      "r/.cursor/rules/style.mdc",
      "r/.cursorrules",
      "r/.github/copilot-instructions",
      "r/README",
    ]);
    expect(repo.json("show", "README.md").placements).toContainEqual(
      expect.objectContaining({ scope_id: "r/.cursor/rules/style.mdc", kind: "link" }),
    );
    expect(repo.run("mount", ".", "--as", "r").stdout).toContain("skipped guide.rst: not markdown");
    repo.exits(2, "mv", ".cursorrules", "rules");
    repo.json("mv", ".cursor/rules/style.mdc", ".cursor/rules/tabs.mdc");
    expect(repo.read("README.md")).toBe("See [the rule](.cursor/rules/tabs.mdc).");
  });

  it("cannot be the workspace's patterns, or a file that is no document", () => {
    const repo = workspace({ "patterns/a/SKILL.md": "---\nname: a\ndescription: A.\n---\nSteps.", "main.ts": "" });
    expect(repo.exits(3, "mount", "patterns", "--as", "p").error.message).toContain("part of the workspace");
    expect(repo.exits(2, "mount", "main.ts", "--as", "p").error.message).toContain("neither a folder nor a document");
  });

  it("may be one file or a dot-folder", () => {
    const repo = workspace({ "AGENTS.md": "Be brief.", "README.md": "Hello.", ".claude/commands/go.md": "Go." });
    expect(repo.json("mount", "AGENTS.md", "--as", "rules").chunks).toBe(1);
    expect(repo.json("mount", ".claude", "--as", "claude").chunks).toBe(1);
    expect([...filesIn(repo, "rules"), ...filesIn(repo, "claude")]).toEqual(["rules/AGENTS", "claude/commands/go"]);
    repo.exits(3, "mv", "AGENTS.md", "RULES.md");
    repo.invocable(
      "reader",
      `report((await ask("scope", { scopes: ["claude"], deep: true })).result.chunks.in_scope);`,
    );
    repo.json("run", "reader", "--field", "claude");
    expect(repo.reportOf("reader")).toBe(2);
    expect(repo.json("doctor").checks.filter(({ check }) => check === "mounts")).toEqual([]);
  });

  it("keeps to include and exclude, at once and in each revision", () => {
    const config = (more: string) => ({ "fieldwork.yaml": `format: 1\nmounts: {d: docs}\n${more}\n` });
    const repo = workspace({
      ...config("exclude: [docs/old]"),
      "docs/a.md": "See [b](old/b.md).",
      "docs/c.mdx": "C.",
      "docs/old/b.md": "B.",
      "fields/ops/note.md": "No glob applies here.",
    });
    expect(filesIn(repo, "d")).toEqual(["d/a", "d/c"]);
    expect(repo.json("check").problems).toEqual([]);
    expect(reasons(repo.json("mount", "docs", "--as", "d"))["docs/old/b.md"]).toContain("exclude");
    const before = repo.checkout();
    expect(repo.exits(3, "add", "d/old", "Lost at once.").error.hint).toContain("exclude");
    expect(repo.checkout()).toEqual(before);
    repo.write(config('include: ["**/*.md"]'));
    expect(filesIn(repo, "d")).toEqual(["d/a", "d/old/b"]);
    expect(repo.ids("d", "--at", "HEAD")).toEqual(["d/a", "d/c"]);
    expect(repo.ids("ops")).toEqual(["ops/note"]);
  });
});

describe("a repository with no workspace", () => {
  const FILES = {
    "docs/retention.md": "# Retention\n\nAudit logs are kept for 90 days.\n",
    "policies/audit.md": "---\npaths: 12\n---\n# Audit\n\nAudit logs are kept for 12 months.\n",
    "policies/constitution.md": "The club meets monthly.\n",
    "patterns/singleton/SKILL.md": "One instance.\n",
    "fields/invocables/sentinel.md": "---\nexecutable: [false]\n---\nA form's field.\n",
    "broken.md": "---\na: [\n---\nText.\n",
    "a.md": "One.\n",
    "a.mdx": "Two.\n",
  };

  it("has its prose as the one field, and reading it writes nothing", () => {
    const repo = repository().commit(FILES);
    const before = repo.checkout();
    expect(repo.ids()).toContain("prose");
    expect(filesIn(repo, "prose")).toEqual(
      expect.arrayContaining([
        "prose/policies/audit",
        "prose/patterns/singleton/SKILL",
        "prose/fields/invocables/sentinel",
      ]),
    );
    expect(repo.json("search", "club").items[0].id).toBe("prose/policies/constitution");
    expect(repo.json("runs").runs).toEqual([]);
    for (const command of [
      ["add", "prose", "A note."],
      ["policy", "propose", "Be brief."],
      ["think", "Why?"],
    ])
      expect(repo.exits(2, ...command).error.hint).toContain("fieldwork init");
    expect(repo.checkout()).toEqual(before);
  });

  it("can be run on, and the run reviewed, accepted, reverted and rejected", () => {
    const repo = repository().commit(FILES);
    const before = repo.checkout();
    const { run } = repo.json("run", "sentinel");
    expect(repo.json("review").summary).toBe("1 conflict");
    expect(repo.checkout()).toEqual(before);
    repo.json("reject", run.id);
    repo.json("accept", run.id);
    expect(repo.json("tensions").tensions).toHaveLength(1);
    repo.json("revert", run.id);
    expect(repo.git("diff", "--name-only", before.head.slice(0, 40))).toBe("");
  });

  it("keeps its accepted findings when it becomes a workspace", () => {
    const repo = repository().commit({
      "a.md": FILES["docs/retention.md"],
      "b.md": "Audit logs are kept for 12 months.",
    });
    repo.json("accept", repo.json("run", "sentinel").run.id);
    repo.json("init");
    expect(repo.json("check").problems).toEqual([]);
    expect(repo.json("tensions").tensions).toHaveLength(1);
  });

  it("is not what a workspace becomes when its fieldwork.yaml is deleted", () => {
    const repo = workspace({ "fields/a/x.md": "X.", "fields/b/y.md": "Y." });
    expect(repo.exits(2, "run", "sentinel").error.hint).toContain("The fields: a, b");
    repo.delete("fieldwork.yaml").exits(2, "run", "sentinel", "--field", "prose");
    expect(repo.git("for-each-ref", "refs/heads/fieldwork")).toBe("");
  });
});
