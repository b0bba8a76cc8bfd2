// An invocable that writes a note now and then, each with the time just before it was sent.
import { setTimeout as sleep } from "node:timers/promises";
import { invocable } from "@fieldwork/client";

const [count, pauseMs] = process.argv.slice(2).map(Number);

await invocable(async (client) => {
  for (let n = 0; n < Number(count); n++) {
    await sleep(pauseMs);
    const placements = ["notes", "groups/area0"].map((scope_id) => ({ scope_id, type: "instance" as const }));
    await client.apply({ chunks: [{ body: { text: `Written at ${Date.now()}` }, placements }] });
  }
  await sleep(pauseMs);
});
