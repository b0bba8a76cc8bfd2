import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { BACKUP_DAYS, Backup, changeKey } from "@fieldwork/git/backup/backup";
import {
  readCheckoutState,
  type ShownChange,
  type StateChange,
  shownChange,
} from "@fieldwork/git/backup/checkout-state";
import { restoreChanges } from "@fieldwork/git/backup/restore";
import { newRunId } from "@fieldwork/ledger/names";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";
import { isUnder } from "@fieldwork/runtime/file-access";
import { withCheckoutLock } from "@fieldwork/workspace/workspace";

export interface Restored {
  run: string;
  restored: ShownChange[];
  left: (ShownChange & { reason: string })[];
  /** Branches, tags and stashes made since the run began. They stay, since a person may have made them. */
  new_refs: string[];
  /** Restoring this brings back what was replaced. */
  undo?: string;
}

/** The prefix of a backup that a restore takes. `last` skips those, or restoring twice would bring the harm back. */
const UNDO = "undo-";

/**
 * Undoes what changed in the checkout while a run's programs were unconfined, or just the `typed` names. It needs no
 * workspace, since that may be what was harmed.
 */
export async function restore(cwd: string, run: string, typed: readonly string[], dryRun: boolean): Promise<Restored> {
  const repository = await Repository.find(cwd);
  requireNoDispatch(repository);
  const name = Backup.names(repository).findLast((each) =>
    run === "last" ? !each.startsWith(UNDO) : each === run || each.endsWith(`-${run}`),
  );
  if (name === undefined)
    throw new FieldworkError("NOT_FOUND", `This checkout has nothing to restore for "${run}".`, {
      hint: `What changes while a program runs unconfined is kept for ${BACKUP_DAYS} days, in the checkout where it ran.`,
    });
  const backup = Backup.open(repository, name);
  return withCheckoutLock(repository, async () => {
    const now = await readCheckoutState(repository, backup.before.deep);
    const { chosen, newer } = choose(backup, await backup.changes(now), typed, cwd);
    const new_refs = typed.length === 0 ? backup.newRefs(now) : [];
    const reason = backup.recorded
      ? "It has changed again since the run."
      : "The run was cut off, so this may be later work.";
    const left = newer.map((change) => ({
      ...shownChange(change),
      reason: `${reason} Name it to restore it all the same.`,
    }));
    if (dryRun || chosen.length === 0) return { run: name, restored: chosen.map(shownChange), left, new_refs };
    // Some of what it replaces may be the person's own.
    const undo = await Backup.take(repository, UNDO + newRunId(new Date()), backup.before.deep);
    const unkept = undo.unkeptAmong(chosen);
    const failures = await restoreChanges(
      backup,
      chosen.filter((change) => !unkept.includes(change)),
    );
    for (const change of unkept) failures.set(change, "What is there now could not be kept. Move it away first.");
    const made = await undo.changes();
    await undo.close(made);
    return {
      run: name,
      restored: chosen.filter((change) => !failures.has(change)).map(shownChange),
      left: [...left, ...[...failures].map(([change, reason]) => ({ ...shownChange(change), reason }))],
      new_refs,
      undo: made.length > 0 ? undo.name : undefined,
    };
  });
}

/** Picks what to restore. A file that has changed since the run is the person's work, and is restored only if they name it. */
function choose(
  { repository, recorded, name: run }: Backup,
  present: readonly StateChange[],
  typed: readonly string[],
  cwd: string,
): { chosen: StateChange[]; newer: StateChange[] } {
  const asLeft = new Map(recorded?.map((change) => [changeKey(change), change.after]));
  const known = present.filter((change) => !recorded || asLeft.has(changeKey(change)));
  if (typed.length === 0) {
    const isAsLeft = (change: StateChange): boolean =>
      recorded !== undefined && asLeft.get(changeKey(change)) === change.after;
    return { chosen: known.filter(isAsLeft), newer: known.filter((change) => !isAsLeft(change)) };
  }
  const chosen = typed.flatMap((word) => {
    const path = relative(repository.top, resolve(realpathSync(cwd), word)).replaceAll(sep, "/") || ".";
    const near = known.filter(({ kind, name }) =>
      kind === "ref" ? name === word || name.replace(/^refs\/\w+\/| .*/, "") === word : isUnder(name, path),
    );
    // A path from the top serves too, unless the reader's folder has its namesake.
    const found = near.length > 0 ? near : known.filter(({ name }) => name === word);
    if (found.length > 0) return found;
    throw new FieldworkError("NOT_FOUND", `There is nothing to restore for ${word}.`, {
      hint: `\`fieldwork restore ${run} --dry-run\` lists what there is.`,
    });
  });
  return { chosen: [...new Set(chosen)], newer: [] };
}
