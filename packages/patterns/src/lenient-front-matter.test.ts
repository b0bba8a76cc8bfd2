import { expect, test } from "vitest";
import { partsOf } from "./lenient-front-matter.ts";

const read = (keys: string) => partsOf(`---\n${keys}\n---\nSteps.\n`);

test.each([
  ["description: Use when: a test fails", { description: "Use when: a test fails" }],
  ["description: Post to #releases first", { description: "Post to #releases first" }],
  ["globs: *.ts", { globs: "*.ts" }],
])("reads %j as its author meant it, and marks it for rewriting", (line, keys) => {
  expect(read(line)).toEqual({ keys, text: "Steps.", loose: true });
});

test("leaves valid front matter unmarked", () => {
  expect(read("name: deploy")).toEqual({ keys: { name: "deploy" }, text: "Steps.", loose: false });
});

test.each(["tools: [a, b", "name: a\nname: b"])("refuses %j, which has no one meaning", (keys) => {
  expect(() => read(keys)).toThrow();
});
