import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { Layout } from "../layout.ts";
import { parseFile } from "./parse.ts";
import { editYaml } from "./splice.ts";
import { editBody, editChunk, splitBody, writeChunk } from "./write.ts";

const RUNS = cases(1000);
const STRUCTURAL = ["id", "name", "instance", "relates", "spec"];
const read = (source: string) => parseFile(new Layout({}), "fields/ops/note.md", Buffer.from(source));

const PIECES = [
  ...[
    "---",
    "---js",
    "...",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "\uFEFF",
    "\0",
    "\u0085",
    "\u2028",
    "\u00a0",
    "\ud800",
  ],
  ...["id: x", "a", ": ", ": *", "{{", "#", "- ", "'", '"', "&a", "0123", "1.10", "1e3", "true", "null", "~", "é"],
  ...["<<<<<<< a\n", ">>>>>>> b\n", "```\n", "[[x]]", "a: b\n---", "version https://git-lfs.github.com/spec/"],
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));
const key = fc.oneof(fc.constantFrom(...STRUCTURAL, "body", "content_key", "owner", "7", "<<", "constructor"), text);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    text,
    fc.constantFrom(null, true, 0, -3, 0.5, 1e21, 1e-7),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const body = fc
  .tuple(fc.dictionary(key, value, { maxKeys: 4, noNullPrototype: true }), fc.option(text))
  .map(([keys, text]) => (text === null ? keys : { ...keys, text }));

function written(data: Record<string, unknown>): string {
  const { keys, text } = splitBody(data);
  return writeChunk(keys, text);
}

test("any body reads back as it was written, and none of it becomes structure", () => {
  fc.assert(
    fc.property(body, (data) => {
      const entry = read(written(data));
      expect(entry?.body).toEqual(data);
      expect(entry?.record.problems).toBeUndefined();
      expect(entry?.record.chunk).toMatchObject({ id: "ops/note", name: "note" });
      expect(entry?.record.placements.filter(({ via }) => via === "reference")).toEqual([]);
    }),
    RUNS,
  );
});

test.each([
  { key: "\u2028>>>>>>> b", text: "<<<<<<< a" },
  { "<<<<<<< a": 1, text: ">>>>>>> b" },
])("the halves of a conflict in a key and in the text make no conflict: %j", (data) => {
  expect(read(written(data))?.body).toEqual(data);
});

test("any body can replace any other, in a file with any line ending", () => {
  fc.assert(
    fc.property(body, body, fc.constantFrom("\n", "\r\n"), (before, after, ending) => {
      const source = written(before).replaceAll("\n", ending);
      expect(read(editBody(source, after, STRUCTURAL))?.body).toEqual(after);
      expect(editBody(source, before, STRUCTURAL)).toBe(source);
    }),
    RUNS,
  );
});

const NEIGHBOURS = [
  "build: 0123\n",
  "version:   1.10   # keep\n",
  "# a comment\n",
  "\n",
  "tags: [a,  'b']\n",
  "list:\n- x\n-   y # why\n",
  "folded: >-\n  one\n  two\n",
  "literal: |\n  one\n  # no comment\n",
  "loose: Use when: it fails\n",
  "globs: **/*.sql\n",
  "date: {{date}}\n",
  "empty:\n",
  "body:\n  font: serif\n",
];
const OLD = [
  "owner: dana\n",
  "owner:\n",
  'owner: "a\n  b"\n',
  "owner:\n  - a\n  -\n",
  "owner: |\n  a\n",
  "owner:\n  a:\n",
];

test("an edit of one key leaves every other byte alone", () => {
  const layout = fc.record({
    others: fc.shuffledSubarray(NEIGHBOURS),
    at: fc.nat(NEIGHBOURS.length),
    old: fc.constantFrom(...OLD),
    owner: fc.constantFrom("lee", undefined),
    mark: fc.constantFrom("", "\uFEFF"),
    ending: fc.constantFrom("\n", "\r\n", "\r"),
    rest: fc.constantFrom("Text.", "\nText.\n\n", ""),
  });
  fc.assert(
    fc.property(layout, ({ others, at, old, owner, mark, ending, rest }) => {
      const file = (line: string): string =>
        `${mark}---\ntitle: T\n${others.toSpliced(at, 0, line).join("")}---\n${rest}`.replaceAll("\n", ending);
      const { owner: _, ...kept } = read(file(old))?.body ?? {};
      const wanted = file(owner ? "owner: lee\n" : "");
      expect(editChunk(file(old), { owner })).toBe(wanted);
      expect(editBody(file(old), owner ? { ...kept, owner } : kept, STRUCTURAL)).toBe(wanted);
    }),
    RUNS,
  );
});

test("the other items of a list or mapping keep their lines", () => {
  const list = "relates:\n- 'a'  # first\n# about b\n- b\n- scope: c\n  why: x\nz: 1\n";
  expect(editYaml(list, { relates: ["a", { scope: "c", why: "x" }] })).toBe(list.replace("- b\n", ""));
  expect(editYaml(list, { relates: ["a", "d", { scope: "c", why: "x" }] })).toBe(list.replace("- b\n", "- d\n"));
  const mounts = "mounts:\n    adr: docs/adr # old\nformat: 1\n";
  expect(editYaml(mounts, { mounts: { adr: "docs/adr", w: "wiki" } })).toBe(mounts.replace("\nf", "\n    w: wiki\nf"));
});

test("a new text changes only its own lines", () => {
  const source = "---\ntext: a caption\n---\nOne.\nTwo.";
  expect(editBody(source, { text: "Uno.\nTwo." }, STRUCTURAL)).toBe(source.replace("One", "Uno"));
});

test("an edit that would reach another key through an anchor is refused", () => {
  expect(() => editYaml("a: &x [1]\nb: *x\n", { a: [2] })).toThrow(/without changing others/);
});
