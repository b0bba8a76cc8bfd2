import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { type RunRecord, readRunRecord, writeRunRecord } from "@fieldwork/ledger/run-record";
import { describe, expect, it } from "vitest";
import { deleteBranches, recordOf, squash, statusOf } from "../support/runs.ts";
import { note, type Sandbox, scratch } from "../support/sandbox.ts";
import { branches, LEDGER, liveRun, propose, team } from "../support/team.ts";
import { isCommitted, ledgerFiles, TOKEN, tripped, withNotes } from "../support/trips.ts";

const subjects = (repo: Sandbox, range: string): string[] => repo.git("log", "--format=%s", range).split("\n");

describe("a run's branch", () => {
  it("is its one dispatch's commits, and the record is in the ledger", () => {
    const repo = withNotes();
    const { run, dispatches } = repo.json("exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/a.md");
    expect(repo.git("rev-parse", run.branch)).toBe(repo.git("rev-parse", dispatches[0].branch));
    expect(subjects(repo, `main..${run.branch}`)).toHaveLength(1);
    expect(repo.json("show", `runs/${run.id}`, "--at", LEDGER).body).toMatchObject({ status: "completed", dispatches });
    repo.json("accept", run.id);
    expect(repo.git("diff", "--name-only", run.base, "main")).toBe("fields/ops/a.md");
    expect(repo.git("for-each-ref", "refs/fieldwork/running")).toBe("");
  });

  it("has one merge for two dispatches that wrote, and none for one that did not", () => {
    const repo = withNotes().invocable("idle", "");
    for (const name of ["one", "two"]) repo.invocable(name, `await apply(${JSON.stringify(note(name, "ops"))});`);
    const { branch } = repo.json("run", "idle", "one", "two", "--field", "ops").run;
    const all = subjects(repo, `main..${branch}`);
    expect([all.length, all[0]]).toEqual([3, "Merge the work of two"]);
    repo.expectPlainMerges(branch);
  });

  it("holds no report of its trip", () => {
    const { repo, run, trip } = tripped();
    expect(repo.git("diff", "--name-only", "main", run.branch)).toMatch(/^fields\/ops\/\S+$/);
    expect(ledgerFiles(repo)).toContain(trip.report);
  });
});

describe("a run's record", () => {
  it("reads back with lists far longer than front matter may be, and without a credential", () => {
    const refused = Array.from({ length: 50_000 }, (_, n) => ({
      file: `docs/${n}.md`,
      reason: "\n---\n```json\n".repeat(8),
    }));
    const record: RunRecord = {
      run: "20270101-aaaaaa",
      status: "failed",
      field: TOKEN,
      base: "a".repeat(40),
      model: "lexical",
      models: {},
      usage: { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 },
      started: "2027-01-01T00:00:00.000Z",
      dispatches: [{ id: "d", invocable: "exec", branch: "b", status: "failed", commits: 0, refused }],
    };
    const text = writeRunRecord(record);
    expect(readRunRecord(record.run, Buffer.from(text))).toEqual({ ...record, field: "REDACTED" });
    expect(() => readRunRecord(record.run, Buffer.from(text.slice(0, -100)))).toThrow("has been edited");
  });

  it("waits in the clone while the ledger cannot take it, and goes up with the next sync", () => {
    const { remote, ann } = team();
    const hook = `#!/bin/sh\n[ "$1" != prepared ] || ! grep -q ${LEDGER}\n`;
    chmodSync(ann.write({ ".git/hooks/reference-transaction": hook }).path(".git/hooks/reference-transaction"), 0o755);
    const { run, notices } = ann.json("exec", "--field", "ops", "--", "sh", "-c", "echo New. > fields/ops/new.md");
    expect([notices.join(), statusOf(ann, run.id)]).toEqual([expect.stringContaining("until the ledger"), "open"]);
    ann.delete(".git/hooks/reference-transaction").json("sync");
    expect(statusOf(remote.clone(), run.id)).toBe("open");
    expect(ann.git("for-each-ref", "refs/fieldwork/running")).toBe("");
  });

  it("does not set two ledgers at odds when two copies of a clone each end the run", async () => {
    const { ann } = team();
    const { child, ended } = await liveRun(ann);
    child.kill("SIGKILL");
    await ended;
    const copy = ann.at(join(scratch(), "copy"));
    cpSync(ann.dir, copy.dir, { recursive: true });
    for (const clone of [ann, copy, ann]) clone.json("sync");
    expect(ledgerFiles(ann)).toHaveLength(2);
    expect(ann.json("runs").runs).toMatchObject([{ status: "open", outcome: "failed" }]);
  });
});

describe("a pull request", () => {
  it("is reviewed after a plain fetch, and takes along no other record", () => {
    const { remote, ann } = team();
    const bob = remote.clone();
    bob.json("reject", propose(bob, "Gives Bob a ledger of his own."));
    ann.json("reject", propose(ann, "Unwanted."), "--why", "Between us.");
    const id = propose(ann, "Proposed.");
    ann.json("pr", id);
    expect(ledgerFiles(remote)).toEqual([recordOf(ann, id)]);
    expect(isCommitted(remote, "Between us.")).toBe(false);
    bob.git("fetch", "-q");
    expect(bob.json("review", id).findings).toHaveLength(1);
    for (const clone of [ann, bob, ann]) clone.json("sync");
    expect(branches(ann)).toBe(branches(bob));
  });

  it("brings the reports of the run's trips", () => {
    const { remote, ann } = team();
    const { run, trip } = tripped(ann);
    ann.json("pr", run.id);
    expect(remote.clone().json("review", run.id).trips).toMatchObject([{ id: trip.id, status: "open" }]);
  });

  it("does not hide from sync that the remote's ledger was replaced", () => {
    const { remote, ann } = team();
    const bob = remote.clone();
    for (const clone of [ann, bob]) clone.json("reject", propose(clone, "Unwanted."));
    ann.json("sync");
    ann.git("update-ref", "-d", `refs/remotes/origin/${LEDGER}`);
    bob.git("push", "-qf", "origin", LEDGER);
    ann.json("pr", propose(ann, "Proposed."));
    expect(ann.exits(4, "sync").error.hint).toContain("--accept-rewrite");
  });

  it("that was pushed with git alone is reviewed and accepted from its commits, and listed once its record comes", () => {
    const { remote, ann } = team();
    const id = propose(ann.write({ "fields/ops/draft.md": "A draft.\n" }), "Proposed.");
    ann.git("push", "-q", "origin", `fieldwork/run/${id}:refs/heads/fieldwork/run/${id}`);
    const bob = remote.clone();
    const shown = (clone: Sandbox) => {
      const { run, findings, uncommitted } = clone.json("review", id);
      return [run.field, run.base, run.snapshot, run.status, findings, uncommitted];
    };
    expect(shown(bob)).toEqual(shown(ann));
    expect(bob.json("accept", id).accepted).toEqual([1]);
    for (const clone of [ann, bob]) clone.json("sync");
    expect(statusOf(bob, id)).toBe("accepted");
  });
});

describe("the shared ledger", () => {
  it("has no record of a run that read a draft, even once that is judged, until its branch may go", () => {
    const { remote, ann } = team();
    ann.write({ "fields/ops/layoffs.md": "Private.\n" });
    const { id } = ann.json("exec", "--field", "ops", "--", "sh", "-c", "echo More. >> fields/ops/layoffs.md").run;
    ann.json("sync");
    ann.json("accept", id);
    ann.json("sync");
    expect([recordOf(remote, id), isCommitted(remote, "layoffs")]).toEqual(["", false]);
    expect(ann.git("log", "-p", LEDGER)).not.toMatch(/Private|More/);
    ann.json("sync", "--include", id);
    expect(recordOf(remote, id)).toBe(recordOf(ann, id));
  });

  it("gets the record of a run whose branches never left only if the run was merged", () => {
    const { remote, ann } = team();
    const [merged, rejected] = [propose(ann, "Wanted."), propose(ann, "Unwanted.")];
    squash(ann, `fieldwork/run/${merged}`);
    ann.json("reject", rejected);
    deleteBranches(ann);
    ann.git("push", "-q");
    ann.json("sync");
    expect(remote.clone().json("runs").runs).toMatchObject([{ id: merged, status: "accepted" }]);
    expect(recordOf(remote, rejected)).toBe("");
  });
});
