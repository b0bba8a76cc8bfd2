import { LIMITS } from "@fieldwork/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { Layout } from "../layout.ts";
import { rewriteLinks } from "./markdown.ts";
import { parseFile } from "./parse.ts";

const NOTE = "fields/ops/note.md";
const parse = (content: string | Uint8Array, path = NOTE) => parseFile(new Layout({}), path, content);

const PIECES = [
  ...["---\n", "---", "\n", "\r", "  ", "\t", "\uFEFF", "\0", "id: ", "name: ", "relates: ", "instance:", "spec: "],
  ...["body: ", "text: ", "scope: ", "chunk: ", "type: ", "- ", "? ", "[", "]", "[[", "]]", "{", "}", "](", ")", "%"],
  ...["&a ", "*a", "!!set ", "!!binary ", "|", ">", "#", "'", '"', "x", "7", "..", "/", "__proto__: ", "<<: ", ", "],
];

test("no input makes the parser throw, and every problem has a place", () => {
  const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 24, size: "max" }).map((pieces) => pieces.join(""));
  const content = fc.oneof(
    soup,
    soup.map((yaml) => `---\n${yaml}\n---\n${yaml}`),
    fc.uint8Array(),
  );
  fc.assert(
    fc.property(content, fc.constantFrom(NOTE, "fields/ops/a.placement.yaml"), (each, path) => {
      for (const { file, line, column } of parse(each, path)?.record.problems ?? [])
        expect([file, line > 0, column > 0]).toEqual([path, true, true]);
    }),
    cases(5000),
  );
});

const filled = (unit: string, size: number): string => unit.repeat(Math.floor((size - 100) / unit.length));
// An eighth of the limit keeps this quick, and is ample for quadratic work to show.
const inText = (unit: string, start = "[[a]] "): string => start + filled(unit, LIMITS.fileBytes / 8);
const inYaml = (start: string, unit: string): string => `---\n${start}${filled(unit, LIMITS.frontMatterChars)}\n---\n`;

const HEAVY: Record<string, () => string> = {
  ...Object.fromEntries(
    [
      "[",
      "![",
      "[a](",
      "[[a]] ",
      "[a] ",
      "`",
      "`a",
      "> ",
      "- ",
      "*a ",
      "<a ",
      "<!--",
      " ",
      "\n",
      "#\n",
      "|a\n",
      "&",
    ].map((unit) => [`text of ${JSON.stringify(unit)}`, () => inText(unit, "[a]: b\n\n[[a]] ")]),
  ),
  "a data URL": () => `![a](data:${filled("a", LIMITS.fileBytes)})`,
  "a long destination": () => `[a](${filled("a.", LIMITS.fileBytes)})`,
  "comments after a rule": () => `---\n${filled("#\n", LIMITS.fileBytes)}`,
  "nested lists": () => inYaml("a: ", "["),
  "nested mappings": () => inYaml("a: ", "{a: "),
  "nested blocks": () => inYaml("a:\n", "- "),
  colons: () => inYaml("a: ", "b: "),
  aliases: () => inYaml("", "a: *b\n"),
  "an open wikilink": () => inYaml("relates: '[[", "a").replace(/\n---\n$/, "'$&"),
  "many references": () => inYaml("relates: [", "a,").replace(/\n---\n$/, "]$&"),
  "an alias bomb": () =>
    `---\na0: &a0 x\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}---\n`,
};

test.each(Object.keys(HEAVY))("a large file of %s takes little time", (name) => {
  const content = HEAVY[name]?.() ?? "";
  const start = process.cpuUsage();
  if (!parse(content)?.record.problems) rewriteLinks(content, () => undefined);
  expect(process.cpuUsage(start).user / 1e6).toBeLessThan(4);
});

test("footnotes, templates and URLs are no links to notes", () => {
  const text = "A[^1] [b]({{site.url}}/b) [c](https://example.com/c.md) [[d^block]] [e][]\n\n[^1]: Ibid\n\n[e]: e.md";
  expect(parse(text)?.record.placements.map(({ scope }) => scope)).toEqual(["ops", "d", "ops/e"]);
});

test("pasted front matter is never silently taken for text", () => {
  expect(parse("\n---\nid: x\nrelates: y\n---\nText.")?.record).toMatchObject({
    chunk: { id: "x" },
    placements: [{ scope: "ops" }, { scope: "y", line: 4 }],
  });
  expect(parse("---\nid:\u00a0x\n---\n")?.record.problems).toMatchObject([
    { message: "A no-break space follows the key.", line: 2, column: 4 },
  ]);
});

test("a placement file may end in .yml", () => {
  expect(parse("chunk: a\nscope: b\ntype: relates\n", "fields/a.placement.yml")?.record.placements).toHaveLength(1);
});

test.each([
  ["version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n", /Git LFS/],
  ["\0GITCRYPT\0abc", /git-crypt/],
  [Buffer.from("# Title\n", "utf16le"), /not UTF-8/],
])("bytes that are not the note's text are refused by name: %j", (bytes, message) => {
  expect(parse(Buffer.from(bytes))?.record.problems?.[0]?.message).toMatch(message);
});

test("keys mean the same however people type their values", () => {
  const typed =
    "---\nspec:\n  ordered: True\n  unique:\nrelates:\n  - {scope: b, kind: Tension, why: , verbatim: no}\n---\n";
  const clean = "---\nspec:\n  ordered: true\n\nrelates:\n  - {scope: b, kind: tension}\n---\n";
  expect(parse(typed)).toEqual(parse(clean));
  expect(parse(clean)?.record.problems).toBeUndefined();
});

test.each([
  ["---\n---\nwrite: {deny: [legal]}\n---\nText.", /opens twice/],
  ["---\nwrite:\n  deny:\u00a0[legal]\n---\n", /no-break space/],
  ["---\n```yaml\nid: a\n```\n---\n", /code fence/],
])("pasted keys are refused with the cause: %j", (source, message) => {
  expect(parse(source)?.record.problems?.[0]?.message).toMatch(message);
});
