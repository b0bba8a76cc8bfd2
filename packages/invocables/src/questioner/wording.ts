import { wordSet } from "@fieldwork/text";
import { IMPERATIVE } from "../notes/rulings.ts";

const AUXILIARIES = wordSet("must shall should will may can cannot is are has have does do");
const PAST_TO_PLAIN = new Map(
  Object.entries({
    decided: "decide",
    chose: "choose",
    agreed: "agree",
    picked: "pick",
    adopted: "adopt",
    selected: "select",
    settled: "settle",
  }),
);
/** In a subject, these open a clause whose verb is not the main one. */
const CLAUSE = /[,:;(]|\b(?:that|which|who|when|if|where|and we|we \w+|no|nobody)\b/i;

/** Lowers an opening capital, unless the word is a name: the note capitalises it in mid-sentence, or inside itself. */
function midSentence(phrase: string, noteText: string): string {
  const [first = ""] = phrase.split(" ", 1);
  const isName =
    !/^[A-Z][a-z-]*$/.test(first) ||
    (!/^(?:A|An|The|We|All)$/.test(first) && new RegExp(`[a-z,] ${first}\\b`).test(noteText));
  return isName ? phrase : first.toLowerCase() + phrase.slice(first.length);
}

/** Turns a decision into the question of why. A sentence that cannot safely be turned round is quoted whole. */
export function whyQuestion(decision: string, noteText: string): string {
  const sentence = decision
    .replace(/^(?:decision:|additionally|furthermore|in addition) /i, "")
    .replace(/^chosen option: /i, "We chose ")
    .replace(/[.!;]$/, "")
    .replace(/^We(?:['’]ll| will| are going to) (not )?/, "We decided $1to ")
    .replace(/^We['’]ve /, "We have ")
    .replace(/\b([Dd])on['’]t /, "$1o not ");
  const words = sentence.split(" ");
  const [first = "", second = ""] = words;
  const from = (at: number): string => words.slice(at).join(" ");

  if (/^do not /i.test(sentence)) return `Why must we not ${from(2)}?`;
  if (/^(?:never|always)$/i.test(first)) return `Why must we ${first.toLowerCase()} ${from(1)}?`;
  if (IMPERATIVE.test(sentence)) return `Why ${first.toLowerCase()} ${from(1)}?`;
  const isAuxiliary = (word: string, at: number): boolean =>
    (AUXILIARIES.has(word.toLowerCase()) || /^(?:was|were)$/.test(word)) &&
    (!/^ha(?:s|ve)$/.test(word) || /(?:ed|en)$/.test(words[at + 1] ?? ""));
  if (/^we$/i.test(first) && !isAuxiliary(second, 1)) {
    const plain = PAST_TO_PLAIN.get(second);
    if (plain) return `Why did we ${plain} ${from(2)}?`;
    if (!second.endsWith("ed")) return `Why do we ${from(1)}?`;
  }
  const verb = words.findIndex(isAuxiliary);
  const subject = words.slice(0, verb).join(" ");
  if (verb > 0 && verb <= 8 && !CLAUSE.test(subject)) {
    const auxiliary = words[verb]?.toLowerCase();
    const rest = `${midSentence(subject, noteText)} ${auxiliary === "cannot" ? "not " : ""}${from(verb + 1)}`;
    return `Why ${auxiliary === "cannot" ? "can" : auxiliary} ${rest}?`;
  }
  return `Why is it that ${midSentence(sentence, noteText)}?`;
}
