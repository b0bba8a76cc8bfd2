import { type EntryChanges, type Records, Walk } from "@fieldwork/core";
import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { Member } from "@fieldwork/runtime/field/member";
import type { PartialView } from "@fieldwork/runtime/field/write-hooks";
import type { Blindness } from "./blindness.ts";

interface Write {
  by: Member | undefined;
  entries: EntryChanges;
  commit?: GraphCommit;
}

/**
 * Gives each blind dispatch a field of its own, in which its peers never wrote. Filtering the shared one would not do:
 * an edit, a removal or a duplicate that is skipped would each give a peer's view away.
 */
export class BlindViews {
  readonly #writes: Write[] = [];
  readonly #own = new Map<
    Member,
    { walk: Walk; seen: number; paths: Set<string>; commits: Set<GraphCommit | undefined> }
  >();

  constructor(
    private readonly start: Records,
    private readonly blindness: Blindness,
  ) {}

  wrote(write: Write): void {
    this.#writes.push(write);
  }

  /** Undefined while nothing is kept from it, and once it is released. */
  of(member: Member): PartialView | undefined {
    const blindness = this.blindness;
    if (!blindness.isBlinded(member)) return undefined;
    const own = this.#own.get(member) ?? { walk: new Walk(this.start), seen: 0, paths: new Set(), commits: new Set() };
    this.#own.set(member, own);
    for (const { by, entries, commit } of this.#writes.slice(own.seen)) {
      own.seen++;
      const paths = [...entries.keys()];
      // Once a peer has written, a third party may have read it.
      const mayRelay = (author: Member): boolean =>
        own.commits.size > 0 && (!blindness.isNear(member, author) || paths.some((path) => own.paths.has(path)));
      if (by && (blindness.between(member, by) || mayRelay(by))) {
        own.commits.add(commit);
        for (const path of paths) own.paths.add(path);
      } else own.walk.advance(entries);
    }
    return own.commits.size > 0 ? { field: own.walk.field, paths: own.paths, commits: own.commits } : undefined;
  }
}
