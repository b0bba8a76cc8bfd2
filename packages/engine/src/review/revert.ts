import { FieldworkError, refusal } from "@fieldwork/core/errors";
import { inert } from "@fieldwork/core/inert";
import { Transition } from "@fieldwork/core/transition";
import type { Side } from "@fieldwork/store/format/merge";
import { requireIdentity, requireSettled } from "@fieldwork/store/git/commit";
import { FIELDWORK, importChain } from "@fieldwork/store/git/importer";
import { type Conflict, mergeIntoCheckout } from "@fieldwork/store/git/merge";
import { type Blob, treeChanges } from "@fieldwork/store/git/objects";
import { fatesOfFiles } from "@fieldwork/store/git/renames";
import { amendmentAmong } from "../policy/gate.ts";
import { requireNoDispatch } from "../policy/person.ts";
import type { Workspace } from "../workspace.ts";
import { conflictError } from "./accept.ts";
import { arrivalsIn } from "./arrivals.ts";
import { type Finding, idsJudged, readProposal, tally } from "./findings.ts";
import { requireTarget, type Target } from "./locate.ts";
import { entriesOfFiles, mergeKindOf, settleConflicts } from "./merge.ts";
import { summarise } from "./runs.ts";
import { broughtIn } from "./selection.ts";
import { netChanges } from "./snapshots.ts";
import { readVerdicts, scoresOf, type Verdict, verdictRecord } from "./verdicts.ts";

/** A file that was renamed back and forth would be followed for ever. */
const MOST_RENAMES = 50;

export interface Reverted {
  id: string;
  commit: string;
  summary: string;
}

/** The findings that are in the current branch. Of a run that was undone by hand, some files may still be. */
async function toTakeOut(
  workspace: Workspace,
  target: Target,
  own: Finding[],
  verdicts: readonly Verdict[],
): Promise<{ findings: Finding[]; isIn: boolean }> {
  const { id, record, rebuiltFrom } = target;
  if (rebuiltFrom) {
    const [file, landing] = Object.entries(rebuiltFrom.files).find(([, { isMixed }]) => isMixed) ?? [];
    if (!landing) return { findings: own, isIn: true };
    const commit = landing.commit.slice(0, 12);
    throw new FieldworkError(
      "CONFLICT",
      `The commits of ${id} are gone, and ${commit} may have changed more in ${file} than the run did.`,
      { file, hint: `Restore ${target.branch} and repeat this command, or take back all of it: git revert ${commit}` },
    );
  }
  const { repository, store } = workspace;
  const [run] = await summarise(workspace, [target], verdicts);
  if (run?.here || run?.status === "reverted")
    return { findings: broughtIn(own, record.run, verdicts, true), isIn: run.here };
  const { files = {} } = (await arrivalsIn(repository, store.status.head, [target], verdicts)).get(record.run) ?? {};
  const judged = broughtIn(own, record.run, verdicts, false);
  const hasLanded = ({ commit }: Finding): boolean => commit.changes.some(({ path }) => Object.hasOwn(files, path));
  return { findings: (judged.length > 0 ? judged : own).filter(hasLanded), isIn: true };
}

/**
 * Takes a run's findings out of the current branch with a new commit. It goes by their files rather than by the
 * commit that brought them, so it works after a merge, a squash, a rebase or a partial accept alike.
 */
export async function revert(
  workspace: Workspace,
  name: string,
  winners: ReadonlyMap<string, Side>,
): Promise<Reverted> {
  requireNoDispatch(workspace.repository);
  const { repository, store } = workspace;
  const { head } = store.status;
  requireSettled(repository);
  const [target, verdicts] = await Promise.all([
    requireTarget(repository, name),
    readVerdicts(repository),
    requireIdentity(repository),
  ]);
  const { id, record, dispatch, tip } = target;
  const { own, unfixed } = await readProposal(workspace, target);
  const [current, present] = await Promise.all([store.at(head), head ? treeChanges(repository, undefined, head) : []]);
  const blobs = new Map(present.map(({ path, after }) => [path, after]));
  const { findings, isIn } = await toTakeOut(workspace, target, own, verdicts);
  const net = netChanges(findings.map(({ commit }) => commit));
  const isMissing = net.some(({ path, after }) => after && !blobs.has(path));
  const fates = isMissing ? await fatesOfFiles(repository, head, [], ["."]) : undefined;
  const whereNow = (path: string, hops = 0): string => {
    const next = blobs.has(path) || hops > MOST_RENAMES ? undefined : fates?.get(path)?.to;
    return next ? whereNow(next, hops + 1) : path;
  };
  const files = new Map<string, string | Blob | null>();
  const contested: Conflict[] = [];
  for (const { path: written, before, after } of net) {
    const path = after ? whereNow(written) : written;
    const now = blobs.get(path);
    if (now?.id === before?.id || (!now && after)) continue;
    // `mv` rewrites the references in generated records, which makes them no less the run's.
    const isGenerated = !before && current.layout.slotOf(path)?.area === "storage";
    if (isGenerated || now?.id === after?.id) files.set(path, before ?? null);
    else if (isIn) contested.push({ path, base: after, mine: now, theirs: before });
  }
  if (!head || findings.length === 0 || (!isIn && files.size === 0))
    throw new FieldworkError("CONFLICT", `Nothing of ${id} is in this branch.`, {
      hint: "`fieldwork runs` shows which runs were accepted.",
    });

  const { settled, open } = await settleConflicts(repository, contested, winners);
  if (open.length > 0) throw conflictError(`revert ${id}`, open);
  for (const [path, content] of settled) files.set(path, content);
  const amended = !store.layout.isBare && (await amendmentAmong([...files.keys()]));
  if (amended)
    throw new FieldworkError("POLICY_VIOLATION", `Reverting ${id} would change ${amended}, which takes an approval.`, {
      file: amended,
      hint: "Edit it back, run `fieldwork policy approve constitution` and commit. Then repeat this command.",
    });
  const [entries, working] = await Promise.all([entriesOfFiles(store, current.layout, files), store.working()]);
  const inBranch = new Transition(current.field, entries).newErrors();
  const problems = inBranch.length > 0 ? inBranch : new Transition(working.field, entries).newErrors();
  if (problems.length > 0) throw refusal(`Later work rests on ${id}`, problems, "Revert or remove that work first.");

  const summary = tally(findings);
  const message = `Revert ${dispatch ? "dispatch" : "run"} ${id}: ${summary}\n\nRun: ${record.run}`;
  const undo = { author: FIELDWORK, message: `${inert(message)}\n`, files: [...files] };
  const verdict = await verdictRecord(repository, {
    verdict: "reverted",
    run: record.run,
    dispatch,
    reviewed: tip,
    accepted: [],
    rejected: idsJudged([...findings, ...unfixed]),
    field: record.field,
    scores: scoresOf(findings),
  });
  const commit = await importChain(repository, head, [undo], (undone) =>
    mergeIntoCheckout(repository, head, undone, message, verdict, mergeKindOf(findings)),
  );
  return { id, commit, summary };
}
