/** What somebody other than the executor made of one use. */
export interface Judgement {
  /** An agent's name. Absent, it was a person. */
  agent?: string;
  good: boolean;
}

export interface JudgedUse {
  /** The agent that carried it out. */
  agent: string;
  /** Oldest first. */
  judgements: readonly Judgement[];
}

export interface Outcome {
  good: boolean;
  by: "person" | "agents";
}

/**
 * A person's last word settles a use. Failing that, other agents do, one vote each; a tie settles nothing. So a use
 * counts once however often it is reviewed, and its executor's opinion never does.
 */
export function outcomeOf({ agent: executor, judgements }: JudgedUse): Outcome | undefined {
  const person = judgements.findLast(({ agent }) => agent === undefined);
  if (person) return { good: person.good, by: "person" };
  const votes = new Map(judgements.filter(({ agent }) => agent !== executor).map(({ agent, good }) => [agent, good]));
  const balance = [...votes.values()].reduce((sum, good) => sum + (good ? 1 : -1), 0);
  return balance === 0 ? undefined : { good: balance > 0, by: "agents" };
}

export interface TrackRecord {
  uses: number;
  successes: number;
  failures: number;
  /** Uses that nobody has judged. They count for nothing. */
  unjudged: number;
  /** The share of judged uses that succeeded; null without any. */
  rate: number | null;
  /** Where the true rate lies, with 90% confidence. */
  interval: [low: number, high: number];
}

const Z = 1.645;
/** The least that the low end must reach. Five successes out of five do, and eight out of nine. */
export const GRADUATES_FROM = 0.6;
/** The most that the high end may reach. Three failures out of three do, and six out of seven. */
const RETIRES_UNDER = 0.5;

/** Wilson's score interval, which unlike the normal one holds for a handful of uses and for a rate of 0 or 1. */
function wilson(successes: number, total: number): TrackRecord["interval"] {
  const middle = (successes + Z ** 2 / 2) / (total + Z ** 2);
  const reach = (Z * Math.sqrt((successes * (total - successes)) / (total || 1) + Z ** 2 / 4)) / (total + Z ** 2);
  return [Math.abs(Number((middle - reach).toFixed(3))), Number((middle + reach).toFixed(3))];
}

export function recordOf(outcomes: readonly (Outcome | undefined)[]): TrackRecord {
  const judged = outcomes.flatMap((outcome) => outcome ?? []);
  const successes = judged.filter(({ good }) => good).length;
  return {
    uses: outcomes.length,
    successes,
    failures: judged.length - successes,
    unjudged: outcomes.length - judged.length,
    rate: judged.length > 0 ? Number((successes / judged.length).toFixed(3)) : null,
    interval: wilson(successes, judged.length),
  };
}

export function dueFor({ interval: [low, high] }: TrackRecord): "graduation" | "retirement" | undefined {
  return low >= GRADUATES_FROM ? "graduation" : high < RETIRES_UNDER ? "retirement" : undefined;
}

/** A group's uses are pooled, but no member rides on the others: each must have succeeded more often than not. */
export function groupGraduates(members: readonly (readonly (Outcome | undefined)[])[]): boolean {
  const pulls = members.map(recordOf).every(({ successes, failures }) => successes > failures);
  return pulls && dueFor(recordOf(members.flat())) === "graduation";
}

export function recordInWords({ successes, failures, interval }: TrackRecord): string {
  const [low, high] = interval.map((end) => Math.round(end * 100));
  const judged = successes + failures;
  return judged === 0 ? "no judged use" : `${successes} of ${judged} succeeded (likely ${low} to ${high}%)`;
}
