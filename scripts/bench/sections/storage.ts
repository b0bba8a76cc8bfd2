import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bytesUnder } from "../disk.ts";
import { defineJobs, runIn, runOf } from "../invocables.ts";
import { launch } from "../launch.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

const [RUNS, PLACEMENTS] = [4, 250];

/** Runs that are accepted, and nothing else: whatever packs the repository is the product's own doing. */
export const storage: Section = async (bench) => {
  const { root, git, fieldwork, report } = bench;
  await defineJobs(bench, { bind: PLACEMENTS });
  const objects = (): number => bytesUnder(join(root, ".git/objects"));
  const before = objects();
  git("config", "--unset", "gc.auto");
  try {
    for (let round = 0; round < RUNS; round++)
      fieldwork("accept", runIn((await launch(root, runOf("bind"))).stdout).id, "--attended");
    for (let last = 0; last !== objects(); await sleep(1000)) last = objects();
  } finally {
    git("config", "gc.auto", "0");
  }
  report(ROW.placement, (objects() - before) / (RUNS * PLACEMENTS), "bytes");
};
