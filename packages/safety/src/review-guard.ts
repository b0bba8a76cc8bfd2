import { FieldworkError } from "@fieldwork/core";
import type { ReviewGuard } from "@fieldwork/review/guards";
import { readTripRegistry } from "./trips/ledger.ts";
import { showTrip } from "./trips/trip.ts";

export const reviewGuard: ReviewGuard = {
  // A record that cannot be read may hold a state that nobody knows, which has to trip before it is refused.
  async onUnreadable(workspace, error) {
    if (error instanceof FieldworkError && error.code === "VALIDATION_ERROR")
      await (await import("./inspection/inspect.ts")).inspectAll(workspace);
  },
  admit: async (...accepting) => (await import("./inspection/before-accept.ts")).guardAccept(...accepting),
  async trips(repository, { record }) {
    const { trips } = await readTripRegistry(repository);
    return trips.filter(({ report }) => report.run === record.run || record.trips?.includes(report.trip)).map(showTrip);
  },
};
