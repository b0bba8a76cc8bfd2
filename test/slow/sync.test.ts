import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { editRecord, recordOf } from "../support/runs.ts";
import { note, type Sandbox, workspace } from "../support/sandbox.ts";
import { allBranches, branches, commitOn, LEDGER, liveRun, propose, team } from "../support/team.ts";
import { commitTo, ledgerFiles as records } from "../support/trips.ts";

const reject = (clone: Sandbox, text: string): string => clone.json("reject", propose(clone, text)).id;
const repeats = (clone: Sandbox, text: string): boolean =>
  clone.json("review", propose(clone, text)).findings.length > 0;

describe("two clones", () => {
  test("converge from unrelated ledgers when both push at once", async () => {
    const { remote, ann } = team();
    const bob = remote.clone();
    reject(ann, "From Ann.");
    reject(bob, "From Bob.");
    const before = ann.checkout();
    const ended = await Promise.all([ann, bob].map((clone) => clone.start("sync").ended));
    expect(ended).toMatchObject([{ status: 0 }, { status: 0 }]);
    for (const clone of [ann, bob]) clone.json("sync");
    expect([branches(ann), branches(bob)]).toEqual([branches(remote), branches(remote)]);
    expect(records(ann)).toHaveLength(4);
    expect(ann.checkout()).toEqual(before);
    expect(bob.run("sync").stdout).toBe("Already in step with origin.\n");
  });

  test("the loser of a race fetches and goes again", () => {
    const { remote, ann } = team();
    const bob = remote.clone();
    reject(ann, "From Ann.");
    reject(bob, "From Bob.");
    const hook = `#!/bin/sh\nrm "$0"\nunset GIT_DIR\ngit -C '${bob.dir}' push -q origin ${LEDGER}\n`;
    chmodSync(ann.write({ ".git/hooks/pre-push": hook }).path(".git/hooks/pre-push"), 0o755);
    expect(ann.json("sync").ledger).toEqual({ pulled: 2, pushed: 2 });
    expect(records(remote)).toHaveLength(4);
  });

  test.each([
    ["single-branch", [], ["--single-branch"]],
    ["shallow", [], ["--depth=1"]],
    ["shallow, all-branch", [], ["--depth=1", "--no-single-branch"]],
    ["partial", [], ["--filter=blob:none"]],
    ["SHA-256", ["--object-format=sha256"], []],
  ])("review, accept and remember rejections in a %s clone", (_, init, options) => {
    const { remote, ann } = team(...init);
    reject(ann, "Unwanted.");
    const open = propose(ann, "Wanted.");
    ann.commit({ "fields/ops/later.md": "Later.\n" }).git("push", "-q");
    ann.json("sync");
    const bob = remote.clone(...options);
    bob.json("sync");
    expect(bob.json("runs").runs.map(({ status }) => status)).toEqual(["open", "rejected"]);
    expect(bob.json("accept", open).accepted).toEqual([1]);
    expect(repeats(bob, "Unwanted.")).toBe(false);
    bob.git("push", "-q");
    bob.json("sync");
    expect(ann.json("sync").ledger.pulled).toBe(2);
    expect(allBranches(ann)).toBe(allBranches(bob));
  });

  test("a fresh clone remembers rejections, and appends to the ledger that it was cloned with", () => {
    const { remote, ann } = team();
    reject(ann, "Unwanted.");
    ann.json("sync");
    const bob = remote.clone();
    expect(repeats(bob, "Unwanted.")).toBe(false);
    reject(bob, "Another.");
    expect(bob.git("rev-parse", `${LEDGER}~3`)).toBe(remote.git("rev-parse", LEDGER));
  });

  test("add 50 records each while offline, with equal titles, and merge without a conflict", () => {
    const { remote, ann } = team();
    const bob = remote.clone();
    for (const [name, clone] of Object.entries({ ann, bob })) {
      const notes = Array.from({ length: 48 }, (_, n) => note(`# Title ${n}\n\nAs ${name} sees it.`, "ops"));
      clone.json("accept", clone.propose("ops", ...notes));
      for (const title of ["Restores", "Alerts"]) clone.json("add", "ops", `# ${title}\n\nAs ${name} sees it.`);
    }
    ann.git("push", "-q");
    bob.git("pull", "-q", "--no-rebase", "--no-edit");
    expect(new Set(bob.ids("ops")).size).toBe(101);
    expect(bob.json("check").problems).toEqual([]);
  });
});

describe("a run", () => {
  test("with uncommitted notes goes up only with consent", () => {
    const { remote, ann } = team();
    const id = propose(ann.write({ "fields/ops/draft.md": "Private.\n" }), "Proposed.");
    expect(ann.run("sync").stdout).toContain(`fieldwork sync origin --include ${id}`);
    expect(branches(remote)).toBe("");
    expect(ann.json("sync", "--include", id).pushed).toHaveLength(2);
    commitOn(ann.delete("fields/ops/draft.md"), `fieldwork/run/${id}`, { "fields/ops/more.md": "More.\n" });
    expect(ann.json("sync")).toMatchObject({ pushed: [`fieldwork/run/${id}`], held: [] });
  });

  test("that was started on top of another run's uncommitted notes needs consent too", () => {
    const { remote, ann } = team();
    const first = propose(ann.write({ "fields/ops/draft.md": "Private.\n" }), "One.");
    ann.delete("fields/ops/draft.md").git("switch", "-q", "-c", "on-top", `fieldwork/run/${first}`);
    const second = propose(ann, "Two.");
    expect(ann.json("sync").held).toMatchObject([{ reason: "snapshot" }, { reason: "snapshot" }]);
    ann.exits(3, "pr", second);
    expect(branches(remote)).toBe("");
  });

  test("travels between workspaces in a subfolder, from a linked worktree, past our own hooks", () => {
    const { remote, ann } = team();
    const inner = ann.commit({ "kb/fieldwork.yaml": "format: 1\n", "kb/fields/ops/a.md": "A.\n" }).at("kb");
    inner.withProposer().git("push", "-q");
    const bob = remote.clone();
    inner.json("hooks", "install");
    const id = reject(inner, "Unwanted.");
    reject(bob, "In the outer workspace.");
    bob.json("sync");
    inner.json("sync");
    bob.git("worktree", "add", "-q", "--detach", "../linked");
    const linked = bob.at("../linked/kb");
    linked.json("sync");
    expect(linked.json("runs").runs).toMatchObject([{ id, status: "rejected" }]);
    expect(records(bob).map((path) => path.split("/")[0])).toEqual(["fields", "fields", "kb", "kb"]);
  });

  test("that is live stays here", async () => {
    const { remote, ann } = team();
    const { child, ended } = await liveRun(ann);
    expect(ann.json("sync").held).toMatchObject([{ reason: "running" }]);
    expect(branches(remote)).toBe("");
    child.kill("SIGINT");
    await ended;
    expect(ann.json("sync").pushed).toHaveLength(2);
  });

  test("follows a reviewer unless it is checked out, and keeps both sides when it diverges", () => {
    const { remote, ann } = team();
    const branch = `fieldwork/run/${propose(ann, "Proposed.")}`;
    ann.json("sync");
    const bob = remote.clone();
    const advanced = commitOn(bob, branch, { "fields/ops/bob.md": "Bob.\n" });
    bob.json("sync");
    ann.git("switch", "-q", branch);
    const before = ann.checkout();
    expect(ann.json("sync").held).toMatchObject([{ branch, reason: "checked-out" }]);
    expect(ann.checkout()).toEqual(before);
    ann.git("switch", "-q", "main");
    expect(ann.json("sync").pulled).toEqual([branch]);
    expect(ann.git("rev-parse", branch)).toBe(advanced);

    const tips = [ann, bob].map((clone, n) => commitOn(clone, branch, { [`fields/ops/${n}.md`]: "More.\n" }));
    bob.json("sync");
    expect(ann.exits(1, "sync").held).toMatchObject([{ branch, reason: "diverged" }]);
    expect([ann, remote].map((side) => side.git("rev-parse", branch))).toEqual(tips);
  });

  test("that the host deleted or rewound is not pushed again", () => {
    const { remote, ann } = team();
    const [deleted, rewound] = ["One.", "Two."].map((text) => `fieldwork/run/${propose(ann, text)}`);
    const tip = commitOn(ann, rewound, { "fields/ops/secret.md": "Secret.\n" });
    ann.json("sync");
    remote.git("branch", "-D", deleted);
    remote.git("branch", "-f", rewound, `${tip}^`);
    expect(ann.exits(1, "sync")).toMatchObject({ pushed: [], held: [{ branch: rewound, reason: "diverged" }] });
  });

  test("whose record is broken stays out", () => {
    const { remote, ann } = team();
    const id = propose(ann, "Proposed.");
    const path = recordOf(ann, id);
    ann.git("branch", "-D", LEDGER);
    commitTo(ann, LEDGER, { [path]: "Gone.\n" });
    expect(ann.exits(1, "sync").held).toMatchObject([{ reason: "unreadable" }]);
    expect(branches(remote)).toBe("");
  });

  test("keeps its record here when that is broken on the remote", () => {
    const { remote, ann } = team();
    const id = propose(ann, "Proposed.");
    ann.json("sync");
    editRecord(remote, id, () => "Gone.\n");
    ann.exits(3, "sync");
    expect(ann.json("runs").runs).toHaveLength(1);
  });
});

describe("sync refuses", () => {
  test.each(["changes", "removes"])("a ledger that %s a record, until that is reverted", (fault) => {
    const { remote, ann } = team();
    reject(ann, "Unwanted.");
    ann.json("sync");
    const bob = remote.clone();
    bob.git("switch", "-q", LEDGER);
    const [file] = records(bob);
    (fault === "changes" ? bob.write({ [file]: "Forged.\n" }) : bob.delete(file)).commit().git("push", "-q");
    const before = branches(ann);
    expect(ann.exits(3, "sync").error.message).toContain(`${fault} the record ${file}`);
    expect(branches(ann)).toBe(before);
    bob.git("revert", "--no-edit", "HEAD");
    bob.git("push", "-q");
    ann.json("sync");
  });

  test.each([false, true])("a replaced ledger (seen by git fetch first: %s)", (fetched) => {
    const { remote, ann } = team();
    const bob = remote.clone();
    reject(ann, "From Ann.");
    ann.json("sync");
    reject(bob, "From Bob.");
    bob.git("push", "-qf", "origin", LEDGER);
    if (fetched) ann.git("fetch", "-q");
    const before = [branches(ann), branches(remote)];
    for (const _ of [1, 2]) expect(ann.exits(4, "sync").error.hint).toContain("--accept-rewrite");
    expect([branches(ann), branches(remote)]).toEqual(before);
    ann.json("sync", "--accept-rewrite");
    expect(records(remote)).toHaveLength(4);
    ann.json("sync");
  });

  test.each([false, true])("a replaced main, in a clone that never synced (fetched: %s)", (fetched) => {
    const { remote, ann } = team();
    const bob = remote.clone();
    const id = propose(bob, "Proposed.");
    ann.git("commit", "-q", "--amend", "-m", "Without the secret");
    ann.git("push", "-qf");
    if (fetched) bob.git("fetch", "-q");
    const before = [bob.checkout(), branches(bob)];
    expect(bob.exits(4, "sync").error.message).toContain("history of main");
    expect(bob.json("sync", "--accept-rewrite").held).toMatchObject([{ reason: "replaced" }]);
    expect([bob.checkout(), branches(bob), branches(remote)]).toEqual([...before, ""]);
    expect(bob.json("sync", "--include", id).pushed).toHaveLength(2);
  });

  test("no remote that merely moved on under a shallow fetch", () => {
    const { remote, ann } = team();
    const bob = remote.clone("--depth=1");
    ann.commit().commit().commit().git("push", "-q");
    bob.git("fetch", "-q", "--depth=1");
    bob.json("sync");
  });

  test("a remote that is missing, unknown or unwilling", () => {
    expect(workspace().exits(2, "sync").error.hint).toContain("git remote add");
    const { remote, ann } = team();
    expect(ann.exits(2, "sync", "elsewhere").error.hint).toContain("origin");
    propose(ann, "Proposed.");
    const hook = "#!/bin/sh\necho Closed for the holidays\nexit 1\n";
    chmodSync(remote.write({ "hooks/pre-receive": hook }).path("hooks/pre-receive"), 0o755);
    expect(ann.exits(1, "sync").error.message).toContain("Closed for the holidays");
  });
});
