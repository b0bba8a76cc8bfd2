import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "@fieldwork/git";
import { hookStatus } from "@fieldwork/workspace/hooks/status";
import { describe, expect, test } from "vitest";
import { BIN, PROJECT, repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const GOOD = { "fields/notes/a.md": "A note.\n" };
const BAD = { "fields/notes/bad.md": "---\nrelates: [notes/nowhere]\n---\nA note.\n" };

function installed(box = workspace(GOOD)): Sandbox {
  box.json("hooks", "install");
  return box;
}

/** Runs git with its hooks, and gives its status with all that it said. */
function attempt(box: Sandbox, ...args: string[]) {
  const { status, stdout, stderr } = box.exec("git", args);
  return { status, said: stdout + stderr };
}

function commit(box: Sandbox, files: Record<string, string> = {}) {
  box.write(files).git("add", "-A", ".");
  return attempt(box, "commit", "--allow-empty", "-m", "Try");
}

const refused = (text = "broken-placement") => ({ status: 1, said: expect.stringContaining(text) });
const passed = { status: 0, said: expect.any(String) };

function script(box: Sandbox, file: string, text: string, mode = 0o755): void {
  box.write({ [file]: text });
  chmodSync(box.path(file), mode);
}

function withRemote(box: Sandbox): Sandbox {
  const remote = scratch();
  box.git("init", "-q", "--bare", remote);
  box.git("remote", "add", "origin", remote);
  return box;
}

function hookFiles(box: Sandbox) {
  const describeFile = (file: string) => {
    const stat = lstatSync(file);
    return [file, stat.mode, stat.isSymbolicLink() ? readlinkSync(file) : readFileSync(file, "base64")];
  };
  return [
    readdirSync(box.path(".git")).filter((name) => name.startsWith("hooks")),
    readdirSync(box.path(".git/hooks")).map((name) => describeFile(box.path(`.git/hooks/${name}`))),
  ];
}

describe("beside a hook that is there", () => {
  test("theirs runs once with its name, arguments and stdin, and comes back byte for byte", () => {
    const box = withRemote(workspace(GOOD));
    script(
      box,
      ".git/hooks/pre-push",
      `#!${process.execPath}
      const fs = require("node:fs");
      const name = require("node:path").basename(process.argv[1]);
      fs.appendFileSync(".git/calls", JSON.stringify([name, process.argv[2], fs.readFileSync(0, "utf8")]));
      process.exit(7);\r\n`,
      0o750,
    );
    const before = hookFiles(box);
    installed(installed(box)).commit(BAD);

    expect(attempt(box, "push", "origin", "main")).toEqual(refused());
    const line = `refs/heads/main ${box.git("rev-parse", "HEAD")} refs/heads/main ${"0".repeat(40)}\n`;
    expect(JSON.parse(box.read(".git/calls"))).toEqual(["pre-push", "origin", line]);
    expect(attempt(box, "push", "origin", "HEAD~:refs/heads/sound").status).toBe(1);

    expect(box.json("hooks", "uninstall").restored).toEqual(["pre-push"]);
    expect(hookFiles(box)).toEqual(before);
    expect(box.json("hooks", "uninstall").removed).toEqual([]);
  });

  test("a relative symlink, the files beside it and links to it keep working", () => {
    const box = workspace(GOOD);
    script(box, "tools/hook", '. "$(dirname "$0")/shared.sh"\n');
    symlinkSync("../../tools/hook", box.path(".git/hooks/pre-commit"));
    symlinkSync("pre-commit", box.path(".git/hooks/commit-msg"));
    symlinkSync("pre-commit", box.path(".git/hooks/pre-merge-commit"));
    box.write({ ".git/hooks/shared.sh": 'basename "$0" >> .git/calls\n' });
    const before = hookFiles(box);

    expect(commit(installed(box))).toEqual(passed);
    expect(box.read(".git/calls")).toBe("pre-commit\ncommit-msg\n");
    box.json("hooks", "uninstall");
    expect(hookFiles(box)).toEqual(before);
  });

  test("a hook that was switched off stays off", () => {
    const box = workspace(GOOD);
    script(box, ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o644);
    expect(commit(installed(box))).toEqual(passed);
  });

  test("nothing is lost when ours was overwritten or edited", () => {
    const box = workspace(GOOD);
    script(box, ".git/hooks/pre-commit", "#!/bin/sh\necho first\n");
    script(installed(box), ".git/hooks/pre-commit", "#!/bin/sh\necho second\n");
    box.write({ ".git/hooks/pre-push": `${box.read(".git/hooks/pre-push")}echo third\n` });
    const saved = box.json("hooks", "install").set_aside.map((file) => readFileSync(file, "utf8"));
    expect(saved).toEqual([expect.stringContaining("first"), expect.stringContaining("third")]);
    expect(commit(box).said).toContain("second");
  });
});

describe("under a hook manager", () => {
  test("husky's files are left alone, and the printed lines work", () => {
    const box = withRemote(workspace({ ...GOOD, ".husky/pre-commit": "echo x >> .git/calls\n" })).installed();
    box.env.HUSKY = "1";
    expect(box.clone().run("hooks", "install").stdout).toMatch(/uses husky.*\.husky\/pre-commit/s);
    box.exec(process.execPath, [join(PROJECT, "node_modules/husky/bin.js")]);
    expect(installed(box).run("hooks", "install").stdout).toContain(
      ".husky/pre-commit:\n  fieldwork hooks run pre-commit",
    );
    expect(box.git("status", "--porcelain")).toBe("");
    for (const { file, lines } of box.json("hooks", "install").manual.add)
      box.write({ [file]: `${box.exists(file) ? box.read(file) : ""}${lines}\n` });

    expect(box.json("hooks", "install").manual).toBeUndefined();
    expect(commit(box, BAD)).toEqual(refused());
    expect(box.read(".git/calls")).toBe("x\n");
    expect(attempt(box.commit(), "push", "origin", "main")).toEqual(refused());
    expect(box.json("hooks", "uninstall").still_called_by).toContain(".husky/pre-commit");
  });

  test("lefthook's files are left alone, and the printed lines work", () => {
    const theirs = "    theirs: { run: echo x >> .git/calls }";
    const box = withRemote(workspace({ ...GOOD, "fields/notes/b.md": "---\nrelates: [notes/a]\n---\n" })).installed();
    // Only the binary is installed: the `lefthook` package would put its own hooks into whoever ran `npm install`.
    const lefthook = join(PROJECT, `node_modules/lefthook-${process.platform}-${process.arch}/bin/lefthook`);
    Object.assign(box.env, { LEFTHOOK: "1", LEFTHOOK_BIN: lefthook });
    box.commit({ "lefthook.yml": `pre-commit:\n  commands:\n${theirs}\n` }).exec(lefthook, ["install"]);
    const before = hookFiles(box);
    const { manager, add } = installed(box).json("hooks", "install").manual;
    expect([manager, hookFiles(box)]).toEqual(["lefthook", before]);
    const [first, ...rest] = add.map(({ lines }) => lines);
    box.commit({ "lefthook.yml": `${[first, theirs, ...rest].join("\n")}\n` }).exec(lefthook, ["install"]);

    expect(box.json("hooks", "install").manual).toBeUndefined();
    expect(attempt(box, "push", "-u", "origin", "main")).toEqual(passed);
    expect(commit(box.delete("fields/notes/a.md"))).toEqual(refused());
    expect(box.read(".git/calls")).toBe("x\n");
    expect(attempt(box.commit(BAD), "push", "origin", "main")).toEqual(refused());
  });

  test.each(["global", "tracked"])("a %s core.hooksPath is never written to", (kind) => {
    const box = workspace(GOOD).installed();
    const folder = kind === "global" ? scratch() : box.path(".githooks");
    const hooks = box.at(folder);
    script(hooks, "pre-commit", "#!/bin/sh\necho x >> .git/calls\n");
    box.git(
      "config",
      ...(kind === "global" ? ["--global", "core.hooksPath", folder] : ["core.hooksPath", ".githooks"]),
    );
    const [{ lines }] = installed(box).json("hooks", "install").manual.add;
    expect(readdirSync(folder)).toEqual(["pre-commit"]);

    script(hooks, "pre-commit", `${hooks.read("pre-commit")}${lines}\n`);
    expect(commit(box, BAD)).toEqual(refused());
    expect(box.read(".git/calls")).toBe("x\n");
    expect(commit(box.delete("fieldwork.yaml"))).toEqual(passed);
  });
});

describe("wherever the workspace is", () => {
  test("one install checks two workspaces in subfolders", () => {
    const box = repository().commit({
      "it's one/fieldwork.yaml": "format: 1\n",
      "b/two/fieldwork.yaml": "format: 1\n",
    });
    installed(box.at("b/two"));
    for (const folder of ["it's one", "b/two"]) {
      expect(commit(box.at(folder), BAD)).toEqual(refused(`${folder}/fields/notes/bad.md:2:`));
      expect(commit(box.at(folder).delete("fields"), GOOD)).toEqual(passed);
    }
  });

  test("a linked worktree is judged on its own commit", () => {
    const box = workspace(GOOD);
    const linked = box.at(join(scratch(), `a "linked" $tree's`));
    box.git("worktree", "add", "-q", "-b", "topic", linked.dir);
    installed(linked).write(BAD).git("add", ".");
    expect(commit(box)).toEqual(passed);
    expect(commit(linked)).toEqual(refused());
  });

  test("no node on PATH is needed, and a binary that is gone is named", async () => {
    const box = workspace(GOOD);
    const state = async () => (await hookStatus(await Repository.find(box.dir)))[0]?.state;
    // The status is read in this process, where the developer's own `core.hooksPath` would apply.
    box.git("config", "core.hooksPath", ".git/hooks");
    expect(await state()).toBe("missing");
    const [tools, program] = [scratch(), join(scratch(), `it's "my" $bin`)];
    symlinkSync(BIN, program);
    symlinkSync(box.exec("sh", ["-c", "command -v git"]).stdout.trim(), join(tools, "git"));
    box.exec(process.execPath, [program, "hooks", "install"]);
    box.env.PATH = tools;
    expect(commit(box, BAD)).toEqual(refused());
    expect(commit(box.delete("fields/notes/bad.md"))).toEqual(passed);

    expect(await state()).toBe("installed");
    rmSync(program);
    expect(await state()).toBe("stale");
    expect(commit(box)).toEqual(refused(`Fieldwork is no longer at ${program}.`));
    expect(commit(installed(box))).toEqual(passed);
  });

  test("a shared hook lets a bare mirror push", () => {
    const mirror = workspace(GOOD).clone("--bare").installed();
    script(mirror, "hooks/pre-push", "#!/bin/sh\nfieldwork hooks run pre-push || exit\n");
    expect(attempt(mirror, "push", "origin", "main:copy")).toEqual(passed);
  });

  test("a repository with no hooks folder gets one", () => {
    expect(commit(installed(workspace(GOOD).delete(".git/hooks")), BAD)).toEqual(refused());
  });
});

describe("pre-push", () => {
  test("judges what each ref brings, and not what the remote has", () => {
    const box = installed(withRemote(workspace({ ...GOOD, ...BAD })));
    box.git("push", "-q", "--no-verify", "origin", "main");
    box.git("switch", "-qc", "topic");
    expect(attempt(box.commit({ "fields/notes/b.md": "Sound.\n" }), "push", "origin", "topic")).toEqual(passed);
    box.commit({ "fields/notes/c.md": "---\nrelates: [gone]\n---\n" }).git("tag", "-am", "One", "v1");
    box.git("switch", "-q", "main");
    for (const ref of ["topic", "topic:fresh", "v1"]) {
      const pushed = attempt(box, "push", "origin", "main:sound", ref);
      expect(pushed).toEqual(refused("fields/notes/c.md:2:"));
      expect(pushed.said).not.toContain("bad.md");
    }
    expect(attempt(box, "push", "origin", ":topic")).toEqual(passed);
  });

  test("copes with a remote commit that this clone has never seen", () => {
    const box = installed(withRemote(workspace(GOOD)));
    box.git("push", "-q", "origin", "main");
    box
      .clone()
      .commit({ elsewhere: "x" })
      .git("push", "-q", box.git("remote", "get-url", "origin"), "main");
    expect(attempt(box.commit(BAD), "push", "-f", "origin", "main")).toEqual(refused());
    expect(attempt(box.delete("fields/notes/bad.md").commit(), "push", "-f", "origin", "main")).toEqual(passed);
  });

  test("passes the ledger and a branch with no workspace, and checks a workspace that is not checked out", () => {
    const box = installed(withRemote(workspace(GOOD).withProposer()));
    box.git("push", "-q", "origin", "main");
    box.json("reject", box.propose("notes", { id: "notes/a", body: { text: "Changed." } }));
    mkdirSync(box.path("sub"));
    box.at("sub").commit({ "fieldwork.yaml": "format: 1\n", ...BAD });
    box.git("switch", "-q", "--orphan", "pages");
    expect(commit(box, BAD)).toEqual(passed);
    expect(attempt(box, "push", "origin", "pages", "fieldwork/ledger")).toEqual(passed);
    expect(attempt(box, "push", "origin", "main")).toEqual(refused("sub/fields/notes/bad.md:2:"));
  });
});

test("an invocable that runs `git init` from a hook leaves the repository alone", () => {
  const other = scratch();
  const box = workspace(GOOD).invocable(
    "initer",
    `const { execSync } = await import("node:child_process");
    execSync("git init -q && echo x > x && git add x", { cwd: ${JSON.stringify(other)} });`,
  );
  // Git sets GIT_DIR for the hooks of a linked worktree.
  const linked = box.at(join(scratch(), "linked"));
  box.git("worktree", "add", "-q", "-b", "topic", linked.dir);
  const hook = `#!/bin/sh\ntest -n "$GIT_DIR" && "${process.execPath}" "${BIN}" run initer --field notes\n`;
  script(box, ".git/hooks/pre-commit", hook);
  const config = installed(box).read(".git/config");

  expect(commit(linked, { "fields/notes/b.md": "B.\n" })).toEqual(passed);
  expect(box.at(other).git("ls-files")).toBe("x");
  expect(linked.git("show", "--name-only", "--format=")).toBe("fields/notes/b.md");
  expect([box.read(".git/config"), linked.git("status", "--porcelain")]).toEqual([config, ""]);
});
