import {
  DRIFT,
  endsOf,
  Field,
  groupBy,
  hasLine,
  memo,
  nounFor,
  Overlay,
  oneLine,
  openTensions,
  type Placement,
  placementKey,
  type View,
} from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { Doubts } from "./doubts.ts";
import type { KnownFinding } from "./known-drift.ts";
import type { ProposedTensions } from "./proposed-tensions.ts";
import { retirementIn } from "./retirement.ts";

/** Beyond this many tensions or stale lines of one note, only the other note's id or the line's number is given. */
const TOLD = 5;
const QUOTE_CHARS = 300;

/** Another chunk that says otherwise. */
export interface OpposingNote {
  with: string;
  why?: string;
  /** Its passage. */
  says?: string;
  /** The run that found this, if nobody has reviewed it. */
  run?: string;
}

export interface StaleLine {
  line: number;
  /** The stale words. */
  quote?: string;
  why?: string;
  /** The whole line as it should read. */
  fix?: string;
}

/** What is known against one note. Keys with nothing to say are left out. */
export interface Caveats {
  /** The words that say that it no longer holds. */
  retired?: string;
  tensions?: OpposingNote[];
  stale?: StaleLine[];
}

export interface OpenTension {
  tension: Placement;
  ends: [string, string];
  run?: string;
}

/** Says what is known against each note, as far as one reader may know it. */
export class CaveatFinder {
  readonly #drift: Map<string, KnownFinding[]>;
  #open: OpenTension[] | undefined;
  #byEnd: Map<string, OpenTension[]> | undefined;

  /** A finding's reason and fix reveal its evidence, so they are given only if `mayRead` all of those files. */
  constructor(
    private readonly repository: Pick<Repository, "fromGit">,
    private readonly view: Pick<View, "field" | "readable">,
    private readonly doubts: Doubts,
    private readonly mayRead: (path: string) => boolean = () => true,
  ) {
    this.#drift = groupBy(doubts.drift, ({ file }) => repository.fromGit(file));
  }

  /** The field's open tensions and drift markers, and then the tensions that wait for review. */
  get open(): OpenTension[] {
    this.#open ??= this.#findOpen();
    return this.#open;
  }

  of(id: string): Caveats {
    const { field } = this.view;
    const body = field.body(id);
    const findings = (this.#drift.get(field.file(id)?.path ?? "") ?? []).filter(({ text }) => hasLine(body, text));
    const superseded = findings.find(({ kind }) => kind === "superseded");
    const retired =
      retirementIn(body) ??
      (superseded && (this.#isOpenTo(superseded) ? superseded.why : "Another decision supersedes it."));
    const stale = findings
      .filter((finding) => finding !== superseded)
      .sort((a, b) => a.line - b.line)
      .map((finding, rank) => this.#staleLine(finding, rank));
    const tensions = this.#tensionsOn(id)
      .filter(
        ({ tension: { kind, quotes } }) =>
          kind !== DRIFT || !findings.some(({ text }) => text.trim() === quotes?.[0]?.trim()),
      )
      .map((open, rank) => this.#opposing(id, open, rank));
    return {
      ...(retired && { retired: oneLine(retired, QUOTE_CHARS) }),
      ...(tensions.length > 0 && { tensions }),
      ...(stale.length > 0 && { stale }),
    };
  }

  /** The readable notes that have a stale line, or that another supersedes. */
  staleNotes(): string[] {
    const { field, readable } = this.view;
    return [...this.#drift.keys()].flatMap((path) => field.records.get(path)?.chunk?.id ?? []).filter(readable);
  }

  #isOpenTo({ evidence }: KnownFinding): boolean {
    return evidence.every(({ file }) => this.mayRead(this.repository.fromGit(file)));
  }

  #staleLine(finding: KnownFinding, rank: number): StaleLine {
    const { line, quote, why, fix } = finding;
    if (rank >= TOLD) return { line };
    const short = (text: string): string => oneLine(text, QUOTE_CHARS);
    const mended = fix && fix.text.length <= QUOTE_CHARS ? fix.text.trim() : undefined;
    return { line, quote: short(quote), ...(this.#isOpenTo(finding) && { why: short(why), fix: mended }) };
  }

  /** A tension with a hidden note is still reported, but without that note's id or text. */
  #opposing(id: string, { tension: { kind, why, quotes }, ends, run }: OpenTension, rank: number): OpposingNote {
    const end = ends[0] === id ? 1 : 0;
    const other = ends[end];
    if (!this.view.readable(other)) return { with: "a note that you may not read" };
    if (rank >= TOLD) return { with: other };
    const reason = why && oneLine(why, QUOTE_CHARS);
    if (kind === DRIFT) return { with: "the repository", why: reason };
    return {
      with: other,
      why: reason,
      says: oneLine(quotes?.[end] ?? this.view.field.body(other).text ?? "", QUOTE_CHARS),
      run,
    };
  }

  #tensionsOn(id: string): OpenTension[] {
    if (!this.#byEnd) {
      this.#byEnd = new Map();
      for (const open of this.open) for (const end of new Set(open.ends)) memo(this.#byEnd, end, () => []).push(open);
    }
    return this.#byEnd.get(id) ?? [];
  }

  #findOpen(): OpenTension[] {
    const { field } = this.view;
    const found = new Map<string, OpenTension>();
    const add = (state: Field, tension: Placement, run?: string): void => {
      const ends = endsOf(state, tension);
      memo(found, JSON.stringify([ends.toSorted(), tension.kind, tension.quotes?.toSorted()]), () => ({
        tension,
        ends,
        run,
      }));
    };
    for (const tension of openTensions(field)) add(field, tension);
    const proposed = this.doubts.proposed.flatMap((source) => source.entries.map((entry) => ({ source, entry })));
    if (proposed.length === 0) return [...found.values()];
    const fresh = proposed.filter(({ entry }) => !field.records.get(entry.record.path));
    const state = new Field(new Overlay(field.records, new Map(fresh.map(({ entry }) => [entry.record.path, entry]))));
    const sources = new Map<string, ProposedTensions>();
    // Only quotes that stand in the notes can be trusted from elsewhere.
    for (const { source, entry } of fresh)
      for (const { placement, written } of state.placedBy(entry.record))
        if (source.isLocal || written.verbatim) sources.set(placementKey(placement), source);
    for (const tension of openTensions(state)) {
      const source = sources.get(placementKey(tension));
      if (source && tension.kind !== DRIFT)
        add(state, source.isLocal ? tension : { ...tension, why: undefined }, source.run);
    }
    return [...found.values()];
  }
}

/** One sentence for each caveat, for a person or a model to read. */
export function caveatLines({ retired, tensions = [], stale = [] }: Caveats): string[] {
  const untold = stale.filter(({ quote }) => quote === undefined).map(({ line }) => line);
  return [
    ...(retired ? [`Retired: ${retired}`] : []),
    ...tensions.map(
      (each) =>
        `Conflicts with ${each.with}${each.says ? `, which says: “${each.says}”` : each.why ? `: ${each.why}` : "."}${each.run ? ` (found by run ${each.run}, not yet reviewed)` : ""}`,
    ),
    ...stale.flatMap(({ line, quote, why, fix }) =>
      quote === undefined
        ? []
        : `Line ${line} is stale: ${why ?? `“${quote}” no longer holds.`}${fix ? ` It should read: ${fix}` : ""}`,
    ),
    ...(untold.length > 0
      ? [
          `${untold.length < stale.length ? "Also stale" : "Stale elsewhere in it"}: ${nounFor(untold.length, "line")} ${oneLine(untold.join(", "), QUOTE_CHARS)}.`,
        ]
      : []),
  ];
}
