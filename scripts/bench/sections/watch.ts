import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { define } from "../invocables.ts";
import { peakMegabytes } from "../launch.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { whileRunning } from "../serve.ts";
import { middle, time } from "../timing.ts";

const SAVES = 7;
const event = z.object({ type: z.string() });

/** Saves notes under `watch`, with a service that notes when it hears of each. */
export const watch: Section = async (bench) => {
  const { root, scratch, corpus, report } = bench;
  const heard = join(scratch, "heard");
  await define(bench, "listener", { listen: [heard] });
  await whileRunning(root, ["watch", "listen", "--field", "notes"], async ({ pid, next }) => {
    const settled = async (): Promise<void> => {
      while (event.parse(await next()).type !== "settled");
    };
    report("From its start until it has settled", await time(settled), "ms");
    const saved = new Map<string, number>();
    for (let n = 100; n < 100 + SAVES; n++) {
      await sleep(300);
      saved.set(corpus.idOf(n), Date.now());
      appendFileSync(join(root, corpus.pathOf(n)), "One more line.\n");
      await settled();
    }
    const delays = readFileSync(heard, "utf8")
      .trim()
      .split("\n")
      .map((line) => Number(line.split(" ")[1]) - (saved.get(line.split(" ")[0] ?? "") ?? Number.NaN));
    if (delays.length !== SAVES) throw new Error(`${SAVES} saves gave ${delays.length} events.`);
    report("From a save to a service's event", middle(delays), "ms");
    report(ROW.memory, peakMegabytes(pid), "MB");
  });
};
