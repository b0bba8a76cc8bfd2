import { cosine, extract, type TermIndex, termsOf } from "@fieldwork/text";
import { capFor, type PairFinding, strongest } from "../field/findings.ts";
import { areConnected, pointsTo } from "../links/addresses.ts";
import { type Mention, mayCite, mentionsIn } from "../links/mentions.ts";
import { headlineOf, labelsIn, type Names, namesIn } from "../links/names.ts";
import { type Note, pairKey } from "../notes/note.ts";

/** The `words` of the first quote, in `a`, should link to `b`. */
export interface MissingLink extends PairFinding {
  words: string;
}

/** Words that more notes than this use without a link are everyday words there, which nobody looks up. */
const EVERYDAY = 3;
/** The cosine from which the rest of a sentence is on a note's subject. */
const ON_SUBJECT = 0.2;

function pushTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** For each name, the notes that link those words to the note that has it. */
function precedentsIn(notes: Note[], { owners }: Names): Map<string, Note[]> {
  const precedents = new Map<string, Note[]>();
  for (const note of notes) {
    for (const label of labelsIn(note)) {
      const owner = owners.get(label);
      if (owner && owner !== note && pointsTo(note, owner)) pushTo(precedents, label, note);
    }
  }
  return precedents;
}

/** A title holds within its folder: "Reviews" under `design/` is not what the rest of the field means by the word. */
const isInReach = ({ from, to }: Mention): boolean =>
  from.id.startsWith(to.id.replace(/\/(?:index|readme)$/i, "").replace(/[^/]*$/, ""));

/** A sentence that only uses a page's name is whole without it, and its reader wants no link. */
const isCited = ({ form }: Mention): boolean => form === "citation" || form === "word";

function whyOf({ words, to }: Mention, precedents: number): string {
  const reason = "the sentence sends its reader to that page, and gives no way to get there";
  const others = precedents === 1 ? "Another note links" : `${precedents} other notes link`;
  return `Link “${words}” to ${extract(headlineOf(to))}: ${reason}.${precedents > 0 ? ` ${others} these words there.` : ""}`;
}

/** Where a sentence cites another note and neither note leads to the other, best first. No model is asked. */
export function missingLinks(all: Note[], index: TermIndex<Note>): MissingLink[] {
  const notes = all.filter(({ retired }) => !retired);
  const names = namesIn(notes);
  const byTarget = new Map<Note, Mention[]>();
  for (const note of notes.filter(mayCite))
    for (const mention of mentionsIn(note, names))
      if (isCited(mention) && !areConnected(note, mention.to)) pushTo(byTarget, mention.to, mention);
  const candidates = [...byTarget.values()].flatMap((mentions) =>
    new Set(mentions.map(({ from }) => from)).size > EVERYDAY ? [] : mentions,
  );
  if (candidates.length === 0) return [];

  index.update(notes);
  const precedents = precedentsIn(notes, names);
  const links = candidates.flatMap((mention): MissingLink[] => {
    const { from, to, name, words, sentence, form } = mention;
    const linked = precedents.get(name)?.length ?? 0;
    const fit = cosine(index.vector(termsOf(sentence.replace(words, ""))), index.vectorOf(to));
    // One word is the title of a page and an ordinary word too, so it needs a sign that it means that note.
    const signs = [form === "citation", linked > 0, isInReach(mention), fit >= ON_SUBJECT].filter(Boolean).length;
    if (signs === 0) return [];
    const opening = to.passages.find((passage) => passage.form === "prose") ?? to.passages[0];
    const score = 0.5 + 0.1 * (signs + fit);
    return [{ a: from, b: to, words, why: whyOf(mention, linked), quotes: [sentence, opening?.quote ?? ""], score }];
  });
  const caps = { total: 2 + capFor(notes.length, 1 / 3), each: 1 };
  return strongest(links, caps, ({ a, b }) => [b, pairKey(a.id, b.id)]);
}
