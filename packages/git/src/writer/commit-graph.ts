import type { Identity } from "../checkout/commit.ts";
import type { ImportedCommit } from "./importer.ts";

/** Text, a blob that git has, or null for a file that is removed. */
export type FileContent = ImportedCommit["files"][number][1];

/** A commit as the journal holds it. A merge has no files here: they follow from the commits before it. */
export interface JournalCommit {
  branch: string;
  author: Identity;
  time: number;
  message: string;
  files: [string, FileContent][];
  /** The mark of the commit that this one merges. */
  merge?: number;
}

export interface GraphCommit extends ImportedCommit {
  step: JournalCommit;
  /** How many commits of each other branch this one contains. */
  contains: ReadonlyMap<string, number>;
  /** Its place on its own branch, from 1. */
  rank: number;
}

interface Branch {
  base: string;
  commits: GraphCommit[];
  /** Its last commit, or the one that it was fast-forwarded to. */
  tip?: GraphCommit;
  contains: ReadonlyMap<string, number>;
  /** For each path, the mark of the commit whose version this branch has. */
  versions: Map<string, number>;
}

/**
 * The commits of one writer, as a graph. A write to a path always follows a merge of the path's last writer, so each
 * path's versions form one line, and a merge is simply the newer version of each.
 */
export class CommitGraph {
  readonly commits: GraphCommit[] = [];
  readonly #branches = new Map<string, Branch>();

  start(branch: string, base: string): void {
    this.#branches.set(branch, { base, commits: [], contains: new Map(), versions: new Map() });
  }

  has(branch: string): boolean {
    return this.#branches.has(branch);
  }

  /** Each branch with its last commit, or with its base when it has none. */
  tips(): [string, GraphCommit | string][] {
    return [...this.#branches].map(([name, { base, tip }]) => [name, tip ?? base]);
  }

  commitsOf(branch: string): readonly GraphCommit[] {
    return this.#branch(branch).commits;
  }

  /** The commits that `branch` would gain by merging `commit`, oldest first. */
  gained(branch: string, commit: GraphCommit): GraphCommit[] {
    const { contains } = this.#branch(branch);
    return [...commit.contains, [commit.step.branch, commit.rank] as const]
      .flatMap(([other, count]) =>
        other === branch ? [] : this.#branch(other).commits.slice(contains.get(other) ?? 0, count),
      )
      .sort((a, b) => a.mark - b.mark);
  }

  /** Whether `branch` can be fast-forwarded to `commit`. */
  isAhead(commit: GraphCommit, branch: string): boolean {
    const { base, tip } = this.#branch(branch);
    if (!tip) return base === this.#branch(commit.step.branch).base;
    const { branch: own } = tip.step;
    return (own === commit.step.branch ? commit.rank : (commit.contains.get(own) ?? 0)) >= tip.rank;
  }

  forward(name: string, mark: number): void {
    const [branch, commit] = [this.#branch(name), this.commits[mark - 1] as GraphCommit];
    this.#absorb(name, commit);
    branch.tip = commit;
  }

  add(step: JournalCommit): GraphCommit {
    const branch = this.#branch(step.branch);
    const mark = this.commits.length + 1;
    const parents = [branch.tip?.mark ?? branch.base];
    const files = new Map(step.files);
    for (const path of files.keys()) branch.versions.set(path, mark);

    const merged = step.merge === undefined ? undefined : this.commits[step.merge - 1];
    if (merged) {
      for (const [path, content] of this.#absorb(step.branch, merged)) files.set(path, content);
      parents.push(merged.mark);
    }
    const { author, time, message } = step;
    const rank = branch.commits.length + 1;
    const commit = {
      mark,
      lane: step.branch,
      parents,
      author,
      time,
      message,
      files: [...files],
      step,
      contains: branch.contains,
      rank,
    };
    branch.commits.push(commit);
    branch.tip = commit;
    this.commits.push(commit);
    return commit;
  }

  /** Gives a branch what `commit` has, and returns the files that change by that. */
  #absorb(name: string, commit: GraphCommit): Map<string, FileContent> {
    const branch = this.#branch(name);
    const contains = new Map(branch.contains);
    const files = new Map<string, FileContent>();
    for (const gained of this.gained(name, commit)) {
      contains.set(gained.step.branch, gained.rank);
      for (const [path, content] of gained.step.files) {
        if ((branch.versions.get(path) ?? 0) > gained.mark) continue;
        branch.versions.set(path, gained.mark);
        files.set(path, content);
      }
    }
    branch.contains = contains;
    return files;
  }

  #branch(name: string): Branch {
    const branch = this.#branches.get(name);
    if (!branch) throw new Error(`The branch ${name} was never started.`);
    return branch;
  }
}
