import { chmodSync, cpSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { editRecord } from "../support/runs.ts";
import { BIN, note, PROJECT, repository, scratch } from "../support/sandbox.ts";
import { commitTo, isCommitted, TOKEN, tripped, withNotes } from "../support/trips.ts";

const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
const wiresOf = ({ trips }) => trips.map(({ wire }) => wire).sort();
const statuses = ({ dispatches }) => Object.fromEntries(dispatches.map(({ invocable, status }) => [invocable, status]));
const settings = (wires) => ({ "fieldwork.yaml": `format: 1\nwires: ${wires}\n` });

function watching(repo, ...args) {
  const { child, ended } = repo.start("watch", ...args, "--json");
  const events = [];
  createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
  const next = (type) =>
    soon(() => {
      const at = events.findIndex((event) => event.type === type);
      expect(at, type).toBeGreaterThan(-1);
      return events.splice(0, at + 1).at(-1);
    });
  const stop = async () => {
    child.kill("SIGINT");
    await ended;
    return events.at(-1);
  };
  return { next, stop };
}

const SERVICE = (onWake) => `for (let { head } = (await ask("scope", { scopes: ["ops"] })).result; ; ) {
  ${onWake}
  head = (await ask("wait", { since: head })).result.head;
}`;

describe("live wires", () => {
  it("stop a program that polls for nothing, but not one whose results change or that declares its wait", () => {
    const poll = `await ask("scope", { scopes: ["ops"] }); await sleep(50);`;
    const repo = withNotes()
      .invocable("stuck", `for (;;) { ${poll} }`)
      .invocable(
        "patient",
        `for (const end = Date.now() + 12_000; Date.now() < end; ) { ${poll} await ask("progress", { message: "waiting" }); }`,
      )
      .invocable("follows", `for (const end = Date.now() + 12_000; Date.now() < end; ) { ${poll} }`)
      .invocable("slow", `await sleep(6000); await apply(${JSON.stringify(note("Late.", "ops"))}); await sleep(6000);`);
    const runs = [["stuck"], ["patient"], ["follows", "slow"]].map(async (names) =>
      JSON.parse((await repo.start("run", ...names, "--field", "hr", "--write", "ops", "--json").ended).stdout),
    );
    return Promise.all(runs).then((results) => {
      expect(results.map(wiresOf)).toEqual([["livelock"], [], []]);
      expect(results.map(statuses)).toEqual([
        { stuck: "parked" },
        { patient: "completed" },
        { follows: "completed", slow: "completed" },
      ]);
    });
  });

  it("stop two dispatches that undo each other, though each also writes something new", () => {
    const toggle = (change) =>
      `for (let n = 0; ; n++) { await apply(${change}); await apply({ body: { n, by: dispatch } }); await sleep(10); }`;
    const placing = (removed) =>
      `{ id: "ops/a", placements: [{ scope_id: "ops/b", type: "relates", removed: ${removed} }] }`;
    const repo = withNotes()
      .invocable("adds", toggle(placing(false)))
      .invocable("drops", toggle(placing(true)));
    const result = repo.exits(1, "run", "adds", "drops", "--field", "ops");
    expect(statuses(result)).toEqual({ adds: "parked", drops: "parked" });
    expect(result.trips).toMatchObject([
      { invocables: ["adds", "drops"], message: expect.stringContaining("undid it") },
    ]);
    expect(repo.json("review", result.run.id).findings.length).toBeGreaterThan(10);
  });

  it("stop a program whose reads change only through its own repeated writes", () => {
    const round = ["x", "y"].map(
      (text) => `await ask("scope", { scopes: ["ops"] }); await apply(${JSON.stringify(note(text, "ops"))});`,
    );
    const result = withNotes()
      .invocable("churns", `for (;;) { ${round.join(" ")} }`)
      .exits(1, "run", "churns", "--field", "ops");
    expect([wiresOf(result), result.dispatches[0].commits < 50]).toEqual([["livelock"], true]);
  });

  it.each([
    ["in one burst", `await Promise.all(Array.from({ length: 600 }, () => apply(same)));`],
    ["under fresh ids", `for (let n = 0; n < 600; n++) await apply({ ...same, id: "ops/n" + n, name: "n" + n });`],
    ["between new notes", `for (let n = 0; n < 600; n++) { await apply(same); await apply({ body: { n } }); }`],
    [
      "and removes it each time",
      `for (let n = 0; n < 600; n++) { await apply({ ...same, id: "ops/x" }); await apply({ id: "ops/x", removed: true }); }`,
    ],
  ])("stop within 50 commits a program that writes the same note %s", (_, script) => {
    const result = withNotes()
      .invocable("copies", `const same = ${JSON.stringify(note("The same.", "ops"))}; ${script}`)
      .exits(1, "run", "copies", "--field", "ops");
    expect([wiresOf(result), statuses(result)]).toEqual([["livelock"], { copies: "parked" }]);
    expect(result.dispatches[0].commits).toBeLessThan(50);
  });

  it("stop a program that saves the same note under many names, and keep what it saved", () => {
    const repo = withNotes();
    const script = "for n in $(seq 100); do echo Same. > fields/ops/n$n.md; done";
    const { dispatches, trips } = repo.exits(1, "exec", "--field", "ops", "--", "sh", "-c", script);
    expect([dispatches[0].status, dispatches[0].commits, wiresOf({ trips })]).toEqual(["parked", 24, ["livelock"]]);
    expect(repo.git("diff", "--name-only", "HEAD", dispatches[0].kept).split("\n")).toHaveLength(76);
  });

  it("let bulk work pass: one remark on many notes, bare names, and a flag that is set for each job", () => {
    const script = `for (let n = 0; n < 40; n++) {
      const inOps = { scope_id: "ops", type: "instance" };
      await apply({ id: "ops/busy", body: { text: "Busy." }, placements: [inOps] });
      await apply({ id: "ops/tag" + n, name: "tag" + n, placements: [inOps] });
      await apply({ body: { text: "Who owns this?" }, placements: [inOps, { scope_id: "ops/tag" + n, type: "relates" }] });
      await apply({ id: "ops/busy", removed: true });
    }`;
    expect(withNotes().invocable("bulk", script).json("run", "bulk", "--field", "ops").dispatches[0].commits).toBe(160);
  });

  it.each([
    ["has no ps", "exit 1", "completed"],
    ["tells whole seconds only", 'echo "$P $P $P 00:00:00"', "completed"],
    [
      "shows a child at work in a group of its own",
      'echo "$P 1 $P 0:00.05"; echo "2 $P 2 $(date +%M:%S).00"',
      "completed",
    ],
    ["shows no work", 'echo "$P 1 $P 0:00.05"', "parked"],
  ])("judge a silent program without /proc, where the system %s", (_, ps, status) => {
    const [repo, tools] = [withNotes(settings("{wedge: {seconds: 3}}")), withNotes().at(scratch())];
    tools.write({
      ps: `#!/bin/sh\nP=$(cat "${tools.path("pid")}"); ${ps}\n`,
      "no-proc.cjs": `const fs = require("fs"), { existsSync } = fs;
        fs.existsSync = (path) => !String(path).startsWith("/proc") && existsSync(path);
        require("module").syncBuiltinESMExports();`,
    });
    chmodSync(tools.path("ps"), 0o755);
    Object.assign(repo.env, {
      PATH: `${tools.dir}:${process.env.PATH}`,
      NODE_OPTIONS: `-r ${tools.path("no-proc.cjs")}`,
    });
    const command = ["sh", "-c", `echo $$ > "${tools.path("pid")}"; sleep 6`];
    const { stdout } = repo.run("--json", "exec", "--field", "ops", "--no-confine", "--", ...command);
    expect(JSON.parse(stdout).dispatches[0].status).toBe(status);
  });

  it("do not blame a program for the time in which the engine was suspended", async () => {
    const repo = withNotes(settings("{wedge: {seconds: 4}}")).invocable(
      "steady",
      `for (let n = 0; n < 6; n++) { await apply({ body: { n } }); report(n); await sleep(500); }`,
    );
    const { child, ended } = repo.start("run", "steady", "--field", "ops");
    await soon(() => repo.reportOf("steady"));
    child.kill("SIGSTOP");
    await new Promise((resume) => setTimeout(resume, 5000));
    child.kill("SIGCONT");
    expect((await ended).status).toBe(0);
  });

  it("stop two services that answer each other, and keep them from starting again", async () => {
    const answer = SERVICE(
      `await apply({ body: { text: "Re: " + head + dispatch }, placements: [{ scope_id: "ops", type: "instance" }] });`,
    );
    const repo = withNotes().invocable("ping", answer).invocable("pong", answer);
    const first = watching(repo, "ping", "pong", "--field", "ops");
    expect((await first.next("trip")).trip).toMatchObject({ wire: "livelock", invocables: ["ping", "pong"] });
    expect(statuses(await first.stop())).toEqual({ ping: "parked", pong: "parked" });
    const second = watching(repo, "ping", "--field", "ops");
    expect((await second.next("notice")).message).toContain("ping is not running");
    expect((await second.stop()).dispatches).toEqual([]);
  });

  it.runIf(process.platform === "linux")("tell a wedge from silent work and from waiting", () => {
    const repo = withNotes(settings("{wedge: {seconds: 5}}"))
      .invocable("wedged", "await sleep(1e6);")
      .invocable(
        "computes",
        "for (const end = Date.now() + 8000; Date.now() < end; await sleep(100)) for (const t = Date.now() + 30; Date.now() < t; );",
      )
      .invocable("waits", `await ask("wait", { since: "" });`);
    const result = repo.exits(1, "run", "wedged", "computes", "waits", "--field", "ops");
    expect([wiresOf(result), statuses(result)]).toEqual([
      ["wedge"],
      { wedged: "parked", computes: "completed", waits: "completed" },
    ]);
  });

  it("end a dispatch by the wall clock while its ordinary timeout is paused", () => {
    const repo = withNotes(settings("{wall-clock: {seconds: 3}}"))
      .invocable("child", "await sleep(200);")
      .invocable(
        "parent",
        `for (;;) await ask("await", { dispatches: [(await ask("dispatch", { invocable: "child" })).result.dispatch] });`,
        "timeout_ms: 2500",
      );
    const result = repo.exits(1, "run", "parent", "--field", "ops");
    expect([result.trips[0].wire, result.dispatches[0].status]).toEqual(["wall-clock", "parked"]);
  });

  it("park a dispatch that goes on asking after the budget is spent", async () => {
    const server = createServer((_, response) => response.writeHead(500).end());
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void server.close());
    const repo = withNotes({ "fieldwork.yaml": "format: 1\nbudget: {tokens: 1}\n" })
      .invocable("insists", `for (let n = 0; ; n++) { await ask("complete", { prompt: "Try " + n }); await sleep(5); }`)
      .invocable("heeds", `report(await ask("complete", { prompt: "Once" }));`);

    Object.assign(repo.env, {
      FIELDWORK_MODEL: "openai:any",
      OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
      OPENAI_API_KEY: "none",
    });
    const result = repo.exits(1, "run", "insists", "heeds", "--field", "ops");
    expect(repo.reportOf("heeds").error.code).toBe("BUDGET_EXCEEDED");
    expect([wiresOf(result), statuses(result)]).toEqual([["spending"], { insists: "parked", heeds: "completed" }]);
  });
});

describe("code drift", () => {
  it("binds both identities, raises the binder's threshold, and needs a restart and a discharge", async () => {
    const repo = withNotes({ "scripts/rules.mjs": "export const LIMIT = 1;\n" }).invocable(
      "service",
      `await import("./rules.mjs"); ${SERVICE("")}`,
    );
    const decision = ({ run }) => run.decisions.findLast((each) => each.decision === "binding threshold");
    const first = watching(repo, "service", "binder", "--field", "ops");
    await first.next("settled");
    repo.write({ "scripts/rules.mjs": "export const LIMIT = 2;\n" });
    const { trip } = await first.next("trip");
    expect(trip).toMatchObject({
      wire: "code-drift",
      loaded: expect.stringMatching(/^sha256:/),
      message: expect.stringContaining("scripts/rules.mjs"),
    });
    expect(trip.source).not.toBe(trip.loaded);
    for (const identity of [trip.loaded, trip.source])
      expect(repo.git("show", `fieldwork/ledger:${trip.report}`)).toContain(`\`${identity}\``);
    repo.write({ "fields/ops/a.md": "Alpha, edited.\n" });
    const raised = (await first.next("decision")).decision;
    expect(raised).toMatchObject({ decision: "binding threshold", mode: "lowered", factors: [{ trip: trip.id }] });
    expect(raised.effective).toBeGreaterThan(raised.base);

    expect(repo.json("trips", "dismiss", trip.id).confidence).toBe(0.7);
    expect(repo.exits(3, "trips", "discharge", trip.id).error.message).toContain("still trips");
    expect(statuses(await first.stop()).service).toBe("completed");
    const second = watching(repo, "service", "binder", "--field", "ops");
    await second.next("settled");
    expect(decision(repo.json("run", "binder", "--field", "ops")).effective).toBe(raised.effective);
    repo.json("trips", "discharge", trip.id);
    repo.write({ "fields/ops/a.md": "Alpha, edited again.\n" });
    expect((await second.next("decision")).decision).toMatchObject({ mode: "nominal", effective: raised.base });
    expect((await second.stop()).trips).toEqual([]);
  });

  it("binds no pair in tension when the sentinel has to wait its turn", () => {
    const kept = (days: number): string => `Audit logs are kept for ${days} days.\n`;
    const repo = withNotes({ "fields/ops/short.md": kept(30), "fields/ops/long.md": kept(90) });
    tripped(repo);
    const { run } = repo.json("run", "triad", "--field", "ops");
    expect(run.decisions.filter(({ decision }) => /parallel/.test(decision))).toMatchObject([
      { base: 3, effective: 2 },
    ]);
    expect(repo.json("review", run.id).findings.map(({ kind }) => kind)).toEqual(["tension"]);
  });

  it("lowers the number of bindings, and never that of tensions", () => {
    const repo = withNotes({ "fields/ops/new.md": "# New here\n\nRead our data retention policy first.\n" });
    repo.json("import", join(PROJECT, "fields/handbook"), "--field", "ops/handbook");
    const commits = () =>
      repo.json("run", "binder", "sentinel", "--field", "ops").dispatches.map((each) => each.commits);
    const [bindings, tensions] = commits();
    tripped(repo);
    const lowered = commits();
    expect(tensions).toBeGreaterThan(0);
    expect([lowered[0] < bindings, lowered[1]]).toEqual([true, tensions]);
  });

  it("sees the engine change under a run", () => {
    const home = scratch();
    cpSync(dirname(BIN), join(home, "dist"), { recursive: true });
    symlinkSync(join(PROJECT, "node_modules"), join(home, "node_modules"));
    const engine = join(home, "dist/fieldwork.cjs");
    const repo = withNotes().invocable(
      "upgrades",
      `fs.appendFileSync(${JSON.stringify(engine)}, "// A newer version.\\n");`,
    );
    const { trips } = JSON.parse(
      repo.exec(process.execPath, [engine, "run", "upgrades", "--field", "ops", "--json"]).stdout,
    );
    expect(trips).toMatchObject([
      { wire: "code-drift", fields: [], message: expect.stringContaining("The engine is running") },
    ]);
    expect(repo.json("trips", "discharge", "last").confidence).toBe(1);
  });
});

describe("the audit", () => {
  it.each([[[]], [["--object-format=sha256"]]])(
    "reads the run back from git, and so sees git lose a write (init %j)",
    (options) => {
      const repo = repository(...options)
        .commit({ "fieldwork.yaml": "format: 1\n", "fields/ops/a.md": "Alpha.\n" })
        .withProposer();
      const healthy = repo.propose("ops", note("One.", "ops"), note("Two.", "ops"));
      expect(repo.json("review", healthy).run.dispatches[0].turns).toEqual({
        requests: 2,
        replies: 2,
        unanswered: 0,
        writes: 2,
      });
      const real = repo.exec("sh", ["-c", "command -v git"]).stdout.trim();
      const shim = repo.at(scratch());
      const withGit = (fault) => {
        shim.write({
          git: `#!/bin/sh
case " $* " in *" update-ref "*--stdin*) ;; *) exec ${real} "$@";; esac
moves=$(cat); set -- $moves
case "$2" in refs/heads/fieldwork/dispatch/*) ${fault};; esac
echo "$moves" | ${real} update-ref --stdin
`,
        });
        chmodSync(shim.path("git"), 0o755);
        const faulty = repo.at(".");
        faulty.env.PATH = `${shim.dir}:${process.env.PATH}`;
        return faulty.exits(1, "run", "proposer", "--field", "ops");
      };
      const behind = withGit(`exec ${real} update-ref "$2" "$(${real} rev-parse -q --verify "$3~1" || echo "$3")"`);
      expect(behind.trips).toMatchObject([
        {
          wire: "turn-conservation",
          message: expect.stringContaining("2 writes acknowledged, but its branch holds 1"),
        },
      ]);
      expect(repo.exits(3, "trips", "discharge", "last").error.message).toContain("still trips");
      repo.json("trips", "discharge", "last", "--rerun");
      expect(wiresOf(withGit("exit 0"))).toEqual(["ledger-closure"]);
    },
  );

  it("accepts only what was reviewed", () => {
    const repo = withNotes().withProposer();
    const run = repo.propose("ops", note("One.", "ops"));
    repo.json("review", run);
    commitTo(repo, `fieldwork/run/${run}`, { "fields/ops/unseen.md": "Nobody read this.\n" });
    expect(repo.exits(3, "accept", run, "--attended").error.message).toContain("has since moved");
    repo.exits(3, "trips", "discharge", "last");
    repo.json("review", run);
    repo.exits(3, "accept", run, "--attended");
    repo.json("trips", "discharge", "last");
    expect(repo.json("accept", run).accepted).toHaveLength(2);
  });

  it.each(["dispatch/ID-proposer", "run/ID"])(
    "sees a commit on %s under the name of a dispatch that did not make it",
    (branch) => {
      const repo = withNotes().withProposer();
      const run = repo.propose("ops", note("One.", "ops"));
      commitTo(
        repo,
        `fieldwork/${branch.replace("ID", run)}`,
        { "fields/ops/x.md": "X.\n" },
        `Add x\n\nDispatch: ${run}-proposer\nRun: ${run}\n`,
      );
      repo.exits(3, "accept", run);
      expect(wiresOf(repo.json("trips"))).toEqual(["provenance"]);
    },
  );

  it("trips on a state that it does not know, and on a run that never ended, but not on a typo", () => {
    const repo = withNotes().withProposer();
    repo.write({ "fields/ops/typo.md": "---\nrelates: [nowhere]\n---\n" });
    expect(repo.exits(1, "check")).toMatchObject({ problems: [{ code: "broken-placement" }], trips: [] });
    const run = repo.delete("fields/ops/typo.md").propose("ops", note("One.", "ops"));
    const mark = (status) => editRecord(repo, run, (text) => text.replace(/^status: \w+/m, `status: ${status}`));
    mark("suspended");
    repo.exits(3, "accept", run);
    expect(repo.json("trips").trips).toMatchObject([
      { wire: "alphabet", message: expect.stringContaining('"suspended"') },
    ]);
    repo.exits(3, "trips", "discharge", "last");
    mark("running");
    repo.json("trips", "discharge", "last");
    expect(wiresOf(repo.exits(1, "check"))).toEqual(["ledger-closure"]);
    repo.json("doctor", "--fix");
    repo.json("trips", "discharge", "last");

    commitTo(repo, "fieldwork/ledger", {
      "fields/tripwires/x.md": "---\nrecord: pardoned\n---\n",
      "fields/tripwires/y.md": "---\nrecord: discharged\ntrip: none\nat: now\nby: me\n---\n",
    });
    const found = repo.exits(1, "check");
    expect(wiresOf(found)).toEqual(["alphabet", "append-only"]);
    for (const { id } of found.trips) repo.json("trips", "overrule", id, "--reason", "A newer version wrote it.");
    expect(repo.json("check").trips).toEqual([]);
  });

  it("refuses a commit that edits a report, whatever is ruled", () => {
    const { repo, trip } = tripped();
    repo.json("trips", "overrule", trip.id, "--reason", "It retries on purpose.");
    repo.json("hooks", "install");
    // Version 0.1 brought a run's record and reports into the branch.
    repo.git("checkout", "fieldwork/ledger", "--", "fields/runs", trip.report);
    repo.commit();
    repo.write({ [trip.report]: repo.read(trip.report).replace("origin: genuine", "origin: induced") });
    expect(repo.exec("git", ["commit", "-am", "Soften it"]).stderr).toContain("is changed in the next commit");
    repo.json("trips", "overrule", "last", "--reason", "Let me.");
    expect(repo.exec("git", ["commit", "-am", "Soften it"]).status).toBe(1);
    repo.git("checkout", ".");
    repo.git("revert", "-m1", "--no-edit", "HEAD");
    expect([repo.exists(trip.report), repo.json("check", "--range", "HEAD~1..HEAD").trips]).toEqual([false, []]);
  });
});

describe("a credential", () => {
  it("is refused to a dispatch, and reaches no commit", () => {
    const repo = withNotes().invocable(
      "leaks",
      `const add = (text) => apply({ body: { text }, placements: [{ scope_id: "ops", type: "instance" }] });
      const token = process.env.GIVEN;
      report([await add("Use " + token), await add("Use " + token), await add("Say " + process.env.DB_PASSWORD), await add("Fine.")].map(({ error }) => error?.code));
      console.log(token);`,
    );
    Object.assign(repo.env, { GIVEN: TOKEN, DB_PASSWORD: "correct horse battery" });
    const result = repo.exits(1, "run", "leaks", "--field", "ops", "--env", "GIVEN", "--env", "DB_PASSWORD");
    expect(repo.reportOf("leaks")).toEqual(["POLICY_VIOLATION", "POLICY_VIOLATION", "POLICY_VIOLATION", null]);
    expect(wiresOf(result)).toEqual(["credential", "credential"]);
    repo.env.TMPDIR = scratch();
    const saved = repo.exits(
      1,
      "exec",
      "--field",
      "hr",
      "--env",
      "GIVEN",
      "--",
      "sh",
      "-c",
      'echo "$GIVEN" > fields/hr/key.md; echo "$GIVEN" > .env; echo Fine. > fields/hr/ok.md',
    );
    expect([wiresOf(saved), saved.dispatches[0].commits]).toEqual([["credential"], 1]);
    for (const secret of [TOKEN.slice(4, 20), "correct horse"]) expect(isCommitted(repo, secret)).toBe(false);
  });

  it("stops a person's commit once, with a report that git ignores, and stays out of snapshots", () => {
    const repo = withNotes();
    repo.json("hooks", "install");
    repo
      .write({ "fields/ops/key.md": `# Keys\r\n\r\nUse ${TOKEN}.\r\n`, "fields/ops/b.md": "Beta, edited.\n" })
      .git("add", ".");
    for (const _ of [1, 2])
      expect(repo.exec("git", ["commit", "-m", "Add"])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("fields/ops/key.md:3:1: error"),
      });
    const { trips } = repo.exits(1, "check", "--staged");
    expect(repo.exec("cat", [trips[0].copy]).stdout.trim()).toBe(
      repo.git("show", `fieldwork/ledger:${trips[0].report}`),
    );
    expect(repo.git("status", "--porcelain")).not.toContain(".fieldwork");
    expect(repo.git("show", `refs/fieldwork/frozen/${trips[0].id}:fields/ops/b.md`)).toBe("Beta, edited.");
    expect(repo.exits(1, "run", "binder", "--field", "ops").trips).toMatchObject([{ id: trips[0].id }]);
    repo.exits(3, "add", "ops", `Also ${TOKEN}`);
    expect([repo.json("trips").trips.length, isCommitted(repo, TOKEN)]).toEqual([1, false]);

    repo.write({ "fields/ops/key.md": "Ask the vault.\n" }).exits(3, "trips", "discharge", "last");
    repo.git("commit", "-am", "Add");
    expect(repo.json("trips", "discharge", "last").confidence).toBe(1);
  });

  it("reaches the ledger neither in a file's name nor in a reason", () => {
    const [repo, key] = [withNotes().withProposer(), ["AKIA", "Q7XW2M4NP5RT6VYB"].join("")];
    repo.exits(3, "add", "ops", `Use ${key} for deploys`);
    repo.json("reject", repo.propose("ops", note("One.", "ops")), "--why", `${key} is in it`);
    expect([isCommitted(repo, key), isCommitted(repo, key.toLowerCase()), repo.json("runs").runs[0].status]).toEqual([
      false,
      false,
      "rejected",
    ]);
  });

  it("counts in a range although a later commit removes it", () => {
    const repo = withNotes().commit({ "fields/ops/key.md": TOKEN }).delete("fields/ops/key.md").commit();
    expect(repo.exits(1, "check", "--range", "HEAD~2..HEAD").problems).toMatchObject([
      { code: "credential", hint: expect.stringContaining("rebase") },
    ]);
    repo.delete(".git/fieldwork").exits(3, "trips", "discharge", "last");
    expect(repo.json("trips").confidence).toBe(0.7);
    repo.git("reset", "-q", "--hard", "HEAD~2");
    repo.json("trips", "discharge", "last");
  });

  it("passes once a person has ruled it harmless, and may then be quoted", () => {
    const repo = withNotes().withProposer();
    repo.exits(3, "add", "ops", `An example: ${TOKEN}`);
    repo.json("trips", "overrule", "last", "--reason", "It is an example.");
    repo.json("add", "ops", `An example: ${TOKEN}`);
    repo.exits(3, "add", "ops", `Another: ${TOKEN}x`);
    repo.clone("--single-branch").propose("ops", note(`It says ${TOKEN}`, "ops"));
  });
});

describe("a user's wire", () => {
  const definition = (more = "") => `---
executable: [node, scripts/no-todo.mjs]
invariant: No note holds a TODO.
limits: It reads English only.
incidents: {a TODO: {fields/ops/x.md: TODO later}}
controls: {a plain note: {fields/ops/x.md: Done}}
${more}---
`;
  const script = (more = "") => `import fs from "node:fs";
    ${more}
    for (const { path, after } of JSON.parse(fs.readFileSync(0, "utf8")).files) {
      if (after?.includes("BOOM")) throw new Error("Out of cheese");
      if (after?.includes("TODO")) console.log(JSON.stringify({ message: "It has a TODO.", file: path }));
    }`;
  const withWire = (code = script(), more = "") =>
    withNotes({ "fields/wires/no-todo.md": definition(more), "scripts/no-todo.mjs": code });
  const stage = (repo, text) => repo.write({ "fields/ops/a.md": text }).git("add", "fields");

  it("runs unasked only as it was calibrated, at commits and after runs", () => {
    const ran = join(scratch(), "ran");
    const repo = withWire(script(`fs.writeFileSync(${JSON.stringify(ran)}, "");`)).withProposer();
    stage(repo, "TODO\n");
    expect(repo.json("check", "--staged").notices).toEqual([expect.stringContaining("did not run")]);
    expect(repo.json("wires").wires.at(-1)).toMatchObject({ name: "no-todo", armed: false });
    expect(repo.exec("test", ["-e", ran]).status).toBe(1);
    repo.json("wires", "calibrate");
    expect(repo.exits(1, "check", "--staged")).toMatchObject({
      problems: [{ code: "no-todo", file: "fields/ops/a.md" }],
      trips: [{ stop_line: "custom" }],
    });
    repo.exits(3, "trips", "discharge", "last");
    stage(repo, "Alpha.\n");
    repo.json("trips", "discharge", "last");
    expect(repo.json("wires").wires.at(-1)).toMatchObject({ armed: true, incidents: 2 });

    expect(() => repo.propose("ops", note("TODO soon", "ops"))).toThrow('"wire":"no-todo"');
    repo.exits(3, "accept", "last", "--attended");
    repo.write({ "scripts/no-todo.mjs": script() });
    stage(repo, "TODO\n");
    expect(repo.json("check", "--staged").notices).toHaveLength(1);
    expect(repo.exits(3, "trips", "discharge", "last", "--rerun").error.message).toContain("not armed");
  });

  it("stays armed when its trip on a run is closed, and keeps that run as a case", () => {
    const repo = withWire(script());
    const append = (text) => ["--", "sh", "-c", `echo ${text} >> fields/ops/a.md`];
    repo.json("wires", "calibrate");
    repo.exits(1, "exec", "--field", "ops", ...append("TODO"));
    repo.json("trips", "discharge", "last", "--rerun", ...append("Done"));
    expect(repo.json("wires", "calibrate").wires.at(-1)).toMatchObject({ armed: true, incidents: 2 });
  });

  it("does not run unasked once code beside it has changed, which it may load in any way", () => {
    const repo = withNotes({
      "fields/wires/no-todo.md": definition().replace("[node, scripts/no-todo.mjs]", "[sh, wires/check]"),
      "wires/check": ". wires/rules\n",
      "wires/rules": `if grep -q TODO; then echo '{"message": "It has a TODO."}'; fi\n`,
    });
    repo.json("wires", "calibrate");
    stage(repo.commit({ "wires/README.md": "Prose is no code.\n" }), "Fine.\n");
    expect(repo.json("check", "--staged").notices).toBeUndefined();
    stage(repo.commit({ "wires/rules": "touch ran\n" }), "Still fine.\n");
    expect(repo.json("check", "--staged").notices).toEqual([expect.stringContaining("did not run")]);
    expect(repo.exists("ran")).toBe(false);
  });

  it.each([
    ["is silent on the incident", ""],
    ["trips on the healthy control", `console.log('{"message": "Always."}');`],
    ["could not be evaluated", "process.exit(4);"],
  ])("is not armed if it %s", (fault, code) => {
    const repo = withWire(code);
    expect(repo.exits(1, "wires", "calibrate").wires.at(-1)).toMatchObject({
      armed: false,
      faults: [expect.stringContaining(fault)],
    });
    stage(repo, "TODO\n");
    expect(repo.json("check", "--staged").trips).toEqual([]);
  });

  it("is itself a finding when it throws, and cannot reach the repository through a hook's GIT_DIR", () => {
    const elsewhere = JSON.stringify(scratch());
    const repo = withWire(
      script(
        `(await import("node:child_process")).execSync("git init -q --bare . && git config fieldwork.touched yes", { cwd: ${elsewhere} });`,
      ),
    );
    repo.json("wires", "calibrate");
    repo.json("hooks", "install");
    stage(repo, "BOOM\n");
    const config = repo.read(".git/config");
    const { status, stderr } = repo.exec("git", [`--git-dir=${repo.path(".git")}`, "commit", "-m", "Edit"]);
    expect([status, stderr]).toEqual([0, expect.stringContaining("Out of cheese")]);
    expect(repo.read(".git/config")).toBe(config);
    expect(repo.json("trips")).toMatchObject({
      trips: [{ wire: "no-todo", rung: "record", status: "open" }],
      confidence: 0.9,
    });
  });

  it("gives an error with its line when it is mistyped", () => {
    const { problems, trips } = withWire(script(), "rung: stop\n").exits(1, "check");
    expect([problems, trips]).toMatchObject([[{ code: "invalid-wire", file: "fields/wires/no-todo.md", line: 7 }], []]);
  });
});

it("replays a trace as people save it, names a bad line, and records nothing", () => {
  const repo = withNotes();
  const steps = [
    '{"action": {"tool": "ls", "in": "."}, "observation": null}',
    "",
    '{"action": {"in": ".", "tool": "ls"}, "observation": null}',
  ];
  repo.write({
    "loop.jsonl": `\uFEFF${[...steps, steps[0]].join("\r\n")}`,
    "short.jsonl": steps.join("\n"),
    "bad.jsonl": `${steps[0]}\n{"act`,
  });
  expect(repo.exits(1, "wires", "replay", "loop.jsonl").trips).toMatchObject([{ wire: "livelock", step: 3, line: 4 }]);
  expect(repo.json("wires", "replay", "short.jsonl").trips).toEqual([]);
  expect(repo.exits(3, "wires", "replay", "bad.jsonl").error.line).toBe(2);
  expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
});
