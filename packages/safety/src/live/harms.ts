import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readObjects, textIn } from "@fieldwork/git";
import { type Backup, objectOf } from "@fieldwork/git/backup/backup";
import { type CheckoutState, headCommit, type StateChange, stashesOf } from "@fieldwork/git/backup/checkout-state";

/** Git and editors write these sections whenever a branch is made or pushed. */
const withoutBranches = (config: string): string => config.replace(/^\[branch .*\n(?:[ \t].*\n)*/gm, "");

/**
 * The changes of a checkout that destroy something or alter its rules, each with what it did. Saving, moving, staging,
 * committing and switching branches are left out: people do that all day. `isRule` tells the files that hold the rules
 * or that these protect.
 */
export async function harmsAmong(
  backup: Backup,
  now: CheckoutState,
  changes: readonly StateChange[],
  isRule: (name: string) => boolean,
): Promise<Map<StateChange, string>> {
  const { before: earlier, repository } = backup;
  const [wasStaged, isStaged] = [new Map(earlier.staged), new Map(now.staged)];
  const arrived = new Set(changes.flatMap(({ kind, after }) => (kind === "file" && after) || []));
  const positionOf = (survey: CheckoutState): string | undefined =>
    headCommit(survey) ?? new Map(survey.ref).get("HEAD");
  const hasSwitched = positionOf(now) !== positionOf(earlier) || stashesOf(now).length > stashesOf(earlier).length;
  // A draft that was committed or stashed meanwhile is not lost when git takes it off the disk.
  const drafts = changes.flatMap(({ kind, name, before }) =>
    hasSwitched && kind === "file" && before !== wasStaged.get(name) ? (objectOf(before) ?? []) : [],
  );
  const found = await readObjects(repository, drafts, undefined, 0);
  const saved = new Set<string | undefined>(drafts.filter((_, at) => found[at]));
  // A build empties and refills its folder.
  const builds = earlier.deep
    .map((folder) => `${repository.toGit(folder)}/`)
    .filter((folder) => existsSync(resolve(repository.top, folder)));
  const ignored = new Set(earlier.ignored);

  const toFile = ({ name, before, after }: StateChange): string | undefined => {
    const isInGit = before === undefined || before === wasStaged.get(name) || saved.has(objectOf(before));
    if (hasSwitched && after === isStaged.get(name) && isInGit) return undefined;
    if (isRule(name)) return "a policy, or a file that one protects, was changed";
    if (before === undefined || arrived.has(before)) return undefined;
    if (after === undefined)
      return ignored.has(name) && builds.some((folder) => name.startsWith(folder)) ? undefined : "a file was removed";
    return before !== wasStaged.get(name) && after === wasStaged.get(name)
      ? "uncommitted edits were discarded"
      : undefined;
  };
  const harmOf = (change: StateChange): string | undefined => {
    const { kind, name, after } = change;
    if (kind === "file") return toFile(change);
    if (kind === "ref") return after === undefined ? "a branch, tag or stash was deleted" : undefined;
    if (kind === "staged") return undefined;
    const read = (file: string): string => withoutBranches(textIn(file));
    const isSame = name.endsWith("/config") && read(backup.copyOf(change)) === read(resolve(repository.top, name));
    return isSame ? undefined : "git's hooks or settings were changed";
  };
  return new Map(
    changes.flatMap((change): [StateChange, string][] => {
      const harm = harmOf(change);
      return harm ? [[change, harm]] : [];
    }),
  );
}
