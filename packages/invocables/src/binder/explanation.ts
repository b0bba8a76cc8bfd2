import { cosine, extract, type TermIndex, termsOf } from "@fieldwork/text";
import type { PairFinding } from "../field/findings.ts";
import type { Note, NotePassage } from "../notes/note.ts";
import { centralIn } from "../notes/rulings.ts";
import { isUnderDecision } from "../notes/stance.ts";
import { subjectOf } from "./subject.ts";

/** A fragment, or the line that opens a list, matches easily and tells the reviewer nothing. */
const FRAGMENT = /:$|^(?:It|This|These|They|That|So)\b|^We (?:will )?\w+ (?:this|it) |^[\p{Ll}<]/u;

/** The passage in which `note` says most on `subject`: its decision if that touches the subject, or else a claim. */
function statementOn(subject: string[], note: Note, other: Note, index: TermIndex<Note>): NotePassage {
  const shareIn = (terms: string[]): number =>
    subject.length === 0 ? 0 : subject.filter((term) => terms.includes(term)).length / subject.length;
  // A record's decision is on the subject of its title, whether or not it repeats the words.
  const titled = shareIn(termsOf(note.title));
  const central = centralIn(note);
  const meritOf = (passage: NotePassage): number => {
    const terms = termsOf(passage.text);
    const isDecision = isUnderDecision(passage) && passage.stance === "claim";
    const rank = central.includes(passage) ? "central" : passage.stance;
    const prominence = (isDecision ? 2 : 1) * (rank === "central" ? 2 : rank === "claim" ? 1 : 0.7);
    const mention = Math.max(shareIn(terms), isDecision ? 0.6 * titled : 0);
    const isFragment = terms.length < 3 || FRAGMENT.test(passage.text);
    const overlap = cosine(index.vector(terms), index.vectorOf(other));
    return (
      prominence *
      (isFragment ? 0.4 : 1) *
      (mention > 0 ? 1 : 0.5) *
      (0.2 + mention + overlap) *
      (passage === central[0] ? 1.3 : 1)
    );
  };
  return note.passages
    .map((passage) => ({ passage, merit: meritOf(passage) }))
    .reduce((best, next) => (next.merit > best.merit ? next : best)).passage;
}

/** Names what two notes share, and quotes what each says on it. A model's `joint` stands in for the name. */
export function explain(a: Note, b: Note, index: TermIndex<Note>, joint = ""): Pick<PairFinding, "why" | "quotes"> {
  const { text, terms = [] } = subjectOf(a, b, index) ?? {};
  const [x, y] = [statementOn(terms, a, b, index), statementOn(terms, b, a, index)];
  const opening = joint || `Two notes on ${text ?? "one subject"} do not lead to each other`;
  return { why: `${opening}: ${extract(x.text, 70)} and ${extract(y.text, 70)}.`, quotes: [x.quote, y.quote] };
}
