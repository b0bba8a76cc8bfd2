import { type Repository, readLog, type TreeChange, trailerOf, treeChanges } from "@fieldwork/git";
import { headCommit, type StateChange, stashesOf } from "@fieldwork/git/backup/checkout-state";
import { DISPATCH_EMAIL, runBranch } from "@fieldwork/ledger/names";
import type { CommandEffects } from "./command-effects.ts";

/** Reflog messages of commands that move to or copy existing commits. */
const BRINGS = /^(?:merge|pull|rebase|cherry-pick|reset|commit \((?:merge|cherry-pick)\))/;
const RUNS = ["--glob=refs/heads/fieldwork/run/*", "--glob=refs/fieldwork/run/*"];
const MOST_PATHS = 200;

const blobOf = (version: string | undefined): string | undefined => version?.split(" ")[1];
const ofKind = ({ changes }: CommandEffects, kind: StateChange["kind"]): StateChange[] =>
  changes.filter((each) => each.kind === kind);

function asFileChange({ path, before, after }: TreeChange): StateChange {
  return { kind: "file", name: path, before: before?.id, after: after?.id };
}

async function movesOf({ git }: Repository, { before, after }: CommandEffects): Promise<{ id: string; how: string }[]> {
  if (after.moves <= before.moves) return [];
  const format = ["--no-show-signature", "--format=%H %gs"];
  const log = await git.run(["log", "--walk-reflogs", `-${after.moves - before.moves}`, ...format, "HEAD", "--"]);
  return [...log.matchAll(/^(\w+) (.*)/gm)].map(([, id = "", how = ""]) => ({ id, how }));
}

/** `kept`: the changed files that pushing or applying a stash explains. `hidden`: edits that exist only in a new stash. */
async function stashed(top: Repository, effects: CommandEffects): Promise<{ kept: string[]; hidden: StateChange[] }> {
  const old = stashesOf(effects.before.survey);
  const fresh = stashesOf(effects.after.survey).filter((id) => !old.includes(id));
  if (old.length + fresh.length === 0) return { kept: [], hidden: [] };
  const changesIn = async (ids: string[]): Promise<StateChange[]> => {
    // The third parent holds the untracked files.
    const revisions = ids.flatMap((id) => [id, `${id}^3`]);
    const log = ids.length > 0 ? await readLog(top, ["--no-walk", "-m", "--first-parent"], revisions) : [];
    return log.flatMap(({ changes }) => changes.map(asFileChange));
  };
  const versionsOf = (changes: StateChange[]): Set<string> =>
    new Set(changes.map(({ name, after }) => `${name} ${after}`));
  const [earlier, added] = await Promise.all([changesIn(old), changesIn(fresh)]);
  const [applied, put] = [versionsOf(earlier), versionsOf(added)];
  const onDisk = new Map(effects.before.survey.file);
  const hidden = added.filter(
    ({ name, after }) => blobOf(onDisk.get(name)) !== after && !applied.has(`${name} ${after}`),
  );
  const kept = ofKind(effects, "file")
    .filter(
      ({ name, before, after }) => applied.has(`${name} ${blobOf(after)}`) || put.has(`${name} ${blobOf(before)}`),
    )
    .map(({ name }) => name);
  return { kept, hidden };
}

export interface GitEffects {
  /** The changed files that git merely brought, by a switch, a pull, a rebase or a stash. They are not the agent's writing. */
  brought: Set<string>;
  /** What the command changed and committed or stashed, where the disk no longer shows it, as on a branch that it has left. */
  committed: StateChange[];
}

/** `top` is the checkout as seen from the top of its repository. */
export async function gitEffectsIn(top: Repository, effects: CommandEffects): Promise<GitEffects> {
  const [from, to] = [effects.before, effects.after].map(({ survey }) => headCommit(survey));
  const files = ofKind(effects, "file");
  const written = (await movesOf(top, effects)).filter(({ how }) => !BRINGS.test(how) && !how.startsWith("checkout"));
  const ids = written.map(({ id }) => id);
  const [between, commits, { kept, hidden }] = await Promise.all([
    to ? treeChanges(top, from, to) : [],
    ids.length > 0 ? readLog(top, ["--no-walk", "-c"], ids) : [],
    stashed(top, effects),
  ]);
  const own = commits.flatMap(({ id, changes }) => changes.map((change) => ({ ...change, commit: id })));
  const moved = new Map(between.map(({ path, after }) => [path, after?.id]));
  for (const { path } of own) moved.delete(path);
  // A merge that is under way, or has just been given up, changes files and the index together.
  const isMerging = effects.before.merging || effects.after.merging;
  const staged = new Map(ofKind(effects, "staged").map(({ name, after }) => [name, after]));
  const isBrought = ({ name, after }: StateChange): boolean =>
    (moved.has(name) && moved.get(name) === blobOf(after)) || (isMerging && staged.has(name));
  const left = await Promise.all(ids.map(async (id) => (to && (await top.isAncestor(id, to)) ? [] : id)));
  const onDisk = new Map(effects.before.survey.file);
  const committed = own
    .filter(({ commit, path, after }) => left.includes(commit) && blobOf(onDisk.get(path)) !== after?.id)
    .map(asFileChange);
  return {
    brought: new Set([...files.filter(isBrought).map(({ name }) => name), ...kept]),
    committed: [...committed, ...hidden],
  };
}

/** The remote branches that contain a commit, except those last pushed from here. Somebody else merged it into these. */
async function fetchedTips(top: Repository, commit: string): Promise<string[]> {
  const holding = await top.refs(`--contains=${commit}`, "refs/remotes");
  const tips = [...holding].map(async ([ref, tip]) => {
    const { stdout } = await top.git.attempt(["log", "--walk-reflogs", "-1", "--format=%gs", ref, "--"]);
    return /\/fieldwork\/|\/HEAD$/.test(ref) || stdout.includes("update by push") ? [] : tip;
  });
  return (await Promise.all(tips)).flat();
}

/** The runs whose work the command took into one of the person's branches, by a merge, a squash or a copy of its files. */
export async function runsMerged(top: Repository, effects: CommandEffects, brought: Set<string>): Promise<string[]> {
  const isOwn = (name: string): boolean => /^refs\/heads\/(?!fieldwork\/)/.test(name);
  const earlier = effects.before.survey.ref.flatMap(([name, id]) => (isOwn(name) ? `^${id}` : []));
  const hasBrought = (await movesOf(top, effects)).some(({ how }) => BRINGS.test(how));
  // Creating a branch at a run does not merge it, so only moved branches count.
  const tips = ofKind(effects, "ref").flatMap(({ name, before, after }) =>
    isOwn(name) && after && (before || hasBrought) ? after : [],
  );
  const byAgents = [`--author=<${DISPATCH_EMAIL}>`, "--fixed-strings"];
  const staged = ofKind(effects, "staged").filter(({ name, after }) => after && !brought.has(name));
  const paths = top.pathspecs(staged.slice(0, MOST_PATHS).map(({ name }) => name));
  const [arrived, proposed] = await Promise.all([
    tips.length > 0 ? readLog(top, byAgents, [...tips, ...earlier]) : [],
    staged.length > 0 ? readLog(top, [...byAgents, "--full-history", ...RUNS, "--", ...paths], earlier) : [],
  ]);
  const versions = new Set(staged.map(({ name, after }) => `${name} ${blobOf(after)}`));
  const copied = proposed.filter(({ changes }) =>
    changes.some(({ path, after }) => versions.has(`${path} ${after?.id}`)),
  );
  const latest = new Map([...arrived, ...copied].reverse().map((commit) => [trailerOf(commit, "Run"), commit.id]));
  const runs = [...latest].map(async ([run, id]) => {
    const isOpen = run !== undefined && (await top.commitOf(runBranch(run))) !== undefined;
    return isOpen && (await fetchedTips(top, id)).length === 0 ? run : [];
  });
  return (await Promise.all(runs)).flat();
}
