import { argument, choice, count, flag, list, withDefault } from "@fieldwork/operations/parameters";
import { inputSchema, parseInput } from "@fieldwork/operations/schema";
import { Command } from "commander";
import { expect, test } from "vitest";
import { declareParameters } from "./arguments.ts";

const input = {
  field: argument("<field>"),
  words: argument("[word...]"),
  limit: withDefault(count("--limit <n>", "at most"), 20),
  read: list("--read <scope>", "also"),
  order: choice("--order <by>", "order", ["name", "time"]),
  commit: flag("--no-commit", "leave it"),
};

function typed(line: string) {
  const command = new Command().exitOverride().configureOutput({ outputError: () => undefined });
  const read = declareParameters(command, input);
  command.parse(line.split(" ").filter(Boolean), { from: "user" });
  return read();
}

const sent = (json: object) => parseInput(inputSchema(input), json);

test.each([
  ["ops", { field: "ops" }],
  ["ops a b --limit 3 --no-commit", { field: "ops", words: ["a", "b"], limit: 3, commit: false }],
  ["ops --read x --read y --order time", { field: "ops", read: ["x", "y"], order: "time" }],
])("`%s` gives a handler what the same in JSON does", (line, json) => {
  expect(typed(line)).toEqual({ words: [], limit: 20, commit: true, ...json });
  expect(sent(json)).toEqual(typed(line));
});

test.each([
  ["", {}],
  ["ops --limit 1.5", { field: "ops", limit: 1.5 }],
  ["ops --order size", { field: "ops", order: "size" }],
])("`%s` is refused either way", (line, json) => {
  expect(() => typed(line)).toThrow();
  expect(() => sent(json)).toThrow();
});
