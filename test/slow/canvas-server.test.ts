import { request } from "node:http";
import { expect, it } from "vitest";
import { eventually, FRIDAY, handbook, QUESTION, serve, TENSION } from "../support/canvas.ts";
import { connect } from "../support/mcp.ts";
import { note } from "../support/sandbox.ts";
import { commitTo, TOKEN } from "../support/trips.ts";

/** `fetch` will not send a Host of our choosing. */
const statusOf = (port: number, path: string, headers: object, body?: string) =>
  new Promise((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    request({ host: "127.0.0.1", port, path, method, headers: { ...headers }, agent: false }, (response) => {
      response.destroy();
      resolve(response.statusCode);
    })
      .on("error", reject)
      .end(body);
  });

it("answers only on loopback, to its own token, host and origin", async () => {
  const repo = handbook();
  const { port, token, origin, url, ask, stop } = await serve(repo);
  const before = repo.checkout();
  const Authorization = `Bearer ${token}`;
  const thought = JSON.stringify({ field: "ops", text: "Let in." });
  expect(url).toBe(`${origin}/#token=${token}`);
  if (process.platform === "linux") {
    const hex = port.toString(16).toUpperCase().padStart(4, "0");
    const listening = repo
      .exec("cat", ["/proc/net/tcp", "/proc/net/tcp6"])
      .stdout.match(RegExp(`\\w+:${hex}(?= 0+:0000 0A)`, "g"));
    expect(listening).toEqual([`0100007F:${hex}`]);
  }
  for (const [path, body] of [["/api/picture"], ["/api/events"], ["/api/thought", thought]]) {
    for (const [headers, status] of [
      [{}, 401],
      [{ Authorization: "Bearer wrong" }, 401],
      [{ Authorization, Host: `fieldwork.invalid:${port}` }, 403],
      [{ Authorization, Host: `localhost.fieldwork.invalid:${port}` }, 403],
      [{ Authorization, Origin: "http://fieldwork.invalid" }, 403],
      [{ Authorization, Origin: "http://127.0.0.1:1" }, 403],
      [{ Authorization, Origin: "null" }, 403],
    ] as const)
      expect(await statusOf(port, path, headers, body), `${path} ${JSON.stringify(headers)}`).toBe(status);
  }
  expect(await statusOf(port, "/", { Host: "fieldwork.invalid" })).toBe(403);
  expect(await statusOf(port, "/../fieldwork.cjs", {})).toBeOneOf([400, 404]);
  expect(await statusOf(port, "/api/thought?field=ops&text=By+a+link", { Authorization })).toBe(404);
  for (const body of ["{", "[]", JSON.stringify({ field: "ops", text: "x".repeat(300_000) })])
    expect(await statusOf(port, "/api/thought", { Authorization }, body)).toBe(400);
  expect((await ask("thought", { field: "ops", text: `The key is ${TOKEN}` })).error.message).toMatch(/credential/i);
  expect((await ask("start", { field: "ops", invocables: ["--help"] })).error.message).toMatch(/no program "--help"/);
  expect(repo.checkout()).toEqual(before);

  const shell = await fetch(origin);
  expect(shell.headers.get("Content-Security-Policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(await shell.text()).not.toContain(token);
  expect(await statusOf(port, "/api/thought", { Authorization, Origin: origin }, thought)).toBe(200);
  expect(repo.exits(2, "ui", "--port", String(port)).error.hint).toContain("--port 0");
  expect((await stop()).status).toBe(0);
  repo.env.FIELDWORK_DISPATCH = "some-dispatch";
  expect(repo.exits(3, "ui").error.message).toMatch(/only a person/);
});

it("sends only what has changed, and ends up with the picture that a new page gets", async () => {
  const repo = handbook().withProposer();
  repo.json("accept", repo.propose("ops", TENSION));
  const { ask } = await serve(repo);
  let { version, dots } = await ask("picture");
  const ordered = (list) => list.toSorted((a, b) => a.id.localeCompare(b.id));
  const follow = (isThere) =>
    eventually(async () => {
      const patch = await ask(`picture?since=${version}`);
      const gone = [...patch.removed, ...patch.dots.map(({ id }) => id)];
      dots = [...(patch.whole ? [] : dots.filter(({ id }) => !gone.includes(id))), ...patch.dots];
      version = patch.version;
      expect(isThere(JSON.stringify(dots), patch)).toBe(true);
      expect(ordered(dots)).toEqual(ordered((await ask("picture")).dots));
      return patch;
    });
  await follow((text) => text.includes('"tension"'));

  repo.write({ "fields/ops/train.md": "\uFEFF# Release train\r\n\r\nIt leaves on Mondays.\r\n" });
  const patch = await follow((text) => !text.includes('"tension"'));
  expect([patch.whole, patch.dots.map(({ title }) => title).sort()]).toEqual([false, ["Deploying", "Release train"]]);
  repo.delete("fields/ops/backups.md").write({ "fields/new/deep/one.md": "One.\n" });
  await follow((text) => text.includes("new/deep/one") && !text.includes("backups"));
  repo.write({ "fields/hr/leave.md": "---\nowner: [\n---\n" });
  await follow((_, { unreadable }) => unreadable.includes("fields/hr/leave.md"));

  repo.write({ "fieldwork.yaml": "format: [" });
  await eventually(async () => expect((await ask("overview")).fault).toBeTruthy());
  repo.write({ "fieldwork.yaml": "format: 1\nmounts:\n  adr: docs\n", "docs/first.md": "# First\n" });
  await follow((text) => text.includes("adr/first"));
  repo.write({ "docs/second.md": "# Second\n" });
  await follow((text) => text.includes("adr/second"));
  expect((await ask("overview")).fault).toBeUndefined();
});

it("refuses to accept what the page has not shown", async () => {
  const repo = handbook().withProposer();
  const run = repo.propose("ops", TENSION);
  const { ask } = await serve(repo);
  const { tip, branch } = await ask(`review?run=${run}`);
  commitTo(repo, branch, { "fields/ops/slipped-in.md": "Unseen.\n" });
  const before = repo.checkout();
  const accept = (at: string) => ask("accept", { run, tip: at, without: [], settle: {} });
  expect((await accept(tip)).error.message).toMatch(/has changed since it was shown/);
  expect((await accept(repo.git("rev-parse", branch))).error.message).toMatch(/provenance/);
  expect(repo.checkout()).toEqual(before);
});

it("keeps a proposed question with its answer, and nothing else of its run", async () => {
  const repo = handbook().withProposer();
  const laden = { ...QUESTION, key: "laden", body: { text: "And why?", approved: true } };
  const run = repo.propose("ops", QUESTION, laden, note("Unreviewed.", "ops"), TENSION);
  const { ask } = await serve(repo);
  const { lanes } = await ask(`lanes?run=${run}&depth=9`);
  const [, plain, loaded, asked] = lanes[0].beats.map(({ born }) => born);
  const answer = (question: string, text = "Nobody is there on Saturdays.") => ask("answer", { run, question, text });
  expect((await answer(plain)).error.code).toBe("NOT_FOUND");
  expect((await answer(loaded)).error.code).toBe("NOT_FOUND");
  expect(repo.json("review", run).findings.map(({ kind }) => kind)).toEqual([
    "tension",
    "question",
    "change",
    "change",
  ]);
  expect((await answer(asked, " ")).error.message).toMatch(/empty/);
  const { id, files } = await answer(asked);
  expect(files).toHaveLength(2);
  expect(repo.json("show", asked).related).toMatchObject([{ chunk_id: id, kind: "answer" }]);

  expect(repo.json("accept", run, "--without", "1").commit).toBeTruthy();
  expect([repo.ids("core/question").length, repo.json("check").problems]).toEqual([2, []]);
});

it("ends the runs that it started when it stops, and the run of an engine that died", async () => {
  const repo = handbook().invocable(
    "slow",
    `await apply(${JSON.stringify(note(FRIDAY, "ops"))}); await sleep(100_000);`,
  );
  const { ask, origin, token, stop } = await serve(repo);
  const events = await fetch(`${origin}/api/events`, { headers: { Authorization: `Bearer ${token}` } });
  const latest = (expected: object) => eventually(async () => expect((await ask("runs"))[0]).toMatchObject(expected));
  const { child } = repo.start("run", "slow", "--field", "ops");
  await latest({ status: "running", commits: 1 });
  child.kill("SIGKILL");
  await latest({ status: "open", outcome: "failed", commits: 1 });
  await events.body?.cancel();

  const { run } = await ask("start", { field: "ops", invocables: ["slow"] });
  await latest({ id: run, status: "running", commits: 1 });
  await stop();
  expect(repo.json("runs").runs[0].dispatches).toMatchObject([{ reason: "was interrupted", commits: 1 }]);
});

it("follows an agent's connection and a watcher, and shows their proposals on top of the working tree", async () => {
  const repo = handbook({
    "fields/ops/short.md": "Audit logs are kept for 90 days.\n",
    "fields/ops/long.md": "Audit logs are kept for 400 days.\n",
  });
  const { ask } = await serve(repo);
  const { version } = await ask("picture");
  const beats = async () =>
    (await ask(`lanes?run=${(await ask("runs"))[0].id}&depth=9`)).lanes.flatMap(({ beats }) => beats);
  const agent = await connect(repo);
  const { id } = await agent.call("add", { field: "ops", text: "The agent remembers this." });
  await eventually(async () => expect(await beats()).toMatchObject([{ born: id, text: "The agent remembers this." }]));
  const [{ id: run }] = await ask("runs");
  const { whole, dots } = await ask(`picture?run=${run}&since=${version}`);
  expect([whole, dots.filter(({ proposed }) => proposed).map((dot) => dot.id)]).toEqual([false, [id]]);
  expect((await ask(`chunk?id=${id}`)).error.code).toBe("NOT_FOUND");
  expect((await ask("cancel", { run })).error.message).toMatch(/cannot be cancelled from here/);
  await agent.close();

  const watcher = repo.start("watch", "sentinel", "--field", "ops");
  const disputes = async () => (await beats()).filter(({ text }) => text.includes("Audit logs"));
  await eventually(async () => expect(await disputes()).toMatchObject([{ kind: "tension" }]));
  repo.write({ "fields/ops/long.md": "Invoices are printed on paper.\n" });
  await eventually(async () => expect(await disputes()).toEqual([]));
  watcher.child.kill("SIGINT");
  await watcher.ended;
});

it("answers requests that all find the index out of date", async () => {
  const repo = handbook();
  const { ask } = await serve(repo);
  for (const round of [1, 2]) {
    repo.commit({ "fields/ops/train.md": `It leaves from platform ${round}.\n` });
    const replies = await Promise.all(Array.from({ length: 6 }, () => ask("history?id=ops/train")));
    expect(replies.map(({ entries }) => entries[0].action)).toEqual(Array(6).fill("edited"));
  }
});
