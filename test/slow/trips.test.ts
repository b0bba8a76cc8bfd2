import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { recordText } from "../support/runs.ts";
import { BIN, note, scratch } from "../support/sandbox.ts";
import { team } from "../support/team.ts";
import { commitTo, ledgerFiles, parallelism, RUNAWAY, TOKEN, tripped, withNotes } from "../support/trips.ts";

const reports = (repo) => ledgerFiles(repo).filter((path) => /^fields\/tripwires\/[^_]/.test(path));
const history = (repo, id) => repo.json("trips", "show", id).entries.map(({ record }) => record);

describe("the response", () => {
  it("parks a runaway, keeps its work, and records one report in the ledger", () => {
    const { repo, run, dispatches, trip } = tripped();
    expect(dispatches).toMatchObject([{ status: "parked", commits: 1 }]);
    expect(trip).toMatchObject({
      wire: "livelock",
      origin: "genuine",
      status: "open",
      stop_line: "runaway",
      investigation: "open",
    });
    const report = repo.git("show", `fieldwork/ledger:${trip.report}`);
    for (const part of [
      "Subject | `loop on ops`",
      `Revision | \`${run.base}`,
      `Occurrence | \`${dispatches[0].id}`,
      "Cutoff | `2",
      "Producer | `",
      "Consumer | `",
      "apply: unchanged",
    ])
      expect(report).toContain(part);
    expect(report).toMatch(/Loaded code \| `sha256:\w+` \|\n\| Code on disk \| `sha256:/);
    expect(repo.json("show", "ops/found", "--at", /Snapshot commit \| `(\w+)/.exec(report)[1]).body.text).toBe(
      "Worth keeping.",
    );
    expect(repo.json("review", run.id)).toMatchObject({ findings: [{ kind: "change" }], trips: [{ id: trip.id }] });
    expect(repo.json("check", "--at", run.id).problems).toEqual([]);
    expect(repo.git("status", "--porcelain", "--ignored")).toBe("");

    expect(repo.exits(3, "trips", "discharge", trip.id, "--rerun").error.message).toContain("tripped too");
    expect(reports(repo)).toEqual([trip.report]);
  });

  it("holds the run, that invocable there and unattended accepts, and nothing else", () => {
    const { repo, run, trip } = tripped(withNotes().withProposer());
    const branches = repo.git("branch");
    expect(repo.exits(3, "accept", run.id, "--attended").error.trips).toEqual([trip.id]);
    expect(repo.exits(3, "run", "loop", "--field", "ops").error.trips).toEqual([trip.id]);
    expect(repo.git("branch")).toBe(branches);
    repo
      .invocable("parent", `report(await ask("dispatch", { invocable: "loop" }));`)
      .json("run", "parent", "--field", "ops");
    expect(repo.reportOf("parent").error.code).toBe("POLICY_VIOLATION");
    repo.invocable("loop", "").json("run", "loop", "--field", "hr");

    const [here, there] = ["ops", "hr"].map((field) => repo.propose(field, note("New.", field)));
    for (const _ of [1, 2])
      expect(repo.exits(3, "accept", here).error.decision).toMatchObject({
        mode: "held",
        base: 1,
        effective: 0,
        confidence: 0.7,
      });
    expect(history(repo, trip.id)).toEqual(["decided"]);
    expect(repo.json("accept", there).decision).toMatchObject({ mode: "nominal", effective: 1 });
    repo.json("accept", here, "--attended");
    repo.json("hooks", "install");
    repo.write({ "fields/ops/a.md": "Alpha, edited.\n" }).git("commit", "-am", "Edit a note");
  });

  it("summons once by command and webhook, and says so when it cannot", async () => {
    const [repo, heard, posts] = [withNotes().invocable("loop", RUNAWAY), join(scratch(), "heard"), []];
    const server = createServer(async (request, response) => {
      posts.push(JSON.parse(await text(request)));
      response.writeHead(posts.length > 1 ? 500 : 200).end();
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void server.close());
    repo.git("config", "fieldwork.summonWebhook", `http://127.0.0.1:${server.address().port}/secret-path`);
    repo.git("config", "fieldwork.summonCommand", `cat >> '${heard}'`);
    const { stdout, stderr } = await repo.start("run", "loop", "--field", "ops", "--json").ended;
    const [{ id, failures }] = JSON.parse(stdout).trips;
    await repo.start("trips", "discharge", id, "--rerun").ended;
    expect([failures, stderr]).toEqual([undefined, expect.stringContaining(id)]);
    expect([JSON.parse(repo.exec("cat", [heard]).stdout), ...posts]).toMatchObject([
      { trip: { id } },
      { trip: { id } },
    ]);

    repo.git("config", "fieldwork.summonCommand", "exit 7");
    const failed = JSON.parse(
      (await repo.start("run", "loop", "--field", "hr", "--write", "ops", "--json").ended).stdout,
    );
    expect(failed.dispatches[0].status).toBe("parked");
    expect(failed.trips[0].failures).toEqual([
      expect.stringContaining("code 7"),
      expect.stringContaining("answered 500"),
    ]);
    expect(history(repo, "last")).toEqual(["rung-failed", "rung-failed"]);
    expect(repo.git("log", "-p", "fieldwork/ledger")).not.toContain("secret-path");
  });

  it("still counts a trip that the ledger cannot take, and hands it in later", () => {
    const repo = withNotes();
    repo.git("branch", "fieldwork/ledger/in-the-way");
    const { trip } = tripped(repo);
    expect(trip.failures).toEqual([expect.stringContaining("The ledger could not take")]);
    expect(repo.json("trips").confidence).toBe(0.7);
    repo.git("branch", "-D", "fieldwork/ledger/in-the-way");
    repo.json("trips", "answer", trip.id, "It retries for ever.");
    expect(reports(repo)).toEqual([trip.report]);
  });

  it("resumes only after an answer and a discharge, and then has the parked work", () => {
    const { repo, trip } = tripped();
    expect(repo.exits(3, "trips", "resume", trip.id).error.message).toContain("say what happened");
    repo.exits(3, "trips", "cancel", trip.id);
    expect(repo.exits(3, "trips", "answer", trip.id, "--by", "loop").error.message).toContain("cannot review");
    repo.invocable(
      "reviewer",
      `const { investigation } = (await ask("scope", { scopes: [dispatch] })).result.scope[0].body;
      await apply({ body: { text: "I read about " + /^wire: (.*)/m.exec(investigation.report)[1] } });`,
    );
    expect(repo.json("trips", "answer", trip.id, "--by", "reviewer")).toMatchObject({
      text: "I read about livelock",
      trip: { investigation: "answered" },
    });
    expect(repo.exits(3, "trips", "resume", trip.id).error.trips).toEqual([trip.id]);

    repo.invocable(
      "loop",
      `report((await ask("scope", { scopes: ["ops"] })).result.chunks.items.map(({ id }) => id));`,
    );
    expect(repo.json("trips", "discharge", trip.id, "--reason", "Took the loop out.").trip).toMatchObject({
      status: "discharged",
      investigation: "answered",
    });
    expect(repo.json("runs").runs).toHaveLength(2);
    const resumed = repo.json("trips", "resume", trip.id);
    expect(repo.reportOf("loop")).toContain("ops/found");
    repo.json("accept", resumed.run.id);
    expect(repo.json("show", "ops/found").body.text).toContain("Worth keeping.");
    repo.exits(2, "trips", "resume", trip.id);
  });
});

describe("the five controls", () => {
  it("genuine from induced: a drill is recorded, and changes no decision", () => {
    const repo = withNotes();
    for (const { name } of repo.json("wires").wires)
      expect(repo.json("wires", "drill", name)).toMatchObject({
        trips: [{ wire: name, origin: "induced" }],
        confidence: 1,
      });
    expect(repo.git("show", `fieldwork/ledger:${reports(repo)[0]}`)).toContain("Occurrence | **Gap:**");
    expect(repo.json("check").trips).toEqual([]);
    expect(parallelism(repo, 3)).toMatchObject({ factors: [], mode: "nominal", effective: 3 });
    const { trip } = tripped(repo);
    expect(parallelism(repo, 3)).toMatchObject({ factors: [{ trip: trip.id }], mode: "lowered", effective: 2 });
    expect(parallelism(repo, 3, "hr")).toMatchObject({ mode: "nominal", effective: 3 });
  });

  it("a stale snapshot: a clean run is evidence only of the state that it ran on", () => {
    const repo = withNotes({ "fieldwork.yaml": "format: 1\nwires: {livelock: {rung: record}}\n" });
    const flag = JSON.stringify(join(scratch(), "flag"));
    repo.invocable("loop", `if (fs.existsSync(${flag})) for (let n = 0; n < 600; n++) await apply();`);
    const clean = () => repo.json("run", "loop", "--field", "ops").run.id;
    const trip = () => {
      repo.exec("touch", [JSON.parse(flag)]);
      const { trips, dispatches } = repo.exits(1, "run", "loop", "--field", "ops");
      repo.exec("rm", [JSON.parse(flag)]);
      expect([dispatches[0].status, trips[0].stop_line]).toEqual(["completed", undefined]);
      return trips[0].id;
    };
    const [before, id, between] = [clean(), trip(), clean()];
    const refusal = (run) => repo.exits(3, "trips", "discharge", id, "--evidence", run).error.message;
    expect(refusal(before)).toContain("stale evidence: it began before the trip");
    expect(trip()).toBe(id);
    expect(refusal(between)).toContain("stale evidence: it tripped again");
    const after = clean();
    repo.write({ "fields/ops/b.md": "Beta, edited.\n" });
    expect(refusal(after)).toContain("stale evidence: fields/ops/b.md has changed");
    repo.write({ "fields/ops/b.md": "Beta.\n", "scripts/loop.mjs": `${repo.read("scripts/loop.mjs")}// Edited.\n` });
    expect(refusal(after)).toContain("stale evidence: the code of loop has changed");
    expect(repo.json("trips").confidence).toBe(0.9);
    repo.git("checkout", ".");
    expect(repo.json("trips", "discharge", id, "--evidence", after).confidence).toBe(1);
    expect(history(repo, id)).toEqual([...Array(4).fill("discharge-failed"), "discharged"]);
  });

  it("a missing discharge: nothing else restores the decision", () => {
    const { repo, run, trip } = tripped();
    const stays = () =>
      expect(repo.json("trips").trips.find(({ id }) => id === trip.id)).toMatchObject({ status: "open", counts: true });
    repo.json("reject", run.id);
    repo.json("trips", "dismiss", trip.id);
    repo.json("trips", "answer", trip.id, "It retries for ever.");
    repo.json("trips", "cancel", trip.id);
    expect(repo.exits(3, "trips", "discharge", trip.id, "--reason", "Trust me.").error).toMatchObject({
      message: expect.stringMatching(/still the code that tripped\.$/),
      hint: expect.stringContaining("--rerun"),
    });
    repo.invocable("loop", "");
    expect(parallelism(repo, 3).effective).toBe(2);
    repo.exits(2, "trips", "discharge", trip.id);
    const inDispatch = repo.exits(
      1,
      "exec",
      "--field",
      "hr",
      "--no-confine",
      "--",
      process.execPath,
      BIN,
      "-C",
      repo.dir,
      "trips",
      "overrule",
      trip.id,
      "--reason",
      "Fine.",
    );
    expect(inDispatch.dispatches[0].reason).toBe("exited with code 3");
    stays();

    commitTo(repo, "fieldwork/ledger", { [trip.report]: null });
    stays();
    repo.git("branch", "-D", "fieldwork/ledger");
    stays();
    const [tampering] = repo.exits(1, "check").trips;
    expect([tampering.wire, reports(repo).length]).toEqual(["append-only", 2]);
    repo.json("trips", "discharge", tampering.id, "--reason", "I deleted the branch by mistake.");
    repo.json("trips", "discharge", trip.id, "--rerun");
    expect(parallelism(repo, 3)).toMatchObject({ mode: "nominal", effective: 3 });
  });

  it("ignored composition, and saturation: factors multiply into what really runs, down to a floor", () => {
    const log = join(scratch(), "log");
    const repo = withNotes().invocable(
      "overlap",
      `fs.appendFileSync(${JSON.stringify(log)}, "+"); await sleep(400); fs.appendFileSync(${JSON.stringify(log)}, "-");`,
    );
    const leak = (n) =>
      repo.write({ "fields/ops/key.md": `${TOKEN}${n}\n` }).exits(1, "check") && repo.delete("fields/ops/key.md");
    const observed = () => {
      repo.exec("rm", ["-f", log]);
      const { run } = repo.json("run", ...Array(5).fill("overlap"), "--field", "ops");
      let [now, most] = [0, 0];
      for (const mark of repo.exec("cat", [log]).stdout) {
        now += mark === "+" ? 1 : -1;
        most = Math.max(most, now);
      }
      expect(most).toBeLessThanOrEqual(run.decisions[0].effective);
      expect(recordText(repo, run.id)).toContain("saturated:");
      return run.decisions[0];
    };
    tripped(repo);
    leak(1);
    expect(observed()).toMatchObject({
      base: 5,
      factors: [{ factor: 0.7 }, { factor: 0.7 }],
      confidence: 0.49,
      effective: 2,
      saturated: false,
    });
    for (const n of [2, 3, 4]) leak(n);
    expect(observed()).toMatchObject({ confidence: 0.25, mode: "lowered", effective: 1, saturated: true });
    expect(parallelism(repo, 1)).toMatchObject({ effective: 1, saturated: true });
  });
});

describe("rulings and calibration", () => {
  it("demotes a wire that keeps being overruled, and maps each false alarm", () => {
    const repo = withNotes().invocable("loop", `for (let n = 0; n < 3000; n++) await apply();`);
    const outcomes = Array.from({ length: 7 }, () => {
      const { trips, dispatches } = repo.exits(1, "run", "loop", "--field", "ops");
      repo.json("trips", "overrule", trips[0].id, "--reason", "It retries on purpose.");
      return `${trips[0].rung} ${dispatches[0].status}`;
    });
    expect(outcomes).toEqual([
      ...Array(3).fill("summon parked"),
      ...Array(3).fill("park parked"),
      "stop-line completed",
    ]);
    const { wires, blind_spots } = repo.json("wires");
    expect(wires.find(({ name }) => name === "livelock")).toMatchObject({ rung: "stop-line", demoted_from: "summon" });
    expect(blind_spots).toContain("livelock raised a false alarm: It retries on purpose.");
  });

  it("measures coverage, and lets each closed incident deposit something", () => {
    const { repo, trip } = tripped();
    const before = repo.json("wires", "calibrate");
    expect(before.wires.filter(({ armed }) => !armed)).toEqual([]);
    expect(before.blind_spots).toHaveLength(before.incidents.known - before.incidents.caught);
    expect(before.coverage).toBeLessThan(1);
    repo.invocable("loop", "").json("trips", "discharge", trip.id, "--rerun");
    const step = (action) => `${JSON.stringify({ action, observation: "no" })}\n`;
    repo.write({ "loop.jsonl": step("try").repeat(4), "other.jsonl": step("one") + step("two") });
    repo.json("wires", "incident", "It tried four times.", "--wire", "livelock", "--evidence", "loop.jsonl");
    repo.exits(3, "wires", "incident", "It gave up.", "--wire", "livelock", "--evidence", "other.jsonl");
    repo.json("wires", "incident", "It gave up.", "--evidence", "other.jsonl");
    const after = repo.json("wires");
    expect(after.incidents).toEqual({ caught: before.incidents.caught + 2, known: before.incidents.known + 3 });
    expect(after.blind_spots).toEqual([...before.blind_spots, "It gave up."]);
  });

  it("says when it is watching nothing", () => {
    const repo = withNotes();
    for (const command of ["trips", "wires"]) expect(repo.run(command).stdout).toContain("Nothing is being watched");
    expect(repo.run("trips").stdout).not.toContain("confidence");
    repo.json("hooks", "install");
    expect(repo.json("wires").watching).toMatchObject({
      nothing: false,
      hooks: expect.arrayContaining(["pre-commit"]),
    });
  });

  it("shares a dispatch's trip with other clones, but not a hook's", () => {
    const { remote, ann } = team();
    const { repo, trip } = tripped(ann);
    repo.git("push", "-q");
    repo.write({ "fields/ops/key.md": TOKEN }).exits(1, "check");
    repo.json("sync");
    const { trips, confidence } = remote.clone().json("trips");
    expect([confidence, trips.map(({ id }) => id)]).toEqual([0.7, [trip.id]]);
    expect(repo.json("trips").confidence).toBe(0.49);
  });
});
