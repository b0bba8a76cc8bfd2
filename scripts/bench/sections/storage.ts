import { readdirSync } from "node:fs";
import { join } from "node:path";
import { bytesUnder } from "../disk.ts";
import { defineJobs, runIn, runOf } from "../invocables.ts";
import { launch } from "../launch.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

const [MOST_RUNS, PLACEMENTS] = [120, 40];

/** Makes and accepts runs until the product has had the repository packed, which it alone decides. */
export const storage: Section = async (bench) => {
  const { root, git, fieldwork, report } = bench;
  await defineJobs(bench, { bind: PLACEMENTS });
  const objects = join(root, ".git/objects");
  const packs = (): number => readdirSync(join(objects, "pack")).filter((name) => name.endsWith(".pack")).length;
  // What packing saves on the notes that were there already must not count in a placement's favour.
  git("gc", "-q");
  const before = bytesUnder(objects);
  git("config", "--unset", "gc.auto");
  git("config", "gc.autoDetach", "false");
  try {
    for (let runs = 1; runs <= MOST_RUNS; runs++) {
      const unpacked = { packs: packs(), bytes: bytesUnder(objects) - before };
      fieldwork("accept", runIn((await launch(root, runOf("bind"))).stdout).id, "--attended");
      if (packs() >= unpacked.packs) continue;
      report(`Accepted runs of ${PLACEMENTS} placements until it packed`, runs, "count");
      report("A placement, just before that", unpacked.bytes / ((runs - 1) * PLACEMENTS), "bytes");
      return report(ROW.placement, (bytesUnder(objects) - before) / (runs * PLACEMENTS), "bytes");
    }
    throw new Error(`Nothing packed the repository in ${MOST_RUNS} runs.`);
  } finally {
    git("config", "gc.auto", "0");
  }
};
