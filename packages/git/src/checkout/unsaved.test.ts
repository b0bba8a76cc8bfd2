import { execFileSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { Repository } from "../repository.ts";
import { unsavedAmong, unsavedError } from "./unsaved.ts";

async function setUp(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "fieldwork-unsaved-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: root }).toString();
  const write = (texts: Record<string, string>) => {
    for (const [path, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
  };
  git("init", "-q");
  write(files);
  git("add", "-A");
  git("commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Base");
  const repository = await Repository.find(root);
  const kinds = async (...paths: string[]) =>
    Object.fromEntries((await unsavedAmong(repository, paths)).map(({ path, kind }) => [path, kind]));
  return { root, git, write, repository, kinds };
}

it("names every kind of thing that git could not give back, and nothing else", async () => {
  const names = ["clean", "edited", "staged", "assumed", "skipped", "flagged", "deleted"];
  const { root, git, write, repository, kinds } = await setUp({
    ".gitignore": "*.log\n",
    ...Object.fromEntries(names.map((name) => [`n/${name}`, "old\n"])),
  });
  git("update-index", "--assume-unchanged", "n/assumed", "n/flagged");
  git("update-index", "--skip-worktree", "n/skipped");
  write({ "n/edited": "new\n", "n/staged": "new\n", "n/assumed": "new\n", "n/skipped": "new\n", "n/only": "new\n" });
  git("add", "n/staged", "n/only");
  write({ "n/staged": "old\n", "n/new": "new\n", "n/deep/a.log": "new\n" });
  for (const name of ["deleted", "only"]) rmSync(join(root, "n", name));
  const all = {
    "n/edited": "edited",
    "n/staged": "staged",
    "n/only": "staged",
    "n/assumed": "hidden",
    "n/skipped": "hidden",
    "n/new": "untracked",
    "n/deep/a.log": "ignored",
  };
  expect(await kinds("n")).toEqual(all);
  expect(await kinds(...Object.keys(all))).toEqual(all);
  expect(await kinds("n/clean", "n/flagged", "n/deleted", "n/absent/a", "n/deep/b", "n/clean/a")).toEqual({});
  expect(await kinds("n/deep/a.log/b/c")).toEqual({ "n/deep/a.log": "ignored" });
  expect(await unsavedAmong(repository.within("n/"), ["new"])).toEqual([{ path: "new", kind: "untracked" }]);
  const refusals = (await unsavedAmong(repository, ["n/deep"])).map((each) => unsavedError(each).message);
  expect(refusals).toEqual([expect.stringMatching(/n\/deep\/a.log, which git ignores/)]);
});

it("stops at submodules, cloned or not, at other repositories and at links", async () => {
  const { root, git, write, kinds } = await setUp({ "n/a": "a\n" });
  git("update-index", "--add", "--cacheinfo", `160000,${git("rev-parse", "HEAD").trim()},n/sub`);
  git("commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Submodule");
  git("init", "-q", "other");
  write({ "other/a": "a\n" });
  symlinkSync("n", join(root, "link"));
  expect(await kinds("n/sub/new", "other/a", "link/a")).toEqual({
    "n/sub": "submodule",
    other: "submodule",
    link: "untracked",
  });
  expect(await kinds("n")).toEqual({ "n/sub": "submodule" });
});

it("knows a file by another spelling only where the disk does, and line endings as git does", async () => {
  const { root, git, write, kinds } = await setUp({ "a.md": "a\n", "crlf.md": "a\r\n", "lf.md": "a\n" });
  git("config", "core.autocrlf", "true");
  write({ "lf.md": "a\r\n" });
  expect(await kinds("crlf.md", "lf.md")).toEqual({});
  // On a disk that heeds case, a hard link stands in for the second spelling.
  if (!existsSync(join(root, "A.md"))) linkSync(join(root, "a.md"), join(root, "A.md"));
  expect(await kinds("A.md")).toEqual({});
  write({ "a.md": "edited\n" });
  expect(await kinds("A.md")).toEqual({ "a.md": "edited" });
});
