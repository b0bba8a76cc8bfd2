import { digest, FieldworkError, refusal } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import type { Target } from "@fieldwork/ledger/find-runs";
import { fileOf } from "@fieldwork/ledger/record-format";
import { fieldsOf } from "@fieldwork/ledger/run-record";
import type { Proposal } from "@fieldwork/review/findings/finding";
import { contentShown, lastReview } from "@fieldwork/review/last-review";
import { type Decision, decideUnattended } from "@fieldwork/tripwires/confidence";
import type { Evidence, EvidencePart } from "@fieldwork/tripwires/evidence";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { appendRecords, readTripLedger, readTripRegistry } from "../trips/ledger.ts";
import { withTripLedger } from "../trips/respond.ts";
import { heldBy } from "../trips/trip.ts";
import { auditRun } from "./audit-run.ts";
import { contextAt, inspectChange, inspectEvidence, inspectLedger } from "./inspect.ts";
import { readChange } from "./read-change.ts";

/** The commits that would be accepted under each dispatch's name, from any branch. Copies of a commit count once. */
function claimsIn({ record }: Target, { all }: Proposal): EvidencePart<"runs"> {
  const distinct = new Map(all.map((finding) => [digest(finding.commit.changes, 16), finding]));
  const names = new Set(all.flatMap(({ dispatch }) => dispatch ?? []));
  const dispatches = [...names].map((id) => {
    const known = record.dispatches.find((each) => each.id === id);
    const own = [...distinct.values()].filter(({ dispatch }) => dispatch === id);
    const commits = own.map(({ commit }) => ({ id: commit.id, dispatch: id, isMerge: false, isWithdrawal: false }));
    return {
      id,
      status: "completed",
      commits,
      turns: known ? known.turns : { requests: 0, replies: 0, unanswered: 0, writes: 0 },
    };
  });
  return [{ id: record.run, status: record.status, fresh: false, dispatches, missing: [] }];
}

/** A run as it would be accepted now. */
export async function evidenceToAccept(
  repository: Repository,
  target: Target,
  proposal: Proposal,
  reviewed = acceptanceOf(repository, target, proposal),
): Promise<Evidence> {
  const { record } = target;
  if (record.status === "running") return reviewed;
  const { states, runs = [] } = await auditRun(repository, record.run, false);
  return { ...reviewed, states, runs: [...runs, ...claimsIn(target, proposal)] };
}

/** A branch that has moved but proposes the very same, as after a rebase, counts as the one that was reviewed. */
function acceptanceOf(repository: Repository, { id, tip }: Target, proposal: Proposal): Evidence {
  const seen = lastReview(repository, id);
  return seen ? { acceptance: { id, tip, reviewed: seen.content === contentShown(proposal) ? tip : seen.tip } } : {};
}

/** Runs the wires on a run that is about to be accepted, and refuses if a trip holds it. With nobody there, confidence decides too. */
export async function guardAccept(
  workspace: Workspace,
  target: Target,
  proposal: Proposal,
  attended: boolean,
): Promise<Decision | undefined> {
  const { repository, store } = workspace;
  const { id, tip, record } = target;
  const { head } = store.status;
  const fields = fieldsOf(record);
  // The run's own trips are checked first, or the wires below would report the same fault again.
  const ledger = await readTripLedger(repository);
  const held = ledger.registry.holdingRun(record.run, record.trips);
  if (held.length > 0) throw heldBy(`Accepting ${id}`, held);
  const reviewed = acceptanceOf(repository, target, proposal);
  // A run that was still live may have gained commits. That is a conflict, not a trip.
  if (lastReview(repository, id)?.live && reviewed.acceptance?.reviewed !== tip)
    throw new FieldworkError("CONFLICT", `${id} has gone on since you reviewed it.`, {
      hint: `See it as it is now with \`fieldwork review ${id}\`, then accept.`,
    });
  const [evidence, read, inLedger] = await Promise.all([
    evidenceToAccept(repository, target, proposal, reviewed),
    (async () => readChange(workspace, { from: head && (await repository.mergeBase(head, tip)), to: tip }, true))(),
    inspectLedger(workspace, "accept", ledger),
  ]);

  const about = { run: record.run, fields, subject: id, occurrence: id };
  const found = await inspectEvidence(workspace, evidence, { ...contextAt(repository, "accept", tip), ...about });
  const { problems, trips } = await inspectChange(workspace, read, "accept", about);
  const tripped = [...found.map(({ trip }) => trip), ...trips].map((trip) => trip.id);
  const registry = tripped.length + inLedger.length > 0 ? await readTripRegistry(repository) : ledger.registry;
  const holding = registry.holdingRun(record.run, tripped);
  if (holding.length > 0) throw heldBy(`Accepting ${id}`, holding);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw refusal(`${id} cannot be accepted`, errors);
  return attended ? undefined : requireConfidence(repository, registry, id, fields);
}

async function requireConfidence(
  repository: Repository,
  registry: TripRegistry,
  id: string,
  fields: string[],
): Promise<Decision> {
  const decision = decideUnattended(registry.factors({ fields }));
  const causes = registry.inForce.filter(({ trip }) => decision.factors.some((factor) => factor.trip === trip));
  const [first] = causes;
  if (first) await recordDecision(repository, first.trip, id, decision);
  if (decision.effective === 1) return decision;
  throw heldBy(`Accepting with nobody at a terminal, at confidence ${decision.confidence},`, causes, {
    hint: "A person who has reviewed the run can pass --attended.",
    details: { decision },
  });
}

/** A job that retries makes one record, not one a retry. */
function recordDecision(repository: Repository, trip: string, run: string, decision: Decision): Promise<void> {
  const evidence = `${run} ${digest(decision, 8)}`;
  return withTripLedger(repository, async (ledger) => {
    if (ledger.registry.trips.some(({ entries }) => entries.some((entry) => entry.evidence === evidence))) return;
    const text = `An unattended accept of ${run} was ${decision.effective === 1 ? "allowed" : "held"} at confidence ${decision.confidence}.`;
    const file = fileOf(
      { record: "decided", trip, at: new Date().toISOString(), by: FIELDWORK_IDENTITY.name, evidence, text },
      { decision },
    );
    await appendRecords(repository, ledger, FIELDWORK_IDENTITY, `Record a decision on ${run}`, [file]);
  });
}
