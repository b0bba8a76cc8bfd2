// The campaign's invocable. It writes notes that each hold a token, and lists outside the repository those that were acknowledged.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const { FAULT_ACKS = "", FAULT_STEM, FAULT_WRITES, FAULT_PACE, FAULT_EDIT, FAULT_ABOUT, FAULT_SERVICE } = process.env;
const replies = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function ask(op: string, request: object): Promise<{ commit?: { id: string }; head?: string }> {
  console.log(JSON.stringify({ id: 1, op, ...request }));
  const { value = "{}" } = await replies.next();
  return JSON.parse(value).result ?? process.exit(1);
}

for (let count = 0; count < Number(FAULT_WRITES); count++) {
  // A service that is started again must not write the same token twice.
  const token = `${FAULT_STEM}-${process.pid}-${count}`;
  const about = count === 0 && FAULT_ABOUT ? [{ scope_id: FAULT_ABOUT, type: "relates" }] : [];
  const place =
    count === 1 && FAULT_EDIT
      ? { id: FAULT_EDIT }
      : { placements: [{ scope_id: "notes", type: "instance" }, ...about] };
  const { commit } = await ask("apply", { declaration: { chunks: [{ ...place, body: { text: token } }] } });
  appendFileSync(FAULT_ACKS, `${token} ${commit?.id}\n`);
  await sleep(Number(FAULT_PACE));
}
if (FAULT_SERVICE) {
  for (let { head } = await ask("scope", { scopes: ["notes"], limit: 1 }); ; )
    ({ head } = await ask("wait", { since: head }));
}
process.stdin.destroy();
