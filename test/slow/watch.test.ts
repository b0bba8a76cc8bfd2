import { renameSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { statusOf } from "../support/runs.ts";
import { type Sandbox, workspace } from "../support/sandbox.ts";

const keep = (days: number) => `Application logs are kept for ${days} days.\n`;
const FILES = { ".gitignore": "private.md\n", "fields/ops/logs.md": keep(30), "fields/ops/audit.md": keep(30) };

/** A service that keeps its own copy of the field from nothing but what `wait` tells it, and writes a line at each wake. */
const MIRROR = `const read = async (args) => (await ask("scope", args)).result;
  let { head, chunks } = await read({ scopes: ["ops"], deep: true });
  const texts = new Map(chunks.items.map(({ id, body }) => [id, body.text]));
  for (let wakes = 0; ; wakes++) {
    report({ wakes, texts: Object.fromEntries(texts) });
    await apply({ body: { wakes } });
    const { result } = await ask("wait", { since: head, scopes: ["ops"] });
    head = result.head;
    for (const id of result.removed) texts.delete(id);
    for (const id of result.changed) texts.set(id, (await read({ scopes: [id], limit: 0 }))?.scope[0]?.body.text);
  }`;

const soon = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

async function watching(repo: Sandbox, ...args: string[]) {
  const { child, ended } = repo.start("watch", ...args, "--json");
  const events = [];
  createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
  let read = 0;
  /** The next event of this type. */
  const next = (type: string, test = (_event) => true) =>
    soon(() => {
      const at = events.findIndex((event, index) => index >= read && event.type === type && test(event));
      expect(at, `${type} in ${JSON.stringify(events.slice(read))}`).toBeGreaterThan(-1);
      read = at + 1;
      return events[at];
    });
  const stop = async () => {
    child.kill("SIGINT");
    expect((await ended).status).toBe(0);
    return events.at(-1);
  };
  return { ...(await next("watching")), next, stop, events, child, ended };
}

const onDisk = (repo: Sandbox) =>
  Object.fromEntries(
    repo
      .json("scope", "ops", "--deep")
      .chunks.items.flatMap(({ id, body }) => (body.text === undefined ? [] : [[id, body.text]])),
  );
const mirrored = (repo: Sandbox) => {
  const expected = onDisk(repo);
  return soon(() => expect(repo.reportOf("mirror").texts).toEqual(expected));
};

it("opens a tension when its sentence is saved, and closes it when an edit resolves it", async () => {
  const repo = workspace(FILES);
  const { run, branch, next, stop } = await watching(repo);
  repo.write({ "fields/ops/audit.md": keep(90) });
  expect((await next("opened")).evidence.map(({ quote }) => `${quote}\n`).sort()).toEqual([keep(30), keep(90)]);
  await next("settled");
  expect(repo.json("tensions", "--at", run).tensions).toHaveLength(1);
  expect(repo.git("log", branch, "--format=%an: %s")).toContain("Tester: Keep your changes to fields/ops/audit.md");

  repo.write({ "fields/ops/audit.md": `${keep(90)}\nThe auditors asked for that.\n` });
  await next("saved");
  await next("settled");
  expect(repo.json("review", run).findings.filter(({ kind }) => kind === "tension")).toHaveLength(1);

  repo.write({ "fields/ops/audit.md": keep(30) });
  await next("closed");
  const { dispatches } = await stop();
  expect(repo.json("review", run).findings.map(({ kind }) => kind)).not.toContain("tension");
  for (const dispatch of dispatches)
    expect([dispatch.status, repo.json("check", "--at", dispatch.branch).problems]).toEqual(["completed", []]);
  repo.expectPlainMerges(branch);
  expect(repo.git("status", "--porcelain")).toBe("");
  repo.git("fsck", "--strict");
});

it("can be accepted and rejected while it runs, and goes on with a new run", async () => {
  const repo = workspace(FILES);
  const { run, next, stop } = await watching(repo, "--field", "ops");
  repo.write({ "fields/ops/draft.md": keep(90) });
  await next("opened");
  await next("settled");
  expect(repo.json("runs").runs).toMatchObject([{ id: run, status: "open", outcome: "running" }]);
  expect(repo.json("accept", run)).toMatchObject({ notes: ["fields/ops/draft.md"], dropped: [] });
  const second = await next("watching");
  expect((await next("settled")).findings).toBe(0);
  const accepted = repo.json("tensions").tensions.length;
  expect([accepted > 0, repo.git("status", "--porcelain")]).toEqual([true, ""]);

  repo.write({
    "fields/ops/a.md": "Releases go out every Tuesday.\n",
    "fields/ops/b.md": "Releases never go out every Tuesday.\n",
  });
  await next("opened");
  await next("settled");
  repo.json("reject", second.run);
  await next("watching");
  expect((await next("settled")).findings).toBe(0);
  await stop();
  expect(repo.json("runs").runs.map(({ status }) => status)).toEqual(["empty", "rejected", "accepted"]);
});

it("goes on with a new run once git has squashed its own", async () => {
  const repo = workspace({ ...FILES, "fields/ops/other.md": keep(90) });
  const { run, branch, next, stop } = await watching(repo, "--field", "ops");
  await next("settled");
  repo.git("merge", "-q", "--squash", branch);
  await next("saved");
  repo.git("commit", "-qm", "Tidy the notes");
  expect((await next("watching")).reason).toBe(`run ${run} was reviewed`);
  await stop();
  expect(statusOf(repo, run)).toBe("accepted");
});

it("ends in the right state after atomic saves, half-written files and 5,000 files at once", async () => {
  const repo = workspace({ ...FILES, "fields/other/x.md": "X.\n" }).invocable("mirror", MIRROR);
  const { branch, next, stop } = await watching(repo, "mirror", "--field", "ops", "--read", "other");
  await next("settled");
  repo.write({ "fields/other/x.md": "Not subscribed to.\n" });
  await next("saved");
  await sleep(1500);
  expect(repo.reportOf("mirror").wakes).toBe(0);

  repo.write({ "fields/ops/.logs.md.tmp": keep(7), "fields/ops/private.md": "Ignored.\n" });
  renameSync(repo.path("fields/ops/.logs.md.tmp"), repo.path("fields/ops/logs.md"));
  await mirrored(repo);
  repo.write({ "fields/ops/logs.md": "---\ntags: [one,\n" });
  expect((await next("saved", ({ problems }) => problems.length > 0)).problems).toMatchObject([
    { file: "fields/ops/logs.md", line: 1 },
  ]);
  expect(repo.reportOf("mirror").texts["ops/logs"]).toBe(keep(7).trim());
  repo.write({ "fields/ops/logs.md": "---\ntags: [one, two]\n---\nWhole.\n" });
  await mirrored(repo);

  repo.write(
    Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`fields/ops/bulk/${n % 7}/${n}.md`, `Note ${n}.\n`])),
  );
  await mirrored(repo);
  repo.delete("fields/ops/bulk").git("checkout", "--", ".");
  await mirrored(repo);
  await stop();
  expect(repo.git("log", branch, "--name-only", "--format=")).not.toContain("private.md");
});

it("follows commits, a switch of branch, a rebase, and a branch with no workspace", async () => {
  const repo = workspace(FILES).invocable("mirror", MIRROR);
  repo.git("branch", "side");
  const { next, stop, events } = await watching(repo, "mirror");
  repo.commit({ "fields/ops/main.md": "On main.\n" });
  await mirrored(repo);
  expect(events.filter(({ type }) => type === "watching")).toHaveLength(1);

  repo.git("checkout", "-q", "side");
  expect((await next("watching")).reason).toBe("the branch changed");
  await mirrored(repo.commit({ "fields/ops/side.md": "On the side.\n" }));
  repo.git("rebase", "-q", "main");
  await mirrored(repo);
  repo.git("switch", "-q", "--orphan", "empty");
  expect((await next("notice", ({ message }) => message.startsWith("Paused"))).message).toContain("fieldwork.yaml");
  repo.git("checkout", "-q", "main");
  await mirrored(repo);
  await stop();
});

it("catches up on saves whose events were dropped", async () => {
  const repo = workspace(FILES).invocable("mirror", MIRROR);
  const { next, stop, child } = await watching(repo, "mirror");
  await next("settled");
  // While the process is stopped, this many events overflow the system's queue, and the later ones are lost.
  child.kill("SIGSTOP");
  for (let n = 0; n < 20_000; n++) repo.write({ [`fields/ops/${n % 2 ? "logs" : "audit"}.md`]: keep(n) });
  repo.write({ "fields/ops/new/late.md": "No event tells of this one.\n" });
  child.kill("SIGCONT");
  await mirrored(repo);
  await mirrored(repo.write({ "fields/ops/new/late.md": "Its folder is watched now.\n" }));
  await stop();
});

it("restarts a crashed service with growing pauses, and reruns a plain invocable only for others' changes", async () => {
  const repo = workspace(FILES)
    .invocable("crasher", "process.exit(3);")
    .invocable(
      "once",
      `await apply({ body: { text: "Seen." }, placements: [{ scope_id: "ops", type: "instance" }] });`,
    );
  const { next, stop, events } = await watching(repo, "crasher", "once");
  await next("crashed", ({ restart_ms }) => restart_ms === 1000);
  expect(events.flatMap(({ restart_ms }) => restart_ms ?? []).slice(0, 3)).toEqual([250, 500, 1000]);
  await soon(() => expect(events.findLast(({ type }) => type === "settled")?.findings).toBe(1));
  repo.write({ "fields/ops/logs.md": keep(1) });
  await next("settled", ({ findings }) => findings === 2);
  expect((await stop()).dispatches).toMatchObject([
    { status: "failed", restarts: expect.any(Number) },
    { status: "completed", commits: 2 },
  ]);
});

it("never starts code that arrived after it began, or that nobody named", async () => {
  const repo = workspace(FILES).invocable("once", `report("agreed");`).invocable("sentinel", `report("unasked");`);
  const unnamed = await watching(repo);
  await unnamed.next("settled");
  await unnamed.stop();
  expect(() => repo.reportOf("sentinel")).toThrow();

  const { next, stop } = await watching(repo, "once");
  await next("settled");
  repo.invocable("once", `report("from a pull request");`).write({ "fields/ops/logs.md": keep(1) });
  expect((await next("notice")).message).toContain("has changed since");
  await stop();
  expect(repo.reportOf("once")).toBe("agreed");
});

it("holds a service while a neighbour of its script differs on disk, and only then", async () => {
  const repo = workspace({ ...FILES, "scripts/lib.mjs": "export default 1;" }).invocable(
    "once",
    `report([(await import("./lib.mjs")).default, (await ask("scope", { scopes: ["ops/logs"] })).result.scope[0].body.text]);`,
  );
  const { next, stop } = await watching(repo, "once");
  await next("settled");
  repo.write({ "scripts/lib.mjs": "export default 2;", "fields/ops/logs.md": keep(1) });
  expect((await next("notice")).message).toContain("has changed since");
  expect(repo.reportOf("once")).toEqual([1, keep(30).trim()]);
  repo.write({ "scripts/lib.mjs": "export default 1;", "scripts/other.sh": "" }).git("add", "scripts");
  repo.write({ "fields/ops/logs.md": keep(2) });
  await soon(() => expect(repo.reportOf("once")).toEqual([1, keep(2).trim()]));
  await stop();
});

it("lets a service await children that wait, and does not wake it for what they write", async () => {
  const repo = workspace(FILES)
    .invocable(
      "child",
      `const { commit } = (await apply({ body: { text: "Seen." }, placements: [{ scope_id: "ops", type: "instance" }] })).result;
      report((await ask("wait", { since: commit.id })).result.quiet);`,
    )
    .invocable(
      "parent",
      `await ask("await", { dispatches: [(await ask("dispatch", { invocable: "child", args: {} })).result.dispatch] });`,
    );
  const { next, stop } = await watching(repo, "parent");
  await next("settled");
  await sleep(1500);
  expect(repo.reportOf("child")).toBe(true);
  expect((await stop()).dispatches).toMatchObject([{ status: "completed" }, { status: "completed", commits: 1 }]);
});

it("takes no finding that was worked out from what a note said before its last save", async () => {
  const repo = workspace(FILES).invocable(
    "slow",
    `const relate = async () => (await apply({ id: "ops/logs", placements: [{ scope_id: "ops/audit", type: "relates" }] })).result.skipped ?? "written";
    const headNow = async () => (await ask("scope", { scopes: [dispatch] })).result.head;
    const head = await headNow();
    report("read");
    while ((await headNow()) === head) await sleep(20);
    const stale = await relate();
    await ask("wait", { since: head });
    report([stale, await relate()]);
    await sleep(1e6);`,
  );
  const { stop } = await watching(repo, "slow");
  await soon(() => repo.reportOf("slow"));
  repo.write({ "fields/ops/audit.md": keep(90) });
  await soon(() => expect(repo.reportOf("slow")).toEqual(["outdated", "written"]));
  await stop();
});

it("hides the members of a broken note as soon as it is mended into a denied scope", async () => {
  const repo = workspace({
    ...FILES,
    "fields/ops/kind.md": "---\ninstance: [hidden\n---\n",
    "fields/ops/pay.md": "---\ninstance: [ops/kind]\n---\nSalaries.\n",
    "fields/hidden/_index.md": "Not for agents.\n",
    "fields/agents/reader.md": "---\nread: {deny: [hidden]}\n---\n",
  }).invocable(
    "reader",
    `const look = async () => (await ask("scope", { scopes: ["ops"] })).result;
    const before = await look();
    report("read");
    while ((await look()).head === before.head) await sleep(20);
    report([before, await look()].map(({ chunks }) => [chunks.total, chunks.items.some(({ id }) => id === "ops/pay")]));
    await sleep(1e6);`,
  );
  const { stop } = await watching(repo, "reader", "--field", "ops");
  await soon(() => repo.reportOf("reader"));
  repo.write({ "fields/ops/kind.md": "---\ninstance: [hidden]\n---\n" });
  await soon(() => expect(repo.reportOf("reader")).not.toBe("read"));
  expect(repo.reportOf("reader")).toEqual([
    [5, true],
    [4, false],
  ]);
  await stop();
});

it("ends in good order when nobody reads its output any more", async () => {
  const repo = workspace(FILES);
  const { child, ended } = await watching(repo);
  child.stdout.destroy();
  repo.write({ "fields/ops/audit.md": keep(90) });
  await ended;
  expect(repo.json("runs").runs).toMatchObject([{ outcome: "completed" }]);
});

it("keeps the findings of a watcher that was killed", async () => {
  const repo = workspace(FILES);
  const { run, next, child, ended } = await watching(repo);
  repo.write({ "fields/ops/audit.md": keep(90) });
  await next("opened");
  child.kill("SIGKILL");
  await ended;
  expect(repo.json("runs").runs).toMatchObject([{ id: run, outcome: "failed" }]);
  repo.json("accept", run);
  expect(repo.json("tensions", "--at", "HEAD").tensions).toHaveLength(1);
});
