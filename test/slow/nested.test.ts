import { expect, it } from "vitest";
import { workspace } from "../support/sandbox.ts";

const FILES = { "fields/a/one.md": "One.\n", "fields/b/two.md": "Two.\n", "fields/secret/pay.md": "Classified.\n" };
const CALLS = `const start = async (invocable, args = {}) => {
  const { result, error } = await ask("dispatch", { invocable, args });
  return result?.dispatch ?? error;
};
const join = async (...dispatches) => (await ask("await", { dispatches })).result;
const own = async () => (await ask("scope", { scopes: [dispatch] })).result.chunks.items;
const on = (scope_id, type = "instance") => ({ scope_id, type });`;
const DOUBLE = `${CALLS} const [{ body }] = await own(); await apply({ body: { doubled: 2 * body.n } });`;

it("runs children one after another and side by side, and hands back their scopes", () => {
  const repo = workspace(FILES)
    .invocable("double", DOUBLE)
    .invocable(
      "parent",
      `${CALLS} const answers = (scopes) => Object.values(scopes).map(({ chunks }) => chunks.items.find(({ body }) => body.doubled).body.doubled);
    const double = (n) => start("double", { chunks: [{ body: { n } }], readBoundary: [], writeBoundary: [] });
    const [first] = answers(await join(await double(1)));
    const both = await join(await double(first), await double(5));
    report({ answers: answers(both), status: Object.values(both)[0].scope[0].body.status });`,
    );
  const { run, dispatches } = repo.json("run", "parent", "--field", "a");
  expect(repo.reportOf("parent")).toEqual({ answers: [4, 10], status: "completed" });
  expect(dispatches.map(({ parent }) => parent)).toEqual([undefined, ...Array(3).fill(dispatches[0].id)]);
  for (const { branch } of dispatches) expect(repo.json("check", "--at", branch).problems).toEqual([]);

  repo.json("reject", run.id);
  repo.json("run", "parent", "--field", "a");
  expect(repo.reportOf("parent").answers).toEqual([4, 10]);
});

it("lets a forgotten child finish, cancels another with its descendants, and reports one that fails", () => {
  const repo = workspace(FILES)
    .invocable(
      "late",
      `${CALLS} await sleep(300); for (let seen = { head: "" }; !seen.quiet; ) seen = (await ask("wait", { since: seen.head })).result; await apply({ id: "a/late", body: {}, placements: [on("a")] });`,
    )
    .invocable("sleeper", "await sleep(1e6);")
    .invocable(
      "middle",
      `${CALLS} await start("sleeper"); await apply({ id: "a/begun", body: {}, placements: [on("a")] }); await sleep(1e6);`,
    )
    .invocable("crasher", "process.exit(7);")
    .invocable(
      "parent",
      `${CALLS} await start("late");
      const middle = await start("middle");
      await ask("wait", { since: "", scopes: ["a"] });
      await ask("cancel", { dispatches: [middle] });
      const ended = await join(middle, await start("crasher"));
      report([Object.values(ended).map(({ scope }) => scope[0].body.reason), (await ask("await", { dispatches: [dispatch] })).error.code]);`,
    );
  const { run, dispatches } = repo.exits(1, "run", "parent", "--field", "a");
  expect(repo.reportOf("parent")).toEqual([
    ["was cancelled by its parent", "exited with code 7"],
    "BOUNDARY_VIOLATION",
  ]);
  expect(
    Object.fromEntries(
      dispatches.map(({ invocable, status, cancelled }) => [invocable, cancelled ? "cancelled" : status]),
    ),
  ).toEqual({
    parent: "completed",
    late: "completed",
    middle: "cancelled",
    sleeper: "cancelled",
    crasher: "failed",
  });
  expect(repo.ids("a", "--at", run.id)).toEqual(["a/begun", "a/late", "a/one"]);
});

it("gives a child no right that its parent lacks, by boundary or by argument", () => {
  const repo = workspace(FILES)
    .invocable(
      "greedy",
      `${CALLS} const tries = [ask("scope", { scopes: ["secret/pay"] }), apply({ id: "b/two", body: {} }), apply({ body: {}, placements: [on("secret")] }), apply({ id: "a/one", body: { seen: true } })];
      report([(await Promise.all(tries)).map(({ error }) => error?.code), (await own()).map(({ id }) => id)]);`,
      "read: [a, b, secret]\nwrite: [a, b, secret]",
    )
    .invocable(
      "parent",
      `${CALLS} const everything = { readBoundary: ["a", "b", "secret"], writeBoundary: ["a", "b", "secret"] };
      await join(await start("greedy", { ...everything, chunks: ["b/two"] }));
      const refused = [{ id: "secret/pay" }, { id: "b/two", body: {} }, { body: {}, placements: [on("secret")] }];
      await apply({ id: "invocables/greedy", body: { executable: ["true"] } });
      report([...(await Promise.all(refused.map((chunk) => start("greedy", { chunks: [chunk] })))), await start("nobody")].map(({ code }) => code));`,
    );
  const { dispatches } = repo.json("run", "parent", "--field", "a", "--read", "b");
  expect(repo.reportOf("greedy")).toEqual([[...Array(3).fill("BOUNDARY_VIOLATION"), null], ["b/two"]]);
  expect(repo.reportOf("parent")).toEqual([...Array(3).fill("BOUNDARY_VIOLATION"), "NOT_FOUND"]);
  expect(dispatches).toHaveLength(2);
});

it("runs a child as the checkout defines it, not as its parent rewrote it", () => {
  const repo = workspace(FILES)
    .invocable("child", `report("as committed");`)
    .invocable(
      "parent",
      `${CALLS} await apply({ id: "invocables/child", body: { executable: ["false"] } }); await join(await start("child"));`,
    );
  expect(repo.json("run", "parent", "--field", "invocables").dispatches[0].commits).toBe(1);
  expect(repo.reportOf("child")).toBe("as committed");
});

it.each(["", ", propagate: true"])("checks arguments against the invocable's spec%s", (propagate) => {
  const repo = workspace({ ...FILES, "fields/invocables/types/number.md": "---\nrelates: [double]\n---\n" })
    .invocable("double", DOUBLE, `spec: {accepts: [number], required: [n]${propagate}}`)
    .invocable(
      "parent",
      `${CALLS} const said = [];
      for (const chunks of [[], [{ body: { n: 1 } }], [{ body: {}, placements: [on("number")] }], [{ body: { n: 1 }, placements: [on("number")] }]]) {
        said.push((await start("double", { chunks })).message ?? "ok");
      }
      report(said);`,
    );
  expect(repo.json("run", "parent", "--field", "a").dispatches).toMatchObject([{ commits: 1 }, { commits: 1 }]);
  expect(repo.reportOf("parent")).toEqual([
    ...["needs one with n", "exactly one of", '"n"'].map((part) => expect.stringContaining(part)),
    "ok",
  ]);
});

it("limits depth and fan-out, and lets the refused parent go on", () => {
  const repo = workspace({ ...FILES, "fields/invocables/idle.md": "---\nexecutable: [sh, -c, sleep 600]\n---\n" })
    .invocable(
      "deep",
      `${CALLS} const child = await start("deep"); if (child.code) report(child); else await join(child);`,
    )
    .invocable(
      "wide",
      `${CALLS} const all = []; while (!all.at(-1)?.code) all.push(await start("idle")); report(all.pop()); await ask("cancel", { dispatches: all });`,
    );
  expect(repo.json("run", "deep", "--field", "a").dispatches).toHaveLength(8);
  expect(repo.json("run", "wide", "--field", "a").dispatches).toHaveLength(65);
  for (const name of ["deep", "wide"]) expect(repo.reportOf(name).code).toBe("DISPATCH_FAILED");
});

it("loses no write of 32 parallel dispatches", () => {
  const repo = workspace(FILES).invocable(
    "writer",
    `${CALLS} for (let n = 0; n < 10; n++) await apply({ body: { by: dispatch, n }, placements: [on("a")] });`,
  );
  const { run } = repo.json("run", ...Array(32).fill("writer"), "--field", "a");
  const { items } = repo.json("scope", "a", "--at", run.id).chunks;
  expect(new Set(items.map(({ body }) => `${body.by} ${body.n}`)).size).toBe(321);
  repo.git("fsck", "--strict");
});
