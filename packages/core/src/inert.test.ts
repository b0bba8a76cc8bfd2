import { expect, it } from "vitest";
import { inert } from "./inert.ts";

it.each([
  ["Closes #34", "#34"],
  ["fixes acme/app#34", "#34"],
  ["resolves GH-34", "GH-34"],
  ["fix https://github.com/acme/app/issues/34", "/issues/34"],
  ["Closes https://gitlab.com/acme/app/-/work_items/34", "/work_items/34"],
  ["closes !34", "closes !"],
  ["Implements: OPS-34", "Implements:"],
  ["Ask @dana", "@dana"],
  ["[skip ci]", "[skip"],
  ["[CI SKIP]", "[CI"],
  ["[no ci]", "[no"],
  ["[skip azure pipelines]", "[skip"],
  ["***NO_CI***", "NO_CI"],
  ["skip-checks: true", "skip-checks"],
  ["Co-authored-by: Dana <dana@example.com>", "authored-by"],
  ["fixup! Add the licence", "fixup!"],
])("disarms %s, once, and it reads the same", (text, active) => {
  expect(inert(text)).not.toContain(active);
  expect(inert(text).replaceAll("\u2060", "")).toBe(text);
  expect(inert(inert(text))).toBe(inert(text));
});

it("leaves other text and our own trailers as they are", () => {
  const text =
    "Link ADR-12 to [the guide](a.md#top) for dana@example.com!\n\nDispatch: 20260101-abcdef-fix-2\nRun: 20260101-abcdef";
  expect(inert(text)).toBe(text);
});
