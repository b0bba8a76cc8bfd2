import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../support/mcp.ts";
import { squash, statusOf } from "../support/runs.ts";
import { BIN, scratch, workspace } from "../support/sandbox.ts";
import { team } from "../support/team.ts";
import { isCommitted, TOKEN, withNotes } from "../support/trips.ts";

const refs = (repo) => repo.git("for-each-ref");
const many = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`fields/ops/n${n}.md`, text(n)]));

describe("a connection", () => {
  it("is a dispatch whose notes arrive as a run, which can be accepted while it is open", async () => {
    const repo = withNotes();
    const before = repo.checkout();
    const { call, found, close } = await connect(repo);
    const added = await call("add", { field: "ops", text: "Zebras deploy on Tuesdays.", relates: ["a"] });
    expect(await found("zebra")).toMatchObject([
      { id: added.id, unreviewed: true, run: added.run, relates: ["ops/a"] },
    ]);
    expect(repo.git("rev-parse", `fieldwork/dispatch/${added.run}-tester`)).toBe(added.commit);
    expect([repo.checkout(), repo.json("search", "zebra").items]).toEqual([before, []]);

    repo.json("accept", added.run);
    expect((await found("zebra")).map(({ unreviewed }) => unreviewed)).toEqual([undefined]);
    const placed = await call("place", { chunk: added.id, scope: "hr/c", why: "Both are about days." });
    expect(placed.run).not.toBe(added.run);
    await close();
    expect(repo.json("runs").runs).toMatchObject([
      { id: placed.run, status: "open", outcome: "completed" },
      { status: "accepted" },
    ]);
    expect(repo.json("accept", placed.run).accepted).toEqual([1]);
    expect(repo.json("check")).toEqual({ problems: [], trips: [] });
  });

  it("goes on in a new run once git has squashed its own", async () => {
    const repo = withNotes();
    const { call, found, close } = await connect(repo);
    const first = await call("add", { field: "ops", text: "Zebras deploy on Tuesdays." });
    squash(repo, `fieldwork/run/${first.run}`);
    expect((await found("zebra")).map(({ unreviewed }) => unreviewed)).toEqual([undefined]);
    const second = await call("add", { field: "ops", text: "Second." });
    await close();
    expect([first, second].map(({ run }) => statusOf(repo, run))).toEqual(["accepted", "open"]);
  });

  it("is reviewed in another clone while it is open, and has its last record there once it has ended", async () => {
    const { remote, ann } = team();
    const { call, close } = await connect(ann);
    const { run } = await call("add", { field: "ops", text: "First." });
    ann.json("pr", run);
    const bob = remote.clone();
    expect(bob.json("review", run)).toMatchObject({ run: { outcome: "running" }, summary: "1 change" });
    await call("add", { field: "ops", text: "Second." });
    await close();
    for (const clone of [ann, bob]) clone.json("sync");
    expect(bob.json("runs").runs).toMatchObject([{ status: "open", outcome: "completed", commits: 2 }]);
  });

  it("offers for review what it wrote while a verdict was being given", async () => {
    const repo = withNotes();
    const { call, close } = await connect(repo);
    const { run } = await call("add", { field: "ops", text: "First." });
    const gate = join(scratch(), "gate");
    // It holds `accept` at its first move of a ref, which comes after it has read the run.
    const hook =
      '#!/bin/sh\n[ -n "$GATE" ] && mkdir "$GATE.once" 2>/dev/null && touch "$GATE"\nwhile [ -e "$GATE" ]; do sleep 0.05; done\n';
    chmodSync(repo.write({ ".git/hooks/reference-transaction": hook }).path(".git/hooks/reference-transaction"), 0o755);
    const gated = repo.at(".");
    gated.env.GATE = gate;
    const accepting = gated.start("accept", run).ended;
    await vi.waitFor(() => expect(existsSync(gate)).toBe(true), { timeout: 60_000 });
    const late = await call("add", { field: "ops", text: "Second." });
    rmSync(gate);
    await accepting;
    await close();
    expect([late.run, repo.json("runs").runs[0].status]).toEqual([run, "partial"]);
    repo.json("accept", run);
    expect([repo.json("runs").runs[0].status, repo.json("search", "second").items.length]).toEqual(["accepted", 1]);
  });

  it("reads the person's latest edits, and writes about them on the same branch", async () => {
    const repo = withNotes();
    const { call, found, close } = await connect(repo);
    const own = await call("add", { field: "ops", text: "Mine.", relates: ["ops/a"] });
    repo
      .write({ "fields/ops/a.md": "Alpha yaks.\n", "fields/new/deep/d.md": "Delta yaks.\n" })
      .delete("fields/ops/b.md");
    expect([(await found("yaks")).map(({ id }) => id).sort(), await found("beta")]).toEqual([
      ["new/deep/d", "ops/a"],
      [],
    ]);
    expect((await call("place", { chunk: own.id, scope: "new/deep/d" })).run).toBe(own.run);
    await close();
    expect(repo.json("accept", own.run).accepted).toHaveLength(2);
  });

  it("finds its unreviewed notes again, even after a kill, until they are rejected", async () => {
    const repo = withNotes();
    const first = await connect(repo);
    const notes = [];
    for (const n of [1, 2, 3]) notes.push(await first.call("add", { field: "memory", text: `Quokka ${n}.` }));
    process.kill(first.pid, "SIGKILL");
    await first.gone;
    const [again, other] = [await connect(repo), await connect(repo, "--as", "other")];
    expect(await again.found("quokka")).toMatchObject(Array(3).fill({ unreviewed: true, run: notes[0].run }));
    expect(await other.found("quokka")).toEqual([]);
    expect((await again.attempt("place", { chunk: notes[0].id, scope: "ops/a" })).error.message).toContain(
      "waits for review",
    );
    const more = await again.call("add", { field: "memory", text: "Wombat." });
    repo.json("reject", notes[0].run);
    expect([await again.found("quokka"), (await again.found("wombat")).length]).toEqual([[], 1]);
    repo.json("reject", more.run);
    repo.json("accept", (await again.call("add", { field: "memory", text: "Numbat." })).run);
    expect((await other.call("scope", { scopes: [] })).fields).toContain("memory");
    expect(await (await connect(repo.clone())).found("quokka")).toEqual([]);
  });

  it("leaves nothing behind if it writes nothing, or only what is refused", async () => {
    const repo = withNotes({ "fields/hr/_index.md": "---\nspec: {required: [owner]}\n---\n" }).write({
      "fields/ops/draft.md": "A draft.\n",
    });
    const [before, checkout] = [refs(repo), repo.checkout()];
    const { call, attempt, close } = await connect(repo);
    for (const [name, args] of Object.entries({
      search: { query: "draft" },
      scope: { scopes: ["ops"] },
      match: { text: "deploy" },
      trips: {},
      message: {},
    }))
      await call(name, args);
    expect(refs(repo)).toBe(before);
    expect((await attempt("add", { field: "hr", text: "No owner." })).error.code).toBe("VALIDATION_ERROR");
    expect((await attempt("add", { field: "ops" })).error.code).toBe("INVALID_REQUEST");
    await close();
    expect([refs(repo), repo.checkout()]).toEqual([before, checkout]);
  });

  it("keeps to its boundary and its policies", async () => {
    const policy = (rules) => `---\nagents: [tester]\n${rules}\n---\nAgents keep to their own fields.\n`;
    const repo = withNotes({
      "fields/pay/d.md": "Delta.\n",
      "policies/own.md": policy("read: {deny: [pay]}\nwrite: {deny: [hr]}"),
    });
    const [bounded, ruled] = [await connect(repo, "--field", "ops", "--as", "free"), await connect(repo)];
    expect([
      await bounded.found("gamma"),
      await ruled.found("delta"),
      (await ruled.call("scope", { scopes: [] })).fields,
    ]).toEqual([[], [], ["hr", "ops"]]);
    const code = async ({ attempt }, field) => (await attempt("add", { field, text: "New." })).error?.code;
    expect([
      await code(bounded, "hr"),
      await code(bounded, "fresh"),
      await code(ruled, "pay"),
      await code(ruled, "policies"),
      await code(ruled, "hr"),
    ]).toEqual([...Array(4).fill("BOUNDARY_VIOLATION"), "POLICY_VIOLATION"]);
    expect([await code(bounded, "ops"), await code(ruled, "ops")]).toEqual([undefined, undefined]);
    repo.write({ "policies/own.md": policy("write: {deny: [ops]}") });
    expect(await code(ruled, "ops")).toBe("POLICY_VIOLATION");
    repo.write({ "policies/own.md": "---\nwrite: [unclosed\n---\n" });
    expect((await ruled.attempt("search", { query: "alpha" })).error.code).toBe("POLICY_VIOLATION");
  });

  it("speaks the current protocol, in which each request names the client that the policies bind", async () => {
    const repo = withNotes({ "policies/own.md": "---\nagents: [tester]\nread: {deny: [hr]}\n---\nKeep to ops.\n" });
    const client = new Client(
      { name: "tester", version: "1" },
      { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    );
    const server = { command: process.execPath, args: [BIN, "mcp"], cwd: repo.dir, env: repo.env };
    await client.connect(new StdioClientTransport(server));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: "scope", arguments: { scopes: "[]", limit: "5" } });
    expect(JSON.parse(content[0].text)).toEqual({ fields: ["ops"] });
    expect([client.getInstructions(), (await client.listTools()).tools[0].name]).toEqual([
      expect.stringContaining("shared notes"),
      "search",
    ]);
  });

  it("is under the wires", async () => {
    const repo = withNotes();
    const first = await connect(repo);
    expect((await first.attempt("add", { field: "ops", text: `Use ${TOKEN}` })).error.code).toBe("POLICY_VIOLATION");
    expect(await first.call("trips")).toMatchObject({ trips: [{ wire: "credential" }], confidence: 0.7 });
    repo.exits(3, "accept", (await first.call("add", { field: "ops", text: "Fine." })).run, "--attended");
    const discharge = ["trips", "discharge", "last", "--reason", "Told it not to keep keys."];
    expect(repo.exits(3, ...discharge).error.message).toContain("End that agent's session");
    await first.close();
    repo.json(...discharge);
    const { attempt, call, client } = await connect(repo);
    expect(client.getInstructions()).toContain("`search`");
    let [calls, result] = [0, {}];
    for (; !result.error && calls < 50; calls++)
      result = await attempt("add", { field: "ops", text: "Again.", name: `again-${calls}` });
    expect([result.error?.message, isCommitted(repo, TOKEN)]).toEqual([expect.stringContaining("was paused"), false]);
    await call("add", { field: "hr", text: "Elsewhere." });
    expect((await attempt("add", { field: "ops", text: "Back." })).error.message).toContain("blocked by the trip");
  });

  it("matches, proposes and sends messages, and what it proposes binds nobody", async () => {
    const skill =
      "---\nname: rotate-keys\ndescription: Rotate the signing keys of a service\n---\n1. Make a new key.\n";
    const repo = withNotes({
      "patterns/rotate-keys/SKILL.md": skill,
      "fields/agents/scribe.md": "Keeps the minutes.\n",
    });
    const { call, close } = await connect(repo);
    expect(await call("match", { text: "rotate the signing keys" })).toMatchObject({
      pattern: "rotate-keys",
      steps: "1. Make a new key.",
    });
    const { run } = await call("propose", {
      kind: "pattern",
      summary: "Prune old feature flags",
      text: "1. List them.",
      name: "prune-flags",
    });
    await call("propose", {
      kind: "policy",
      summary: "Every flag has an owner.",
      text: "Nobody removes a flag that nobody owns.",
    });
    expect((await call("match", { text: "prune old feature flags" })).pattern).toBeNull();
    await call("message", { to: ["scribe"], text: "Please note the flags." });
    expect((await (await connect(repo, "--as", "scribe")).call("message")).messages).toMatchObject([
      { from: "tester", text: "Please note the flags." },
    ]);
    await close();
    expect(repo.json("review", run).findings).toHaveLength(2);
    expect(repo.json("accept", run).unapproved).toHaveLength(1);
  });
});

describe("context", () => {
  it("has a tool list under 6 KB with no way to accept, and results that keep to a budget", async () => {
    const { client, call } = await connect(
      workspace(many(5000, (n) => `Note ${n} on latency. ${"Filler words. ".repeat(n % 7 ? 2 : 400)}\n`)),
    );
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      "search",
      "scope",
      "add",
      "place",
      "match",
      "propose",
      "message",
      "drift",
      "answer",
      "trips",
    ]);
    expect(JSON.stringify(tools).length).toBeLessThan(6000);
    for (const [name, args] of [
      ["search", { query: "latency" }],
      ["search", { query: "latency", limit: 1e6 }],
      ["scope", { scopes: ["ops"], limit: 1e6 }],
    ]) {
      const result = await call(name, args);
      expect([JSON.stringify(result).length < 33_000, result.items.length >= 10, result.left_out]).toEqual([
        true,
        true,
        expect.stringContaining("left out"),
      ]);
    }
    expect((await call("scope", { scopes: ["ops/n7"] })).scope[0].text).toHaveLength(5619);
  });

  it("never serves a note without its tension, at any budget", async () => {
    const [first, last] = ["Application logs are kept for 30 days.", "Application logs are kept for 90 days."];
    const repo = workspace(
      many(500, (n) => `${n === 0 ? `Loki holds them. ${first}` : n === 499 ? last : `Team ${n} owns queue q${n}.`}\n`),
    );
    repo.json("accept", repo.json("run", "sentinel", "--field", "ops").run.id);
    const { call, found } = await connect(repo);
    const disputed = { id: "ops/n0", tensions: [{ with: "ops/n499", says: last }] };
    expect([...(await found("loki")), ...(await call("scope", { scopes: ["ops"], limit: 1 })).items]).toMatchObject([
      disputed,
      disputed,
    ]);
    const served = [100, 110, 130, 400].map((budget) => {
      const { text, notes } = repo.json("prime", "loki", "--budget", String(budget));
      expect(text.length).toBeLessThanOrEqual(3 * budget);
      expect(text.includes("30 days")).toBe(text.includes("90 days"));
      return notes.length > 0;
    });
    expect([served[0], served.at(-1)]).toEqual([false, true]);
  });
});

describe("prime", () => {
  it("gives the policies, the stop-lines and what bears on a file or a task, and says what it left out", () => {
    const repo = withNotes({
      "policies/tests.md": "---\npaths: {deny: [secrets]}\n---\nEvery change has a test.\n\nIt would break unseen.\n",
      "policies/constitution.md": "<!-- For people only. -->\nAgents cite their sources.\n",
      "fields/ops/sessions.md": "Sessions are signed in tokenStore.ts, and last a day.\n",
      "fields/ops/billing.md": "---\npaths: [src/billing]\n---\nBilling rounds half up.\n",
      ...many(60, (n) => `Deploy step ${n}. ${"More words. ".repeat(40)}\n`),
    });
    repo.write({ "fields/hr/key.md": TOKEN }).exits(1, "check");
    repo.delete("fields/hr/key.md");
    const briefing = repo.json("prime", "--file", "src/auth/tokenStore.ts", "--file", "src/billing/sum.ts");
    expect(briefing.text).not.toContain("For people only");
    expect(briefing).toMatchObject({
      policies: ["policies/constitution", "policies/tests"],
      stop_lines: [expect.stringContaining("credential")],
    });
    expect([briefing.notes.sort(), briefing.text]).toEqual([
      ["ops/billing", "ops/sessions"],
      expect.stringContaining("may not change secrets"),
    ]);
    const tight = repo.json("prime", "how", "do", "we", "deploy?", "--budget", "500");
    expect([tight.tokens <= 500, tight.notes.length + tight.left_out.notes, tight.text]).toEqual([
      true,
      8,
      expect.stringContaining("Left out for the budget"),
    ]);
    repo.exits(2, "prime", "--budget", "5");
  });
});
