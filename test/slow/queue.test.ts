import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { served } from "../support/patterns.ts";
import { BIN, note, scratch, workspace } from "../support/sandbox.ts";
import { LEDGER } from "../support/team.ts";
import { commitTo, isCommitted, RUNAWAY } from "../support/trips.ts";
import { addedBy, site, startWorker, summariser, until } from "../support/workers.ts";

const BOTH = ["On ops/backups", "On ops/logs"];

describe("a queued run", () => {
  it("splits a large field, and comes back as the run that one machine would have made", async (context) => {
    const word = (n: number) =>
      [...String(n)].map((digit) => "ba ke di fo gu ha je ki lo mu".split(" ")[+digit]).join("");
    const filler = Array.from({ length: 400 }, (_, n) => [
      `fields/ops/n${n}.md`,
      `Saw ${word(n)} near ${word(n + 500)}.\n`,
    ]);
    const { ann, remote, worker, queue, queued } = await site(context, (own) =>
      own.commit({
        ...Object.fromEntries(filler),
        // It is no part of the triad, here as on one machine.
        "fields/invocables/sentinel.md": "---\nexecutable: ['false']\n---\n",
        "fields/ops/a-logs.md": "Audit logs are kept for 30 days.\n",
        "fields/ops/n2-backups.md": "Backups are kept for 7 days.\n",
        "fields/ops/queue.md": "We will use Redis for the job queue.\n",
        "fields/ops/z-logs.md": "Audit logs are kept for 90 days.\n",
      }),
    );
    const workers = await Promise.all([worker(), worker(), worker()]);
    const untouched = [ann, workers[0].clone].map((clone) => clone.checkout());
    const { stdout, stderr, status } = await ann.start("--json", "run", "triad", "--field", "ops", ...queue).ended;
    expect(status, stdout + stderr).toBe(0);
    const { run, dispatches } = JSON.parse(stdout);
    expect(dispatches.map(({ invocable, part }) => `${invocable} ${part}`)).toEqual([
      "questioner 1",
      "binder 1",
      "sentinel 1",
      "binder 2",
      "sentinel 2",
      "binder 3",
      "sentinel 3",
    ]);
    expect(new Set(dispatches.map(({ worker }) => worker)).size).toBeGreaterThan(1);
    expect([ann, workers[0].clone].map((clone) => clone.checkout())).toEqual(untouched);
    expect(ann.json("runs").runs).toMatchObject([{ id: run.id, status: "open", outcome: "completed" }]);

    const { findings } = ann.json("review", run.id);
    const local = ann.json("review", ann.json("run", "triad", "--field", "ops").run.id).findings;
    expect(findings.map(({ id }) => id)).toEqual(local.map(({ id }) => id));
    const tensions = findings.filter(({ kind }) => kind === "tension");
    expect(tensions.map(({ evidence }) => evidence.map(({ id }) => id).sort())).toContainEqual([
      "ops/a-logs",
      "ops/z-logs",
    ]);
    ann.expectPlainMerges(run.branch);
    for (const { branch, commits } of dispatches) {
      expect(remote.git("rev-parse", branch)).toBe(ann.git("rev-parse", branch));
      expect(ann.git("rev-list", "--count", "--first-parent", "--no-merges", `main..${branch}`)).toBe(String(commits));
      if (commits > 0) expect(ann.json("check", "--at", branch).problems).toEqual([]);
    }
    expect(ann.json("diff", "main", run.id).placements.added.length).toBeGreaterThan(tensions.length);
    expect(ann.json("pr", run.id).branch).toBe(run.branch);
    expect(ann.json("accept", run.id)).toMatchObject({ mode: "merge", accepted: findings.map(({ number }) => number) });
    expect(ann.json("tensions").tensions).toHaveLength(tensions.length);
    expect(ann.git("log", "--format=", "--name-only")).not.toContain(".json");

    await until(() => queued() === "");
    const ends = await Promise.all(workers.map(({ stop }) => stop()));
    expect(ends.map((end) => [end.status, end.stderr])).toEqual(Array(3).fill([0, ""]));
    expect(stdout + stderr + ends.map((end) => end.stdout)).not.toContain("sesame");
    expect(isCommitted(remote, "sesame")).toBe(false);
  });

  it("keeps out a part that breaks a rule together with another, and remembers a rejection", async (context) => {
    const named = JSON.stringify({ name: "summary", ...note("The one summary.", "ops") });
    const { ann, queue } = await site(context, (own) =>
      own.write({ "fields/ops/logs.md": "Logs rotate.\n" }).invocable("namer", `await apply(${named});`, "split: true"),
    );
    // One machine is enough to try it out.
    await startWorker(ann, ...queue);
    // The worker's is `lexical`, which is no reason to refuse the default.
    ann.env.FIELDWORK_MODEL = "local";
    const { run, dispatches } = await served(ann, 1, "run", "namer", "--field", "ops", "--parts", "2", ...queue);
    expect(dispatches).toMatchObject([
      { status: "completed" },
      { status: "failed", reason: expect.stringMatching(/clashes.*summary/) },
    ]);
    expect(addedBy(ann, run.id)).toEqual(["The one summary."]);
    expect(addedBy(ann, dispatches[1].id)).toEqual(["The one summary."]);
    ann.json("reject", run.id);
    const again = await served(ann, 0, "run", "namer", "--field", "ops", ...queue);
    expect(again.dispatches).toMatchObject([{ commits: 0, rejected_before: 1 }]);
  });

  it("holds a stop-line on every worker", async (context) => {
    const { ann, worker, queue, remote } = await site(context, (own) => own.invocable("loop", RUNAWAY));
    const loop = ["run", "loop", "--field", "ops", ...queue];
    // An order that was queued before the trip, and that reaches another worker after it.
    const early = ann.json(...loop, "--detach").run.id;
    const order = `refs/heads/fieldwork/queue/${early}/order`;
    const ordered = remote.git("rev-parse", order);
    remote.git("update-ref", "-d", order);
    const first = await worker();
    const { run, dispatches, trips } = await served(ann, 1, ...loop);
    expect([dispatches, trips]).toMatchObject([
      [{ status: "parked", commits: 1 }],
      [{ wire: "livelock", status: "open" }],
    ]);
    expect(ann.git("show", `fieldwork/ledger:${trips[0].report}`)).toBe(
      remote.git("show", `fieldwork/ledger:${trips[0].report}`),
    );
    await first.stop();

    remote.git("update-ref", order, ordered);
    const second = await worker();
    expect((await served(ann, 1, "collect", early, ...queue)).dispatches).toMatchObject([
      {
        status: "failed",
        commits: 0,
        worker: second.id,
        reason: expect.stringContaining(`blocked by the trip ${trips[0].id}`),
      },
    ]);
    expect(ann.exits(3, ...loop).error.trips).toEqual([trips[0].id]);
    expect(ann.exits(3, "accept", run.id, "--attended").error.trips).toEqual([trips[0].id]);

    // Nor does deleting the ledger lift it, and the worker says what its operator can do.
    remote.git("update-ref", "-d", "refs/heads/fieldwork/ledger");
    remote.clone().json(...loop, "--detach");
    await until(() => second.told("notice").some(({ message }) => /replaced.*delete .*workers.1 /.test(message)));
  });
});

describe("a run that waits in the queue", () => {
  it("is collected although its branch begins with its record, as in version 0.1", async (context) => {
    const work = summariser();
    const { ann, worker, queue } = await site(context, work.add);
    const { run } = ann.json("run", "summarise", "--field", "ops", "--detach", ...queue);
    ann.git("branch", "-f", run.branch, `refs/fieldwork/running/${run.id}`);
    ann.git("update-ref", "-d", `refs/fieldwork/running/${run.id}`);
    await worker();
    expect((await ann.start("collect", ...queue).ended).status).toBe(0);
    expect([addedBy(ann, run.id).length, ann.git("for-each-ref", "refs/fieldwork/running")]).toEqual([2, ""]);
  });

  it("is not closed by a sync that finds its record before its work, and goes with its branch", async (context) => {
    const work = summariser();
    const { ann, remote, queue } = await site(context, work.add);
    const { run } = ann.json("run", "summarise", "--field", "ops", "--detach", ...queue);
    const path = `fields/runs/${run.id.slice(0, 4)}-${run.id.slice(4, 6)}/${run.id}`;
    const record = ann.git("show", `refs/fieldwork/running/${run.id}:${path}.md`);
    commitTo(remote, LEDGER, { [`${path}-0.md`]: `${record.replace("status: running", "status: completed")}\n` });
    for (const _ of [1, 2]) expect(ann.json("sync")).toMatchObject({ pushed: [], held: [{ reason: "running" }] });
    ann.git("branch", "-D", run.branch);
    ann.json("sync");
    expect([ann.json("runs").runs, ann.git("for-each-ref", "refs/fieldwork/running")]).toEqual([[], ""]);
  });
});

describe("when something fails", () => {
  it("takes over from a killed worker, and from a stalled one that wakes, and counts the work once", async (context) => {
    const work = summariser();
    const { ann, remote, worker, queue, queued } = await site(context, work.add);
    work.hold(1);
    const { run } = ann.json("run", "summarise", "--field", "ops", "--detach", ...queue);
    // Nobody waits for the lease of a worker that is dead.
    const killed = await worker("--lease", "86400");
    await until(() => work.attempts().length === 1);
    killed.child.kill("SIGKILL");

    // This one is stopped at the last moment: it has seen that its part is wanted, and is about to push it.
    const [hooks, clone] = [scratch(), remote.clone()];
    const hook = `#!/bin/sh\ntouch "${hooks}/pushing"\nwhile [ -e "${hooks}/pushing" ]; do sleep 0.1; done\n`;
    writeFileSync(join(hooks, "pre-push"), hook, { mode: 0o755 });
    clone.git("config", "core.hooksPath", hooks);
    work.release(1);
    const stalled = await startWorker(clone, "--lease", "3", ...queue);
    await until(() => readdirSync(hooks).includes("pushing"));
    stalled.child.kill("SIGSTOP");

    // It starts in the killed worker's clone, with the half-done run and the locks that lie there.
    for (const file of ["config", "index", "refs/heads/fieldwork/ledger", `refs/heads/${run.branch}`])
      killed.clone.write({ [`.fieldwork/workers/1/.git/${file}.lock`]: "" });
    const last = await startWorker(killed.clone, "--lease", "3", ...queue);
    const { dispatches } = await served(ann, 0, "collect", run.id, ...queue);
    expect(dispatches).toMatchObject([{ status: "completed", commits: 2, worker: last.id }]);
    const tip = remote.git("rev-parse", run.branch);
    for (const file of ["pre-push", "pushing"]) rmSync(join(hooks, file));
    stalled.child.kill("SIGCONT");
    await until(() => stalled.told("delivered").length + stalled.told("unwanted").length > 0 && queued() === "");
    expect([work.attempts(), remote.git("rev-parse", run.branch)]).toEqual([["1", "1", "1"], tip]);
    expect(addedBy(ann, run.id)).toEqual(BOTH);
  });

  it("loses no finished part when Redis restarts empty and nobody is waiting", async (context) => {
    const work = summariser();
    const { ann, worker, queue, queued, redis } = await site(context, work.add);
    work.hold(2);
    const first = await worker();
    const waiting = ann.start("run", "summarise", "--field", "ops", "--parts", "2", ...queue);
    await until(() => work.attempts().length === 2);
    waiting.child.kill("SIGINT");
    expect(await waiting.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("stays queued") });
    await redis.stop();
    // A worker that is told to stop hands in no half of a part, and does not wait for Redis.
    expect((await first.stop()).status).toBe(0);
    expect(queued()).toBe("1\norder");
    expect(ann.exits(1, "collect").error).toMatchObject({
      missing: [2],
      message: expect.stringMatching(/with 1 of 2 parts done\.$/),
      hint: expect.stringMatching(/fieldwork worker.*collect \S+ --queue.*collect \S+ --cancel/s),
    });
    expect(ann.json("doctor", "--fix").checks).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("is queued") }),
    );

    await redis.start();
    const second = await worker();
    await until(() => work.attempts().length === 3);
    await redis.stop();
    work.release(2);
    await until(() => second.told("closed").length);
    const { run } = ann.json("collect");
    expect([work.attempts(), addedBy(ann, run.id)]).toEqual([["1", "2", "2"], BOTH]);

    await redis.start();
    expect((await served(ann, 0, "run", "summarise", "--field", "ops", ...queue)).dispatches).toMatchObject([
      { worker: second.id },
    ]);
  });

  it("keeps a finished part while the remote refuses it, and ends a part that is cancelled", async (context) => {
    const work = summariser();
    const { ann, remote, worker, queue, queued } = await site(context, work.add);
    const summarise = ["run", "summarise", "--field", "ops", ...queue];
    ann.json(...summarise, "--detach");
    // What is left of a run whose order was withdrawn.
    remote.git("update-ref", "refs/heads/fieldwork/queue/20200101-aaaaaa/2", "main");
    const hook = remote.path("hooks/pre-receive");
    writeFileSync(hook, "#!/bin/sh\necho The disk is full.\nexit 1\n", { mode: 0o755 });
    const only = await worker("--lease", "4");
    await until(() => only.told("notice").some(({ message }) => message.includes("The disk is full")));
    rmSync(hook);
    await served(ann, 0, "collect", ...queue);
    expect(work.attempts()).toEqual(["1"]);

    work.hold(2);
    const { run } = ann.json(...summarise, "--parts", "2", "--detach");
    await until(() => work.attempts().includes("2") && queued() === "1\norder");
    expect(ann.exits(1, "collect", run.id, "--cancel").dispatches).toMatchObject([
      { status: "completed" },
      { status: "failed", reason: expect.stringContaining("cancelled") },
    ]);
    expect(ann.run("collect", run.id).stdout).toMatch(/part 2 +cancelled +0 commits/);
    await until(() => only.told("unwanted").some((event) => event.run === run.id && event.part === 2));
    expect([addedBy(ann, run.id), queued()]).toEqual([["On ops/backups"], ""]);
  });

  it("notices workers that have another remote or another database, and a Redis that refuses", async (context) => {
    const { ann, remote, queue, redis } = await site(context);
    redis.cli("config", "set", "maxmemory-policy", "volatile-lru");
    await startWorker(remote.clone().clone(), ...queue);
    const { stdout, stderr } = await ann.start("--json", "run", "triad", "--field", "ops", ...queue).ended;
    expect(stdout).toContain("another remote than origin");
    expect(stderr).not.toContain("Eviction");
    const elsewhere = () => ann.exits(1, "collect", "--wait", "0", "--queue", `${redis.url}/1`).error.message;
    expect(elsewhere()).toContain("No worker");
    redis.cli("acl", "setuser", "default", "-client|list");
    expect(elsewhere()).toContain("No worker");
    redis.cli("acl", "setuser", "default", "-@scripting");
    expect(elsewhere()).toContain("refused: NOPERM");
  });

  it("says when no worker or no Redis answers, and never shows the password", async (context) => {
    const { ann, queue, queued, redis } = await site(context);
    const triad = ["run", "triad", "--field", "ops"];
    const errors = [
      ann.exits(2, ...triad, "--queue", redis.url.replace("%2F", "/")),
      ann.exits(2, ...triad, `--qeueu=${redis.url}`),
      ann.exits(2, "worker", redis.url),
      ann.exits(1, ...triad, "--queue", redis.url.replace("sesame", "sesame2")),
      ann.exits(1, ...triad, "--queue", `${redis.url}/99`),
      ann.exits(2, "run", "binder", "--field", "ops", "--parts", "2", ...queue),
      ann.exits(2, ...triad, "--detach"),
    ];
    expect(queued()).toBe("");
    errors.push(ann.exits(1, ...triad, "--wait", "0", ...queue));
    expect(queued()).toBe("order");
    await redis.stop();
    errors.push(ann.exits(1, ...triad, ...queue), ann.exits(1, "worker", ...queue));
    expect(errors.map(({ error }) => error.message)).toEqual(
      [
        /not a redis:\/\/ or rediss:\/\/ URL/,
        /Unknown option/,
        /Too many arguments/,
        /refused: WRONGPASS/,
        /refused: ERR DB index/,
        /binder needs the whole field/,
        /only with --queue/,
        /No worker for this repository .* stays queued/,
        /No Redis answers at redis:\/\/127.0.0.1:\d+: .*ECONNREFUSED/,
        /No Redis answers/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(JSON.stringify(errors)).not.toContain("sesame");
  });
});

it("loads no Redis client on one machine", () => {
  const repo = workspace({ "fields/ops/a.md": "Backups are kept for 30 days.\n" });
  const [spy, log] = [join(scratch(), "spy.cjs"), join(scratch(), "loaded")];
  writeFileSync(
    spy,
    `const fs = require("fs"), { readFileSync } = fs, chunks = [];
    fs.readFileSync = (file, ...rest) => (/\\.cjs$/.test(file) && chunks.push(file), readFileSync(file, ...rest));
    process.on("exit", () => fs.appendFileSync(${JSON.stringify(log)}, [...chunks, ...Object.keys(require.cache)].join("\\n") + "\\n"));`,
  );
  const loadsClient = (...args: string[]): boolean => {
    writeFileSync(log, "");
    repo.exec(process.execPath, ["--require", spy, BIN, ...args]);
    const files = readFileSync(log, "utf8")
      .split("\n")
      .filter((file) => dirname(file) === dirname(BIN));
    expect(files).toContain(BIN);
    return files.some((file) => /maxRetriesPerRequest|moveStalledJobsToWait/.test(readFileSync(file, "utf8")));
  };
  const local = [["run", "triad", "--field", "ops"], ["do", "Tidy up"], ["review"], ["sync"], ["doctor"], ["--help"]];
  expect(local.filter((args) => loadsClient(...args))).toEqual([]);
  expect(loadsClient("run", "triad", "--field", "ops", "--queue", "no:URL")).toBe(true);
});
