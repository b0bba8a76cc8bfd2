import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { filesIfSmall, type Repository } from "@fieldwork/git";
import {
  type CheckoutReading,
  type CheckoutState,
  changesSince,
  draftsIn,
  OPAQUE_FOLDER,
  readCheckout,
  type StateChange,
  stateOf,
} from "@fieldwork/git/backup/checkout-state";
import { operationUnderWay } from "@fieldwork/git/checkout/commit";
import type { OwnEdit, OwnEdits } from "./own-edits.ts";
import { type Safeguard, safeguardsOf } from "./safeguards.ts";

/** An ignored folder with more entries than this holds what a tool has built or fetched, and would be slow to look into. */
const MOST_ENTRIES = 199;

/** With more uncommitted files than this, the rest are a tool's output that nobody has told git to ignore. */
const MOST_DRAFTS = 1000;

/** One checkout before or after an agent's command. */
export interface CheckoutSnapshot<Survey = CheckoutReading> {
  top: string;
  survey: Survey;
  /** The files in small ignored folders, each with its size and time. */
  tucked: [string, string][];
  safeguards: Safeguard[];
  /** The length of `HEAD`'s reflog. */
  moves: number;
  /** Git is half way through a merge, a rebase or the like. */
  merging: boolean;
}

/** When a command began, and the checkouts that it may change as they were then. */
export interface CommandStart {
  at: number;
  cwd: string;
  looks: CheckoutSnapshot[];
}

function filesOf(top: string, folder: string): [string, string][] {
  const files = filesIfSmall(top, folder, MOST_ENTRIES, (each) => existsSync(join(top, each, ".git"))) ?? [];
  try {
    return files.map((path) => {
      const { size, mtimeMs } = lstatSync(join(top, path));
      return [path, `${size}@${mtimeMs}`];
    });
  } catch {
    // A build is rewriting it, or it is another user's.
    return [];
  }
}

// Comparing snapshots cannot tell who wrote a file, so the person's edit during a command counts as the agent's. It
// sees nothing in submodules, nor what a background process does later.
export async function snapshotOf(checkout: Repository): Promise<CheckoutSnapshot> {
  const { top, git } = checkout;
  const [seen, safeguards, { stdout }] = await Promise.all([
    readCheckout(checkout),
    safeguardsOf(checkout),
    git.attempt(["rev-list", "--walk-reflogs", "--count", "HEAD", "--"]),
  ]);
  const ignored = new Set(seen.ignored);
  const folders = seen.onDisk.filter(([path, version]) => version === OPAQUE_FOLDER && ignored.has(path));
  return {
    top,
    survey: seen,
    safeguards,
    moves: Number(stdout),
    merging: operationUnderWay(checkout) !== undefined,
    tucked: folders.flatMap(([path]) => filesOf(top, path)),
  };
}

/** How a worktree looked when git had just made it. */
export async function snapshotAsCreated(checkout: Repository): Promise<CheckoutSnapshot> {
  const now = await snapshotOf(checkout);
  // A sparse one lacks most of its files.
  const unknown = stateOf(now.survey).staged.flatMap(([path]) => (existsSync(join(now.top, path)) ? [] : path));
  return { ...now, tucked: [], survey: { ...now.survey, unknown, onDisk: [], ignored: [] } };
}

export interface CommandEffects {
  before: CheckoutSnapshot<CheckoutState>;
  after: CheckoutSnapshot<CheckoutState>;
  changes: StateChange[];
  /** The files of safeguards that are no longer in place. */
  disarmed: string[];
}

/** Undefined if the command changed nothing, as most do not. */
export async function effectsSince(
  checkout: Repository,
  earlier: CheckoutSnapshot,
): Promise<CommandEffects | undefined> {
  const now = await snapshotOf(checkout);
  if (JSON.stringify(now) === JSON.stringify(earlier)) return undefined;
  const [before, after] = [
    { ...earlier, survey: stateOf(earlier.survey) },
    { ...now, survey: stateOf(now.survey) },
  ];
  const [old, fresh] = [new Map(before.tucked), new Map(after.tucked)];
  const tucked = [...new Set([...old.keys(), ...fresh.keys()])]
    .map((name): StateChange => ({ kind: "file", name, before: old.get(name), after: fresh.get(name) }))
    // A folder that has grown past the limit, or is no longer ignored, has not lost its files.
    .filter(({ name, before, after }) => before !== after && (after || !existsSync(join(checkout.top, name))));
  const changes = [...(await changesSince(checkout, before.survey, after.survey)), ...tucked];
  const remaining = new Set(after.safeguards.map(String));
  const disarmed = [...new Set(before.safeguards.flatMap((each) => (remaining.has(String(each)) ? [] : each[0])))];
  return changes.length + disarmed.length > 0 ? { before, after, changes, disarmed } : undefined;
}

/** Copies the files whose content git does not have, since it is unknown which of them the command will change. */
export function keepDrafts({ top, survey }: CheckoutSnapshot, edits: OwnEdits): void {
  for (const [path, version] of draftsIn(survey).slice(0, MOST_DRAFTS)) edits.keep(join(top, path), version);
}

/** The files that a command has changed itself, as they were before it. */
export function editsIn(effects: CommandEffects, brought: ReadonlySet<string>, edits: OwnEdits): OwnEdit[] {
  const { top, survey } = effects.before;
  const staged = new Map(survey.staged);
  const ignored = new Set([...survey.ignored, ...effects.after.survey.ignored]);
  const isFile = (version: string | undefined): boolean => version === undefined || version.startsWith("100");
  return effects.changes.flatMap(({ kind, name: path, before, after }): OwnEdit | [] => {
    if (kind !== "file" || brought.has(path) || ignored.has(path) || !isFile(before) || !isFile(after)) return [];
    if (before === undefined) return { top, path };
    if (before === staged.get(path)) return { top, path, blob: before.split(" ")[1] };
    const copy = edits.kept(before);
    return copy ? { top, path, copy } : [];
  });
}
