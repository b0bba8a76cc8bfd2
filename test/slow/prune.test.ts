import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/sandbox.ts";
import { branches, commitOn, propose, team } from "../support/team.ts";

test("finished runs lose their branches and nothing else", () => {
  const { ann } = team();
  const [accepted, rejected, reverted, open] = ["A.", "B.", "C.", "D."].map((text) => propose(ann, text));
  const empty = ann.propose("ops");
  for (const id of [accepted, reverted]) ann.json("accept", id);
  ann.json("revert", reverted);
  ann.json("reject", rejected);
  ann.json("sync");
  const [before, runs, review] = [branches(ann), ann.json("runs"), ann.json("review", rejected)];

  const { pruned } = ann.json("prune", "--dry-run");
  expect(pruned.map(({ id }) => id)).toEqual([empty, reverted, rejected, accepted]);
  expect(branches(ann)).toBe(before);
  expect(ann.json("prune").pruned).toEqual(pruned);
  const left = branches(ann);
  expect(new Set(left.match(/\d{8}-\w{6}/g))).toEqual(new Set([open]));
  expect(ann.json("sync")).toMatchObject({ pulled: [], pushed: [] });
  expect(branches(ann)).toBe(left);

  ann.git("remote", "remove", "origin");
  for (const ref of ann.git("for-each-ref", "--format=%(refname)", "refs/fieldwork/synced").split("\n"))
    ann.git("update-ref", "-d", ref);
  ann.git("reflog", "expire", "--expire=now", "--all");
  ann.git("gc", "-q", "--prune=now");
  expect([ann.json("runs"), ann.json("review", rejected)]).toEqual([runs, review]);
  expect(ann.run("prune").stdout).toBe("There is nothing to prune.\n");
});

test("a run with an unmerged commit, a dirty file or an untracked file is kept", () => {
  const { ann } = team();
  const ids = ["A.", "B.", "C."].map((text) => ann.json("reject", propose(ann, text)).id);
  commitOn(ann, `fieldwork/run/${ids[0]}`, { "fields/ops/mine.md": "Mine.\n" });
  const worktrees = [
    [`fieldwork/run/${ids[1]}`, "fields/ops/backups.md"],
    [`fieldwork/dispatch/${ids[2]}-proposer`, "untracked.txt"],
  ].map(([branch, file]) => {
    const dir = join(scratch(), "tree");
    ann.git("worktree", "add", "-q", dir, branch);
    return ann.at(dir).write({ [file]: "Unsaved.\n" });
  });
  const state = () => [branches(ann), ...worktrees.map((tree) => tree.checkout())];
  const before = state();
  const { pruned, kept } = ann.json("prune");
  expect(pruned).toEqual([]);
  expect(kept.map(({ reason }) => /checked out|neither merged/.exec(reason)?.[0])).toEqual([
    "checked out",
    "checked out",
    "neither merged",
  ]);
  expect(state()).toEqual(before);
});

test("a later commit on the remote reaches the archive, and brings no branch back", () => {
  const { remote, ann } = team();
  const { id, branch } = ann.json("reject", propose(ann, "A."));
  ann.json("sync");
  ann.json("prune");
  const bob = remote.clone();
  commitOn(bob, branch, { "fields/ops/late.md": "Late.\n" });
  bob.json("sync");
  ann.json("sync");
  expect(branches(ann)).not.toContain(id);
  expect(ann.json("review", id).findings).toHaveLength(2);
});
