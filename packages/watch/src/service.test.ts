import { expect, test } from "vitest";
import { keepAlive } from "./service.ts";

/** Keeps alive a dispatch whose process ends in each of these ways in turn, and then is stopped. */
async function keep(endings: (string | undefined)[]) {
  const [stopping, pauses, record] = [new AbortController(), [], {}];
  let changed = [];
  const perform = async () => {
    changed = [];
    if (endings.length === 0) stopping.abort();
    return endings.shift();
  };
  const dispatch = {
    run: { shared: { changes: [] }, barrier: { joined: () => undefined, ended: () => undefined }, extensions: [] },
    member: { id: "d", unseenEdits: new Set() },
    invocable: { perform },
    changesSince: () => ({ changed, removed: [] }),
    ...{ record, stopping, children: [] },
  };
  let writes = 0;
  const nextWrite = async () => {
    // Only every second write is one that it can read.
    if (++writes % 2 === 0) changed = ["ops/a"];
  };
  await keepAlive(dispatch, { nextWrite, onCrash: (_, __, pause) => pauses.push(pause) });
  return { pauses, writes, ...record };
}

test("restarts a crashed invocable after a pause that doubles, and forgets that once it has ended well", async () => {
  expect(await keep(["crashed", "crashed", undefined, "crashed"])).toMatchObject({
    pauses: [250, 500, 250],
    restarts: 3,
  });
});

test("runs one that has ended again only after a change that it can read", async () => {
  expect(await keep([undefined])).toEqual({ pauses: [], writes: 2 });
});
