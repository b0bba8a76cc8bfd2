import { compareText, RUNGS, type Rung } from "@fieldwork/core";
import { confidenceOf, type Factor, factorOf } from "./confidence.ts";
import type { EvidencePart } from "./evidence.ts";
import type { Deposit, TripEntry, TripRecord, TripReport } from "./records.ts";

/** A wire drops one rung each time that a person overrules this many of its trips in a row. */
const RULINGS_TO_DEMOTE = 3;

export interface TripState {
  report: TripReport;
  entries: TripEntry[];
  status: "open" | "discharged";
  /** The entry that closed it. */
  closing?: TripEntry;
  /** Only a trip that parked a dispatch has one. */
  investigation?: "open" | "answered" | "resumed" | "cancelled";
}

/** A folder of a field is part of that field. */
const overlap = (a: readonly string[], b: readonly string[]): boolean =>
  a.some((one) => b.some((other) => `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`)));

function stateOf(report: TripReport, entries: TripEntry[]): TripState {
  const has = (step: TripEntry["record"]): boolean => entries.some(({ record }) => record === step);
  const closing = entries.find(({ record }) => record === "discharged" || record === "overruled");
  const stage = (["cancelled", "resumed", "answered"] as const).find(has) ?? "open";
  return {
    report,
    entries,
    closing,
    status: closing ? "discharged" : "open",
    investigation: report.parked ? stage : undefined,
  };
}

/** Every trip's state, derived from the ledger's records, and what those trips block in one clone. */
export class TripRegistry {
  /** Oldest first. */
  readonly trips: TripState[];
  readonly deposits: Deposit[] = [];
  readonly #entries = new Map<string, TripEntry[]>();

  constructor(
    records: readonly TripRecord[],
    readonly clone: string,
  ) {
    const reports: TripReport[] = [];
    for (const each of records) {
      if (each.record === "report") reports.push(each);
      else if ("title" in each) this.deposits.push(each);
      else this.#entries.set(each.trip, [...(this.#entries.get(each.trip) ?? []), each]);
    }
    for (const entries of this.#entries.values()) entries.sort((a, b) => compareText(a.at, b.at));
    this.trips = reports
      .sort((a, b) => compareText(a.cutoff, b.cutoff))
      .map((report) => stateOf(report, this.#entries.get(report.trip) ?? []));
  }

  /** Open, genuine, and of concern to this clone: another clone's runtime, hooks and processes are not. */
  get inForce(): TripReport[] {
    return this.trips
      .filter(({ status, report }) => status === "open" && report.origin === "genuine")
      .map(({ report }) => report)
      .filter(({ clone, fields, wire }) => clone === this.clone || (fields.length > 0 && wire !== "code-drift"));
  }

  /** The trips that bear on a decision about these fields. Without `fields`, every trip does. */
  factors({ fields }: { fields?: readonly string[] }): Factor[] {
    const applies = (report: TripReport): boolean =>
      !fields || report.fields.length === 0 || overlap(report.fields, fields);
    return this.inForce.filter(applies).map(({ trip, rung }) => ({ trip, factor: factorOf(rung) }));
  }

  /** The lowest confidence of any field. */
  get confidence(): number {
    const fields = [[], ...this.inForce.map((report) => report.fields)];
    return Math.min(...fields.map((each) => confidenceOf(this.factors({ fields: each }))));
  }

  /** The stop-lines that block a new dispatch. Code drift does not, since a new dispatch loads the code on disk. */
  holdingDispatch(invocable: string, field: string): TripReport[] {
    return this.inForce.filter(
      ({ stop_line, invocables, fields }) =>
        stop_line && stop_line !== "drift" && invocables.includes(invocable) && overlap(fields, [field]),
    );
  }

  /** The trips that parked this invocable, where it has been neither resumed nor cancelled since. */
  investigating(invocable: string, field: string): TripReport[] {
    return this.trips
      .filter(({ investigation }) => investigation === "open" || investigation === "answered")
      .map(({ report }) => report)
      .filter(({ invocables, fields }) => invocables.includes(invocable) && overlap(fields, [field]));
  }

  /** A run's record lists its trips, since a fault that it shares with an earlier run has only that run's report. */
  holdingRun(run: string, listed: readonly string[] = []): TripReport[] {
    return this.inForce.filter((report) => report.stop_line && (report.run === run || listed.includes(report.trip)));
  }

  open(key: string): TripState | undefined {
    return this.trips.find(({ report, status }) => report.key === key && status === "open");
  }

  /** Whether a person has ruled that exactly this is no fault. */
  isOverruled(wire: string, condition: string): boolean {
    return this.trips.some(
      ({ report, closing }) =>
        closing?.record === "overruled" &&
        report.origin === "genuine" &&
        report.wire === wire &&
        report.condition === condition,
    );
  }

  /** How many of a wire's trips were overruled since one last proved right. */
  rulings(wire: string): number {
    const closings = this.trips
      .flatMap(
        ({ report, closing }) =>
          (report.wire === wire && report.origin === "genuine" && !report.broke && closing) || [],
      )
      .sort((a, b) => compareText(a.at, b.at));
    return closings.length - 1 - closings.findLastIndex(({ record }) => record === "discharged");
  }

  rungOf(wire: string, rung: Rung): Rung {
    return RUNGS[RUNGS.indexOf(rung) - Math.floor(this.rulings(wire) / RULINGS_TO_DEMOTE)] ?? "record";
  }

  get lives(): EvidencePart<"lives"> {
    const reported = new Set(this.trips.map(({ report }) => report.trip));
    return [...this.#entries].map(([trip, entries]) => ({
      trip,
      reported: reported.has(trip),
      steps: entries.map(({ record }) => record),
    }));
  }
}
