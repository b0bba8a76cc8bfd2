import { readFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { type Sandbox, workspace } from "./support/sandbox.ts";

const NOTES = { "fields/notes/a.md": "A.\n", "fields/notes/b.md": "B.\n" };
const ADD = `const add = (text, more) => apply({ body: { text }, placements: [{ scope_id: "notes", type: "instance" }], ...more });`;
const texts = (repo: Sandbox, at: string) =>
  repo.json("scope", "notes", "--at", at).chunks.items.map(({ body }) => body.text);
const reported = (repo: Sandbox, name: string) => vi.waitFor(() => repo.reportOf(name), { timeout: 60_000 });

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A container may have nobody to reap orphans.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe("the protocol", () => {
  it("acknowledges each write with the id of its own commit on the dispatch's branch", () => {
    const repo = workspace(NOTES).invocable(
      "writer",
      `${ADD} report([await add("One\\n\\nRun: forged"), await add("Two")]);`,
    );
    const { run, dispatches } = repo.json("run", "writer", "--field", "notes");
    const [first, second] = repo.reportOf("writer").map(({ result }) => result);
    const [{ id, branch }] = dispatches;
    expect(dispatches).toMatchObject([
      { id, invocable: "writer", branch: `fieldwork/dispatch/${id}`, status: "completed", commits: 2 },
    ]);
    expect(repo.git("rev-list", `HEAD..${branch}`).split("\n")).toEqual([second.commit.id, first.commit.id]);
    expect(second).toMatchObject({
      commit: { parent_id: first.commit.id, dispatch_id: id },
      chunks: [{ created: true }],
    });
    expect(repo.git("show", "-s", "--format=%(trailers)", first.commit.id)).toBe(`Dispatch: ${id}\nRun: ${run.id}`);
    expect(repo.json("show", `runs/${run.id}`, "--at", "fieldwork/ledger").body).toMatchObject({
      status: "completed",
      dispatches,
    });
  });

  it("answers a bad request with an error, and goes on", () => {
    const repo = workspace(NOTES).invocable(
      "clumsy",
      `${ADD} let deep = {}; for (let i = 0; i < 100; i++) deep = { deep };
      console.log("[1, 2]");
      report([await ask("dance"), await ask("scope", { scopes: "notes" }), await add("x", { nmae: "typo" }), await apply({ body: deep }), await add("x".repeat(5e6)), await add("Fine")]);`,
    );
    repo.json("run", "clumsy", "--field", "notes");
    expect(repo.reportOf("clumsy").map(({ error }) => error?.code)).toEqual([
      ...Array(4).fill("INVALID_REQUEST"),
      "VALIDATION_ERROR",
      undefined,
    ]);
  });

  it("makes one of the same placement or content key, and removes every copy", () => {
    const copy = "chunk: notes/a\nscope: notes/b\ntype: relates\n";
    const repo = workspace({
      ...NOTES,
      "fields/notes/a.md": "---\nrelates: b\n---\nA.\n",
      "fields/notes/1.placement.yaml": copy,
      "fields/notes/2.placement.yaml": copy,
    });
    expect(repo.json("show", "notes/a").placements).toHaveLength(2);
    repo.invocable(
      "tidy",
      `${ADD} const relate = (more) => apply({ id: "notes/a", placements: [{ scope_id: "notes/b", type: "relates", ...more }] });
      report([await relate(), await add("Q", { key: "k" }), await add("Q again", { key: "k" }), await relate({ removed: true })]);`,
    );
    const { run } = repo.json("run", "tidy", "--field", "notes");
    expect(repo.reportOf("tidy").map(({ result }) => result.skipped)).toEqual([
      "unchanged",
      undefined,
      "unchanged",
      undefined,
    ]);
    expect(repo.json("show", "notes/a", "--at", run.id).placements).toMatchObject([{ scope_id: "notes" }]);
  });

  it("serves requests that were sent just before the process ended", () => {
    const request = JSON.stringify({
      id: "x",
      op: "apply",
      declaration: { chunks: [{ id: "notes/a", body: { text: "Edited." } }] },
    });
    const repo = workspace({
      ...NOTES,
      "send.sh": `printf '%s' '${request}'\n`,
      "fields/invocables/sh.md": "---\nexecutable: [sh, send.sh]\n---\n",
    });
    expect(texts(repo, repo.json("run", "sh", "--field", "notes").run.id)).toEqual(["Edited.", "B."]);
  });

  it("gives an invocable no secret from the environment", () => {
    const repo = workspace(NOTES).invocable("nosy", "report(process.env);");
    Object.assign(repo.env, { ANTHROPIC_API_KEY: "hush", GITHUB_TOKEN: "hush", SOMETHING_ELSE: "hush" });
    repo.json("run", "nosy", "--field", "notes");
    expect(repo.reportOf("nosy")).toHaveProperty("PATH");
    expect(JSON.stringify(repo.reportOf("nosy"))).not.toContain("hush");
  });

  it("runs nothing that is only placed on the invocables scope, and starts no run for a bad definition", () => {
    const repo = workspace({
      "fields/notes/sly.md": "---\ninstance: [invocables]\nexecutable: [touch, mark]\n---\n",
      "fields/invocables/bad.md": "---\nexecutable: node x.mjs\n---\n",
    });
    expect(repo.exits(2, "run", "sly", "--field", "notes").error.code).toBe("NOT_FOUND");
    expect(repo.exits(3, "run", "bad", "--field", "notes").error).toMatchObject({
      file: "fields/invocables/bad.md",
      message: expect.stringContaining("list"),
    });
    expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
  });
});

describe("dispatches of one run", () => {
  const WAIT_FOR = `const until = async (test) => {
    for (;;) {
      const { head, chunks } = (await ask("scope", { scopes: ["notes"] })).result;
      if (test(chunks.items)) return;
      if ((await ask("wait", { since: head })).result.quiet) throw new Error("The field went quiet first.");
    }
  }; const has = (id) => (items) => items.some((item) => item.id === id);`;

  it("see each other's writes, and each branch stands alone and merges in any order", () => {
    const repo = workspace({ ...NOTES, "fields/notes/strict.md": "---\nspec: {required: [owner]}\n---\n" })
      .invocable(
        "ping",
        `${ADD}${WAIT_FOR} await add("Ping", { id: "ping" }); await until(has("pong")); await apply({ id: "pong", body: { text: "Pong, edited" } });`,
      )
      .invocable(
        "pong",
        `${ADD}${WAIT_FOR} await until(has("ping")); await apply({ id: "pong", body: { text: "Pong" }, placements: [{ scope_id: "notes", type: "instance" }, { scope_id: "ping", type: "relates" }] });`,
      )
      .invocable("apart", `${ADD}${WAIT_FOR} await until(has("pong")); await add("Apart");`);
    const { run, dispatches } = repo.json("run", "ping", "pong", "apart", "--field", "notes");
    for (const { branch, id, commits } of dispatches) {
      expect(repo.json("check", "--at", branch).problems).toEqual([]);
      const own = repo.git(
        "log",
        "--first-parent",
        "--no-merges",
        "--format=%(trailers:key=Dispatch,valueonly,separator=)",
        `HEAD..${branch}`,
      );
      expect(own.split("\n")).toEqual(Array(commits).fill(id));
    }
    expect(repo.git("rev-list", "--count", `HEAD..${dispatches[2].branch}`)).toBe("1");
    repo.expectPlainMerges(run.branch);

    const expected = texts(repo, run.branch);
    expect(expected).toContain("Pong, edited");
    for (const order of [
      [0, 1, 2],
      [2, 1, 0],
      [1, 2, 0],
    ]) {
      repo.git("checkout", "-q", "--detach", "main");
      for (const at of order) repo.git("merge", "-q", "--no-edit", dispatches[at].branch);
      expect(texts(repo, "HEAD")).toEqual(expected);
    }
    repo.git("checkout", "-q", "main");
    repo.commit({ "later.txt": "x" }).git("rebase", "-q", "main", repo.git("rev-parse", run.branch));
    expect(repo.git("diff", "--name-only", run.branch, "HEAD")).toBe("later.txt");
    repo.git("fsck", "--strict");
  });

  it("merge a sibling's work that only a spec makes them depend on", () => {
    const repo = workspace({
      ...NOTES,
      "fields/notes/_index.md": "---\nspec: {unique: [rank]}\n---\n",
      "fields/notes/a.md": "---\nrank: 1\n---\n",
    })
      .invocable("frees", `await apply({ id: "notes/a", body: { rank: 2 } });`)
      .invocable(
        "takes",
        `${WAIT_FOR} await until((items) => items[0].body.rank === 2); await apply({ id: "notes/b", body: { rank: 1 } });`,
      );
    const { dispatches } = repo.json("run", "frees", "takes", "--field", "notes");
    expect(dispatches[1].commits).toBe(1);
    expect(repo.json("check", "--at", dispatches[1].branch).problems).toEqual([]);
  });

  it("fail alone, with a reason, and keep their commits", () => {
    const forever = (line: string) =>
      `for (;;) if (!process.stdout.write(${line})) await new Promise((go) => process.stdout.once("drain", go));`;
    const faults: Record<string, [string, RegExp, string?]> = {
      crashes: [`throw new Error("Out of cheese");`, /exited with code 1/],
      killed: [`process.kill(process.pid, "SIGKILL");`, /SIGKILL/],
      hangs: [
        `process.on("SIGTERM", () => {}); report((await import("node:child_process")).spawn("sleep", ["600"]).pid); await sleep(1e6);`,
        /timed out after 8000 ms/,
        "timeout_ms: 8000",
      ],
      garbage: [`console.log("Hello!"); await sleep(1e6);`, /not JSON: "Hello!"/],
      endless: [forever(`"x".repeat(65536)`), /a line ran past/],
      nagging: [forever(`'{"id":1,"op":"nothing"}\\n'`), /in a row were refused/],
      deaf: [
        `process.stdin.pause(); ${forever(`'{"id":1,"op":"progress","message":"x"}\\n'.repeat(100)`)}`,
        /without reading the replies/,
      ],
      noisy: [`for (;;) await new Promise((go) => process.stderr.write("x".repeat(1e6), go));`, /flooded its log/],
    };
    const repo = workspace({ ...NOTES, "fields/invocables/absent.md": "---\nexecutable: [no-such-program]\n---\n" });
    for (const [name, [script, , keys]] of Object.entries(faults))
      repo.invocable(name, `${ADD} await add("${name}"); ${script}`, keys);
    repo.invocable(
      "patient",
      `${ADD} for (let seen = { head: "" }; !seen.quiet; ) seen = (await ask("wait", { since: seen.head })).result; await add("patient");`,
      "timeout_ms: 7000",
    );

    const { run, dispatches } = repo.exits(1, "run", ...Object.keys(faults), "absent", "patient", "--field", "notes");
    expect(dispatches).toMatchObject([
      ...Object.values(faults).map(([, reason]) => ({
        status: "failed",
        commits: 1,
        reason: expect.stringMatching(reason),
      })),
      { status: "failed", reason: expect.stringContaining("could not be started") },
      { status: "completed", commits: 1 },
    ]);
    expect(dispatches[0].log).toContain("Out of cheese");
    expect(texts(repo, run.branch)).toEqual(expect.arrayContaining([...Object.keys(faults), "patient"]));
    expect(isAlive(repo.reportOf("hangs"))).toBe(false);
  });
});

describe("the writer", () => {
  const STEADY = `${ADD} const ids = [];
    for (let n = 0; n < 40; n++) ids.push((await add("Note " + n)).result.commit.id);
    report(ids);
    await new Promise((end) => process.stdin.on("end", end));`;

  it("keeps what was written on Ctrl-C", async () => {
    const repo = workspace(NOTES).invocable("steady", STEADY);
    const { child, ended } = repo.start("run", "steady", "--field", "notes", "--json");
    const ids = await reported(repo, "steady");
    process.kill(-child.pid, "SIGINT");
    const { status, stdout } = await ended;
    const { run, dispatches } = JSON.parse(stdout);
    expect([status, dispatches[0].reason]).toEqual([1, "was interrupted"]);
    expect(repo.git("rev-list", run.branch).split("\n")).toEqual(expect.arrayContaining(ids));
  });

  it("recovers every acknowledged write after SIGKILL, with its id, and leaves a live run alone", async () => {
    const repo = workspace(NOTES).invocable("steady", STEADY).invocable("other", STEADY);
    const before = repo.checkout();
    const [doomed, survivor] = ["steady", "other"].map((name) => repo.start("run", name, "--field", "notes", "--json"));
    const ids = await reported(repo, "steady");
    doomed.child.kill("SIGKILL");
    await Promise.all([doomed.ended, reported(repo, "other")]);

    const listed = () => Object.fromEntries(repo.json("runs").runs.map((run) => [run.dispatches[0].invocable, run]));
    await vi.waitFor(() => expect(listed().other?.status).toBe("running"), { timeout: 30_000 });
    const { steady, other } = listed();
    expect(steady).toMatchObject({ status: "open", outcome: "failed", commits: 40 });
    expect(repo.git("rev-list", "--reverse", `HEAD..${steady.dispatches[0].branch}`).split("\n")).toEqual(ids);
    expect(repo.exits(4, "accept", other.id).error.message).toContain("still running");

    survivor.child.kill("SIGTERM");
    await survivor.ended;
    expect(repo.checkout()).toEqual(before);
    expect(repo.git("for-each-ref", "refs/fieldwork")).toBe("");
    repo.git("fsck", "--strict");
    expect(repo.json("accept", steady.id).accepted).toHaveLength(40);
  });
});
