import { jsonIn } from "@fieldwork/core";
import {
  type Blob,
  isRegular,
  type LoggedCommit,
  type Repository,
  readEach,
  readObjects,
  type TreeChange,
  treeChanges,
} from "@fieldwork/git";
import { APPROVALS, APPROVERS, type Approval, approvalSchema } from "@fieldwork/governance/policy/approval";
import { DISPATCH_EMAIL } from "@fieldwork/ledger/names";
import * as z from "zod/mini";
import { signerOf, signersIn } from "./signatures.ts";

/** What an approval names a version by. A link or a submodule never equals a file with the same bytes. */
export function contentOf(blob: Blob | undefined): string | null {
  return blob === undefined ? null : blob.mode.startsWith("100") ? blob.id : `${blob.mode}:${blob.id}`;
}

export const isDispatchCommit = ({ author }: LoggedCommit): boolean => author.email === DISPATCH_EMAIL;

/** The approvals among these changes, each with the change that holds it. A record that cannot be read approves nothing. */
export async function approvalsIn<Change extends TreeChange>(
  repository: Repository,
  changes: readonly Change[],
): Promise<(Approval & { change: Change })[]> {
  const records = changes.filter(({ path, after }) => path.startsWith(`${APPROVALS}/`) && isRegular(after));
  const contents = await readEach(repository, records, ({ after }) => after?.id);
  return records.flatMap((change, at) => {
    const approval = z.safeParse(approvalSchema, jsonIn(contents[at]?.toString() ?? "")).data;
    return approval ? { ...approval, change } : [];
  });
}

export async function approvalsAt(repository: Repository, commit: string | undefined): Promise<Approval[]> {
  return commit ? approvalsIn(repository, await treeChanges(repository, undefined, commit, [APPROVALS])) : [];
}

/** The keys that a commit lists. With none, approvals need no signature. */
export async function signersAt(repository: Repository, commit: string | undefined): Promise<string[]> {
  const [list] = commit ? await readObjects(repository, [`${commit}:${repository.toGit(APPROVERS)}`]) : [];
  return signersIn(list?.toString() ?? "");
}

export function isAuthentic(approval: Approval, signers: readonly string[]): boolean {
  return signers.length === 0 || signerOf(approval, signers) !== undefined;
}
