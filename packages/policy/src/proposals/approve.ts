import { resolve } from "node:path";
import { FieldworkError, oneLine } from "@fieldwork/core";
import { type Repository, randomName, readObjects, type TreeChange } from "@fieldwork/git";
import { operationUnderWay, requireIdentity, runOnIndex } from "@fieldwork/git/checkout/commit";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { APPROVALS, APPROVERS, type Approval, approvalsOf, isEntrenched } from "@fieldwork/governance/policy/approval";
import type { PolicyFinding } from "@fieldwork/governance/policy/examine";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { describeRules } from "@fieldwork/governance/policy/rules";
import { saveFiles } from "@fieldwork/workspace/edits/save";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import { requireWorkspace, type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { createPatch } from "diff";
import { approvalsAt, contentOf, isAuthentic, signersAt } from "../rulebook/approvals.ts";
import { GuardFiles } from "../rulebook/guard-files.ts";
import { release } from "../rulebook/held-rules.ts";
import { recordText } from "../rulebook/ledger-records.ts";
import { requirePerson } from "../rulebook/require-person.ts";
import { readRulebook } from "../rulebook/rulebook.ts";
import { isKeyText, ownKey, sign, signerOf } from "../rulebook/signatures.ts";
import { approvalStateAt } from "../rulebook/unapproved.ts";
import { awaiting, findCandidate, noSuchCandidate, type PolicyChanges } from "./candidates.ts";
import { examineChanges } from "./examine.ts";
import { approvalRefusal } from "./refusal.ts";

export interface ApproveOptions extends ModelChoice {
  /** An SSH key to sign with. By default, the one that git signs with. */
  key?: string;
  staged?: boolean;
  /** Approves although the examination found errors. */
  despiteFindings?: boolean;
  /** Shown exactly what is about to be approved. It throws to approve nothing. */
  confirm?(changes: ShownChange[], findings: PolicyFinding[]): Promise<void>;
}

export interface ShownChange {
  file: string;
  /** The id of the blob; null for a removal. */
  content: string | null;
  diff: string;
}

export interface Approved {
  approved: ShownChange[];
  /** Files whose content had its approval already. */
  already: string[];
  /** Of those approved, the ones that the person has yet to commit. */
  uncommitted: string[];
  by: string;
  /** The approver on the list whose key signed. */
  signed?: string;
  /** Null when nothing was approved, or in the middle of a merge, where the approvals are staged instead. */
  commit: string | null;
  /** Only rules held in this clone were released, so nothing is committed. */
  local?: true;
  findings: PolicyFinding[];
  run?: PolicyChanges["run"];
}

async function candidateOf(workspace: Workspace, typed: string | undefined, staged = false): Promise<PolicyChanges> {
  if (typed !== undefined) {
    const found = await findCandidate(workspace, typed, staged);
    if (!found) throw noSuchCandidate(typed);
    if (found.changes.length > 0) return found;
    throw new FieldworkError("USAGE", `${typed} changes no policy, so there is nothing to approve.`, {
      hint: "`fieldwork policy list` shows what waits for approval.",
    });
  }
  const waiting = await awaiting(workspace, staged);
  // What the person has just edited is what they mean.
  const edited = waiting.filter(({ path }) => workspace.store.status.dirty.includes(path));
  const changes = edited.length > 0 ? edited : waiting;
  const isOne = changes.length === 1 || changes.every(({ path }) => isEntrenched(path) && path !== APPROVERS);
  if (changes.length > 0 && isOne) return { changes };
  const paths = changes.map(({ path }) => path).join(", ");
  throw new FieldworkError(
    "USAGE",
    paths ? `Several changes wait for approval: ${paths}.` : "Nothing here waits for approval.",
    {
      hint: "Name a policy, a run or a branch: `fieldwork policy approve constitution`.",
    },
  );
}

async function shown(repository: Repository, { path, before, after }: TreeChange): Promise<ShownChange> {
  const [was, is] = await readObjects(repository, [before?.id ?? "0", after?.id ?? "0"]);
  const patch = createPatch(path, was?.toString() ?? "", is?.toString() ?? "", "", "", {
    stripTrailingCr: true,
    context: 2,
    timeout: 2000,
  });
  return {
    file: path,
    content: contentOf(after),
    diff: patch ? patch.replace(/^[\s\S]*?(?=^@@|$(?![\s\S]))/m, "").trimEnd() : `${is}`,
  };
}

/** The rules that were lifted while an agent worked, each beside what has taken its place. With no name, all of them. */
async function heldAmong(workspace: Workspace, typed: string | undefined): Promise<ShownChange[]> {
  const { policies } = await readRulebook(workspace);
  const names = typed === undefined ? undefined : [typed, `policies/${typed}`, workspacePath(workspace, typed)];
  const held = new GuardFiles(workspace.repository, "held")
    .entries()
    .map(([, { policy }]) => policy)
    .filter(({ id, file }) => !names || names.includes(id) || names.includes(file));
  const linesOf = ({ agents, except, text, rules }: Policy): string[] => [
    ...text.split("\n").filter(Boolean),
    `binds ${agents?.join(", ") ?? "every agent"}${except ? ` but ${except.join(", ")}` : ""}`,
    ...describeRules(rules),
  ];
  const changes = [...new Set(held.map(({ file }) => file))].map(async (file) => {
    const was = held.filter((each) => each.file === file).flatMap(linesOf);
    const is = policies.filter((each) => each.file === file && !each.superseded).flatMap(linesOf);
    const diff = [...new Set([...was, ...is])].map(
      (line) => (!is.includes(line) ? "-" : was.includes(line) ? " " : "+") + line,
    );
    const bytes = readWorkingFile(workspace.repository, file);
    const content = bytes ? await workspace.repository.storeText(Buffer.from(bytes)) : null;
    return { file, content, diff: diff.join("\n") };
  });
  return Promise.all(changes);
}

function requireClean(findings: readonly PolicyFinding[], changes: readonly TreeChange[], despite = false): void {
  const refusal = approvalRefusal(
    findings,
    changes.map(({ path }) => path),
    despite,
  );
  if (!refusal) return;
  const { file, reason, hint } = refusal;
  throw new FieldworkError("POLICY_VIOLATION", `Nothing was approved: ${reason}`, {
    file,
    hint,
    details: { findings },
  });
}

async function keyToSignWith({ repository, cwd }: Workspace, typed: string | undefined): Promise<string> {
  const key = typed ?? (await ownKey(repository));
  if (key !== undefined) return isKeyText(key) ? key : resolve(typed === undefined ? repository.top : cwd, key);
  throw new FieldworkError(
    "POLICY_VIOLATION",
    `${APPROVERS} lists keys, so an approval must be signed with one of them.`,
    {
      hint: "Pass --key ~/.ssh/id_ed25519, or let git sign with it: `git config gpg.format ssh` and `git config user.signingKey <key>`.",
    },
  );
}

async function approverIn(repository: Repository): Promise<string> {
  const { name, email } = await requireIdentity(repository);
  return `${name} <${email}>`;
}

/** In the middle of a merge nothing can be committed alone, so the approvals join it. */
async function save(repository: Repository, approvals: readonly Approval[]): Promise<string | null> {
  const files = new Map(approvals.map((approval) => [`${APPROVALS}/${approval.id}.json`, recordText(approval)]));
  const message = oneLine(
    `Approve ${approvals.map(({ file, content }) => (content ? file : `the removal of ${file}`)).join(", ")}`,
    200,
  );
  if (operationUnderWay(repository)) {
    await saveFiles(repository, files, message, { commit: false });
    await runOnIndex(repository, ["add", "--", ...repository.pathspecs([...files.keys()])]);
    return null;
  }
  return (await saveFiles(repository, files, message, { commit: true })).commit;
}

/** Records a person's approval of exactly the content that these policies have, or would have once merged. */
export async function approve(
  workspace: Workspace,
  typed: string | undefined,
  options: ApproveOptions,
): Promise<Approved> {
  requirePerson(workspace.repository);
  const { repository, store } = workspace;
  const { head, dirty } = store.status;
  const attended = options.confirm !== undefined;
  const held = await heldAmong(workspace, typed);
  const files = held.map(({ file }) => file);
  // A held rule whose file also needs a committed approval is released with that approval, below.
  const isLocal =
    held.length > 0 && !(await awaiting(workspace, options.staged)).some(({ path }) => files.includes(path));
  if (isLocal) {
    const by = await approverIn(repository);
    await options.confirm?.(held, []);
    release(repository, files, attended);
    return { approved: held, already: [], uncommitted: [], by, commit: null, findings: [], local: true };
  }
  requireWorkspace(workspace);
  const [{ changes, run }, by, given, signers, { unapproved }] = await Promise.all([
    candidateOf(workspace, typed, options.staged),
    approverIn(repository),
    approvalsAt(repository, head),
    signersAt(repository, head),
    approvalStateAt(repository, head),
  ]);
  const isApproved = ({ path, after }: TreeChange): boolean =>
    !unapproved.some((each) => each.path === path) &&
    approvalsOf(given, path).some((each) => each.content === contentOf(after) && isAuthentic(each, signers));
  // A run's policy is always approved again, since an earlier approval of that content may no longer count.
  const fresh = changes.filter((change) => !isApproved(change) || (run && !isEntrenched(change.path)));
  const paths = changes.map(({ path }) => path);
  const result = {
    already: changes.filter((change) => !fresh.includes(change)).map(({ path }) => path),
    uncommitted: run ? [] : paths.filter((path) => dirty.includes(path)),
    by,
    run,
  };
  if (fresh.length === 0) {
    release(repository, paths, attended);
    return { ...result, approved: [], commit: null, findings: [] };
  }

  const key = signers.length > 0 || options.key !== undefined ? await keyToSignWith(workspace, options.key) : undefined;
  const [approved, { findings }] = await Promise.all([
    Promise.all(fresh.map((change) => shown(repository, change))),
    examineChanges(workspace, fresh, options),
  ]);
  requireClean(findings, fresh, options.despiteFindings);
  await options.confirm?.(approved, findings);

  const at = new Date().toISOString();
  const approvals = approved.map(({ file, content }): Approval => {
    const follows = approvalsOf(given, file).map(({ id }) => id);
    const approval = { id: randomName(12), file, content, follows, by, at };
    return key === undefined ? approval : { ...approval, signature: sign(approval, key) };
  });
  const signed = signers.length > 0 && approvals[0] ? signerOf(approvals[0], signers) : undefined;
  if (signers.length > 0 && !signed)
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `Nothing was approved: that key is not in the committed ${APPROVERS}.`,
      {
        file: APPROVERS,
        hint: "Ask somebody who is listed there to approve it.",
      },
    );
  const commit = await save(repository, approvals);
  release(repository, paths, attended);
  return { ...result, approved, signed, findings, commit };
}
