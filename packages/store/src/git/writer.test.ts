import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { FIELDWORK } from "./importer.ts";
import { Journal } from "./journal.ts";
import { Repository } from "./repository.ts";
import { Writer } from "./writer.ts";

async function setUp() {
  const root = mkdtempSync(join(tmpdir(), "fieldwork-writer-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
    }).trim();
  git("init", "-q", "a");
  git("-C", "a", "commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "Base");
  const repository = await Repository.find(join(root, "a"));
  const spawned = vi.spyOn(repository.git, "spawn");
  const writer = Writer.open(repository, "run");
  writer.start("work", git("-C", "a", "rev-parse", "HEAD"));
  const write = (path: string) =>
    writer.durable(writer.commit({ branch: "work", author: FIELDWORK, message: "Write\n", files: [[path, path]] }));
  return { root, git, repository, writer, write, importer: spawned.mock.results[0]?.value };
}

it("rebuilds acknowledged commits from the journal alone, and ignores a torn tail", async () => {
  const { root, git, repository, writer, write } = await setUp();
  cpSync(join(root, "a"), join(root, "b"), { recursive: true, filter: (path) => !path.includes("journals") });
  const ids = [await write("one"), await write("two")];
  expect(Journal.abandoned(repository)).toEqual([]);

  const journals = join(root, "b/.git/fieldwork/journals");
  cpSync(join(root, "a/.git/fieldwork/journals"), journals, {
    recursive: true,
    filter: (path) => !path.endsWith(".owner"),
  });
  await writer.close();
  appendFileSync(join(journals, readdirSync(journals)[0], "run.journal"), '0000abcd {"step":{"branch":"wo');
  const copy = await Repository.find(join(root, "b"));
  for (const journal of Journal.abandoned(copy)) await (await Writer.resume(copy, journal)).close();
  expect(git("-C", "b", "rev-list", "--reverse", "HEAD..work").split("\n")).toEqual(ids);
  expect(Journal.abandoned(copy)).toEqual([]);
});

it("carries on when git is killed under it", async () => {
  const { git, writer, write, importer } = await setUp();
  const first = await write("one");
  importer.kill("SIGKILL");
  const second = await write("two");
  await writer.close();
  expect(git("-C", "a", "rev-list", "--reverse", "HEAD..work").split("\n")).toEqual([first, second]);
});

it("never overwrites a commit that somebody else put on its branch", async () => {
  const { git, writer, write } = await setUp();
  await write("one");
  await writer.publish();
  const theirs = git("-C", "a", "commit-tree", "--no-gpg-sign", "-p", "work", "-m", "Theirs", "work^{tree}");
  git("-C", "a", "update-ref", "refs/heads/work", theirs);
  const ours = await write("two");
  await writer.close();
  expect(git("-C", "a", "rev-parse", "work", "work-kept").split("\n")).toEqual([theirs, ours]);
});

it.each(["../outside", ".git/config", "a/.GIT/x", "a//b"])(
  "refuses the path %s, and can still be closed",
  async (path) => {
    const { git, writer, write } = await setUp();
    expect(() => write(path)).toThrow(/not a path/);
    const id = await write("fine");
    await writer.close();
    expect(git("-C", "a", "rev-list", "HEAD..work")).toBe(id);
  },
);
