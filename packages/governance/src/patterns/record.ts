/** A reviewer's verdict on one use of a pattern. */
export interface UseVerdict {
  /** The reviewing agent's name. Absent for a person. */
  agent?: string;
  good: boolean;
}

export interface JudgedUse {
  /** The agent that carried it out. */
  agent: string;
  /** Oldest first. */
  judgements: readonly UseVerdict[];
}

export interface UseOutcome {
  good: boolean;
  by: "person" | "agents";
}

/**
 * A person's latest verdict decides a use. Without one, the other agents vote, once each, and a tie decides nothing. So
 * a use counts once however often it is reviewed, and its executor's own opinion never counts.
 */
export function outcomeOf({ agent: executor, judgements }: JudgedUse): UseOutcome | undefined {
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
  /** Uses with no verdict, which affect neither `rate` nor `interval`. */
  unjudged: number;
  /** The share of judged uses that succeeded; null without any. */
  rate: number | null;
  /** Where the true rate lies, with 90% confidence. */
  interval: [low: number, high: number];
}

const Z = 1.645;
/** A pattern graduates when its interval's low end reaches this: after 5 successes out of 5, or 8 out of 9. */
const GRADUATES_FROM = 0.6;
/** A pattern retires when its interval's high end is under this: after 3 failures out of 3, or 6 out of 7. */
const RETIRES_UNDER = 0.5;

/** Wilson's score interval, which unlike the normal one holds for a handful of uses and for a rate of 0 or 1. */
function wilson(successes: number, total: number): TrackRecord["interval"] {
  const middle = (successes + Z ** 2 / 2) / (total + Z ** 2);
  const reach = (Z * Math.sqrt((successes * (total - successes)) / (total || 1) + Z ** 2 / 4)) / (total + Z ** 2);
  return [Math.abs(Number((middle - reach).toFixed(3))), Number((middle + reach).toFixed(3))];
}

export function trackRecordOf(outcomes: readonly (UseOutcome | undefined)[]): TrackRecord {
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

/** Whether a group's pooled uses earn graduation. Each member must also have succeeded more often than it failed. */
export function groupGraduates(members: readonly (readonly (UseOutcome | undefined)[])[]): boolean {
  const eachSucceeds = members.map(trackRecordOf).every(({ successes, failures }) => successes > failures);
  return eachSucceeds && dueFor(trackRecordOf(members.flat())) === "graduation";
}

export function recordInWords({ successes, failures, interval }: TrackRecord): string {
  const [low, high] = interval.map((end) => Math.round(end * 100));
  const judged = successes + failures;
  return judged === 0 ? "no judged use" : `${successes} of ${judged} succeeded (likely ${low} to ${high}%)`;
}
