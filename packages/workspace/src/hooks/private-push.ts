import { FieldworkError, firstOf } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { privateRef } from "@fieldwork/git/refs/private-refs";
import { RUN_ID } from "@fieldwork/ledger/names";
import { updateRunVisibility } from "@fieldwork/ledger/privacy";
import { hasAny, readKnownCommits } from "@fieldwork/ledger/unpublished";

/** `sync` and `pr` name commits, not refs, so their pushes do not match. */
const OURS = /^refs\/(heads\/)?(fieldwork\/(?:ledger|(?:run|dispatch)\/\S+)) (\S+) /gm;

/** Stops a push of private refs, as `--mirror` makes, and of runs whose base was thrown away since they were made. */
export async function requireNothingPrivate(repository: Repository, input: string): Promise<void> {
  const pushes = [...input.matchAll(OURS)].map(([, heads, branch = "", tip = ""]) => ({ heads, branch, tip }));
  if (pushes.length === 0) return;
  const known = await readKnownCommits(repository);
  const extrasOf = await known.extraCommits(pushes.flatMap(({ branch, tip }) => (branch === LEDGER ? [] : tip)));
  await updateRunVisibility(repository, known);
  const hasPrivateLedger = (await repository.commitOf(privateRef(LEDGER))) !== undefined;
  const refused = pushes.filter(
    ({ heads, branch, tip }) =>
      !heads || (branch === LEDGER ? hasPrivateLedger : hasAny(extrasOf(RUN_ID.exec(branch)?.[0] ?? "", [tip]))),
  );
  if (refused.length === 0) return;
  const names = firstOf(refused.map(({ branch }) => branch));
  throw new FieldworkError(
    "POLICY_VIOLATION",
    `Fieldwork stopped the push, which would publish drafts or commits that you have not chosen to publish: ${names}.`,
    {
      hint: "`git push --all` leaves these out from now on, unless one is checked out. `fieldwork sync` and `fieldwork pr <run>` share what may be shared.",
    },
  );
}
