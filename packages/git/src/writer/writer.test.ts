import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, fdatasyncSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Repository } from "../repository.ts";
import { FIELDWORK_IDENTITY } from "./importer.ts";
import { Journal } from "./journal.ts";
import { BranchWriter } from "./writer.ts";

vi.mock("node:fs", { spy: true });

async function setUp({ onSnapshot = false } = {}) {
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
  const writer = BranchWriter.open(repository, "run");
  const base = onSnapshot
    ? ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Snapshot", "HEAD^{tree}"]
    : ["rev-parse", "HEAD"];
  writer.start("work", git("-C", "a", ...base));
  const write = (path: string) =>
    writer.durable(
      writer.commit({ branch: "work", author: FIELDWORK_IDENTITY, message: "Write\n", files: [[path, path]] }),
    );
  const importer = () =>
    spawned.mock.results[spawned.mock.calls.findLastIndex(([args]) => args.includes("fast-import"))].value;
  const recover = async () => {
    await expect(writer.close()).rejects.toThrow();
    for (const journal of Journal.abandoned(repository)) await (await BranchWriter.resume(repository, journal)).close();
    expect(Journal.abandoned(repository)).toEqual([]);
  };
  return { root, git, repository, writer, write, importer, recover };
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
  for (const journal of Journal.abandoned(copy)) await (await BranchWriter.resume(copy, journal)).close();
  expect(git("-C", "b", "rev-list", "--reverse", "HEAD..work").split("\n")).toEqual(ids);
  expect(Journal.abandoned(copy)).toEqual([]);
});

it("carries on however often git is killed under it", async () => {
  const { git, writer, write, importer } = await setUp();
  const ids = [];
  for (const path of ["one", "two", "three", "four", "five"]) {
    ids.push(await write(path));
    await writer.publish();
    importer().kill("SIGKILL");
  }
  await writer.close();
  expect(git("-C", "a", "rev-list", "--reverse", "HEAD..work").split("\n")).toEqual(ids);
});

it("outlasts several deaths of git in a row, as a long pruning causes", async () => {
  const { git, writer, write, importer } = await setUp();
  const ids = [await write("first")];
  for (const path of ["one", "two", "three", "four", "five"]) {
    importer().kill("SIGKILL");
    ids.push(await write(path));
  }
  await writer.close();
  expect(git("-C", "a", "rev-list", "--reverse", "HEAD..work").split("\n")).toEqual(ids);
});

it("holds a snapshot against pruning before it acknowledges a write on it", async () => {
  const { git, writer, write } = await setUp({ onSnapshot: true });
  const id = await write("one");
  git("-C", "a", "gc", "-q", "--prune=now");
  await writer.close();
  expect(git("-C", "a", "rev-list", "HEAD..work").split("\n")).toEqual([id, expect.any(String)]);
});

it("loses nothing to a collection that chose what to keep before the write", async () => {
  const { root, git, writer, write } = await setUp();
  git("-C", "a", "gc", "-q");
  writeFileSync(join(root, "a/.git/gc.pid"), "1 elsewhere");
  await write("one");
  await writer.close();
  const objects = join(root, "a/.git/objects");
  for (const name of readdirSync(objects)) if (name.length === 2) rmSync(join(objects, name), { recursive: true });
  expect(git("-C", "a", "show", "work:one")).toBe("one");
});

it("acknowledges nothing after a blob that git has pruned, and recovers what came before it", async () => {
  const { root, git, writer, write, importer, recover } = await setUp();
  const first = await write("one");
  writeFileSync(join(root, "note"), "Saved.");
  const blob = { mode: "100644", id: git("-C", "a", "hash-object", "-w", "../note") };
  // The collection comes after git has taken the blob in and named its commit, which is before the checkpoint ends.
  importer().stdout.once("data", () => rmSync(join(root, "a/.git/objects", blob.id.slice(0, 2), blob.id.slice(2))));
  writer.commit({ branch: "work", author: FIELDWORK_IDENTITY, message: "Save\n", files: [["note", blob]] });
  await expect(write("two")).rejects.toThrow(/blob not found/i);
  await recover();
  expect(git("-C", "a", "rev-list", "HEAD..work")).toBe(first);
});

it("never brings back a write that it refused because the disk failed", async () => {
  const { git, writer, write, recover } = await setUp();
  const first = await write("one");
  writer.onFailure = vi.fn();
  vi.mocked(fdatasyncSync).mockImplementationOnce(() => {
    throw new Error("ENOSPC");
  });
  await expect(write("two")).rejects.toThrow(/ENOSPC/);
  expect(writer.onFailure).toHaveBeenCalled();
  writer.note("The run can still end.");
  await recover();
  expect(git("-C", "a", "rev-list", "HEAD..work")).toBe(first);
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
