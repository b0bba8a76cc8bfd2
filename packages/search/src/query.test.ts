import { expect, it } from "vitest";
import { parseQuery } from "./query.ts";

it.each([
  ["Why don't we use Tailwind?", [], false],
  ["What does --dry-run do to max_age, (and) getUser()?", ["--dry-run", "max_age", "getuser()"], false],
  ["Is it “eventually  consistent” and/or `safe`?", ["eventually consistent", "safe"], false],
  ['"red team" src/a/b.ts', ["red team", "src/a/b.ts"], true],
  ["pre-commit", ["pre-commit"], true],
  ["backups", [], true],
])("takes the exact parts out of: %s", (text, exact, isLookup) => {
  expect(parseQuery(text)).toMatchObject({ exact, isLookup });
});

it("leaves out grammar, unless there is nothing else", () => {
  expect([parseQuery("Why don't we pin versions?").terms, parseQuery("to be").terms]).toEqual([
    ["pin", "version"],
    ["to", "be"],
  ]);
});
