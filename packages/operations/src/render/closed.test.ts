import { expect, test } from "vitest";
import { renderClosed } from "./closed.ts";

const closed = (...ids: string[]): string => renderClosed(ids.map((id, end) => ({ id, quote: `Passage ${end}.` })));

test("a closed tension is told by its notes and passages", () => {
  expect(closed("ops/a", "ops/b")).toMatch(/the conflict between ops\/a and ops\/b\n/);
  expect(closed("ops/spec", "ops/spec")).toMatch(/the conflict within ops\/spec\n.*Passage 0.*Passage 1/s);
});
