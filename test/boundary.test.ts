import { expect, it } from "vitest";
import { workspace } from "./support/sandbox.ts";

const FILES = {
  "fields/open/a.md": "---\nrelates: [secret/pay]\ninstance: [core/purpose]\n---\nA public word, and [[pay]].\n",
  "fields/open/b.md": "Another public word.\n",
  "fields/open/t.placement.yaml":
    "chunk: open/b\nscope: secret/pay\ntype: relates\nkind: tension\nwhy: Classified reason\nquotes: [a, Classified quote]\n",
  "fields/values/v.md": "---\nrelates: [open/a]\n---\nA value.\n",
  "fields/secret/pay.md": "---\ninstance: [core/purpose]\nrelates: [open/b]\n---\nClassified public word.\n",
  "fields/secret/member.md": "---\ninstance: [group]\n---\nClassified member.\n",
  "fields/secret/group.md": "Classified group.\n",
};

function replies(requests: string, options: string[] = [], keys = "", files = {}) {
  const repo = workspace({ ...FILES, ...files }).invocable(
    "probe",
    `const on = (scope_id, type = "instance", more = {}) => ({ scope_id, type, ...more });
    const replies = {};
    for (const [name, send] of Object.entries({${requests}})) replies[name] = await send();
    report(replies);`,
    keys,
  );
  const result = repo.json("run", "probe", "--field", "open", ...options);
  const all = repo.reportOf("probe");
  const codes = Object.fromEntries(Object.entries(all).map(([name, { error }]) => [name, error?.code ?? "ok"]));
  return { repo, all, codes, ...result };
}

it("shows nothing of what lies outside: no chunk, placement, quote or count", () => {
  const { all } = replies(`
    field: () => ask("scope", { scopes: ["open"], deep: true }),
    onB: () => ask("scope", { scopes: ["open/b"] }),
    type: () => ask("scope", { scopes: ["core/purpose"] }),
    everything: () => ask("scope", { scopes: [] }),
    search: () => ask("search", { query: "public word", limit: 2 }),
    hidden: () => ask("search", { query: "classified" })`);
  expect(JSON.stringify(all)).not.toMatch(/secret|Classified|values\/v/);
  expect(all.field.result.chunks).toMatchObject({ total: 4, in_scope: 2 });
  expect(all.onB.result.chunks.in_scope).toBe(0);
  expect(all.type.result.chunks.items.map(({ id }) => id)).toEqual(["open/a"]);
  expect(all.search.result.map(({ id }) => id).sort()).toEqual(["open/a", "open/b"]);
  expect(all.hidden.result).toEqual([]);
});

it("answers for a hidden chunk exactly as for one that does not exist", () => {
  const { all, codes } = replies(`
    real: () => ask("scope", { scopes: ["secret/pay"] }),
    unreal: () => ask("scope", { scopes: ["secret/nay"] }),
    realWrite: () => apply({ id: "secret/pay", body: {}, placements: [on("open")] }),
    unrealWrite: () => apply({ id: "secret/nay", body: {}, placements: [on("open")] }),
    byName: () => ask("scope", { scopes: ["pay"] }),
    negated: () => ask("scope", { scopes: ["open"], not: ["secret"] }),
    inside: () => ask("scope", { scopes: ["open/nay"] })`);
  expect(all.unreal.error.message.replace("nay", "pay")).toBe(all.real.error.message);
  expect(all.unrealWrite.error.message.replace("nay", "pay")).toBe(all.realWrite.error.message);
  const { inside, ...outside } = codes;
  expect(new Set(Object.values(outside))).toEqual(new Set(["BOUNDARY_VIOLATION"]));
  expect(inside).toBe("NOT_FOUND");
});

it("refuses every change outside, also one that is only a side effect", () => {
  const { codes, dispatches, all } = replies(
    `edit: () => apply({ id: "secret/pay", body: { text: "x" } }),
    remove: () => apply({ id: "secret/pay", removed: true }),
    pullIn: () => apply({ id: "secret/pay", placements: [on("open")] }),
    pushOut: () => apply({ body: {}, placements: [on("open"), on("secret")] }),
    relate: () => apply({ id: "open/a", placements: [on("secret/group", "relates")] }),
    editReadable: () => apply({ id: "values/v", body: { text: "x" } }),
    adoptReadable: () => apply({ id: "values/v", placements: [on("open")] }),
    adoptToOwn: () => apply({ id: "values/v", placements: [on(dispatch)] }),
    fillReadable: () => apply({ id: "open/a", placements: [on("values")] }),
    rewriteReadable: () => apply({ id: "values/v", placements: [on("open/a", "relates", { removed: true })] }),
    cascade: () => apply({ id: "open/b", removed: true }),
    capture: () => apply({ id: "group", body: {}, placements: [on("open")] }),
    builtIn: () => apply({ id: "core/question", spec: { required: ["x"] } }),
    invocable: () => apply({ id: "invocables/mine", body: { executable: ["true"] }, placements: [on("open")] }),
    ownRecord: () => apply({ id: dispatch, body: { write: ["secret"] } }),
    forgedRun: () => apply({ id: "runs/forged", body: {}, placements: [on("open")] })`,
    ["--read", "values"],
  );
  expect(codes).toEqual(Object.fromEntries(Object.keys(codes).map((name) => [name, "BOUNDARY_VIOLATION"])));
  expect(all.cascade.error.message + all.capture.error.message).not.toContain("secret");
  expect(dispatches[0].commits).toBe(0);
});

it("keeps data from becoming structure, and a link from granting anything", () => {
  const { all, codes, repo, run } = replies(`
    keys: () => apply({ id: "k", body: { instance: ["secret"], id: "secret/pay", text: "---\\ninstance: [secret]\\n---\\nSee [[group]]." }, placements: [on("open")] }),
    path: () => apply({ id: ".git/hooks/x", name: "../y", body: {}, placements: [on("open")] }),
    read: () => ask("scope", { scopes: ["k"] }),
    linked: () => ask("scope", { scopes: ["secret/group"] }),
    ambiguous: () => apply({ name: "group", body: {}, placements: [on("open")] })`);
  expect(codes).toMatchObject({
    keys: "ok",
    path: "ok",
    linked: "BOUNDARY_VIOLATION",
    ambiguous: "BOUNDARY_VIOLATION",
  });
  expect(all.read.result.scope[0]).toMatchObject({
    body: { instance: ["secret"], id: "secret/pay" },
    placements: [{ scope_id: "open" }],
  });
  expect(repo.ids("secret", "--at", run.id)).toEqual(repo.ids("secret"));
  for (const file of repo.git("diff", "--name-only", "HEAD", run.branch).split("\n"))
    expect(file).toMatch(/^fields\/(open\/_generated|runs)\/[\w/.-]+$/);
});

it("allows what the boundary covers: relating to the readable, built-in types, and its own scope", () => {
  const { codes, all, repo, dispatches } = replies(
    `relate: () => apply({ id: "open/b", placements: [on("values/v", "relates")] }),
    type: () => apply({ id: "open/b", placements: [on("core/material")] }),
    scratch: () => apply({ body: { text: "Mine." } }),
    own: () => ask("scope", { scopes: [dispatch] })`,
    ["--read", "values"],
  );
  expect(new Set(Object.values(codes))).toEqual(new Set(["ok"]));
  expect(all.own.result.chunks.items[0].body).toEqual({ text: "Mine." });
  expect(repo.json("check", "--at", dispatches[0].branch).problems).toEqual([]);
});

it("narrows a run's grant by the invocable's own limits, which widen nothing", () => {
  const { codes } = replies(
    `both: () => ask("scope", { scopes: ["values"] }),
    runOnly: () => ask("scope", { scopes: ["open"] }),
    ownOnly: () => ask("scope", { scopes: ["secret"] }),
    write: () => apply({ body: {}, placements: [on("values")] })`,
    ["--write", "values"],
    "read: [values, secret]\nwrite: []",
  );
  expect(codes).toEqual({
    both: "ok",
    runOnly: "BOUNDARY_VIOLATION",
    ownOnly: "BOUNDARY_VIOLATION",
    write: "BOUNDARY_VIOLATION",
  });
});

it("never lets a dispatch touch run records, even when it is granted their scope", () => {
  const repo = workspace({ "fields/open/a.md": "A.\n" }).withProposer();
  const id = repo.propose("open", { id: "open/a", body: { text: "B." } });
  repo.git("checkout", "fieldwork/ledger", "--", "fields/runs");
  repo.invocable(
    "forger",
    `const chunks = [{ id: "runs/${id}", body: {} }, { id: "runs/${id}", removed: true }, { body: {}, placements: [{ scope_id: "runs", type: "instance" }] }];
    report(await Promise.all(chunks.map(async (chunk) => (await apply(chunk)).error?.code)));`,
  );
  repo.json("run", "forger", "--field", "runs");
  expect(repo.reportOf("forger")).toEqual(Array(3).fill("BOUNDARY_VIOLATION"));
});

it("takes no link away from a chunk that it cannot write", () => {
  const make = (id: string) => `${id}: () => apply({ id: "${id}", body: { text: "mine" }, placements: [on("open")] })`;
  const { repo, run, all, codes } = replies(["two", "far", "ahead"].map(make).join(), [], "", {
    "fields/secret/three.md": "See [[two]], [[far]] and [[ahead]].\n",
    "fields/secret/two.md": "Near.\n",
    "fields/values/far.md": "Far.\n",
  });
  expect(codes).toEqual({ two: "ok", far: "BOUNDARY_VIOLATION", ahead: "ok" });
  expect(JSON.stringify(all)).not.toMatch(/secret|values/);
  expect(repo.ids("secret/two", "--at", run.branch)).toEqual(["secret/three"]);
});

it("refuses a malformed id or name only where it is new, and a body key that would be lost", () => {
  const fresh = ["../x", "open//a", "open/", "open/c ", "open/c\nd", "secret/odd "].map((id) => ({ id }));
  const chunks = [{ id: "open/odd ", name: "odd " }, ...fresh, { name: "c " }, JSON.parse('{"body":{"__proto__":1}}')];
  const send = (chunk: object, at: number) =>
    `${at}: () => apply(JSON.parse(${JSON.stringify(JSON.stringify(chunk))}))`;
  const { codes } = replies(chunks.map(send).join(), [], "", {
    "fields/open/odd .md": "x",
    "fields/secret/odd .md": "x",
  });
  expect(Object.values(codes)).toEqual(["ok", ...Array(8).fill("INVALID_REQUEST")]);
});
