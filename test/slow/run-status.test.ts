import { describe, expect, it } from "vitest";
import { deleteBranches, squash, statusOf } from "../support/runs.ts";
import { relation, type Sandbox, workspace } from "../support/sandbox.ts";
import { commitOn } from "../support/team.ts";

const STEPS = "fields/ops/steps.md";
const NOTES = {
  "fields/ops/a.md": "Keep logs for 30 days.\n",
  "fields/ops/b.md": "Keep logs for 90 days.\n",
  [STEPS]: "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.\n",
};
const TENSION = relation("ops/a", "ops/b", "tension", { quotes: ["30 days", "90 days"] });
const EDIT = `sed -i.old s/Three/Third/ ${STEPS}; rm ${STEPS}.old`;

const exec = (repo: Sandbox, script: string): { id: string; branch: string } =>
  repo.json("exec", "--field", "ops", "--", "sh", "-ec", script).run;

function replace(repo: Sandbox, from: string, to: string): void {
  repo.commit({ [STEPS]: repo.read(STEPS).replace(from, to) });
}

/** A run that edits one note and adds another, after which the branch has changed the first elsewhere. */
function overtaken() {
  const repo = workspace(NOTES);
  const run = exec(repo, `${EDIT}; echo New. > fields/ops/new.md`);
  replace(repo, "One", "First");
  return { repo, ...run };
}

const MERGES: Record<string, (repo: Sandbox, branch: string) => unknown> = {
  accept: (repo, branch) => repo.json("accept", branch),
  "git merge": (repo, branch) => repo.git("merge", "-q", "--no-edit", branch),
  "a squash that quotes its commits": (repo, branch) => {
    repo.git("merge", "-q", "--squash", branch);
    repo.git("commit", "-q", "--no-edit");
  },
  "a squash that says nothing of it": squash,
  "a rebase": (repo, branch) => repo.git("cherry-pick", `HEAD..${branch}`),
};

describe.each(Object.entries(MERGES))("a run that came in by %s", (_, merge) => {
  it("is accepted through later edits and the loss of its branches, and can still be reviewed and reverted", () => {
    const { repo, id, branch } = overtaken();
    expect(statusOf(repo, id)).toBe("open");
    merge(repo, branch);
    expect(repo.json("runs").runs).toMatchObject([{ id, status: "accepted", here: true }]);
    replace(repo, "Five", "Fifth");
    deleteBranches(repo);
    const fresh = repo.clone();
    for (const clone of [repo, fresh]) {
      const { run, findings } = clone.json("review", "last");
      expect([run.id, run.status, findings.flatMap(({ files }) => files).sort()]).toEqual([
        id,
        "accepted",
        ["fields/ops/new.md", STEPS],
      ]);
    }
    expect(fresh.json("accept", id).commit).toBeNull();
    fresh.exits(4, "reject", id);
    fresh.json("revert", id);
    expect([fresh.read(STEPS), fresh.exists("fields/ops/new.md"), statusOf(fresh, id)]).toEqual([
      "First.\n\nTwo.\n\nThree.\n\nFour.\n\nFifth.\n",
      false,
      "reverted",
    ]);
  });

  it("is reverted by git, and accepted again when that is reverted", () => {
    const { repo, id, branch } = overtaken();
    const before = repo.git("rev-parse", "HEAD");
    merge(repo, branch);
    const commits = repo.git("rev-list", "--first-parent", `${before}..HEAD`).split("\n");
    replace(repo, "Five", "Fifth");
    repo.git("revert", "--no-commit", "-m1", ...commits);
    repo.commit({}, "Take that back");
    expect(repo.json("runs").runs).toMatchObject([{ id, status: "reverted", here: false }]);
    repo.exits(4, "revert", id);
    repo.git("revert", "--no-edit", "HEAD");
    expect(statusOf(repo, id)).toBe("accepted");
  });
});

describe("a squashed run stays accepted", () => {
  it("when its own lines are edited and its note is moved", () => {
    const { repo, id, branch } = overtaken();
    squash(repo, branch);
    replace(repo, "Third", "The third");
    repo.git("mv", "fields/ops/new.md", "fields/ops/moved.md");
    expect(statusOf(repo.commit(), id)).toBe("accepted");
    expect(statusOf(repo.delete(".git/fieldwork"), id)).toBe("accepted");
  });

  it("in a clone that has only the last commit", () => {
    const { repo, id, branch } = overtaken();
    squash(repo, branch);
    replace(repo, "Five", "Fifth");
    expect(statusOf(repo.clone("--depth=1", "--no-single-branch"), id)).toBe("accepted");
  });

  it("if a reviewer rewrote its edit on the branch, or had rejected it", () => {
    const repo = workspace(NOTES);
    const { id, branch } = exec(repo, EDIT);
    repo.json("reject", id);
    commitOn(repo, branch, { [STEPS]: NOTES[STEPS].replace("Three", "3rd") });
    squash(repo, branch);
    expect(statusOf(repo, id)).toBe("accepted");
  });

  it("with each of its findings, and a revert is remembered against them", () => {
    const repo = workspace(NOTES).withProposer();
    const id = repo.propose("ops", TENSION, relation("ops/a", "ops/steps", "binding"));
    const shown = () => repo.json("review", id).findings.map(({ id, kind, dispatch }) => ({ id, kind, dispatch }));
    const before = shown();
    squash(repo, `fieldwork/run/${id}`);
    deleteBranches(repo);
    expect(shown()).toEqual(before);
    expect(repo.json("revert", id).summary).toBe("1 conflict, 1 link");
    expect(repo.json("review", repo.propose("ops", TENSION)).findings).toEqual([]);
  });

  it("but is not reverted blindly where the squash changed more in its file", () => {
    const repo = workspace(NOTES);
    const { id, branch } = exec(repo, EDIT);
    commitOn(repo, branch, { [STEPS]: NOTES[STEPS].replace("Three", "Third").replace("One", "Mine") });
    const commit = squash(repo, branch);
    deleteBranches(repo);
    expect(statusOf(repo, id)).toBe("accepted");
    expect(repo.exits(4, "revert", id).error.hint).toContain(`git revert ${commit.slice(0, 12)}`);
    expect(repo.read(STEPS)).toContain("Mine");
  });
});

describe("a run is not taken for accepted", () => {
  it("because somebody changed the same line in another way, or the same way before it began", () => {
    const repo = workspace(NOTES);
    const older = exec(repo, "echo Other. > fields/ops/other.md");
    replace(repo, "Three", "Third");
    replace(repo, "Third", "Three");
    const { id } = exec(repo, EDIT);
    replace(repo, "Three", "Drei");
    expect([id, older.id].map((each) => statusOf(repo, each))).toEqual(["open", "open"]);
  });

  it("because another run made the same edit, until it is accepted too", () => {
    const repo = workspace(NOTES);
    const [first, second] = [exec(repo, EDIT), exec(repo, EDIT)];
    repo.json("accept", second.id);
    expect(statusOf(repo, first.id)).toBe("open");
    repo.json("accept", first.id);
    expect(repo.json("runs").runs).toMatchObject([{ here: true }, { status: "accepted", here: true }]);
  });

  it("when only a part of it is there, which is all that a revert then takes out", () => {
    const repo = workspace(NOTES).withProposer();
    const id = repo.propose("ops", TENSION, relation("ops/a", "ops/steps", "binding"));
    repo.git("cherry-pick", `fieldwork/run/${id}^`);
    expect(repo.json("runs").runs).toMatchObject([{ status: "partial", here: false }]);
    expect(repo.json("revert", id).summary).toBe("1 conflict");
  });

  it("when accept could take nothing, and stays open for when it can", () => {
    const repo = workspace(NOTES).withProposer();
    const id = repo.write({ "fields/ops/draft.md": "A draft.\n" }).propose("ops", TENSION);
    const before = repo.write({ "fields/ops/b.md": "Keep logs for ever.\n" }).checkout();
    expect(repo.json("accept", id)).toMatchObject({ commit: null, accepted: [], dropped: [{ number: 1 }] });
    expect([statusOf(repo, id), repo.checkout()]).toEqual(["open", before]);
    repo.git("checkout", "fields/ops/b.md");
    expect([repo.json("accept", id).accepted, statusOf(repo, id)]).toEqual([[1], "accepted"]);
  });

  it("when every finding was left out", () => {
    const repo = workspace(NOTES).withProposer();
    const id = repo.propose("ops", TENSION);
    expect([repo.json("accept", id, "--without", "1").commit, statusOf(repo, id)]).toEqual([null, "rejected"]);
  });
});

it("keeps the verdicts on runs whose branches are deleted, and forgets a run that had none", () => {
  const repo = workspace(NOTES).withProposer();
  const binding = relation("ops/a", "ops/steps", "binding");
  const [partly, rejected, thrownAway] = [
    repo.propose("ops", TENSION, binding),
    exec(repo, EDIT).id,
    exec(repo, EDIT).id,
  ];
  const empty = repo.propose("ops");
  repo.json("accept", partly, "--without", "2");
  repo.json("reject", rejected);
  deleteBranches(repo);
  expect(repo.json("runs").runs.map(({ id, status }) => [id, status])).toEqual([
    [empty, "empty"],
    [rejected, "rejected"],
    [partly, "accepted"],
  ]);
  expect(repo.json("review", empty).findings).toEqual([]);
  repo.exits(2, "review", thrownAway);
  expect(repo.exits(2, "accept", rejected).error.message).toContain("are gone");
  expect(repo.json("revert", partly).summary).toBe("1 conflict");
});
