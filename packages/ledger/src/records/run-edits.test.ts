import { expect, test } from "vitest";
import { isSameEdit, makesEdit } from "./run-edits.ts";

const blob = (id: string) => ({ mode: "100644", id });
const edit = { file: "a.md", step: 1, after: "run", added: [1, 2], removed: [3] };
const squash = { path: "a.md", before: blob("old"), after: blob("mixed") };

test("a squash makes a run's edit even among other edits, but not with half of it", () => {
  expect(makesEdit(edit, squash, { added: [1, 2, 9], removed: [3, 8] })).toBe(true);
  expect(makesEdit(edit, squash, { added: [1, 2], removed: [] })).toBe(false);
});

test("a file that is new in the history makes the edit if it lacks the removed lines", () => {
  const added = { ...squash, before: undefined };
  expect(makesEdit(edit, added, { added: [1, 2, 9] })).toBe(true);
  expect(makesEdit(edit, added, { added: [1, 2, 3] })).toBe(false);
});

test("two empty edits are not the same edit", () => {
  expect(isSameEdit({}, undefined)).toBe(false);
});
