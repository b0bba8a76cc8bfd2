import { expect, test } from "vitest";
import { hasWorked, isAlive, nameOf, tableFromPs, usageOf } from "./processes.ts";

const table = tableFromPs(
  ["  10     1    10   0:01.50", "  11    10    11   1:00.02", "  12     1    12   0:09.00"].join("\n"),
);

test("a program's usage covers what it started in other process groups, and nobody else's", () => {
  expect(usageOf(table, 10)).toEqual(
    new Map([
      [10, 150],
      [11, 6002],
    ]),
  );
  expect(usageOf(table, 99)).toBeUndefined();
});

test("a listing in whole seconds is too coarse to be used", () => {
  expect(tableFromPs("  10     1    10 00:00:01")).toEqual([]);
});

test("work is processor time beyond housekeeping, or a process that began or ended", () => {
  const before = new Map([[10, 100]]);
  expect(hasWorked(before, new Map([[10, 102]]))).toBe(false);
  expect(hasWorked(before, new Map([[10, 120]]))).toBe(true);
  expect(hasWorked(before, new Map([[11, 0]]))).toBe(true);
});

test("a process is not mistaken for an earlier one with its id", () => {
  expect(isAlive(nameOf(process.pid))).toBe(true);
  expect(isAlive({ pid: process.pid, born: "earlier" })).toBe(false);
});
