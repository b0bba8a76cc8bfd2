import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { deleteBranches, squash, statusOf } from "./support/runs.ts";
import { PROJECT, repository, type Sandbox } from "./support/sandbox.ts";

/** The repository as that version left it, with the same commit ids. When a test here fails, mend the code. */
function writtenBy(version: string): Sandbox {
  const fixture = join(PROJECT, "test/fixtures/workspaces", version);
  const history = readFileSync(join(fixture, "history.fast-export"), "utf8");
  const repo = repository();
  expect(repo.exec("git", ["fast-import", "--quiet"], history).stderr).toBe("");
  expect(repo.git("rev-list", "--all").split("\n").sort()).toEqual(
    history.match(/(?<=^commit .+\nmark .+\noriginal-oid ).+/gm)?.sort(),
  );
  repo.git("reset", "-q", "--hard");
  cpSync(join(fixture, "git-directory"), repo.path(".git"), { recursive: true });
  const journals = repo.path(".git/fieldwork/journals/workspace-");
  for (const name of readdirSync(journals)) appendFileSync(join(journals, name), Buffer.alloc(4096));
  return repo;
}

const textsIn = (repo: Sandbox, ...args: string[]): string[] =>
  repo
    .json("scope", ...args)
    .chunks.items.map(({ body }) => body.text)
    .sort();

describe("a workspace written by 0.1.0", () => {
  const OPS = [
    "Backups are kept for 30 days.",
    "Backups are kept for 90 days.",
    "The café closes during a [[restore]].",
    "The drill took 50 minutes.",
  ];

  it("has its notes, specs, mount and placements", () => {
    const repo = writtenBy("0.1.0");
    expect(repo.json("check")).toEqual({ problems: [], trips: [] });
    expect(textsIn(repo, "ops")).toEqual(OPS);
    expect(repo.json("scope", "restore")).toMatchObject({
      scope: [{ spec: { ordered: true, required: ["minutes"] }, body: { text: "How to restore a backup." } }],
      chunks: {
        items: [
          { id: "restore/stop", body: { minutes: 5, text: "Stop the writers." }, placements: [{ seq: 1 }] },
          { id: "restore/load", body: { minutes: 40, text: "Load the dump." }, placements: [{ seq: 2 }] },
          { id: "ops/canteen", name: "café", body: { opens: 8 }, placements: [{}, { kind: "link" }] },
        ],
      },
    });
    expect(repo.json("show", "adr/0001-queue")).toMatchObject({
      file: "decisions/0001-queue.md",
      body: { status: "accepted", text: "# One queue\n\nJobs share one queue, because there are few." },
      placements: [
        { scope_id: "adr", type: "instance" },
        { scope_id: "ops/backups", type: "relates", kind: "binding", why: "The queue runs the backups." },
      ],
    });
    expect(repo.json("tensions").tensions).toMatchObject([
      { chunk_id: "ops/backups", scope_id: "ops/retention", quotes: OPS.slice(0, 2) },
    ]);
  });

  it("has its approvals and every record of its ledger", () => {
    const repo = writtenBy("0.1.0");
    const { policies, pending, problems, guidelines } = repo.json("policy", "show", "scribe");
    expect(policies).toContainEqual(
      expect.objectContaining({ id: "policies/fridays", statement: "Never deploy on a Friday." }),
    );
    expect({ pending, problems, guidelines }).toMatchObject({
      pending: [],
      problems: [],
      guidelines: [{ text: "Give times in minutes." }],
    });
    expect(repo.json("pattern", "show", "record-a-drill")).toMatchObject({
      text: "1. Add a note that says how long it took.",
      record: { uses: 1, successes: 1 },
      uses: [{ agent: "scribe", instruction: "Record the drill", earlier: false }],
    });
    const said = [{ from: "talker", to: ["editor"], text: "Is 30 days final?" }];
    expect(repo.json("audit").messages).toMatchObject(said);
    expect(repo.json("agent", "memory", "editor").messages).toMatchObject(said);
    expect(repo.json("thresholds").thresholds).toMatchObject([{ field: "ops", kind: "tension", accepted: 1 }]);
    expect(repo.json("trips")).toMatchObject({
      trips: [
        { wire: "wedge", origin: "induced", status: "open" },
        { wire: "livelock", origin: "genuine", status: "discharged", investigation: "answered", invocables: ["loop"] },
      ],
      confidence: 1,
    });
  });

  it("recovers its crashed run, accepts its open ones, and remembers what was rejected", () => {
    const repo = writtenBy("0.1.0");
    expect(repo.git("log", "--all", "--format=%s")).not.toContain("Only the journal has this.");
    const { runs } = repo.json("runs");
    expect(runs.map(({ dispatches: [first], status }) => `${first.invocable} ${first.status} ${status}`)).toEqual([
      "crasher failed open",
      "adder completed open",
      "loop parked empty",
      "talker completed rejected",
      "scribe completed accepted",
      "sentinel completed accepted",
      "proposal completed accepted",
    ]);
    for (const { id } of runs.slice(0, 2)) expect(repo.json("accept", id, "--attended").accepted).toEqual([1]);
    expect(textsIn(repo, "ops")).toEqual(
      [...OPS, "Only the journal has this.", "Restores are tried each quarter."].sort(),
    );
    expect(repo.json("run", "talker", "--field", "ops", "--talk").dispatches).toMatchObject([
      { status: "completed", commits: 0, rejected_before: 1 },
    ]);
    repo.git("fsck", "--strict");
    expect(repo.git("grep", "-h", "^status: ", "--", "fields/runs")).not.toContain("running");
  });

  const [OPEN, SCRIBE, SENTINEL] = ["20270102-hprd66", "20270102-q1kag9", "20270102-vfj4d6"];
  const statuses = (repo: Sandbox): string[] => [SCRIBE, SENTINEL].map((id) => statusOf(repo, id) ?? "unlisted");

  it("reviews an open run, here and in a clone, and rejects it", () => {
    const repo = writtenBy("0.1.0");
    for (const clone of [repo, repo.clone()])
      expect(clone.json("review", OPEN)).toMatchObject({
        run: { status: "open" },
        findings: [{ files: [expect.any(String)] }],
      });
    expect([repo.json("reject", OPEN).rejected, statusOf(repo, OPEN)]).toEqual([[1], "rejected"]);
  });

  it.each<[string, (repo: Sandbox) => unknown]>([
    ["as they are", () => undefined],
    ["without their record files", (repo) => repo.delete("fields/runs/2027-01").commit()],
    ["without their branches", deleteBranches],
  ])("keeps its accepted runs, and reverts them, %s", (_, change) => {
    const repo = writtenBy("0.1.0");
    change(repo);
    expect(statuses(repo)).toEqual(["accepted", "accepted"]);
    for (const id of [SCRIBE, SENTINEL]) repo.json("revert", id);
    expect([statuses(repo), repo.json("tensions").tensions]).toEqual([["reverted", "reverted"], []]);
    expect(textsIn(repo, "ops")).toEqual(OPS.slice(0, 3));
  });

  it("keeps a run that has lost both its branches and its record file", () => {
    const repo = writtenBy("0.1.0");
    deleteBranches(repo.delete("fields/runs/2027-01").commit());
    expect(statuses(repo)).toEqual(["accepted", "accepted"]);
    expect(repo.json("revert", SENTINEL).summary).toBe("1 conflict");
  });

  it("follows an open run through a squash, and through git's revert of that", () => {
    const repo = writtenBy("0.1.0");
    squash(repo, `fieldwork/run/${OPEN}`);
    expect(statusOf(repo, OPEN)).toBe("accepted");
    repo.git("revert", "--no-edit", "HEAD");
    expect(statusOf(repo, OPEN)).toBe("reverted");
  });

  it("keeps an open run that is replayed, once its branches are gone", () => {
    const repo = writtenBy("0.1.0");
    repo.json("accept", `${OPEN}-adder`, "--attended");
    deleteBranches(repo);
    expect([statusOf(repo, OPEN), repo.json("revert", OPEN).summary]).toEqual(["accepted", "1 change"]);
  });
});
