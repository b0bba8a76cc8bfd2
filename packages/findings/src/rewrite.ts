import { oneLine } from "@fieldwork/core";
import { patternOfProse } from "@fieldwork/drift/words";
import { differenceOf, unmatched } from "@fieldwork/invocables/tensions/differences";
import { type Statement, statementOf } from "@fieldwork/text/statement";
import { editOf } from "./edits.ts";
import type { Side } from "./finding.ts";

/** Two sentences that differ in more words than this, in one place, say different things and not one thing two ways. */
const FEW_WORDS = 3;

const flowing = ({ quote }: Side): string => quote.replace(/\n[\s>]*/g, " ").replace(/\s+/g, " ");

const wordsIn = (text: string): string[] => text.toLowerCase().split(" ").filter(Boolean);

/** The one figure, opposite or product in which they differ, if either's words fit in the other's place. */
function rivalWords(own: Statement, other: Statement): [string, string] | undefined {
  const { kind, rivals } = differenceOf(own, other) ?? {};
  const [from, to] = [own, other].map((each) => {
    const { start = 0, end = 0 } = rivals?.get(each) ?? {};
    const [words, before] = [each.text.slice(start, end), wordsIn(each.text.slice(0, start)).at(-1) ?? ""];
    const count = each.quantities.find((quantity) => quantity.start === start && quantity.dimension === "count");
    // "Within 2 weeks" is not in the form of "30 days", nor is a range in that of a time. Articles, plurals and "may" before a bound would have to follow.
    return {
      words,
      form: `${wordsIn(words).length} ${/^an?$/.test(before) && before} ${count?.high === 1} ${/^\D+ \D+ /.test(words) && each.force}`,
    };
  });
  // With a second figure of the same sort on either side, it is not plain which goes with which.
  const [figures, opposed] = [unmatched(own, other), unmatched(other, own)];
  const rivalling = figures.flatMap((x) => opposed.filter((y) => x.dimension === y.dimension));
  const isPlain = kind !== "only" && rivalling.length === Number(kind === "figure") && !own.denial === !other.denial;
  return isPlain && from?.words && to?.words && from.form === to.form ? [from.words, to.words] : undefined;
}

/** The same sentence but for a few words. A word beside them comes along, since one side may have none there. */
function differingWords(own: string, other: string): [string, string] | undefined {
  const [a = [], b = []] = [own, other].map((text) => text.replace(/[.;!]$/, "").split(" "));
  const isSame = (x?: string, y?: string): boolean => x?.toLowerCase() === y?.toLowerCase();
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && isSame(a[head], b[head])) head++;
  while (head + tail < most && isSame(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  const differing = Math.max(a.length, b.length) - head - tail;
  if (differing === 0 || differing > FEW_WORDS || head + tail <= differing) return undefined;
  if (head + tail === most) [head, tail] = head > 0 ? [head - 1, tail] : [head, tail - 1];
  const [from = "", to = ""] = [a, b].map((words) => words.slice(head, words.length - tail).join(" "));
  return [from, to];
}

/** How a side would read if the other is right. Undefined unless the differing words are plain. */
export function rewriteOf(side: Side, other: Side): Side["rewrite"] {
  const [own, opposed] = [flowing(side), flowing(other)];
  const [old, words] = differingWords(own, opposed) ?? rivalWords(statementOf(own), statementOf(opposed)) ?? [];
  if (
    !old ||
    !words ||
    /[[\]<>|]/.test(words) ||
    [/`/g, /\*/g].some((mark) => old.split(mark).length !== words.split(mark).length)
  )
    return undefined;
  const [only, ...more] = side.quote.matchAll(patternOfProse(old));
  if (!only || more.length > 0) return undefined;
  // A word that opens one sentence need not open the other.
  const isMoved = (only.index === 0) !== opposed.startsWith(words) && /^\p{L}\p{Ll}+(?: |$)/u.test(words);
  const first = /^\p{Lu}/u.test(old) ? words.charAt(0).toUpperCase() : words.charAt(0).toLowerCase();
  const start = side.column - 1 + only.index;
  const put = isMoved ? first + words.slice(1) : words;
  const text = side.text.slice(0, start) + put + side.text.slice(start + only[0].length);
  const subject = `Change “${oneLine(old, 50)}” to “${oneLine(put, 50)}” in ${oneLine(side.file, 200)}`;
  return { ...editOf(side, text), subject };
}
