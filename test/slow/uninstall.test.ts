import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { BIN, repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";
import { site, summariser } from "../support/workers.ts";

const NOTES = { "fields/n/a.md": "One.\n", "fields/n/b.md": "Two.\n" };
const edit = (clone: Sandbox, script = "echo More. >> fields/n/a.md"): string =>
  clone.json("exec", "--field", "n", "--", "sh", "-c", script).run.id;
const refsOf = (clone: Sandbox): string[] => clone.git("for-each-ref", "--format=%(refname)").split("\n");
const lost = (clone: Sandbox): string => clone.exits(4, "uninstall", "--yes").error.hint;

it("previews, and then leaves the clone as if Fieldwork had never been there, but for the notes", () => {
  const own = { ".mcp.json": '{ "mcpServers": { "other": { "command": "x" } } }\n', "CLAUDE.md": "Be brief.\n" };
  const clone = workspace({ ...NOTES, ...own });
  const hook = "#!/bin/sh\nexit 0\n";
  clone.write({ ".git/hooks/pre-commit": hook }).git("branch", "fieldwork/my-idea");
  chmodSync(clone.path(".git/hooks/pre-commit"), 0o755);
  const linked = clone.at(join(scratch(), "linked"));
  clone.git("worktree", "add", "-q", linked.dir, "-b", "topic");
  clone.json("accept", edit(clone));
  clone.write({ "fields/n/draft.md": "Draft.\n" }).json("reject", edit(clone));
  clone.json("hooks", "install", "--block");
  clone.json("setup", "claude");
  linked.json("setup", "cursor");
  clone.write({ ".git/fieldwork-clone": "clone-with-a-trip" });

  const before = [clone.checkout(), refsOf(clone)];
  expect(clone.json("uninstall", "--dry-run")).toMatchObject({
    hooks: ["pre-commit", "pre-merge-commit", "pre-push"],
    agent_files: expect.arrayContaining([
      ".mcp.json",
      "CLAUDE.md",
      expect.stringMatching(/linked\/\.cursor\/mcp\.json$/),
    ]),
    settings: ["fieldwork.driftblock"],
    unmerged: [],
  });
  const unasked = clone.run("uninstall");
  expect([unasked.status, unasked.stderr]).toEqual([3, expect.stringMatching(/would remove:.*pre-commit.*--yes/s)]);
  expect([clone.checkout(), refsOf(clone)]).toEqual(before);

  clone.json("uninstall", "--yes");
  expect(refsOf(clone)).toEqual(["refs/heads/fieldwork/my-idea", "refs/heads/main", "refs/heads/topic"]);
  expect([clone.checkout().status, linked.checkout().status]).toEqual(["?? fields/n/draft.md", ""]);
  expect([clone.read("fields/n/a.md"), clone.read(".git/hooks/pre-commit")]).toEqual(["One.\nMore.\n", hook]);
  expect(clone.read(".git/config")).not.toContain("[fieldwork]");
  expect(clone.run("uninstall").stdout).toContain("nothing of Fieldwork's");
  expect(
    [".git/fieldwork", ".git/fieldwork-clone", ".git/worktrees/linked/fieldwork", ".git/hooks/pre-push"].filter(
      (path) => clone.exists(path),
    ),
  ).toEqual([]);
});

it("refuses while a run of any workspace awaits a verdict, with or without a draft in it", () => {
  const clone = workspace({ ...NOTES, "team/fieldwork.yaml": "format: 1\n", "team/fields/n/a.md": "One.\n" });
  clone.json("hooks", "install");
  const team = clone.at("team").write({ "fields/n/draft.md": "Draft.\n" });
  const [first, second] = [edit(clone), edit(team)];
  const refs = refsOf(clone);
  expect(lost(clone).split("\n").sort()).toEqual(
    [first, second].sort().map((id) => expect.stringContaining(`Run ${id} awaits`)),
  );
  expect([refsOf(clone), clone.exists(".git/hooks/pre-commit")]).toEqual([refs, true]);
  expect(clone.run("uninstall", "--dry-run").stdout).toMatch(/Nothing can be removed yet.*\n {2}Run \S+ awaits/);
  team.json("reject", second);
  clone.git("branch", "keep", `fieldwork/run/${first}`);
  clone.json("uninstall", "--yes");
  expect(clone.git("show", "keep:fields/n/a.md")).toContain("More.");
});

it("refuses to drop a person's commit on a judged run, a checked-out branch, or changes that were only set aside", () => {
  const clone = workspace(NOTES);
  const run = edit(clone);
  clone.json("reject", run);
  clone.git("switch", "-q", `fieldwork/run/${run}`);
  expect(lost(clone)).toContain("is checked out");
  clone.commit({ "fields/n/mine.md": "Mine.\n" }).git("switch", "-q", "main");
  expect(lost(clone)).toContain("a commit by Tester that is not merged");
  clone.git("branch", "-D", `fieldwork/run/${run}`);
  clone.run("exec", "--field", "n", "--", "sh", "-c", "echo Outside. > outside.txt");
  expect(lost(clone)).toMatch(/refused\/\S+ holds work/);
});

it("refuses to drop an accepted run that no branch has any more", () => {
  const clone = workspace(NOTES);
  const [kept, undone] = [edit(clone), edit(clone, "echo More. >> fields/n/b.md")];
  clone.git("switch", "-q", "-c", "topic");
  clone.json("accept", `${kept}-sh`);
  clone.git("switch", "-q", "main");
  clone.json("accept", undone);
  clone.git("reset", "-q", "--hard", "HEAD~");
  expect(lost(clone).split("\n")).toEqual([expect.stringContaining(`Run ${undone} was accepted, but`)]);
  clone.json("reject", undone);
  clone.json("uninstall", "--yes");
});

it("works without a workspace, and never for a dispatch", () => {
  const clone = repository().commit({ "README.md": "[Gone](gone.md)\n" });
  clone.json("hooks", "install");
  clone.exits(1, "drift");
  const asDispatch = clone.exec("env", ["FIELDWORK_DISPATCH=x", process.execPath, BIN, "uninstall", "--yes"]);
  expect([asDispatch.status, clone.exists(".git/hooks/pre-commit")]).toEqual([3, true]);
  clone.json("uninstall", "--yes");
  expect([clone.exists(".git/fieldwork"), clone.exists(".git/hooks/pre-commit")]).toEqual([false, false]);
});

it("removes a worker's clone, but not while it is in use or holds work that the remote lacks", async (context) => {
  const { ann, worker, queue } = await site(context, summariser().add);
  const { clone, stop } = await worker();
  const stays = (): unknown => expect(clone.run("uninstall", "--yes").stdout).toMatch(/^\.fieldwork\/workers stays/m);
  stays();
  await ann.start("run", "summarise", "--field", "ops", ...queue).ended;
  await stop();

  const own = clone.at(".fieldwork/workers/1");
  const part = "refs/fieldwork/undelivered/20270101-abcdef/1";
  own.git("update-ref", part, own.git("commit-tree", "-m", "Part", "HEAD^{tree}"));
  stays();
  own.git("update-ref", "-d", part);
  own.write({ "mine.txt": "Mine.\n" });
  stays();
  own.delete("mine.txt");
  expect(clone.run("uninstall", "--yes").stdout).toMatch(/^Removed:\n.*\.fieldwork\/workers/s);
  expect(clone.exists(".fieldwork")).toBe(false);
});
