import { readdirSync, utimesSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { policy } from "../support/agents.ts";
import { connect } from "../support/mcp.ts";
import { type Sandbox, workspace } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const code = (name: string) => `export function ${name}() {\n  return "${name} is done here";\n}\n`;
const FILES = {
  "src/login.ts": code("login"),
  "src/queue.ts": code("queue"),
  "src/cache.ts": code("cache"),
  "README.md": "# App\n\nSign-in is in `src/login.ts`.\n\nJobs wait in `src/queue.ts`.\n\nSee `src/cache.ts`.\n",
};
const RENAME = "git mv src/login.ts src/auth.ts";
const placesIn = ({ reason = "" }) => reason.match(/^\S+:\d+(?=: )/gm) ?? [];

describe("an agent that is about to finish", () => {
  it.each([
    ["staged", RENAME],
    ["not even tracked", "mv src/login.ts src/auth.ts"],
    ["committed", `${RENAME} && git commit -qm Rename`],
  ])("is told of its own rename, %s, and not of the person's", (_, command) => {
    const repo = workspace(FILES).delete("src/cache.ts").commit().delete("src/queue.ts");
    const agent = session(repo);
    agent.run(command);
    const objects = repo.git("count-objects");
    const reply = agent.send("Stop");
    expect([reply.decision, placesIn(reply)]).toEqual(["block", ["README.md:3"]]);
    expect(reply.reason).toContain("fix: Sign-in is in `src/auth.ts`.");
    expect(repo.git("count-objects")).toBe(objects);
  });

  it.each(["tool", "command"])("is told only of its part of a file that the person has edited too, by a %s", (by) => {
    const both = (first: string, second: string) => code(first) + code(second);
    const repo = workspace({
      "src/jobs.ts": both("startWorker", "drainQueue"),
      "README.md": "Call `startWorker()` first.\n\nCall `drainQueue()` last.\n",
    }).write({ "src/jobs.ts": both("spawnWorker", "drainQueue") });
    const agent = session(repo);
    if (by === "command") agent.run("sed -i.old s/drainQueue/flushQueue/ src/jobs.ts && rm src/jobs.ts.old");
    else if (agent.mayWrite(repo.path("src/jobs.ts"))) repo.write({ "src/jobs.ts": both("spawnWorker", "flushQueue") });
    expect(placesIn(agent.send("Stop"))).toEqual(["README.md:3"]);
  });

  it("is not told of what git brought, of what others did meanwhile, or of what it has mended", () => {
    const repo = workspace(FILES);
    repo.git("switch", "-qc", "theirs");
    repo.delete("src/cache.ts").commit().git("switch", "-q", "main");
    const agent = session(repo);
    agent.run("git merge -q theirs");
    session(repo, { id: "other" }).run("rm src/queue.ts");
    agent.run(`${RENAME} && sed s/login/auth/ README.md > new && mv new README.md`);
    expect(agent.send("Stop")).toEqual({});
    expect(placesIn(session(repo, { id: "other" }).send("Stop"))).toEqual(["README.md:5"]);
    session(repo, { id: "other" }).send("Stop");
    expect(readdirSync(repo.path(".git/fieldwork/edits"))).toEqual([]);
  });

  it("is told once, whatever it does next, and again in a later turn", () => {
    const repo = workspace(FILES);
    const agent = session(repo, { agent: "cursor" });
    agent.run(RENAME);
    const { followup_message: prompt } = agent.send("stop", { status: "completed" });
    expect(prompt).toContain("README.md:3");
    agent.send("beforeSubmitPrompt", { prompt });
    agent.run("rm src/queue.ts");
    expect(agent.send("stop", { status: "completed" })).toEqual({});
    agent.send("beforeSubmitPrompt", { prompt: "Drop the cache." });
    agent.run("rm src/cache.ts");
    expect(placesIn({ reason: agent.send("stop").followup_message })).toEqual(["README.md:7"]);
  });

  it("is let go if another hook has held it already, or inside a run", () => {
    const repo = workspace(FILES);
    const agent = session(repo);
    agent.run(RENAME);
    expect(agent.send("Stop", { stop_hook_active: true })).toEqual({});
    agent.run("rm src/queue.ts");
    agent.env.FIELDWORK_DISPATCH = "d";
    expect(agent.send("Stop")).toEqual({});
  });

  it("hears of an interrupted turn after the next, unless the person has changed the file since", () => {
    const repo = workspace(FILES);
    const agent = session(repo, { agent: "cursor" });
    agent.run(`${RENAME} && echo // >> src/queue.ts`);
    expect(agent.send("stop", { status: "aborted" })).toEqual({});
    utimesSync(repo.path("src/queue.ts"), new Date(), new Date(Date.now() + 5000));
    agent.send("beforeSubmitPrompt", { prompt: "Go on." });
    repo.delete("src/queue.ts");
    expect(placesIn({ reason: agent.send("stop").followup_message })).toEqual(["README.md:3"]);
  });

  it("is not shown a note that it may not read", () => {
    const repo = workspace({
      ...FILES,
      "fields/hr/pay.md": "Salaries are in `src/login.ts`.\n",
      "fields/ops/a.md": "Users enter by `src/login.ts`.\n",
      "policies/hr.md": policy("read: {deny: [hr]}"),
    });
    const agent = session(repo, { cwd: repo.path("src") });
    agent.run("git mv login.ts auth.ts");
    expect(placesIn(agent.send("Stop"))).toEqual(["../README.md:3", "../fields/ops/a.md:1"]);
  });
});

describe("the drift tool", () => {
  const found = async (repo: Sandbox, ...args: string[]) =>
    (await (await connect(repo, ...args)).call("drift")).findings.map(({ file, line }) => `${file}:${line}`).sort();

  it("keeps to the boundary and the policies, in a finding's evidence too", async () => {
    const repo = workspace({
      ...FILES,
      "fields/hr/pay.md": "Salaries are in `src/login.ts`.\n",
      "fields/hr/bands.md": "Bands are reviewed yearly.\n",
      "fields/ops/a.md": "Users enter by `src/login.ts`.\n\nSee [bands](../hr/bands.md).\n",
      "private/plan.md": "Replace `src/login.ts`.\n",
      "policies/hr.md": policy("agents: [intern]\nread: {deny: [hr, private]}"),
    });
    repo.git("mv", "src/login.ts", "src/auth.ts");
    repo.git("mv", "fields/hr/bands.md", "fields/hr/layoffs.md");
    const open = ["README.md:3", "fields/ops/a.md:1"];
    expect(await found(repo)).toEqual([...open, "fields/hr/pay.md:1", "fields/ops/a.md:3", "private/plan.md:1"].sort());
    expect(await found(repo, "--field", "ops")).toEqual([...open, "private/plan.md:1"]);
    expect(await found(repo, "--as", "intern")).toEqual(open);
  });

  it("gives many findings page by page, and the hook says how many it left out", async () => {
    const lines = Array.from({ length: 200 }, (_, n) => `Step ${n} is in \`src/login.ts\`.\n\n`);
    const repo = workspace({ ...FILES, "docs/steps.md": lines.join("") });
    const agent = session(repo);
    agent.run(RENAME);
    const { reason } = agent.send("Stop");
    expect(reason.length).toBeLessThan(10_000);
    expect(reason).toContain(`lists the other ${201 - placesIn({ reason }).length}.`);
    const { call } = await connect(repo);
    const first = await call("drift", { paths: ["docs"] });
    expect([JSON.stringify(first).length <= 32_000, first.left_out]).toEqual([true, expect.stringContaining("offset")]);
    expect(first.findings[0]).toMatchObject({ kind: "path", line: 1, fix: { text: "Step 0 is in `src/auth.ts`." } });
    const rest = await call("drift", { paths: ["docs"], offset: first.findings.length });
    expect(first.findings.length + rest.findings.length).toBe(200);
  });

  it("says that it is incomplete only if something could not be read", async () => {
    const repo = workspace(FILES).commit({ "docs/a.md": "More.\n" });
    const { call } = await connect(repo);
    expect(await call("drift")).toEqual({ findings: [] });
    repo.write({ "docs/a.md": "\0" });
    expect(await call("drift")).toEqual({ findings: [], incomplete: expect.any(String) });
  });
});
