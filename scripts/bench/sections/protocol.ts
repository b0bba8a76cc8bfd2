import { defineJobs, runIn, runOf, timedByDriver } from "../invocables.ts";
import { launch } from "../launch.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

export const WRITES = 2000;
const [CROWD, CROWD_WRITES] = [32, 25];

/** Each job is a run of its own, so that none finds the notes of another in memory. */
export const protocol: Section = async (bench) => {
  const { root, git, report } = bench;
  await defineJobs(bench, { intersection: 100, search: 100, write: WRITES, others: 20, idle: 0, add: CROWD_WRITES });
  const requireCommits = (stdout: string, writes: number): void => {
    const kept = git("rev-list", "--count", "--no-merges", "--grep=^Dispatch: ", `HEAD..${runIn(stdout).branch}`);
    if (Number(kept) !== writes) throw new Error(`${writes} writes left ${kept.trim()} commits.`);
  };
  const peaks: number[] = [];
  for (const job of ["intersection", "search", "write", "others"]) {
    const { stdout, megabytes } = await launch(root, runOf(job));
    if (job === "write") requireCommits(stdout, 2 * WRITES);
    for (const [what, value] of Object.entries(timedByDriver(bench)))
      report(what, value, job === "write" ? "a second" : "ms");
    peaks.push(megabytes);
  }
  const crowd = await launch(root, runOf(...Array(CROWD).fill("add")));
  requireCommits(crowd.stdout, CROWD * CROWD_WRITES);
  report(`A run of ${CROWD} dispatches with ${CROWD_WRITES} writes each, all kept`, crowd.ms, "ms");
  report(ROW.memory, Math.max(...peaks, crowd.megabytes), "MB");
};
