import { FieldworkError, firstOf } from "@fieldwork/core";
import { currentBranch, isFieldworkBranch, Remote } from "@fieldwork/git";
import { commitsOnlyIn } from "@fieldwork/git/refs/refs";
import { requireTarget, type Target } from "@fieldwork/ledger/find-runs";
import { updateRunVisibility } from "@fieldwork/ledger/privacy";
import { withSharingLock } from "@fieldwork/ledger/sharing-lock";
import { unpublishedNotes } from "@fieldwork/ledger/snapshots";
import { discardedAmong, discardedMessage, readExtraCommits } from "@fieldwork/ledger/unpublished";
import { type Review, review } from "@fieldwork/review/review";
import { requireEnded } from "@fieldwork/review/verdict";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type GhOutcome, openWithGh } from "./gh.ts";
import { compareUrl, hostedAt } from "./git-host.ts";
import { publishRecord } from "./run-records.ts";

export interface RequestPlan {
  target: Target;
  review: Review;
  remote: Remote;
  base: string;
  /** False while the remote has no branch to merge into. */
  baseExists: boolean;
  /** The person's uncommitted notes that the push would publish. */
  notes: string[];
  /** The person's own commits that the run starts from, and that the remote lacks. */
  commits: { id: string; subject: string }[];
  /** Whether the current branch lacks some of those, so that the person cannot be taken to have them in mind. */
  hasOtherCommits: boolean;
}

export interface PullRequestResult extends Pick<RequestPlan, "base" | "notes" | "commits"> {
  id: string;
  branch: string;
  remote: string;
  state: GhOutcome["state"];
  /** The request, or else the page that opens one. Null when the remote is on no host. */
  url: string | null;
  why?: string;
  title: string;
  body: string;
}

/** What a request for this run or dispatch would publish. It fetches, and pushes nothing. */
export async function planRequest(
  workspace: Workspace,
  name: string,
  options: { remote?: string; base?: string },
): Promise<RequestPlan> {
  const { repository } = workspace;
  const target = await requireTarget(repository, name);
  requireEnded(target);
  if (target.rebuiltFrom)
    throw new FieldworkError("NOT_FOUND", `The commits of ${target.id} are gone, so there is nothing to push.`);
  const [reviewed, remote, current] = await Promise.all([
    review(workspace, target.id),
    Remote.choose(repository, options.remote),
    currentBranch(repository),
  ]);
  if (!reviewed.findings.some(({ commit }) => commit))
    throw new FieldworkError("USAGE", `${target.id} proposes nothing, so there is nothing to request.`, {
      hint: "`fieldwork runs` lists the runs with their findings.",
    });
  const listing = await remote.list();
  if (options.base !== undefined && !listing.branches.has(options.base))
    throw new FieldworkError("NOT_FOUND", `${remote.name} has no branch "${options.base}".`, {
      hint: "Push it first, or name another with --base.",
    });
  const own = isFieldworkBranch(current) ? "" : current;
  const base = options.base ?? (listing.branches.has(own) ? own : (listing.trunk ?? (own || "main")));
  await withSharingLock(repository, () => remote.fetch(listing, [base, listing.trunk ?? base]));

  const { run } = target.record;
  const known = remote.listed;
  const { commits: ids } = (await readExtraCommits(repository, [target.tip], known))(run, [target.tip]);
  const discarded = await discardedAmong(repository, ids);
  if (discarded.size > 0) {
    const { message, hint } = discardedMessage(run, [...discarded]);
    throw new FieldworkError("POLICY_VIOLATION", `${target.branch} ${message}. Nothing was pushed.`, { hint });
  }
  const format = ["rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%H %s", "--stdin"];
  const subjects = ids.length > 0 ? await repository.git.run(format, { input: `${ids.join("\n")}\n` }) : "";
  // The outlook compares the run with this checkout, and may quote it.
  const { head, dirty } = workspace.store.status;
  const isPublic =
    dirty.length === 0 && (await commitsOnlyIn(repository, head ? [head] : [], known.values())).length === 0;
  return {
    target,
    review: isPublic ? reviewed : { ...reviewed, outlook: undefined, outdated: [] },
    remote,
    base,
    baseExists: listing.branches.has(base),
    notes: await unpublishedNotes(repository, [target.tip], known.values()),
    commits: [...subjects.matchAll(/^(\S+) (.*)$/gm)].map(([, id = "", subject = ""]) => ({ id, subject })),
    hasOtherCommits:
      ids.length > 0 &&
      (await commitsOnlyIn(repository, ids, [...(head ? [head] : []), ...known.values()])).some((id) =>
        ids.includes(id),
      ),
  };
}

/** Pushes exactly the commit that was reviewed, then opens the request. */
export async function openRequest(
  { repository }: Workspace,
  { target, review: { id, branch, tip }, remote, base, baseExists, notes, commits, hasOtherCommits }: RequestPlan,
  { title, body, draft, consent }: { title: string; body: string; draft: boolean; consent: boolean },
): Promise<PullRequestResult> {
  const subjects = commits.map(({ subject }) => `"${subject}"`);
  const carried = [
    notes.length > 0 && `notes that you had not committed: ${firstOf(notes, 5)}`,
    hasOtherCommits && `unpushed commits of another branch: ${firstOf(subjects, 5)}`,
  ].filter(Boolean);
  if (carried.length > 0 && !consent)
    throw new FieldworkError("POLICY_VIOLATION", `${branch} carries ${carried.join(", and ")}. Nothing was pushed.`, {
      hint: `Publish them with \`fieldwork pr ${id} --yes\`.`,
      details: { notes, commits },
    });
  // The record goes first, because the branch's arrival may start a job that reviews it.
  const [rejection] = await withSharingLock(repository, async () => {
    await publishRecord(repository, remote, target);
    const rejections = await remote.push(new Map([[branch, tip]]));
    await updateRunVisibility(repository);
    return rejections;
  });
  if (rejection?.raced)
    throw new FieldworkError("CONFLICT", `${branch} on ${remote.name} has commits that this clone lacks.`, {
      hint: `Run \`fieldwork sync ${remote.name}\`, then repeat this command.`,
    });
  if (rejection)
    throw new FieldworkError("GIT_FAILED", `${remote.name} did not take ${branch}: ${rejection.reason}`, {
      hint: "Nothing here was lost. Mend the cause, then repeat this command.",
    });

  const hosted = (await remote.urls()).map(hostedAt).find(Boolean);
  const opening = openWithGh(repository.top, hosted, { title, body, branch, base, draft });
  const missing = baseExists ? "" : `, and ${remote.name} has no branch ${base} yet`;
  const outcome =
    "why" in opening
      ? { why: opening.why + missing, url: hosted ? compareUrl(hosted, base, branch) : null }
      : { url: opening.url ?? null };
  return { id, branch, remote: remote.name, base, state: opening.state, ...outcome, title, body, notes, commits };
}
