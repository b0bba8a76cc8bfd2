import { type Entry, type EntryChanges, type Field, inert, type Records, Transition, Walk } from "@fieldwork/core";
import type { Identity } from "@fieldwork/git/checkout/commit";
import type { FileContent, GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { BranchWriter } from "@fieldwork/git/writer/writer";
import { isEngineBranch } from "@fieldwork/ledger/names";

export interface Version {
  content: FileContent;
  /** Null for a file that is gone, or that is no part of the field. */
  entry: Entry | null;
}

export type Versions = ReadonlyMap<string, Version>;

export const entriesOf = (versions: Versions): Map<string, Entry | null> =>
  new Map([...versions].map(([path, { entry }]) => [path, entry]));

export interface Authorship {
  branch: string;
  author: Identity;
  trailers: string;
}

/** Commits each write on its author's branch, after merging whatever it needs from the others. So every branch is valid alone. */
export class DispatchBranches {
  readonly #latest = new Map<string, Version & { commit: GraphCommit }>();
  readonly #entries = new Map<GraphCommit, EntryChanges>();
  readonly #alone = new Map<string, { walk: Walk; versions: Map<string, number> }>();

  constructor(
    private readonly writer: BranchWriter,
    private readonly start: Records,
  ) {}

  /** Undefined while the file is as it was at the start. */
  versionOf(path: string): Version | undefined {
    return this.#latest.get(path);
  }

  /** `subjects` are the files of the chunks that the write is about. Without them it is input, and merges nothing. */
  commit(
    { branch, author, trailers }: Authorship,
    message: string,
    versions: Versions,
    subjects?: readonly string[],
  ): GraphCommit {
    const { history } = this.writer;
    const entries = entriesOf(versions);
    for (const needed of subjects ? this.#dependencies(branch, entries, subjects) : []) {
      const gained = history.gained(branch, needed);
      if (gained.length === 0) continue;
      const merge = `Take up the work of ${inert(needed.author.name)}\n\n${trailers}`;
      this.writer.commit({ branch, author, message: merge, files: [], merge: needed.mark });
      this.#follow(branch, gained);
    }
    const files = [...versions].map(([path, { content }]): [string, FileContent] => [path, content]);
    const commit = this.writer.commit({ branch, author, message: `${inert(message)}\n\n${trailers}`, files });
    for (const [path, version] of versions) this.#latest.set(path, { ...version, commit });
    this.#entries.set(commit, entries);
    this.#follow(branch, [commit]);
    return commit;
  }

  /**
   * The other branches' commits that last wrote the write's files or its chunks. A spec can tie it to others too,
   * so it is tried on its own branch with those, and if it fails there it takes them all.
   */
  #dependencies(branch: string, entries: EntryChanges, subjects: readonly string[]): GraphCommit[] {
    const { history } = this.writer;
    const others = history
      .tips()
      .flatMap(([name, tip]) => (name === branch || typeof tip === "string" || isEngineBranch(name) ? [] : tip));
    if (others.length === 0) return [];
    const needed = [
      ...new Set([...entries.keys(), ...subjects].flatMap((path) => this.#latest.get(path)?.commit ?? [])),
    ].sort((a, b) => b.mark - a.mark);
    const field = this.#fieldOf(branch);
    const gained = this.#newer(
      branch,
      needed.flatMap((commit) => history.gained(branch, commit)),
    );
    const changes = new Map([...gained.map(({ path, entry }) => [path, entry] as const), ...entries]);
    return new Transition(field, changes).newErrors().length === 0 ? needed : others;
  }

  /** A branch with no sibling is never asked for its state, so that is made on first use. */
  #fieldOf(branch: string): Field {
    const known = this.#alone.get(branch);
    if (known) return known.walk.field;
    const walk = new Walk(this.start);
    this.#alone.set(branch, { walk, versions: new Map() });
    this.#follow(branch, this.writer.history.commitsOf(branch));
    return walk.field;
  }

  #follow(branch: string, commits: readonly GraphCommit[]): void {
    const alone = this.#alone.get(branch);
    if (!alone) return;
    const newer = this.#newer(branch, commits);
    for (const { path, mark } of newer) alone.versions.set(path, mark);
    alone.walk.advance(new Map(newer.map(({ path, entry }) => [path, entry])));
  }

  /** The versions in these commits that are newer than the branch's own, oldest first. */
  #newer(branch: string, commits: readonly GraphCommit[]): { path: string; entry: Entry | null; mark: number }[] {
    const versions = this.#alone.get(branch)?.versions;
    return commits
      .toSorted((a, b) => a.mark - b.mark)
      .flatMap((commit) =>
        [...(this.#entries.get(commit) ?? [])].map(([path, entry]) => ({ path, entry, mark: commit.mark })),
      )
      .filter(({ path, mark }) => mark > (versions?.get(path) ?? 0));
  }
}
