import { type Entry, oneLine, type View } from "@fieldwork/core";
import { countsIn, holdersOf } from "@fieldwork/store/index/search";
import { textTerms } from "@fieldwork/store/index/search-terms";
import { sentencesOf } from "@fieldwork/text";
import type { NewNote } from "@fieldwork/workspace/edits/new-note";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { retirementIn } from "./caveats/caveats.ts";
import { isNote } from "./notes.ts";
import { type NotePassage, passagesOf } from "./passages.ts";
import { parseQuery } from "./query.ts";
import { entryOf } from "./rank.ts";

/** A write should not wait, so only its first passages are checked, each by its rarest words against a few notes. */
const MOST = { passages: 3, terms: 24, rareTerms: 6, notes: 6, compared: 4, told: 3 };
/** How much of a new passage's wording an old one must have to repeat it, and to be worth comparing with it. */
const LEAST_SHARE = { repeats: 0.9, compared: 0.4 };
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

interface Near {
  id: string;
  entry: Entry;
  old: NotePassage;
  own: NotePassage;
  terms: string[];
  share: number;
}

function shareIn(terms: readonly string[], text: string): number {
  const held = new Set(textTerms(text));
  return terms.filter((term) => held.has(term)).length / terms.length;
}

/** For each of the notes that are nearest to a new passage, the passage that has most of its words. */
function nearest(view: View, own: NotePassage): Near[] {
  const { field } = view;
  const { terms } = parseQuery(own.text.replace(/^#+ .*\n/, ""));
  const sought = terms.slice(0, MOST.terms);
  const { holders } = countsIn(field.records, sought);
  const held = sought.flatMap((term, at) => (holders[at] ? { term, count: holders[at] } : []));
  if (terms.length < 2 || held.length < LEAST_SHARE.compared * sought.length) return [];
  const rare = held
    .sort((a, b) => a.count - b.count)
    .slice(0, MOST.rareTerms)
    .map(({ term }) => term);
  const notes = { ...view, readable: (id: string) => view.readable(id) && isNote(field, id) };
  return holdersOf(notes, rare, MOST.notes, "any").flatMap((id) => {
    const entry = entryOf(field, id);
    if (!entry || retirementIn(entry.body)) return [];
    const shares = passagesOf(entry).map((old) => ({ id, entry, old, own, terms, share: shareIn(terms, old.reading) }));
    return shares.sort((a, b) => b.share - a.share).slice(0, 1);
  });
}

function quoted(
  { repository }: Workspace,
  { id, entry, old, terms }: Omit<Near, "own" | "share">,
): Omit<WriteWarning, "kind" | "message"> {
  const sentences = old.text
    .split(/\n(?=\s*(?:[-*|]|\d+\.) )|\n\n/)
    .flatMap((part) => sentencesOf(part, { whole: true }));
  const prose = sentences.filter((sentence) => !/^#+ .*$/.test(sentence));
  const [best = old.text] = prose
    .map((sentence) => ({ sentence, share: shareIn(terms, sentence) }))
    .sort((a, b) => b.share - a.share)
    .map(({ sentence }) => sentence);
  const linesBefore = old.text.slice(0, old.text.indexOf(best)).split("\n").length - 1;
  const line = (entry.record.linesAbove ?? 0) + old.line + linesBefore;
  return { id, file: repository.toGit(entry.record.path), line, quote: oneLine(best, QUOTE_CHARS) };
}

/** Conflicts are found by the sentinel's rules with no model, which would take seconds to load. */
async function conflictOf(workspace: Workspace, { own, old }: Near): Promise<string | undefined> {
  const { withComparer } = await import("@fieldwork/workspace/models/compare");
  const { contradiction, why } = await withComparer(workspace, { model: "lexical" }, (compare) =>
    compare(own.text, old.text),
  );
  return contradiction ? why : undefined;
}

/** Checks a note that is about to be added against those that its writer may read. */
export async function checkNewNote(
  workspace: Workspace,
  view: View,
  { body, name, warnings }: NewNote,
): Promise<WriteWarning[]> {
  const { field } = view;
  const found = warnings.map(
    ({ message, hint }): WriteWarning => ({ kind: "front-matter", message: `${message} ${hint}` }),
  );
  for (const id of name === undefined ? [] : field.named(name).filter(view.readable).slice(0, MOST.told)) {
    const entry = entryOf(field, id);
    const [old] = entry ? passagesOf(entry) : [];
    if (entry && old)
      found.push({
        kind: "same-name",
        message: `${id} has the same name.`,
        ...quoted(workspace, { id, entry, old, terms: [] }),
      });
  }
  const passages = passagesOf({ record: { path: "", placements: [] }, body }).slice(0, MOST.passages);
  const near = passages.flatMap((own) => nearest(view, own)).filter(({ share }) => share >= LEAST_SHARE.compared);
  const told = new Set<string>();
  for (const each of near.sort((a, b) => b.share - a.share).slice(0, MOST.compared)) {
    if (told.has(each.id) || told.size === MOST.told) continue;
    const [why, place] = [await conflictOf(workspace, each), quoted(workspace, each)];
    // A long passage may hold a short note's words by chance, unless they stand together.
    const isLong = sentencesOf(each.own.text, { whole: true }).length > 1;
    const repeats = (isLong ? each.share : shareIn(each.terms, place.quote ?? "")) >= LEAST_SHARE.repeats;
    if (why) found.push({ kind: "conflicts", message: `It conflicts with ${each.id}. ${why}`, ...place });
    else if (repeats) found.push({ kind: "repeats", message: `It repeats ${each.id}.`, ...place });
    if (why || repeats) told.add(each.id);
  }
  return found;
}
