import { CONFIG_FILE, errorIn, type Problem } from "@fieldwork/core";
import { type Repository, readLog, readObjects, type TreeChange, treeChanges } from "@fieldwork/git";
import {
  APPROVALS,
  APPROVERS,
  type Approval,
  approvalsOf,
  isApprovalRecord,
  isEntrenched,
} from "@fieldwork/governance/policy/approval";
import {
  approvalsAt,
  approvalsIn,
  contentOf,
  isAuthentic,
  isDispatchCommit,
  signersAt,
} from "../rulebook/approvals.ts";
import { isSignerLine, signersIn } from "../rulebook/signatures.ts";

/** A change under `policies/`, on its way into a branch. */
export interface Amendment {
  changes: readonly TreeChange[];
  /** The tip of the branch that it would enter. Its list of approvers counts, and never the change's own. */
  base: string | undefined;
  /** The commit that holds the change, if there is one yet. */
  tip?: string;
  /** What a person types after `policy approve` to approve it. By default, the file. */
  target?: string;
}

/** The approvals that the change brings along, and those of the checked-out branch, less any that a dispatch wrote. */
async function offeredFor(
  repository: Repository,
  { changes, base, tip }: Amendment,
): Promise<{ brought: Approval[]; own: Approval[] }> {
  const head = await repository.commitOf("HEAD");
  const checkedOut = head === base ? undefined : head;
  const tips = [tip, checkedOut].flatMap((commit) => commit ?? []);
  const range = [...tips, ...(base ? [`^${base}`] : []), "--", ...repository.pathspecs([APPROVALS])];
  const [log, own] = await Promise.all([
    tips.length > 0 ? readLog(repository, ["--full-history", ...range]) : [],
    checkedOut ? treeChanges(repository, base, checkedOut, [APPROVALS]) : [],
  ]);
  const forged = new Set(log.filter(isDispatchCommit).flatMap((commit) => commit.changes.map(({ path }) => path)));
  const read = (among: readonly TreeChange[]): Promise<Approval[]> =>
    approvalsIn(
      repository,
      among.filter(({ path, before }) => !before && !forged.has(path)),
    );
  return { brought: await read(changes), own: await read(own) };
}

async function listFault(repository: Repository, { path, after }: TreeChange): Promise<Problem[]> {
  const [list] = path === APPROVERS && after ? await readObjects(repository, [after.id]) : [];
  const bad = signersIn(list?.toString() ?? "").find((line) => !isSignerLine(line));
  if (bad === undefined) return [];
  const hint = "Write one approver a line: `name@example.com ssh-ed25519 AAAA...`.";
  const fault = bad.includes("\0") ? "The file is not UTF-8 text." : `"${bad.slice(0, 40)}" is no SSH public key.`;
  return [errorIn("invalid-approvers", path, fault, hint)];
}

/** What keeps a change of the constitution, or of who may approve it, out of a branch. */
export async function amendmentProblems(repository: Repository, amendment: Amendment): Promise<Problem[]> {
  const { changes, base, target } = amendment;
  // Removing a record would make the approval before it valid again.
  const problems = changes
    .filter(({ path, before }) => isApprovalRecord(path) && before)
    .map(({ path }) =>
      errorIn(
        "approval-changed",
        path,
        "An approval is never changed or removed.",
        "Restore the file with `git restore`.",
      ),
    );
  const touched = changes.filter(
    ({ path, before, after }) => isEntrenched(path) && contentOf(before) !== contentOf(after),
  );
  const entrenched = touched.filter(({ path }) => path.startsWith("policies/"));
  for (const { path } of touched.filter((change) => !entrenched.includes(change) && !change.before)) {
    const message = "Where a disk ignores case, this lands in policies/ and amends the constitution.";
    problems.push(errorIn("unapproved-amendment", path, message, "Give the file or its folder another name."));
  }
  if (entrenched.length === 0) return problems;

  const [[config], signers, given, { brought, own }] = await Promise.all([
    base ? readObjects(repository, [`${base}:${repository.toGit(CONFIG_FILE)}`]) : [],
    signersAt(repository, base),
    approvalsAt(repository, base),
    offeredFor(repository, amendment),
  ]);
  for (const change of entrenched) {
    const { path, before, after } = change;
    problems.push(...(await listFault(repository, change)));
    // A new workspace's first constitution needs no approval.
    if (!config && !before && signers.length === 0) continue;
    // The checked-out branch may have approved it since, or may have moved on to a later text.
    const matching = [
      [...given, ...brought],
      [...given, ...brought, ...own],
    ]
      .flatMap((approvals) => approvalsOf(approvals, path))
      .filter(({ content }) => content === contentOf(after));
    if (matching.some((approval) => isAuthentic(approval, signers))) continue;
    const what = path.toLowerCase() === APPROVERS ? "the list of approvers" : "the constitution";
    const done = !after ? `removes or renames ${what}` : before ? `changes ${what}` : `adds to ${what}`;
    const fault =
      matching.length > 0
        ? `its approval is not signed with a key that ${APPROVERS} lists on the base branch`
        : `no person has approved ${after ? "exactly this content" : "that"}`;
    const command = `fieldwork policy approve ${target ?? (path === APPROVERS ? "approvers" : "constitution")}`;
    const hint = `${signers.length > 0 ? "An approver" : "A person"} reads the change, then runs \`${command}\`.`;
    problems.push(errorIn("unapproved-amendment", path, `This ${done}, and ${fault}.`, hint));
  }
  return problems;
}
