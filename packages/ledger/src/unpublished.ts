import { memo, plural } from "@fieldwork/core";
import { isFieldworkBranch, Remote, type Repository } from "@fieldwork/git";
import { SNAPSHOT_TRAILER } from "@fieldwork/git/checkout/commit";
import { commitsOnlyIn } from "@fieldwork/git/refs/refs";
import { RUN_ID } from "./names.ts";

/** What a push of a run would take along that is not the run's work. */
export interface ExtraCommits {
  /** Commits of uncommitted notes. */
  snapshots: string[];
  /** The person's own commits, newest first. */
  commits: string[];
}

export const hasAny = ({ snapshots, commits }: ExtraCommits): boolean => snapshots.length + commits.length > 0;

const trailer = (key: string): string => `%(trailers:key=${key},valueonly,separator=%x20)`;

/** Reads the commits of all these tips that `known` lacks, once, and then says what any of them carry. */
export async function readExtraCommits(
  repository: Repository,
  tips: Iterable<string>,
  known: ReadonlyMap<string, string>,
): Promise<(run: string, tips: Iterable<string>) => ExtraCommits> {
  const input = [...tips, ...[...new Set(known.values())].map((id) => `^${id}`)].map((line) => `${line}\n`).join("");
  const format = `--format=%m%x09%H%x09%P%x09${trailer("Run")}%x09${trailer(SNAPSHOT_TRAILER)}%x09.`;
  const options = ["--ignore-missing", "--stdin", "--boundary", "--topo-order", "--reverse", "--no-commit-header"];
  const lines = (await repository.git.run(["rev-list", ...options, format], { input })).split("\n").filter(Boolean);
  const sharedAs = new Map([...known].map(([name, id]) => [id, RUN_ID.exec(name)?.[0]]));
  const commits = new Map<string, { parents: string[]; run?: string; isSnapshot: boolean; isKnown: boolean }>();
  for (const line of lines) {
    const [mark, id = "", listed = "", named, snapshot] = line.split("\t");
    const parents = listed.split(" ");
    // What a reviewer commits on a run's branch is the run's too.
    const run = named || sharedAs.get(id) || commits.get(parents[0] ?? "")?.run;
    commits.set(id, { parents, run, isSnapshot: Boolean(snapshot), isKnown: mark === "-" });
  }
  return (run, own) => {
    const carried: ExtraCommits = { snapshots: [], commits: [] };
    const reached = new Set(own);
    for (const id of reached) {
      const commit = commits.get(id);
      if (!commit || commit.isKnown) continue;
      if (commit.isSnapshot) carried.snapshots.push(id);
      else if (commit.run !== run) carried.commits.push(id);
      for (const parent of commit.parents) reached.add(parent);
    }
    return carried;
  };
}

/** What any remote had when git last saw it, by ref. */
export const onRemotes = (repository: Repository): Promise<Map<string, string>> =>
  repository.refs("refs/remotes", "refs/fieldwork/fetched", "refs/fieldwork/synced");

/** What each remote had, kept apart, since a commit that went to a private remote is not meant for the others. */
export async function onEachRemote(repository: Repository): Promise<Map<string, string>[]> {
  const remotes = (await Remote.names(repository)).map((name) => new Remote(repository, name));
  return Promise.all(
    remotes.map(({ name, fetched, synced }) => repository.refs(`refs/remotes/${name}`, fetched, synced)),
  );
}

/** The person's branches and tags, those of their remotes, and `HEAD`. A commit that none of them has was thrown away. */
async function keptByPerson(repository: Repository): Promise<Map<string, string>> {
  const [refs, head] = await Promise.all([
    repository.refs("refs/heads", "refs/tags", "refs/remotes"),
    repository.commitOf("HEAD"),
  ]);
  const isRuns = (ref: string): boolean =>
    isFieldworkBranch(ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "")) && RUN_ID.test(ref);
  const kept = new Map([...refs].filter(([ref]) => !isRuns(ref)));
  // On a run's own branch, `HEAD` says nothing about what that stands on.
  const isDetached = (await repository.git.attempt(["symbolic-ref", "--quiet", "HEAD"])).status !== 0;
  return head && isDetached ? kept.set("HEAD", head) : kept;
}

export interface KnownCommits {
  /** By ref: what is on some remote, and that together with what the person keeps. */
  pushed: Map<string, string>;
  known: Map<string, string>;
  /** `readExtraCommits` against `known`. The same tips are read only once. */
  extraCommits(tips: readonly string[]): ReturnType<typeof readExtraCommits>;
}

export async function readKnownCommits(repository: Repository): Promise<KnownCommits> {
  const [pushed, kept] = await Promise.all([onRemotes(repository), keptByPerson(repository)]);
  const known = new Map([...pushed, ...kept]);
  const read = new Map<string, ReturnType<typeof readExtraCommits>>();
  const extraCommits = (tips: readonly string[]) =>
    memo(read, tips.toSorted().join(), () => readExtraCommits(repository, tips, known));
  return { pushed, known, extraCommits };
}

/** The commits of these tips that the person has not kept. */
export async function discardedAmong(repository: Repository, tips: readonly string[]): Promise<Set<string>> {
  return new Set(
    tips.length > 0 ? await commitsOnlyIn(repository, tips, (await keptByPerson(repository)).values()) : [],
  );
}

/** Explains why a run on discarded commits is held. No option overrides that, since consent to a run does not cover them. */
export function discardedMessage(run: string, commits: readonly string[]): { message: string; hint: string } {
  const latest = commits[0]?.slice(0, 7);
  return {
    message: `stands on ${plural(commits.length, "commit")} that none of your branches has any more, up to ${latest}`,
    hint: `\`fieldwork accept ${run}\` takes its work alone, and \`prune\` puts a judged run away. To publish it as it is, first \`git branch <name> ${latest}\`.`,
  };
}
