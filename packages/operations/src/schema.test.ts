import { expect, it } from "vitest";
import * as z from "zod";
import { inputOfArguments, parseInput } from "./schema.ts";

const schema = z
  .object({ text: z.string().min(1), limit: z.int().min(1), deep: z.boolean(), scopes: z.array(z.string()) })
  .partial()
  .strict();
const parsed = (args: Record<string, unknown>): object => parseInput(schema, inputOfArguments(schema, args));

it("reads the numbers, booleans and lists that a client sends as strings", () =>
  expect(parsed({ limit: "5", deep: "false", scopes: '["1"]' })).toEqual({ limit: 5, deep: false, scopes: ["1"] }));

it.each(["5", "true", "null", '["a"]', '"quoted"'])("leaves the text %s as it is", (text) =>
  expect(parsed({ text })).toEqual({ text }),
);

it.each([{ limit: "0" }, { limit: "five" }, { deep: "1" }, { scopes: "[1]" }, { constructor: "1" }])(
  "still refuses %o",
  (args) => expect(() => parsed(args)).toThrow(/expected|Unrecognized/),
);
