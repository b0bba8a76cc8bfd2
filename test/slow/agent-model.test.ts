import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { policy } from "../support/agents.ts";
import { connect } from "../support/mcp.ts";
import { BIN, Sandbox, scratch, workspace } from "../support/sandbox.ts";

const SCHEMA = { type: "object", properties: { yes: { type: "boolean" } }, required: ["yes"] };
const RUN = ["run", "asker", "--field", "ops", "--model", "agent"];
const COMPARE = ["compare", "Logs are kept for 30 days.", "Logs are kept for 90 days.", "--model", "agent"];
const MAILBOX = ".git/fieldwork/mailbox";
const SOON = { timeout: 30_000, interval: 100 };

/** Its invocable asks so many things at once, then one more that depends on them, and writes the last answer down. */
function setUp({ count = 3, chars = 0, files = {}, keys = "" } = {}): Sandbox {
  const repo = workspace({
    "fields/ops/a.md": "Deploy on Mondays.\n",
    "fields/hr/pay.md": "Pay is secret.\n",
    ...files,
  });
  Object.assign(repo.env, { HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1", FIELDWORK_MODEL_TIMEOUT: "60" });
  for (const name of ["CLAUDECODE", "CODEX_THREAD_ID", "CURSOR_AGENT"]) delete repo.env[name];
  repo.cold = true;
  return repo.invocable(
    "asker",
    `const replies = await Promise.all(Array.from({ length: ${count} }, (_, n) =>
      ask("complete", { system: "Say yes or no.", prompt: \`Question \${n}\${"x".repeat(${chars})}\`, schema: ${JSON.stringify(SCHEMA)} })));
    const summary = await ask("complete", { prompt: \`Sum up \${replies.map((each) => each.result?.value.yes ?? each.error.code)}\` });
    await apply({ body: { text: summary.result?.text ?? "No answer." }, placements: [{ scope_id: "ops", type: "instance" }] });`,
    keys,
  );
}

function sample({ type, enum: choices, properties = {}, minimum = 1 }) {
  if (choices) return choices[0];
  if (type === "object") return Object.fromEntries(Object.entries(properties).map(([key, of]) => [key, sample(of)]));
  return { boolean: true, string: "The agent says that these differ.", array: [] }[type] ?? minimum;
}

const requestsOf = ({ tasks }) => tasks.flatMap(({ requests }) => requests);
const answersTo = ({ tasks }) =>
  tasks.flatMap(({ schema, requests }) =>
    requests.map(({ id }) => (schema ? { id, value: sample(schema) } : { id, text: "All is well." })),
  );

const send = (repo: Sandbox, answers: unknown[]) =>
  repo.exec(process.execPath, [BIN, "answer", "-", "--json"], JSON.stringify({ answers }));

function answer(repo: Sandbox, code: number, answers: unknown[]) {
  const { status, stdout, stderr } = send(repo, answers);
  expect(status, stdout.slice(0, 2000) + stderr).toBe(code);
  return JSON.parse(stdout);
}

/** Answers batch after batch, and gives the result. */
function finish(repo: Sandbox, first) {
  let said = first;
  while (said.status === "waiting") said = JSON.parse(send(repo, answersTo(said)).stdout);
  expect(said).not.toHaveProperty("error");
  return said;
}

/** The processes of the live runs. */
const pidsIn = (repo: Sandbox): number[] =>
  readdirSync(repo.path(".git/fieldwork/cancellable")).map((run) =>
    Number(repo.read(`.git/fieldwork/cancellable/${run}`)),
  );

const ended = (pid: number) => vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), SOON);

describe("a run", () => {
  it("hands over all that is ready, refuses bad answers, and is one run whose answers are counted and cached", () => {
    const repo = setUp({ count: 9, files: { "policies/few.md": policy("budget: {completions: 30}") } });
    const first = repo.exits(5, ...RUN);
    expect(first).toMatchObject({
      status: "waiting",
      remaining: 0,
      tasks: [{ schema: SCHEMA, requests: { length: 9 } }],
    });
    expect(first.tasks[0].system).toMatch(/Say yes or no\.$/);
    expect(repo.exits(5, ...RUN).tasks).toEqual(first.tasks);
    const [bad, empty, ...good] = answersTo(first);
    const strays = [{ id: `${first.job}-../../x`, text: "x" }, 7];
    const again = answer(repo, 5, [{ id: bad.id, value: { yes: "maybe" } }, { id: empty.id }, ...strays, ...good]);
    expect(again.rejected.map(({ fault }) => fault)).toEqual([
      expect.stringContaining("#/yes"),
      expect.stringContaining("no `value`"),
      "no open request has this id",
      expect.stringContaining("an object"),
    ]);
    expect(requestsOf(again).map(({ id }) => id)).toEqual([bad.id, empty.id]);
    expect(repo.exec(process.execPath, [BIN, "answer", "-"], "{oops").status).toBe(2);
    const { run } = finish(repo, again);
    expect(run).toMatchObject({ status: "completed", model: "agent", usage: { completions: 10, cost_usd: 0 } });
    expect(repo.git("log", "-p", run.branch)).toContain("+All is well.");
    expect(repo.json("runs").runs).toHaveLength(1);
    expect(repo.json("answer").status).toBe("idle");
    expect(repo.json(...RUN).run.usage).toMatchObject({ completions_cached: 10, input_tokens: 0 });
  });

  it("fits a batch to what an agent can read, in both forms, and gives all on request", () => {
    const repo = setUp({ count: 7, chars: 13_000 });
    const { status, stdout } = repo.run(...RUN);
    expect([status, stdout.length < 30_000]).toEqual([5, true]);
    expect(stdout).toMatch(/fieldwork answer -.*2 below, and 5 more/s);
    expect(JSON.stringify(repo.exits(5, "answer")).length).toBeLessThan(30_000);
    finish(repo, repo.exits(5, "answer", "--all"));
  });

  it("does not count the wait toward a timeout, a policy's seconds or a wire", async () => {
    const files = {
      "policies/quick.md": policy("budget: {seconds: 4}"),
      "fieldwork.yaml": "format: 1\nwires: {wall-clock: {seconds: 4}, wedge: {seconds: 2}}\n",
    };
    const repo = setUp({ files, keys: "timeout_ms: 4000" });
    const first = repo.exits(5, ...RUN);
    await sleep(7000);
    expect(finish(repo, first)).toMatchObject({ run: { status: "completed" }, trips: [] });
  });

  it("refuses what the budget has no room for", () => {
    const repo = setUp({ count: 4, chars: 9000 });
    repo.env.FIELDWORK_BUDGET_TOKENS = "9000";
    const first = repo.exits(5, ...RUN);
    expect(requestsOf(first)).toHaveLength(2);
    const last = answer(repo, 5, answersTo(first));
    expect(requestsOf(last)[0].prompt).toBe("Sum up true,true,BUDGET_EXCEEDED,BUDGET_EXCEEDED");
    expect(answer(repo, 0, answersTo(last)).notices[0]).toContain("9000 tokens");
  });

  it("ends cleanly when nobody answers, and late answers take it up", async () => {
    const repo = setUp();
    repo.env.FIELDWORK_MODEL_TIMEOUT = "4";
    const first = repo.exits(5, ...RUN);
    await ended(pidsIn(repo)[0]);
    expect(repo.json("runs").runs).toMatchObject([{ status: "empty" }]);
    expect(repo.git("log", "--all", "-p", "--", "fields/ops")).not.toContain("No answer.");
    expect(repo.exits(5, "answer").next).toContain("nobody answered in time");
    expect(finish(repo, first).run.status).toBe("completed");
    expect(repo.json("trips").trips).toEqual([]);
  });

  it.each(["SIGKILL", "SIGTERM"])("is taken up after a %s", async (signal) => {
    const repo = setUp();
    const last = answer(repo, 5, answersTo(repo.exits(5, ...RUN)));
    const [pid] = pidsIn(repo);
    process.kill(pid, signal);
    await ended(pid);
    expect(answer(repo, 0, answersTo(last)).run.status).toBe("completed");
  });

  it.skipIf(process.platform !== "linux")("waits in a terminal, and prints its result there", async () => {
    const repo = setUp();
    const line = [process.execPath, BIN, ...RUN].map((word) => `'${word}'`).join(" ");
    const terminal = spawn("script", ["-qec", line, "/dev/null"], { cwd: repo.dir, env: repo.env });
    onTestFinished(() => void terminal.kill());
    let shown = "";
    terminal.stdout.on("data", (piece) => {
      shown += piece;
    });
    await vi.waitFor(() => expect(shown).toContain("Waiting for your coding agent"), SOON);
    const { run } = finish(repo, repo.exits(5, "answer"));
    expect(await once(terminal, "close")).toEqual([0, null]);
    expect(shown).toContain(run.id);
  });

  it("carries a thought and a proposal through", () => {
    const repo = setUp({ files: { "policies/logs.md": "Logs are kept for 30 days.\n" } });
    const think = repo.exits(
      5,
      "think",
      "Why do releases fail?",
      "--cycles",
      "2",
      "--parallel",
      "1",
      "--model",
      "agent",
    );
    expect(finish(repo, think).thinking.thoughts[0].by).toBe("agent");
    const args = [BIN, "policy", "propose", "-", "--model", "agent", "--json"];
    const first = JSON.parse(repo.exec(process.execPath, args, "Logs are kept for 90 days.").stdout);
    expect(JSON.stringify(finish(repo, first))).toContain("The agent says that these differ");
    expect(repo.json("runs").runs).toHaveLength(2);
  });

  it("is refused where no agent could answer", () => {
    const repo = setUp();
    for (const args of [["watch"], ["exec", "--field", "ops", "true"], ["run", "asker", "--field", "ops", "--queue"]])
      expect(repo.exits(2, "--model", "agent", ...args).error.message).toContain("cannot have your coding agent");
    repo.commit({ "fieldwork.yaml": "format: 1\nmodel: agent\n" }).env.FIELDWORK_MODEL = "";
    expect(repo.exits(2, "run", "asker", "--field", "ops").error.message).toContain("Only you can choose");
  });

  it("keeps `uninstall` from pulling the ground from under it", () => {
    const repo = setUp();
    const first = repo.exits(5, ...RUN);
    repo.exits(4, "uninstall", "--yes");
    repo.json("reject", finish(repo, first).run.id);
  });
});

describe("work with no run", () => {
  it("prints requests in place of a result, beside another job, and is repeated by `answer`", () => {
    const repo = setUp();
    const run = repo.exits(5, ...RUN);
    const first = repo.exits(5, ...COMPARE);
    expect(first).not.toHaveProperty("contradiction");
    expect(repo.exits(5, "answer").other_jobs).toMatchObject([{ job: run.job }]);
    expect(answer(repo, 0, answersTo(first)).why).toContain("The agent says");
    finish(repo, repo.exits(5, "answer", "--job", run.job));
    repo.exits(2, "answer", "--job", "../..");
  });

  it("keeps its input, and prints no line until all are whole, outside a repository too", () => {
    const place = new Sandbox(scratch(), { XDG_CACHE_HOME: scratch(), HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1" });
    place.cold = true;
    const lines = [40, 50].map((days) => JSON.stringify({ a: COMPARE[1], b: `Logs are kept for ${days} days.` }));
    const first = place.exec(
      process.execPath,
      [BIN, "compare", "--jsonl", "--json", "--model=agent"],
      lines.join("\n"),
    );
    const answers = answersTo(JSON.parse(first.stdout));
    expect([first.status, answers.length]).toEqual([5, 2]);
    const { stdout } = place.exec(process.execPath, [BIN, "answer", "-"], JSON.stringify({ answers }));
    expect(stdout.trim().split("\n")).toEqual(lines.map(() => expect.stringContaining("The agent says")));
  });

  it("is forgotten after a day", () => {
    const repo = setUp();
    const first = repo.exits(5, ...COMPARE);
    for (const name of ["", "requests"]) utimesSync(repo.path(`${MAILBOX}/${first.job}/${name}`), 1, 1);
    expect(answer(repo, 2, answersTo(first)).status).toBe("idle");
    expect(readdirSync(repo.path(MAILBOX))).toEqual([]);
  });

  it("is not repeated if the agent's hooks would have asked about it", () => {
    const repo = setUp();
    const first = repo.exits(5, ...COMPARE);
    const file = `${MAILBOX}/${first.job}/job.json`;
    const head = JSON.parse(readFileSync(repo.path(file), "utf8"));
    repo.write({ [file]: JSON.stringify({ ...head, origin: { ...head.origin, args: ["uninstall", "--yes"] } }) });
    expect(answer(repo, 5, answersTo(first))).toMatchObject({
      status: "stopped",
      next: expect.stringContaining("consent"),
    });
  });
});

describe("the tool", () => {
  it("answers a live run and gives its result, but starts no command", async () => {
    const repo = setUp();
    const { call } = await connect(repo);
    repo.exits(5, ...RUN);
    const last = await call("answer", { answers: answersTo(await call("answer")) });
    expect(await call("answer", { answers: answersTo(last) })).toMatchObject({ run: { model: "agent" }, exit_code: 0 });
    const stopped = await call("answer", { answers: answersTo(repo.exits(5, ...COMPARE)) });
    expect(stopped).toMatchObject({ status: "stopped", next: expect.stringContaining("starts no command") });
    expect(repo.json("answer").why).toContain("The agent says");
  });

  it.each([
    ["a boundary", ["--field", "ops"], {}],
    ["a policy", [], { "policies/pay.md": policy("agents: [tester]\nread: {deny: [hr]}") }],
  ])("shows no command's requests to an agent whose reading %s limits", async (_, args, files) => {
    const repo = setUp({ files });
    const first = repo.exits(5, ...COMPARE);
    const { call, attempt } = await connect(repo, ...args);
    expect(await call("answer", { answers: answersTo(first) })).toMatchObject({ status: "idle", rejected: [{}] });
    expect((await attempt("answer", { job: first.job })).error.code).toBe("NOT_FOUND");
    expect(repo.exits(5, "answer").tasks).toEqual(first.tasks);
  });
});
