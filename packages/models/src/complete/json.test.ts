import { expect, test } from "vitest";
import { SCHEMA } from "../testing/completer.ts";
import { readerFor } from "./schema.ts";

const read = readerFor(SCHEMA);

test.each([
  '{"yes": true}',
  '```json\n{"yes": true}\n```',
  'It\'s "plain" {to me} [sic]: {"yes": true} and so on }',
  'The note says {"yes": false}, but I answer {"yes": true}. See [1].',
  '<think>maybe ```{"yes": false}```</think>{"yes": true}',
  'So: {"why": "a } and a \\" and ```", "yes": true}',
])("finds the answer in %j", (reply) => {
  expect(read(reply)).toMatchObject({ value: { yes: true } });
});

test.each([
  ["Yes.", /no complete JSON/],
  ['{"yes": "true"}', /#\/yes.*boolean/],
  ["{}", /required property "yes"/],
  ['{"all": [{"yes": true}, {"ye', /no complete JSON/],
  ['{"example": {"yes": true}}', /required/],
  ['<think>{"yes": true}', /no complete JSON/],
  ['{"'.repeat(500_000), /no complete JSON/],
])("refuses reply %#", (reply, fault) => {
  expect(read(reply).fault).toMatch(fault);
});

test("reads values that are not objects, and follows references", () => {
  expect(readerFor({ type: "null" })("```\nnull\n```")).toEqual({ value: null });
  const list = readerFor({ type: "array", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "integer" } } });
  expect([list("Here: [1, 2]"), list("[1.5]")]).toEqual([{ value: [1, 2] }, { fault: expect.any(String) }]);
});

test("refuses a schema that refers outside itself", () => {
  expect(() => readerFor({ $ref: "other.json" })).toThrow(expect.objectContaining({ code: "INVALID_REQUEST" }));
});
