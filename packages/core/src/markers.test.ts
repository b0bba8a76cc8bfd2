import { expect, test } from "vitest";
import { hasLine } from "./markers.ts";

test("a note has a line of its text only while the whole line stands", () => {
  const body = { text: "First.\n  Run `make test`.\n" };
  expect(hasLine(body, "  Run `make test`.")).toBe(true);
  expect(hasLine(body, "Run `make test`")).toBe(false);
  expect(hasLine({ text: "First." }, "  Run `make test`.")).toBe(false);
});

test("a line of front matter goes by its value", () => {
  const body = { status: "accepted", globs: ["src/*.ts", "lib"] };
  expect(['status: "accepted"', "  - src/*.ts", "globs: [src/*.ts, lib]"].map((line) => hasLine(body, line))).toEqual([
    true,
    true,
    true,
  ]);
  expect(["status: accept", "status: proposed"].map((line) => hasLine(body, line))).toEqual([false, false]);
});
