import type { TripReport } from "./records.ts";
import type { TripState } from "./trip-registry.ts";

/** A trip as commands show it. */
export interface Trip
  extends Pick<
      TripReport,
      | "wire"
      | "origin"
      | "message"
      | "rung"
      | "stop_line"
      | "run"
      | "fields"
      | "invocables"
      | "file"
      | "loaded"
      | "source"
    >,
    Pick<TripState, "status" | "investigation"> {
  id: string;
  /** The report's path on the ledger's branch. */
  report: string;
  at: string;
  /** How it was closed. */
  closed?: "discharged" | "overruled";
  dismissed?: true;
  effects: string[];
  /** A copy of the report that git ignores, where it tripped outside any run. */
  copy?: string;
  /** The rungs that failed. */
  failures?: string[];
}
