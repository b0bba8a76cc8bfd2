import { digest } from "@fieldwork/core/fingerprint";
import type { Repository } from "@fieldwork/git/repository";
import type { Target } from "@fieldwork/ledger/find-runs";
import type { Proposal } from "@fieldwork/review/findings";
import { readStanding } from "./ledger.ts";
import { remember } from "./local.ts";
import { showTrip, type Trip } from "./trip.ts";

/** What a run proposes, byte for byte, whichever commits carry it. */
export const contentShown = ({ own }: Proposal): string =>
  digest(own.map(({ commit }) => JSON.stringify(commit.changes.map(({ path, after }) => [path, after]))).sort(), 32);

/** Notes what a reviewer is being shown, for `accept` to compare. Returns the run's trips. */
export async function noteReview(
  repository: Repository,
  { id, tip, record }: Target,
  proposal: Proposal,
): Promise<Trip[]> {
  remember(repository, "reviewed", id, { tip, content: contentShown(proposal), live: record.status === "running" });
  const { trips } = await readStanding(repository);
  return trips.filter(({ report }) => report.run === record.run || record.trips?.includes(report.trip)).map(showTrip);
}
