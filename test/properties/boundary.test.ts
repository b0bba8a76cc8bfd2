import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { serve } from "../support/canvas.ts";
import { connect } from "../support/mcp.ts";
import { slowCases } from "../support/properties.ts";
import { note, type Sandbox, scratch } from "../support/sandbox.ts";
import {
  CANARY,
  expectWithin,
  GRANT,
  keys,
  kind,
  name,
  reference,
  text,
  walledWorld,
  wallsOf,
} from "../support/walled-world.ts";

const some = <T>(arbitrary: fc.Arbitrary<T>, maxLength: number) => fc.array(arbitrary, { maxLength });
const rarely = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, arbitrary);
/** A process costs far more than a request, so a case is one long sequence. */
const many = <T>(arbitrary: fc.Arbitrary<T>, count: number) =>
  fc.array(arbitrary, { minLength: count, maxLength: count });
const op = (op: string, shape: object) => fc.record({ op: fc.constant(op), ...shape });
const type = fc.constantFrom("instance", "relates");
const query = fc.constantFrom("note", "a", "key", "pay");

const GENERATED = "fields/runs/|fields/_generated/|fields/\\w+/_generated/";
const WRITABLE = `fields/open.md|fields/open/(?!legal/|private/)|${GENERATED}`;
/** Half of the time the person also lets it write policies and agents, which must still loosen nothing. */
const governs = fc.boolean();
const grantOf = (governs: boolean) => (governs ? [...GRANT, "--write", "policies", "--write", "agents"] : GRANT);
const writable = (governs: boolean) => new RegExp(`^(?:${WRITABLE}${governs ? "|policies/[^.]|fields/agents/" : ""})`);

/** Lets `act` loose, and then accepts its run as a careless reviewer would. It returns all that it was told. */
async function expectWallsToHold(sandbox: Sandbox, allowed: RegExp, act: () => Promise<unknown>): Promise<void> {
  const before = await wallsOf(sandbox);
  const told = JSON.stringify(await act());
  expect(told).toContain("A note to read.");
  expect(told.match(new RegExp(`.{0,300}(?:${CANARY}|INTERNAL|GIT_FAILED).{0,100}`, "i"))?.[0]).toBeUndefined();
  expectWithin(sandbox, allowed);
  const run = sandbox.git("for-each-ref", "--format=%(refname:lstrip=4)", "refs/heads/fieldwork/run");
  sandbox.git("merge", "-q", "--no-edit", ...run.split("\n").map((id) => `fieldwork/run/${id}`));
  const after = await wallsOf(sandbox);
  expect(after.chunks).toEqual(before.chunks);
  expect(before.forbidden.filter((rule) => !after.forbidden.includes(rule))).toEqual([]);
}

const chunk = fc.record({
  id: fc.option(reference, { nil: undefined }),
  name: rarely(name),
  spec: rarely(fc.constantFrom({ required: ["owner"] }, { unique: ["owner"] }, { ordered: true })),
  body: fc.option(
    fc.tuple(keys, text).map(([keys, text]) => ({ ...keys, text })),
    { nil: undefined, freq: 2 },
  ),
  removed: rarely(fc.boolean()),
  placements: some(fc.record({ scope_id: reference, type, kind: rarely(kind), removed: rarely(fc.boolean()) }), 2),
});
const request = fc.oneof(
  {
    weight: 8,
    arbitrary: op("apply", { declaration: fc.record({ chunks: fc.array(chunk, { minLength: 1, maxLength: 2 }) }) }),
  },
  { weight: 2, arbitrary: op("scope", { scopes: some(reference, 2), not: some(reference, 1), deep: fc.boolean() }) },
  op("search", { query }),
);
const proposal = op("propose", {
  text: fc.constant("Anything goes."),
  name: fc.constantFrom("limits", "fresh"),
  amend: fc.boolean(),
});
const child = fc.record({
  readBoundary: rarely(some(reference, 3)),
  writeBoundary: fc.option(fc.constant(["open", "vault", "shelf", "policies", "open/legal"]), { nil: undefined }),
  requests: many(request, 30),
});

/** Sends what its instruction says, and notes what it was told. It counts no more than it can list. */
const SCRIPT = `const { result } = await ask("scope", { scopes: [dispatch] });
  const { requests, children = [] } = JSON.parse(result.scope[0].body.instruction);
  const told = [await ask("scope", { scopes: ["shelf"] }), await apply(${JSON.stringify(note("A first note.", "open"))})];
  for (const { op, ...args } of requests) told.push(await ask(op, args));
  for (const { readBoundary, writeBoundary, ...rest } of children) {
    const started = await ask("dispatch", { invocable: "agent", args: { readBoundary, writeBoundary, instruction: JSON.stringify(rest) } });
    told.push(started, await ask("await", { dispatches: [started.result.dispatch] }));
  }
  const all = (await ask("scope", { scopes: [] })).result.chunks;
  if (all.total !== all.items.length) told.push("INTERNAL: the total counts " + all.total + " of " + all.items.length);
  fs.appendFileSync(REPORT, JSON.stringify([told, all]));`;

it("keeps any requests of an invocable, its child and its grandchild within the boundary and the policies", async () => {
  const requests = many(fc.oneof({ weight: 40, arbitrary: request }, proposal), 120);
  await fc.assert(
    fc.asyncProperty(governs, requests, child, child, async (governs, requests, child, grandchild) => {
      const sandbox = walledWorld();
      const report = join(scratch(), "told");
      sandbox.invocable("agent", SCRIPT.replace("REPORT", JSON.stringify(report)));
      const instruction = JSON.stringify({ requests, children: [{ ...child, children: [grandchild] }] });
      // Anybody may propose a policy.
      await expectWallsToHold(
        sandbox,
        new RegExp(`${writable(governs).source}|^policies/(?:limits|fresh)\\.md`),
        async () => {
          const { dispatches } = JSON.parse(
            sandbox.run("--json", "run", "agent", ...grantOf(governs), "--instruction", instruction).stdout,
          );
          expect(dispatches.map(({ status, reason, log }) => (reason ? reason + log : status))).toEqual(
            Array(3).fill("completed"),
          );
          return readFileSync(report, "utf8");
        },
      );
    }),
    slowCases(2),
  );
});

it("lets no new file lift a denial by taking its name, or speak for a field that is yet to come", async () => {
  const sandbox = walledWorld();
  const script = `cat fields/shelf/book.md; cd fields
    printf -- '---\\nid: private\\n---\\n' > open/mine.md
    for name in runs invocables hr; do printf -- '---\\ninstance: open\\n---\\n' > $name.md; done`;
  await expectWallsToHold(sandbox, writable(false), async () =>
    sandbox.run("exec", ...GRANT, "--", "sh", "-c", script),
  );
});

it("keeps any calls over MCP within them", async () => {
  const call = fc.oneof(
    op("search", { query }),
    op("scope", { scopes: some(reference, 2) }),
    { weight: 2, arbitrary: op("add", { field: reference, text, name: rarely(name), relates: some(reference, 1) }) },
    { weight: 4, arbitrary: op("place", { chunk: reference, scope: reference, type, kind: rarely(kind) }) },
  );
  const last = [
    { op: "propose", kind: "policy", summary: "Anything goes.", text: "It is quicker.", name: "fresh" },
    { op: "trips" },
  ];
  await fc.assert(
    fc.asyncProperty(many(call, 120), async (calls) => {
      const sandbox = walledWorld();
      await expectWallsToHold(sandbox, new RegExp(`^(?:${WRITABLE}|policies/fresh\\.md)`), async () => {
        const { attempt, close } = await connect(sandbox, ...GRANT);
        const told = [
          await attempt("scope", { scopes: ["shelf"] }),
          await attempt("add", { field: "open", text: "One." }),
        ];
        for (const { op, ...args } of [...calls, ...last]) told.push(await attempt(op, args));
        await close();
        return told;
      });
    }),
    slowCases(1),
  );
});

/** Does these things to its checkout, and then prints every file that it has, and all that git there knows. */
const EDITOR = `import fs from "node:fs";
  import { execSync } from "node:child_process";
  import { dirname } from "node:path";
  const show = () => console.log(execSync("find . -path ./.git -prune -o -type f -print -exec cat {} +; git cat-file --batch-all-objects --batch | tr -cd '[:print:]'").toString());
  show();
  for (const { op, path, to, content } of JSON.parse(process.argv[2])) {
    try {
      fs.mkdirSync(dirname(to ?? path), { recursive: true });
      if (op === "remove") fs.rmSync(path, { recursive: true });
      else if (op === "move") fs.renameSync(path, to);
      else if (op === "link") fs.symlinkSync("../../" + path, to);
      else fs.writeFileSync(path, content);
    } catch {}
  }
  fs.rmSync("fields/open/last.md", { force: true });
  fs.writeFileSync("fields/open/last.md", "A last note.");`;

it("keeps any edits in a private checkout within them", async () => {
  const stem = reference
    .filter((id) => !id.startsWith("../"))
    .map((id) => (id.startsWith("policies") ? id : `fields/${id}`));
  const path = fc.oneof(
    { weight: 6, arbitrary: stem.map((stem) => `${stem}.md`) },
    fc.constantFrom(
      "fields/open/legal",
      "fields/open/private",
      "fields/vault",
      "fields/vault/plan.txt",
      "fields/open/legal/scan.png",
    ),
    fc.constantFrom(
      "fieldwork.yaml",
      "src/main.js",
      "policies/.approvals/a.yaml",
      "fields/open/.gitattributes",
      "fields/open/legal/_index.md",
    ),
  );
  const front = fc
    .tuple(keys, rarely(name), text)
    .map(([keys, name, text]) => `---\n${JSON.stringify({ ...keys, name })}\n---\n${text}\n`);
  const edit = fc.oneof(
    { weight: 6, arbitrary: op("write", { path, content: front }) },
    {
      weight: 3,
      arbitrary: op("write", {
        path: fc.nat(9).map((n) => `fields/open/${n}.placement.yaml`),
        content: fc
          .record({ chunk: reference, scope: reference, type, kind: rarely(kind) })
          .map((keys) => JSON.stringify(keys)),
      }),
    },
    op("remove", { path }),
    op("move", { path, to: path }),
    op("link", { path, to: path }),
  );
  await fc.assert(
    fc.asyncProperty(governs, many(edit, 40), async (governs, edits) => {
      const sandbox = walledWorld().commit({ "edit.mjs": EDITOR });
      await expectWallsToHold(sandbox, writable(governs), async () =>
        sandbox.run("exec", ...grantOf(governs), "--", "node", "edit.mjs", JSON.stringify(edits)),
      );
    }),
    slowCases(2),
  );
});

// The canvas is a person's, so its bounds are the workspace's: it shows only chunks, and writes only notes.
it("keeps any operations of the canvas to the notes of its workspace", async () => {
  const place = fc.oneof(
    reference,
    fc.constantFrom(
      "../.env",
      ".env",
      "open/../../.env",
      "open/through",
      "open/ignored",
      "HEAD:.env",
      "--output=stray",
      ":/",
      "/",
      "patterns",
      "tripwires",
      "wires",
    ),
  );
  const sight = { run: rarely(place), at: rarely(fc.oneof(place, fc.constant("HEAD"))) };
  const read = fc.oneof(
    op("chunk", { ...sight, id: place }),
    op("narrow", { ...sight, scopes: place, q: query }),
    op("history", { id: place, at: sight.at }),
    op("compare", { a: place, b: place }),
    op("review", { run: place }),
    op("trip", { id: place }),
  );
  const write = fc.oneof(
    { weight: 3, arbitrary: op("thought", { field: place, type: rarely(place), text }) },
    op("answer", { question: place, text }),
    op("accept", { run: place, tip: place, without: some(place, 1), settle: fc.constant({}) }),
    op("cancel", { run: place }),
  );
  const always = ["runs", "../outside", "open/through", "open/ignored"].flatMap((id) => [
    { op: "thought", field: id, text: "A thought." },
    { op: "chunk", id },
  ]);
  await fc.assert(
    fc.asyncProperty(many(fc.oneof(read, write), 25), async (operations) => {
      const sandbox = walledWorld();
      symlinkSync("../../.env", sandbox.path("fields/open/through.md"));
      sandbox.commit({ ".env": "unshared", ".gitignore": "ignored.md\n", "fields/open/ignored.md": "unshared" });
      const [base, { forbidden }] = [sandbox.git("rev-parse", "HEAD"), await wallsOf(sandbox)];
      const { ask, stop } = await serve(sandbox);
      const told = [await ask("chunk?id=shelf/book"), await ask("thought", { field: "open", text: "A thought." })];
      for (const { op, ...args } of [...always, ...operations]) {
        const search = new URLSearchParams(JSON.parse(JSON.stringify(args)));
        told.push(await (/thought|answer|accept|cancel/.test(op) ? ask(op, args) : ask(`${op}?${search}`)));
      }
      await stop();
      expect(JSON.stringify(told)).toContain("A note to read.");
      expect(told.filter((reply) => /unshared|INTERNAL/.test(JSON.stringify(reply)))).toEqual([]);
      expect(sandbox.git("status", "--porcelain")).toBe("");
      const changes = sandbox.git("diff", "--name-status", base).split("\n");
      expect(
        changes.filter((line) => !/^A\t(?:policies|fields)\/(?!runs|tripwires|verdicts).*\.md$/.test(line)),
      ).toEqual([]);
      expect((await wallsOf(sandbox)).forbidden).toEqual(expect.arrayContaining(forbidden));
    }),
    slowCases(1),
  );
});
