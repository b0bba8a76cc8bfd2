import { isLatin, TermIndex, termsOf } from "@fieldwork/text";
import { isSame } from "@fieldwork/text/quantities";
import { type Statement, statementOf } from "@fieldwork/text/statement";
import type { ModelClient } from "../field/models.ts";
import { memoised } from "../memo.ts";
import type { Note } from "../notes/note.ts";
import { explainedBy, namesGain } from "../notes/reasons.ts";
import type { Ruling } from "../notes/rulings.ts";
import { isPick } from "./decisions.ts";

/** A passage that gives a reason, with what it gives the reason for. */
export interface Reason {
  note: Note;
  quote: string;
  text: string;
  explains: Statement;
  /** It only praises something, so it has to name all that the decision does. */
  isPraise: boolean;
}

export interface Answer extends Reason {
  score: number;
}

const CANDIDATES = 3;
/** The share of a decision's terms that the explained clause must repeat, to be taken on its wording alone. */
const RESTATED = 0.75;
/** "We chose X" and "we continue to use X" state one decision. */
const DECIDING = new Set(termsOf("use choose pick select adopt decide prefer continue stay stick settle went team"));

const substanceOf = ({ terms }: Statement): string[] => [...terms].filter((term) => !DECIDING.has(term));
const statedIn = memoised(({ passage }: Ruling): Statement => statementOf(passage.text));

const reasonsIn = memoised((note: Note): Reason[] =>
  note.passages.flatMap(({ text, quote, block, stance }, at) => {
    const before = note.passages[at - 1];
    const explained = explainedBy(text, before?.block === block ? before.text : "");
    const isPraise = explained.length === 0 && stance === "claim" && namesGain(text);
    const clauses = isPraise ? [text] : explained;
    return clauses.map((clause) => ({ note, quote, text, explains: statementOf(clause), isPraise }));
  }),
);

export function reasonIndex(): TermIndex<Reason> {
  return new TermIndex({
    termsOf: ({ explains }) => substanceOf(explains),
    neighbours: CANDIDATES,
    ownerOf: ({ note }) => note,
    textOf: ({ explains }) => explains.text,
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

/** The term after the deciding verb: "Go" in "we chose Go for the gateway". */
function chosenIn({ words }: Statement): string | undefined {
  const verb = words.findIndex(({ term = "" }) => DECIDING.has(term));
  return verb < 0 ? undefined : words.slice(verb).find(({ term }) => term && !DECIDING.has(term))?.term;
}

/** How much of a decision a reason repeats, and whether that alone shows that it is the reason for it. */
function fitOf(stated: Statement, { explains, isPraise }: Reason): { score: number; isRestated: boolean } | undefined {
  const [wanted, offered] = [substanceOf(stated), substanceOf(explains)];
  const shared = wanted.filter((term) => offered.includes(term));
  const score = shared.length / wanted.length;
  // With a word of its own on each side, it may explain a neighbouring decision.
  const addsNothing = shared.length === offered.length;
  const namesChoice = addsNothing && shared.includes(chosenIn(stated) ?? "") && offered.length < explains.terms.size;
  if (!agrees(stated, explains) || (!namesChoice && (shared.length < 2 || score < (isPraise ? 1 : 0.4))))
    return undefined;
  return { score, isRestated: namesChoice || score === 1 || (score >= RESTATED && addsNothing) };
}

/** For each decision, the passage in another note that restates it and gives its reason, if there is one. */
export async function answersTo(
  decisions: Ruling[],
  notes: Note[],
  models: ModelClient,
  index: TermIndex<Reason>,
): Promise<Map<Ruling, Answer>> {
  index.update(notes.filter((note) => !note.retired).flatMap(reasonsIn));
  // Another note's "option 2" is another option.
  const candidates = decisions
    .filter(({ passage }) => !isPick(passage.text))
    .flatMap((decision) => {
      const stated = statedIn(decision);
      return index.nearest(substanceOf(stated), decision.note).flatMap(({ doc: reason }) => {
        const fit = fitOf(stated, reason);
        return fit ? [{ decision, stated, reason, ...fit }] : [];
      });
    });

  const doubtful = candidates.filter(({ isRestated, stated }) => !isRestated && isLatin(stated.text));
  const judgements = await models.judge(
    doubtful.flatMap(({ stated, reason }) => [
      { a: reason.explains.text, b: stated.text },
      { a: stated.text, b: reason.explains.text },
    ]),
  );
  const entailed = doubtful.filter((_, at) => {
    const both = judgements?.slice(2 * at, 2 * at + 2) ?? [];
    return both.some(({ entailment }) => entailment >= 0.7) && both.every(({ contradiction }) => contradiction < 0.3);
  });
  const answers = new Map<Ruling, Answer>();
  for (const { decision, reason, score } of [...candidates.filter(({ isRestated }) => isRestated), ...entailed]) {
    if (score > (answers.get(decision)?.score ?? 0)) answers.set(decision, { ...reason, score });
  }
  return answers;
}
