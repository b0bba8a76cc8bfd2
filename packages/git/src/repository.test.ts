import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { draftsIn, readCheckout, stateOf } from "./backup/checkout-state.ts";
import { Repository } from "./repository.ts";

function setUp(...files: string[]) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "fieldwork-repository-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const top = join(home, "top");
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: top }).toString();
  mkdirSync(join(top, "sub"), { recursive: true });
  git("init", "-q");
  mkdirSync(join(top, ".git/fieldwork"));
  for (const file of files) writeFileSync(join(top, file), file);
  git("add", "-A");
  git("commit", "-q", "--no-gpg-sign", "--no-verify", "--allow-empty", "-m", "Base");
  return { home, top, git };
}

it("finds a checkout again without git, and always as git would", async () => {
  const { home, top, git } = setUp();
  const agrees = async (folder: string) => {
    const expected = await Repository.find(folder);
    for (const _ of ["asked", "remembered"]) expect(await Repository.findAgain(folder)).toEqual(expected);
  };
  await agrees(top);
  const find = vi.spyOn(Repository, "find");
  await Repository.findAgain(top);
  expect(find).not.toHaveBeenCalled();
  find.mockRestore();

  cpSync(top, join(home, "copy"), { recursive: true });
  git("worktree", "add", "-q", "../linked");
  for (const folder of ["copy", "linked", "top/sub"]) await agrees(join(home, folder));
  git("config", "core.worktree", home);
  await agrees(top);
  git("config", "--unset", "core.worktree");
  await agrees(top);
  appendFileSync(join(top, ".git/config"), "[broken");
  await expect(Repository.findAgain(top)).rejects.toThrow("is not in the working tree");
});

it("reads a checkout alike until something changes, also where git does not look", async () => {
  const { top, git } = setUp("clean", "edited", "flagged", "flagged too", "gone");
  const repository = await Repository.find(top);
  git("update-index", "--assume-unchanged", "flagged");
  git("update-index", "--skip-worktree", "flagged too");
  rmSync(join(top, "gone"));
  writeFileSync(join(top, ".git/info/exclude"), "ignored\n");
  let last = await readCheckout(repository);
  expect(await readCheckout(repository)).toEqual(last);
  for (const file of ["edited", "edited", "flagged", "ignored", "new"]) {
    appendFileSync(join(top, file), "more");
    const now = await readCheckout(repository);
    expect(now).not.toEqual(last);
    last = now;
  }
  const names = (listing: [string, string][]) => listing.map(([name]) => name).sort();
  expect(names(draftsIn(last))).toEqual(["edited", "flagged", "new"]);
  expect(names(stateOf(last).file)).toEqual(["clean", "edited", "flagged", "flagged too", "ignored", "new"]);
  expect(names(stateOf(last).staged)).toEqual(["clean", "edited", "flagged", "flagged too", "gone"]);
});
