import { FieldworkError } from "@fieldwork/core/errors";
import { firstOf } from "@fieldwork/core/plural";
import { LEDGER } from "@fieldwork/git/ledger";
import { privateRef } from "@fieldwork/git/private-refs";
import type { Repository } from "@fieldwork/git/repository";
import { RUN_ID } from "@fieldwork/ledger/names";
import { sortRuns } from "@fieldwork/ledger/privacy";
import { isAnything, keptByPerson, onRemotes, readCarried } from "@fieldwork/ledger/unpublished";

/** `sync` and `pr` name commits, not refs, so their pushes do not match. */
const OURS = /^refs\/(heads\/)?(fieldwork\/(?:ledger|(?:run|dispatch)\/\S+)) (\S+) /gm;

/** Stops a push of private refs, as `--mirror` makes, and of runs whose base was thrown away since they were made. */
export async function requireNothingPrivate(repository: Repository, input: string): Promise<void> {
  const pushes = [...input.matchAll(OURS)].map(([, heads, branch = "", tip = ""]) => ({ heads, branch, tip }));
  if (pushes.length === 0) return;
  const known = new Map([...(await onRemotes(repository)), ...(await keptByPerson(repository))]);
  const carriedBy = await readCarried(
    repository,
    pushes.map(({ tip }) => tip),
    known,
  );
  await sortRuns(repository);
  const hasPrivateLedger = (await repository.commitOf(privateRef(LEDGER))) !== undefined;
  const refused = pushes.filter(
    ({ heads, branch, tip }) =>
      !heads || (branch === LEDGER ? hasPrivateLedger : isAnything(carriedBy(RUN_ID.exec(branch)?.[0] ?? "", [tip]))),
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
