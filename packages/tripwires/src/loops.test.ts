import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../../../test/support/properties.ts";
import { findLoop, isFailure } from "./loops.ts";
import { Streak } from "./streak.ts";

const SEEDED = cases(200);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const work = (count, tag = "work") => times(count, (n) => ({ action: `${tag} ${n}`, observation: `result ${n}` }));

it("finds a cycle of any length by its third round, whatever came before", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 200 }), fc.nat(60), (period, before) => {
      const cycle = work(period, "again");
      expect(findLoop([...work(before), ...cycle, ...cycle])).toBeUndefined();
      expect(findLoop([...work(before), ...times(4, () => cycle)]).at).toBeLessThanOrEqual(before + 3 * period);
    }),
    SEEDED,
  );
});

it("lets a cycle go on while one of its results moves", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 30 }), fc.integer({ min: 3, max: 60 }), (others, rounds) => {
      const round = (n) => [...work(others), { action: "read the job's log", observation: `line ${n}` }];
      expect(findLoop(times(rounds, round))).toBeUndefined();
    }),
    SEEDED,
  );
});

it.each([
  ["a declared wait", [{ action: "status", observation: "same", wait: true }]],
  [
    "a sleep of its own",
    [
      { action: "status", observation: "same" },
      { action: "sleep 10", observation: "" },
    ],
  ],
  ["a sleep in the command", [{ action: '{"command":"sleep 5 && gh run view"}', observation: "same" }]],
  ["a wait among several checks", [...work(4), { action: "wait_for_job(7)", observation: "" }]],
])("is patient with %s, but not for ever", (_, round) => {
  expect(findLoop(times(100, () => round))).toBeUndefined();
  expect(findLoop(times(300, () => round))).toBeDefined();
});

it("does not take an early wait for an excuse", () => {
  expect(findLoop([{ action: "sleep 1", observation: "" }, ...times(3, () => work(2))])?.at).toBe(7);
});

it("finds steps that go round in no fixed order", () => {
  expect(findLoop([..."abcabacbcabcbac"].map((action) => ({ action, observation: "ok" })))?.at).toBe(9);
});

it("ends a streak at anything new, and lets a declared wait excuse reads only", () => {
  const after = (turns, writes, excuse) => {
    const streak = new Streak();
    for (const [at, turn] of turns.entries()) streak.add(turn, writes, 1000 * at);
    if (excuse) streak.excuse();
    return streak.summary();
  };
  expect(after([1, 2, 1, 2, 1], false, false)).toEqual({ steps: 3, distinct: 2, writes: 0, seconds: 2 });
  expect(
    [after([1, 1, 1, 2], true, false), after([1, 1, 1], false, true), after([1, 1, 1], true, true)].map(
      ({ steps }) => steps,
    ),
  ).toEqual([0, 0, 2]);
});

const editing = (action, observation) =>
  times(40, (n) => [
    { action: `edit line ${n}`, observation: "saved" },
    { action, observation },
  ]);

it.each(["12 passed, 0 failed", "TypeError: x is undefined", "3f2a9c01d4e5"])(
  "lets different edits go on whose check keeps saying %s",
  (result) => {
    expect(findLoop(editing("check", result))).toBeUndefined();
  },
);

it.each(["Bash(sleep 30)", '{"seconds":30,"tool":"sleep"}', '{"cmd":"sleep 30"}', "time.sleep(30)"])(
  "takes %s for a wait, unless the cycle edits",
  (action) => {
    const round = [
      { action: "status", observation: "same" },
      { action, observation: "" },
    ];
    expect(findLoop(times(30, () => round))).toBeUndefined();
    expect(findLoop(times(30, () => [{ action: "Edit a.ts", observation: "" }, ...round]))).toBeDefined();
  },
);

it("does not take a file's content for a failure", () => {
  const read = (observation) => isFailure({ action: "Read; errors.ts", observation });
  expect([read("class NotFoundError extends Error {}"), read("failed: the file does not exist")]).toEqual([
    false,
    true,
  ]);
});
