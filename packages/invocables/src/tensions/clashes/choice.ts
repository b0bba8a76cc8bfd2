import { type Word, wordSet } from "@fieldwork/text";
import { type AlignedClaim, align, DETERMINERS, isNarrower } from "../alignment.ts";
import { placingIn } from "../topics.ts";
import { type Detector, differInFigures } from "./clash.ts";
import { isCapability } from "./opposite.ts";

/** After these comes the one way in which a thing is done. After other verbs comes one of many things to do. */
const CHOOSING = wordSet("use uses using in on as with via through by over is are be chose adopt prefer");

interface Slot {
  opener: string;
  words: Word[];
  text: string;
}

/** The first place after the subject where a claim names a choice that the other does not. */
function slotOf({ claim, own }: AlignedClaim): Slot | undefined {
  const words = claim.words.filter(({ lower }) => !DETERMINERS.has(lower));
  for (const [at, opener] of words.entries()) {
    const isSetting = opener.lower === "to" && /^(?:set|defaults?|go(?:es)?)$/.test(words[at - 1]?.lower ?? "");
    if (!(CHOOSING.has(opener.lower) || isSetting) || opener.start < claim.verbAt) continue;
    const end = words.findIndex((word, i) => i > at && !word.term);
    const phrase = words.slice(at + 1, end < 0 ? undefined : end);
    const chosen = phrase.filter((word) => own.includes(word));
    const [first, last] = [chosen[0], chosen.at(-1)];
    if (!first || !last || chosen.length > 3) continue;
    // "Is logged" is a further thing done, not another way of doing one.
    if (/^(?:is|are|be)$/.test(opener.lower) && /..(?:ed|ing|en)$|^(?:kept|sent|built)$/.test(phrase[0]?.text ?? ""))
      continue;
    return {
      opener: opener.lower.replace(/^us.*/, "use"),
      words: chosen,
      text: claim.text.slice(first.start, last.end),
    };
  }
  return undefined;
}

/** The same job is given to two different things, or `b` takes what `a` turns down. */
export const choiceClash: Detector = (a, b) => {
  if (a.denial || b.denial || differInFigures(a, b) || isCapability(a) || isCapability(b)) return undefined;
  const whole = align(a, b);
  const taken = whole.b.own.filter(({ term = "" }) => a.declined.includes(term));
  const [x, y] = [slotOf(whole.a), slotOf(whole.b)];
  if (taken.length > 0 && whole.a.own.length > 0 && !isNarrower(align(a, b, taken).b)) {
    const alignment = align(a, b, [...taken, ...(x?.words ?? []), ...placingIn(a, b)]);
    return { kind: "exclusion", summary: `One turns down ${taken[0]?.text}, which the other chooses`, alignment };
  }
  if (!x || !y || x.opener !== y.opener) return undefined;
  const alignment = align(a, b, [...x.words, ...y.words]);
  if (isNarrower(alignment.a) || isNarrower(alignment.b) || alignment.shared < 2) return undefined;
  return {
    kind: "choice",
    summary: `They choose differently, ${x.text} against ${y.text}`,
    alignment,
  };
};
