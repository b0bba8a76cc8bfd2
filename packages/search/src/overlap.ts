import { type Entry, oneLine, type View } from "@fieldwork/core";
import { countsIn, holdersOf } from "@fieldwork/store/index/search";
import type { NewNote } from "@fieldwork/workspace/edits/new-note";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { retirementIn } from "./caveats/retirement.ts";
import { notesOnly } from "./notes.ts";
import { searchPassages } from "./passages.ts";
import { entryOf } from "./rank.ts";
import { hasWordingOf, sentencesIn, shareOf, type WrittenSentence } from "./sentences.ts";

/** A write should not wait, so only its first sentences are checked, each by its rarest words against a few notes. */
const MOST = { sentences: 8, terms: 16, rareTerms: 4, notes: 4, pairs: 12, told: 3 };
/** How much of a new sentence's wording an old one must have to be compared with it. */
const LEAST_SHARE = 0.5;
const QUOTE_CHARS = 300;

/** What the writer of a new note should know. */
export interface WriteWarning {
  kind: "repeats" | "conflicts" | "same-name" | "front-matter";
  message: string;
  /** The other note, its place, and its words. */
  id?: string;
  file?: string;
  line?: number;
  quote?: string;
}

interface Pair {
  id: string;
  entry: Entry;
  old: WrittenSentence;
  own: WrittenSentence;
  share: number;
}

const sentencesOfNote = (entry: Entry): WrittenSentence[] => searchPassages(entry).flatMap(sentencesIn);

/** For each of the notes that are nearest to a new sentence, the sentence that has most of its words. */
function nearest(notes: View, own: WrittenSentence): Pair[] {
  const sought = [...new Set(own.terms)].slice(0, MOST.terms);
  const { holders } = countsIn(notes.field.records, sought);
  const held = sought.flatMap((term, at) => (holders[at] ? { term, count: holders[at] } : []));
  if (sought.length < 2 || held.length < LEAST_SHARE * sought.length) return [];
  const rare = held
    .sort((a, b) => a.count - b.count)
    .slice(0, MOST.rareTerms)
    .map(({ term }) => term);
  return holdersOf(notes, rare, MOST.notes, "any").flatMap((id) => {
    const entry = entryOf(notes.field, id);
    if (!entry || retirementIn(entry.body)) return [];
    const pairs = sentencesOfNote(entry).map((old) => ({ id, entry, old, own, share: shareOf(own, old) }));
    return pairs
      .filter(({ share }) => share >= LEAST_SHARE)
      .sort((a, b) => b.share - a.share || a.old.terms.length - b.old.terms.length)
      .slice(0, 1);
  });
}

/** Other conflicts than a plain denial are found by the sentinel's rules with no model, which would take seconds to load. */
async function relationOf(
  workspace: Workspace,
  { id, own, old }: Pair,
): Promise<Pick<WriteWarning, "kind" | "message"> | undefined> {
  if (hasWordingOf(own, old))
    return own.isDenial === old.isDenial
      ? { kind: "repeats", message: `It repeats ${id}.` }
      : { kind: "conflicts", message: `It conflicts with ${id}, which says the opposite.` };
  const { withComparer } = await import("@fieldwork/workspace/models/compare");
  const { contradiction, why } = await withComparer(workspace, { model: "lexical" }, (compare) =>
    compare(own.text, old.text),
  );
  return contradiction ? { kind: "conflicts", message: `It conflicts with ${id}. ${why}` } : undefined;
}

/** Checks a note that is about to be added against those that its writer may read. */
export async function checkNewNote(
  workspace: Workspace,
  view: View,
  { body, name, warnings }: NewNote,
): Promise<WriteWarning[]> {
  const notes = notesOnly(view);
  const placeOf = (id: string, { record }: Entry, old: WrittenSentence): Partial<WriteWarning> => ({
    id,
    file: workspace.repository.toGit(record.path),
    line: (record.linesAbove ?? 0) + old.line,
    quote: oneLine(old.text, QUOTE_CHARS),
  });
  const found = warnings.map((message): WriteWarning => ({ kind: "front-matter", message }));
  for (const id of name === undefined ? [] : view.field.named(name).filter(notes.readable).slice(0, MOST.told)) {
    const entry = entryOf(view.field, id);
    const [old] = entry ? sentencesOfNote(entry) : [];
    if (entry && old)
      found.push({ kind: "same-name", message: `${id} has the same name.`, ...placeOf(id, entry, old) });
  }
  const own = searchPassages({ record: { path: "", placements: [] }, body })
    .slice(0, MOST.sentences)
    .flatMap(sentencesIn);
  const pairs = own.slice(0, MOST.sentences).flatMap((sentence) => nearest(notes, sentence));
  const told = new Map<string, WriteWarning>();
  for (const pair of pairs.sort((a, b) => b.share - a.share).slice(0, MOST.pairs)) {
    const relation = await relationOf(workspace, pair);
    // A conflict matters more than that the rest is repeated.
    if (relation && (!told.has(pair.id) || (relation.kind === "conflicts" && told.get(pair.id)?.kind === "repeats")))
      told.set(pair.id, { ...relation, ...placeOf(pair.id, pair.entry, pair.old) });
  }
  return [...found, ...[...told.values()].slice(0, MOST.told)];
}
