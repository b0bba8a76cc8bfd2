import type { Models } from "../field/models.ts";
import type { Note } from "../notes/note.ts";
import { isSame } from "../text/quantities.ts";
import { explainedBy } from "../text/reasons.ts";
import { type Statement, statementOf } from "../text/statement.ts";
import { TermIndex } from "../text/term-index.ts";
import { isLatin } from "../text/words.ts";
import type { Decision } from "./decisions.ts";

/** A passage that gives a reason, with what it gives the reason for. */
export interface Answer {
  note: Note;
  quote: string;
  text: string;
  explains: Statement;
  score: number;
}

const CANDIDATES = 3;
/** The share of a decision's terms that the explained clause must repeat, to be taken on its wording alone. */
const RESTATED = 0.75;

function reasonsIn(note: Note): Answer[] {
  return note.passages.flatMap(({ text, quote, block }, at) => {
    const before = note.passages[at - 1];
    return explainedBy(text, before?.block === block ? before.text : "").map((clause) => ({
      note,
      quote,
      text,
      explains: statementOf(clause),
      score: 0,
    }));
  });
}

/** The reason for 90 days is not the reason for 30, nor is the reason against a thing the reason for it. */
function agrees(decision: Statement, explained: Statement): boolean {
  const isOther = decision.quantities.some((x) => {
    const comparable = explained.quantities.filter((y) => y.dimension === x.dimension);
    return comparable.length > 0 && !comparable.some((y) => isSame(x, y));
  });
  return !isOther && Boolean(decision.denial) === Boolean(explained.denial);
}

/** For each decision, the passage in another note that restates it and gives its reason, if there is one. */
export async function answersTo(decisions: Decision[], notes: Note[], models: Models): Promise<Map<Decision, Answer>> {
  const reasons = notes.filter((note) => !note.retired).flatMap(reasonsIn);
  const index = new TermIndex(reasons.map(({ explains }) => [...explains.terms]));
  const candidates = decisions.flatMap((decision) => {
    const stated = statementOf(decision.passage.text);
    return index
      .nearest(index.vector([...stated.terms]), CANDIDATES, (at) => reasons[at]?.note !== decision.note)
      .flatMap(({ index: at }) => {
        const reason = reasons[at];
        if (!reason || !agrees(stated, reason.explains)) return [];
        const shared = [...stated.terms].filter((term) => reason.explains.terms.has(term)).length;
        const score = shared / stated.terms.size;
        // With a word of its own on each side, it may explain a neighbouring decision.
        const isRestated = score === 1 || (score >= RESTATED && shared === reason.explains.terms.size);
        return shared >= 2 && score >= 0.4 ? [{ decision, stated, isRestated, answer: { ...reason, score } }] : [];
      });
  });

  const judgements = await models.judge(
    candidates.flatMap(({ stated, answer }) => [
      { a: answer.explains.text, b: stated.text },
      { a: stated.text, b: answer.explains.text },
    ]),
  );
  const answers = new Map<Decision, Answer>();
  candidates.forEach(({ decision, stated, isRestated, answer }, at) => {
    const both = isLatin(stated.text) ? (judgements?.slice(2 * at, 2 * at + 2) ?? []) : [];
    const follows =
      both.some(({ entailment }) => entailment >= 0.7) && both.every(({ contradiction }) => contradiction < 0.3);
    if ((isRestated || follows) && answer.score > (answers.get(decision)?.score ?? 0)) answers.set(decision, answer);
  });
  return answers;
}
