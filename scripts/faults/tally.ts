import { STEPS } from "@fieldwork/git";
import { GATE_NAMES } from "./gate.ts";

type Counts = Record<string, number>;

function raise(counts: Counts, key: string, by = 1): void {
  counts[key] = (counts[key] ?? 0) + by;
}

/** What the campaign really did. A blow counts as one kill, however many processes it hit, and as none if it hit none. */
export class Tally {
  kills = 0;
  readonly victims: Counts = {};
  readonly acts: Counts = {};
  readonly moments: Counts = {};
  readonly others: Counts = {};

  kill(victim: string, act: string, moment: string): void {
    this.kills++;
    raise(this.victims, victim);
    raise(this.acts, act);
    raise(this.moments, moment);
  }

  count(what: string, by = 1): void {
    raise(this.others, what, by);
  }

  /** The named steps at which nothing was killed. */
  unreached(): string[] {
    return [...STEPS, ...GATE_NAMES].filter((step) => !this.moments[step]);
  }
}
