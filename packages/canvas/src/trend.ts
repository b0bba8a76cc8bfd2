import { groupBy, messageOf } from "@fieldwork/core";
import { DiskCache } from "@fieldwork/git";
import { readVerdicts, rejectedIn } from "@fieldwork/ledger/verdicts";
import * as z from "zod/mini";
import type { Canvas } from "./canvas.ts";
import type { FindingList } from "./finding-list.ts";

const MOST_MOMENTS = 20;

/** The repository at one commit. */
export interface TrendPoint {
  commit: string;
  /** In seconds. */
  time: number;
  /** How many findings each document had. Absent until that has been worked out. */
  counts?: [file: string, count: number][];
  failure?: string;
}

const found = z.array(z.object({ file: z.string(), ids: z.array(z.string()) }));
const cached = z.object({ build: z.string(), byCommit: z.record(z.string(), found) });

/**
 * The last commit of each period. Periods double in length until few are needed, and are counted from 1970, so that a new commit
 * leaves the earlier choices as they are.
 */
export function sampled(newestFirst: readonly TrendPoint[]): TrendPoint[] {
  if (newestFirst.length <= MOST_MOMENTS) return newestFirst.toReversed();
  for (let period = 1; ; period *= 2) {
    let last = Infinity;
    const chosen = newestFirst.filter(({ time }) => {
      const number = Math.floor(time / period);
      if (number >= last) return false;
      last = number;
      return true;
    });
    if (chosen.length <= MOST_MOMENTS) return chosen.reverse();
  }
}

/** The findings that were open through the current branch's history. Each commit is searched once, in the background. */
export class Trend {
  readonly #cache: DiskCache<z.infer<typeof cached>>;
  readonly #byCommit: z.infer<typeof cached>["byCommit"];
  readonly #failures = new Map<string, string>();
  #wanted: string[] = [];
  #isFilling = false;

  constructor(
    private readonly canvas: Canvas,
    private readonly findings: FindingList,
  ) {
    this.#cache = new DiskCache(canvas.repository, "trend", cached);
    const kept = this.#cache.read();
    // The bundle puts a hash of our code in this file's name.
    this.#byCommit = kept?.build === import.meta.url ? kept.byCommit : {};
  }

  /** The oldest first, without `HEAD`, whose findings the page has. */
  async points(): Promise<TrendPoint[]> {
    const { repository } = this.canvas;
    const [{ stdout }, verdicts] = await Promise.all([
      repository.git.attempt(["rev-list", "--first-parent", "--timestamp", "HEAD", "--"]),
      readVerdicts(repository),
    ]);
    const commits = [...stdout.matchAll(/^(\d+) (\w+)$/gm)].map(([, time, commit = ""]) => ({
      commit,
      time: Number(time),
    }));
    const [points, rejected] = [sampled(commits).slice(0, -1), rejectedIn(verdicts)];
    this.#wanted = points.map(({ commit }) => commit);
    void this.#fill();
    return points.map((point) => {
      // What a person has let stand was never a fault.
      const open = this.#byCommit[point.commit]?.filter(({ ids }) => !ids.some((id) => rejected.has(id)));
      const byFile = open && [...groupBy(open, ({ file }) => file)];
      return {
        ...point,
        counts: byFile?.map(([file, { length }]) => [file, length]),
        failure: this.#failures.get(point.commit),
      };
    });
  }

  async #fill(): Promise<void> {
    if (this.#isFilling) return;
    this.#isFilling = true;
    for (;;) {
      const commit = this.#wanted.findLast((each) => !this.#byCommit[each] && !this.#failures.has(each));
      if (!commit) break;
      try {
        this.#byCommit[commit] = (await this.findings.find(commit)).findings.map(({ file, ids }) => ({ file, ids }));
        this.#cache.write({ build: import.meta.url, byCommit: this.#byCommit });
      } catch (error) {
        this.#failures.set(commit, messageOf(error));
      }
      this.canvas.emit("change", "trend");
    }
    this.#isFilling = false;
  }
}
