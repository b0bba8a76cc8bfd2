import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Lines } from "@fieldwork/core";
import { Repository, readLog, readObjects } from "@fieldwork/git";
import { checkoutStatus } from "@fieldwork/git/checkout/files";
import { entriesIn, Journal, journalFolder } from "@fieldwork/git/writer/journal";
import { Safetensors } from "@fieldwork/models/deberta/safetensors";
import { HOOKS, hookScript, readScript } from "@fieldwork/workspace/hooks/script";
import fc from "fast-check";
import { expect, it } from "vitest";
import { cases, slowCases } from "../support/properties.ts";
import { adopt, repository, scratch, workspace } from "../support/sandbox.ts";

const textOf = (units: string[], minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...units), minLength, maxLength: 8 });
const awkward = (minLength = 0) =>
  textOf([..."a :\n\t'\"\\$*?-#東", ":100644 ", "1 .M N... ", "\nprogram='", "\nhooks="], minLength);

/** A copy with some bytes changed, and cut short if there is a `cut`. */
const damage = fc.record({
  flips: fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })), { maxLength: 2 }),
  cut: fc.option(fc.nat(), { freq: 2 }),
});
function damaged(bytes: Buffer, { flips, cut }): Buffer {
  const copy = Buffer.from(bytes);
  for (const [at, bits] of flips) copy[at % copy.length] ^= bits;
  return copy.subarray(0, cut === null ? undefined : cut % copy.length);
}

it("reads the same lines of the protocol however the pipe cuts them", () => {
  fc.assert(
    fc.property(fc.array(textOf([..."a\n\n\r{"])), (pieces) => {
      const lines = new Lines();
      expect([...pieces.flatMap((piece) => lines.add(piece)), lines.rest]).toEqual(pieces.join("").split("\n"));
    }),
    cases(200),
  );
});

it("answers any JSON that an invocable sends with one reply, and never with an error of its own", () => {
  const keys = [
    "scopes",
    "query",
    "declaration",
    "chunks",
    "body",
    "text",
    "texts",
    "id",
    "limit",
    "to",
    "pairs",
    "kind",
    "base",
    "pattern",
    "rules",
    "invocable",
    "args",
    "dispatches",
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        null,
        true,
        0,
        -1,
        0.5,
        1e308,
        "",
        "ops",
        "ops/a",
        "__proto__",
        "constructor",
        "\0",
        "\ud800",
        "*",
        "../..",
      ),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys, "__proto__", "toString"), tie("value"), { maxKeys: 3 }),
    ),
  }));
  const shapes = {
    scope: { scopes: fc.array(value, { maxLength: 1 }) },
    search: { query: value },
    apply: {
      declaration: fc.record({
        chunks: fc.tuple(
          fc.record(
            { id: value, name: value, key: value, spec: value, body: value, placements: value },
            { requiredKeys: [] },
          ),
        ),
      }),
    },
    dispatch: { invocable: value, args: value },
    await: { dispatches: value },
    embed: { texts: fc.array(value, { maxLength: 1 }) },
    threshold: { kind: value, base: value },
    use: { pattern: value, instruction: value },
    propose: { text: value, rules: value },
    send: { to: value, text: value },
    recall: { query: value },
  };
  const request = fc.oneof(
    value,
    ...Object.entries(shapes).map(([op, shape]) => fc.record({ op: fc.constant(op), ...shape })),
  );
  const repo = workspace({ "fields/ops/a.md": "One.\n" }).invocable(
    "odd",
    `const codes = [];
    for (const request of JSON.parse(fs.readFileSync("requests.json"))) codes.push((await ask(request?.op, request?.op ? request : { request })).error?.code);
    report(codes);`,
  );
  fc.assert(
    fc.property(fc.array(request, { minLength: 400, maxLength: 400 }), (requests) => {
      const { stdout } = repo
        .write({ "requests.json": JSON.stringify(requests) })
        .run("--json", "run", "odd", "--field", "ops");
      expect(JSON.parse(stdout).dispatches[0]).not.toHaveProperty("reason");
      expect(repo.reportOf("odd")).toHaveLength(requests.length);
      expect(repo.reportOf("odd")).toEqual(expect.arrayContaining([null, "INVALID_REQUEST"]));
    }),
    slowCases(1),
  );
});

it("reads from a damaged journal the entries before the damage, and no other", async () => {
  const opened = await Repository.find(adopt(repository()).dir);
  const entries = fc.sample(fc.record({ note: awkward() }, { noNullPrototype: true }), { seed: 7, numRuns: 6 });
  const journal = Journal.create(opened, "run");
  for (const entry of entries) journal.append(entry);
  await journal.sync();
  const padded = readFileSync(join(journalFolder(opened), "run.journal"));
  journal.discard();
  const whole = padded.subarray(0, padded.lastIndexOf("\n") + 1);
  fc.assert(
    fc.property(damage, (how) => {
      const bytes = damaged(whole, how);
      const first = whole.findIndex((byte, at) => byte !== bytes[at]);
      const intact =
        whole
          .subarray(0, first < 0 ? undefined : first)
          .toString()
          .split("\n").length - 1;
      const read = entriesIn(bytes).entries;
      expect(read).toEqual(entries.slice(0, Math.max(intact, read.length)));
    }),
    cases(500),
  );
});

it("reads git's status, log and objects for files and messages of any name", async () => {
  const sandbox = adopt(workspace());
  const opened = await Repository.find(sandbox.dir);
  const files = fc.uniqueArray(fc.tuple(awkward(1), fc.uint8Array()), {
    selector: ([name]) => name,
    minLength: 1,
    maxLength: 6,
  });
  let round = 0;
  await fc.assert(
    fc.asyncProperty(files, awkward(), async (files, message) => {
      round++;
      const written = new Map(files.map(([name, bytes]) => [`${name}.${round}`, Buffer.from(bytes)]));
      sandbox.write(Object.fromEntries(written));
      expect((await checkoutStatus(opened, ["."])).dirty.sort()).toEqual([...written.keys()].sort());
      sandbox.git("add", "-A");
      sandbox.git("commit", "-q", "--cleanup=verbatim", "--allow-empty-message", "-m", `${message}\n`);
      const [commit, ...before] = await readLog(opened, ["-2"]);
      expect([commit.message, commit.parents]).toEqual([`${message}\n`, before.map(({ id }) => id)]);
      const contents = await readObjects(
        opened,
        commit.changes.map(({ after }) => after.id),
      );
      expect(new Map(commit.changes.map(({ path }, at) => [path, contents[at]]))).toEqual(written);
    }),
    cases(8),
  );
});

it("reads back the paths in a hook of ours, and takes no changed hook for an unchanged one", () => {
  const file = join(scratch(), "hook");
  const read = (content) => {
    writeFileSync(file, content);
    return readScript(file);
  };
  fc.assert(
    fc.property(fc.constantFrom(...HOOKS), awkward(), awkward(), damage, (hook, node, program, how) => {
      const script = Buffer.from(hookScript(hook, { node, program }));
      expect(read(script)).toEqual({ node, program, edited: false });
      if (!damaged(script, how).equals(script)) expect(read(damaged(script, how))?.edited).not.toBe(false);
    }),
    cases(100),
  );
});

it("reads from a damaged safetensors file no more values than it holds", () => {
  const header = Buffer.from(JSON.stringify({ w: { dtype: "F16", shape: [2, 2], data_offsets: [0, 8] } }));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  const whole = Buffer.concat([length, header, Buffer.from(Uint16Array.of(0x3c00, 0xc000, 0x3800, 0).buffer)]);
  const file = join(scratch(), "model.safetensors");
  const read = (bytes: Buffer) => {
    writeFileSync(file, bytes);
    return new Safetensors(file).tensor("w");
  };
  expect([...read(whole).values]).toEqual([1, -2, 0.5, 0]);
  fc.assert(
    fc.property(damage, (how) => {
      let weight: { values: Float32Array };
      try {
        weight = read(damaged(whole, how));
      } catch (error) {
        expect(error).not.toBeInstanceOf(TypeError);
        return;
      }
      expect(weight.values.length).toBeLessThanOrEqual(4);
    }),
    // Each case leaves a file open until the process ends.
    { ...cases(200), numRuns: 200 },
  );
});
