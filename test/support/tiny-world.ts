import { parseFile } from "@fieldwork/store/format/parse";
import { Layout } from "@fieldwork/store/layout";
import fc from "fast-check";

// Files from a tiny world, so that names, ids, folders and specs collide all the time.
const maybe = <T>(arbitrary: fc.Arbitrary<T>, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const rarely = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, arbitrary);

export const REFERENCES = ["a", "b", "x", "y", "z", "a/x", "a/y", "b/z", "fixed"];
export const WORDS = ["red", "green", "blue", "grün", "東京"];
export const reference = fc.constantFrom(...REFERENCES);

const spec = fc.record({
  accepts: rarely(fc.array(reference, { minLength: 1, maxLength: 2 })),
  required: maybe(fc.constant(["k"])),
  unique: maybe(fc.constant(["k"])),
  propagate: maybe(fc.boolean()),
});
const keys = fc.record({
  id: rarely(fc.constant("fixed")),
  name: rarely(fc.constantFrom("x", "y")),
  instance: maybe(fc.oneof({ weight: 4, arbitrary: reference }, fc.record({ scope: reference, seq: fc.nat(3) }))),
  relates: rarely(reference),
  spec: maybe(spec),
  k: maybe(fc.constantFrom(1, 2), 4),
});
const text = fc.array(fc.constantFrom(...WORDS, "red", "green", "[[x]]"), { minLength: 1, maxLength: 6 });
const chunk = fc.tuple(keys, text).map(([keys, words]) => `---\n${JSON.stringify(keys)}\n---\n${words.join(" ")}\n`);
export const notePath = fc
  .constantFrom("a/x", "a/y", "a/_index", "a/x/z", "b/z", "b/x", "b", "a/_g/y")
  .map((stem) => `fields/${stem}.md`);
const placement = fc
  .record({ chunk: reference, scope: reference, type: fc.constantFrom("instance", "relates") })
  .map((keys) => JSON.stringify(keys));

/** A path with its new content, or with null for its removal. */
export const file: fc.Arbitrary<[string, string | null]> = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.tuple(
      notePath,
      fc.option(fc.oneof({ weight: 12, arbitrary: chunk }, fc.constant("---\nk: [\n---\n")), { freq: 4 }),
    ),
  },
  fc.tuple(fc.constantFrom("fields/a/1.placement.yaml", "fields/b/2.placement.yaml"), fc.option(placement)),
);
export const start = fc.array(file, { minLength: 4, maxLength: 12 });
export const change = fc.array(file, { minLength: 1, maxLength: 2 });

export const layout = new Layout({});
export const entries = (files: Iterable<[string, string | null]>) =>
  new Map([...files].map(([path, text]) => [path, text === null ? null : parseFile(layout, path, text)]));
