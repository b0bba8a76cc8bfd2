import { Field } from "@fieldwork/core/field";
import { Overlay } from "@fieldwork/core/overlay";
import { NO_RECORDS } from "@fieldwork/core/record";
import { holdersOf, lastPosition } from "@fieldwork/core/roster";
import { fullView, intersect } from "@fieldwork/core/scope";
import { Transition } from "@fieldwork/core/transition";
import { validate } from "@fieldwork/core/validate";
import { Walk } from "@fieldwork/core/walk";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseFile } from "./format/parse.ts";
import { Index } from "./index/index.ts";
import { search } from "./index/search.ts";
import { Layout } from "./layout.ts";

// A tiny world, so that names, ids, folders and specs collide all the time.
const layout = new Layout({});
const maybe = <T>(arbitrary: fc.Arbitrary<T>, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const rarely = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, arbitrary);
const reference = fc.constantFrom("a", "b", "x", "y", "z", "a/x", "a/y", "b/z", "fixed");
const spec = fc.record({
  accepts: rarely(fc.array(reference, { minLength: 1, maxLength: 2 })),
  required: maybe(fc.constant(["k"])),
  unique: maybe(fc.constant(["k"])),
  propagate: maybe(fc.boolean()),
});
const chunk = fc
  .record({
    id: rarely(fc.constant("fixed")),
    name: rarely(fc.constantFrom("x", "y")),
    instance: maybe(reference),
    relates: rarely(reference),
    spec: maybe(spec),
    k: maybe(fc.constantFrom(1, 2), 4),
  })
  .chain((keys) =>
    fc.constantFrom("red", "red green", "green [[x]]").map((text) => `---\n${JSON.stringify(keys)}\n---\n${text}\n`),
  );
const notePath = fc
  .constantFrom("a/x", "a/y", "a/_index", "a/x/z", "b/z", "b/x", "b", "a/_g/y")
  .map((stem) => `fields/${stem}.md`);
const placement = fc
  .record({ chunk: reference, scope: reference, type: fc.constantFrom("instance", "relates") })
  .map((keys) => JSON.stringify(keys));
const file = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.tuple(
      notePath,
      fc.option(fc.oneof({ weight: 12, arbitrary: chunk }, fc.constant("---\nk: [\n---\n")), { freq: 4 }),
    ),
  },
  fc.tuple(fc.constantFrom("fields/a/1.placement.yaml", "fields/b/2.placement.yaml"), fc.option(placement)),
);
const entries = (files: [string, string | null][]) =>
  new Map(files.map(([path, text]) => [path, text === null ? null : parseFile(layout, path, text)]));
const [start, change] = [
  fc.array(file, { minLength: 4, maxLength: 12 }),
  fc.array(file, { minLength: 1, maxLength: 2 }),
];

it("finds from a change alone the errors that a check of everything finds", () => {
  const errors = (problems) =>
    problems.filter(({ severity }) => severity === "error").map(({ file, message }) => `${file} ${message}`);
  let refused = 0;
  fc.assert(
    fc.property(start, change, (files, changes) => {
      const before = new Field(new Overlay(NO_RECORDS, entries(files)));
      const transition = new Transition(before, entries(changes));
      const known = new Set(errors(validate(before)));
      const all = errors(validate(transition.after)).filter((error) => !known.has(error));
      const found = errors(transition.newProblems());
      expect(all).toEqual(expect.arrayContaining(found));
      // A clash has two sides, of which the change need name only one, and a clash that was there may change sides.
      const isClash = (error: string) => /both|same value/.test(error);
      // Where one file goes and another comes, an error that concerned the first may have moved.
      const onlyIn = (a: Field, b: Field) =>
        changes.flatMap(([path]) => (b.records.get(path) ? [] : (a.records.get(path) ?? [])));
      const [[gone], [come]] = [onlyIn(before, transition.after), onlyIn(transition.after, before)];
      const concerning = (field: Field, { path, chunk }) =>
        validate(field).filter(
          ({ file, about }) => file === path || about?.includes(chunk?.id) || about?.includes(chunk?.parent),
        );
      const codes = gone && come ? concerning(before, gone).map(({ code }) => code) : [];
      const moved = come ? errors(concerning(transition.after, come).filter(({ code }) => codes.includes(code))) : [];
      expect(found).toEqual(expect.arrayContaining(all.filter((error) => !isClash(error) && !moved.includes(error))));
      if (![...known].some(isClash)) expect(found.some(isClash)).toBe(all.some(isClash));
      refused += Math.sign(found.length);
    }),
    { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) },
  );
  expect(refused).toBeGreaterThan(500);
});

it("knows the same of a scope's values and positions after many writes as from a fresh look", () => {
  const append = fc
    .tuple(fc.nat(3), reference, fc.nat(9), fc.nat(2))
    .map(([name, scope, seq, k]): [string, string][] => [
      [`fields/a/_g/${name}.md`, `---\n${JSON.stringify({ instance: { scope, seq }, k })}\n---\n`],
    ]);
  const answers = (field: Field) =>
    ["a", "b", "a/x", "fixed"].map((scope) => [
      lastPosition(field, scope),
      ...["1", "2"].map((value) => holdersOf(field, scope, "k", value)),
    ]);
  fc.assert(
    fc.property(start, fc.array(fc.oneof(change, append), { minLength: 3, maxLength: 6 }), (files, steps) => {
      const walk = new Walk(new Overlay(NO_RECORDS, entries(files)));
      answers(walk.field);
      for (const changes of steps.map(entries)) {
        const transition = new Transition(walk.field, changes);
        transition.newProblems();
        const fresh = answers(new Field(transition.after.records));
        expect(answers(transition.after)).toEqual(fresh);
        walk.follow(transition, changes);
        expect(answers(walk.field)).toEqual(fresh);
      }
    }),
    { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  );
});

it("gives the same answers from an index that was updated as from one that was built anew", async () => {
  const summary = { configText: "", config: { mounts: {} } };
  const indexOf = async (steps: [string, string | null][][]) => {
    const index = Index.open(":memory:");
    for (const step of steps) {
      await index.update(async () => {
        const overlay = new Overlay(index, entries(step));
        index.write(overlay.changed, { ...summary, size: overlay.size });
      });
    }
    return index;
  };
  const answers = (records) => {
    const view = fullView(new Field(records), "");
    return [intersect(view, { scopes: [] }), validate(view.field), search(view, "red", 3), search(view, "green x", 9)];
  };
  await fc.assert(
    fc.asyncProperty(start, change, change, async (...steps) => {
      const [updated, built] = [await indexOf(steps), await indexOf([steps.flat()])];
      expect(answers(updated)).toEqual(answers(built));
      expect(answers(updated).slice(0, 2)).toEqual(answers(new Overlay(NO_RECORDS, entries(steps.flat()))).slice(0, 2));
      for (const index of [updated, built]) index.close();
    }),
    { seed: 7, numRuns: 200 },
  );
});
