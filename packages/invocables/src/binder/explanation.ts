import type { PairFinding } from "../field/findings.ts";
import type { Note } from "../notes/note.ts";
import { cosine, type TermIndex, type TermVector } from "../text/term-index.ts";
import { extract, termsOf, wordsOf } from "../text/words.ts";

import { weightedTermsOf } from "./affinity.ts";

const PASSAGES_COMPARED = 12;

interface Evidence {
  quote: string;
  text: string;
  vector: TermVector;
  /** How well it stands for what the notes have in common. */
  merit: number;
}

function evidenceIn(note: Note, common: TermVector, index: TermIndex): Evidence[] {
  return note.passages
    .map(({ quote, text, stance }) => {
      const terms = termsOf(text);
      const vector = index.vector(terms);
      // A fragment, or the line that opens a list, matches easily and tells the reviewer nothing.
      const fullness = Math.min(1, terms.length / 6) * (text.endsWith(":") ? 0.5 : 1) * (stance === "claim" ? 1 : 0.7);
      return { quote, text, vector, merit: fullness * cosine(vector, common) };
    })
    .sort((a, b) => b.merit - a.merit)
    .slice(0, PASSAGES_COMPARED);
}

/** Picks the passage of each note that best shows what they share, and says so. */
export function explain(a: Note, b: Note, index: TermIndex): Pick<PairFinding, "why" | "quotes"> {
  const [inA, inB] = [index.vector(weightedTermsOf(a)), index.vector(weightedTermsOf(b))];
  // What a title names is what the note is about. Other shared words may be no more than a shared turn of phrase.
  const titled = new Set(termsOf(`${a.title} ${b.title}`));
  const common: TermVector = new Map(
    Array.from(inA, ([term, weight]) => [term, weight * (inB.get(term) ?? 0) * (titled.has(term) ? 2 : 1)]),
  );
  const fromB = evidenceIn(b, common, index);
  const { x, y } = evidenceIn(a, common, index)
    .flatMap((x) => fromB.map((y) => ({ x, y, merit: (x.merit + y.merit) * (0.6 + cosine(x.vector, y.vector)) })))
    .reduce((best, pair) => (pair.merit > best.merit ? pair : best));

  const topics = new Map(
    wordsOf(x.text)
      .reverse()
      .flatMap(({ term, text }) => (term && y.vector.has(term) ? [[term, text] as const] : [])),
  );
  const named = [...topics].sort(([s], [t]) => (common.get(t) ?? 0) - (common.get(s) ?? 0)).slice(0, 3);
  const opening =
    named.length > 0 ? `Both mention ${named.map(([, text]) => text).join(", ")}` : "They are close in subject";
  return { why: `${opening}: ${extract(x.text, 70)} and ${extract(y.text, 70)}.`, quotes: [x.quote, y.quote] };
}
