import { runBranch } from "@fieldwork/ledger/names";
import { expect, it } from "vitest";
import { isOpen, isWanted, queueBranch, queueBranchesByRun } from "./queue-remote.ts";

const RUN = "20270101-abcdef";
const ORDER = queueBranch(RUN, "order");
const listing = (...names: string[]) => ({ branches: new Map(names.map((name) => [name, "tip"])) });

it("takes a run for open from its order until its own branch appears", () => {
  const stages = [listing(), listing(ORDER), listing(ORDER, runBranch(RUN))];
  expect(stages.map((each) => isOpen(each, RUN))).toEqual([false, true, false]);
});

it("wants only the undelivered parts of an open run", () => {
  const open = listing("main", ORDER, queueBranch(RUN, 1));
  expect([isWanted(open, RUN, 1), isWanted(open, RUN, 2), isWanted(listing(), RUN, 2)]).toEqual([false, true, false]);
  expect(queueBranchesByRun(open)).toEqual(new Map([[RUN, listing(ORDER, queueBranch(RUN, 1)).branches]]));
});
