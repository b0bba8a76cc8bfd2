import { sentencesIn } from "../policy/prose.ts";

/** A part of an instruction that is matched by itself, and the weight of a match with it. */
export interface InstructionPassage {
  text: string;
  weight: number;
}

/** An instruction within these limits is taken to be about one thing, and is matched whole. */
const SHORT = { sentences: 3, chars: 700 };
const MAX_PASSAGES = 24;
const WEIGHTS = { whole: 0.9, request: 0.95, unmarked: 0.8, background: 0.62 };

const VERBS = `add analy[sz]e book build calculate cancel change check clean compare convert create debug delete deploy
  describe document draft explain find fix generate get give help implement investigate list look make migrate move plan
  prepare put recommend record refactor remind remove rename restore review roll run schedule search send set show
  suggest summari[sz]e tell test translate triage turn update upgrade write`.replace(/\s+/g, "|");
const ASKING = new RegExp(
  [
    String.raw`\?$|\bplease\b|\b(?:can|could|would|will) (?:you|someone|somebody)\b`,
    String.raw`\b(?:i|we)(?:['’]d| would| really| now| just| also)* (?:need|want|like)\b|\b(?:looking for|looking to|trying to|interested in|wondering)\b`,
    String.raw`^(?:is|are|am|do|does|did|can|could|may|will|would|should|have|has) (?:i|we|you|it|my|our|the|there|this)\b`,
    String.raw`^(?:[\w ]{0,12} )?(?:task|request|ask|goal|todo|question)(?: is)?:`,
    String.raw`(?:^|: )(?:(?:so|now|then|anyway|finally),? )?(?:${VERBS}|what|what['’]?s|how|who|which|(?:where|when|why) (?:is|are|do|does|did|can|will|should))\s`,
  ].join("|"),
  "i",
);
/** Greetings, thanks and remarks about the reply, which can look like requests but name no task. */
const COURTESY =
  /^(?:hi|hello|hey|dear|thanks?|many thanks|cheers|regards|best (?:regards|wishes)|sorry|apologies)\b[^?]*$|\blet (?:me|us) know\b|\b(?:your|keep the) (?:answer|reply|response)\b|\bi hope\b/i;
const ASKING_OUTRIGHT =
  /\b(?:can|could|would) you\b|\b(?:i|we) need\b|^(?:hi|hello|hey),? (?:\w+, )?(?!i hope|hope)(?:\S+ ){4}/i;

/**
 * A model reads only the start of a long text, and averages what it reads. So a long instruction is also matched by its
 * paragraphs and sentences, and those that ask for something count for more than the background.
 */
export function passagesOf(instruction: string): InstructionPassage[] {
  const text = instruction.replace(/\r\n?/g, "\n").trim();
  // Keep headings, which may be the request, and capitalise sentences so that the splitter finds them.
  const prose = text
    .replace(/^#{1,6}[ \t]+(.*)$/gm, "\n$1\n")
    .replace(/(?<=\w\w\.\s)[a-z]/g, (letter) => letter.toUpperCase());
  const all = sentencesIn(prose);
  const sentences = all.filter(({ text }) => !COURTESY.test(text) || ASKING_OUTRIGHT.test(text));
  const blocks = new Map<number, string[]>();
  for (const { block, text } of sentences) blocks.set(block, [...(blocks.get(block) ?? []).slice(0, 12), text]);
  const isShort = all.at(-1)?.block === 0 && all.length <= SHORT.sentences && text.length <= SHORT.chars;
  if (isShort || sentences.length === 0) return [{ text, weight: 1 }];

  const paragraphs = [...blocks.values()].map((parts) => ({
    text: parts.join(" "),
    asks: parts.length <= SHORT.sentences + 1 && parts.some((part) => ASKING.test(part)),
  }));
  const singles = sentences.map(({ text }) => ({ text, asks: ASKING.test(text) }));
  const parts = [...outsideIn(paragraphs), ...outsideIn(singles)];
  const asking = parts.filter(({ asks }) => asks);
  const weights = new Map([[sentences.map(({ text }) => text).join(" "), parts.length > 2 ? WEIGHTS.whole : 1]]);
  for (const { text, asks } of [...asking, ...parts]) {
    // Skip fragments of under three words, such as headings, unless they ask for something.
    if (weights.size >= MAX_PASSAGES || weights.has(text) || (!asks && text.split(" ").length < 3)) continue;
    weights.set(text, asks ? WEIGHTS.request : asking.length > 0 ? WEIGHTS.background : WEIGHTS.unmarked);
  }
  return [...weights].map(([text, weight]) => ({ text, weight }));
}

/** Whether it is a part of a long instruction, and asks for nothing. */
export const isAside = ({ weight }: InstructionPassage): boolean => weight < WEIGHTS.whole;

/** The part of an instruction that says best what is wanted. */
export function gistOf(instruction: string): string {
  const [best] = passagesOf(instruction).sort((a, b) => b.weight - a.weight);
  return (best?.text ?? "").replace(/\s+/g, " ").slice(0, SHORT.chars);
}

/** Last, first, second to last and so on, since a request tends to open or close a message. */
function outsideIn<T>(items: readonly T[]): T[] {
  return items.flatMap((_, at) => items[at % 2 === 0 ? items.length - 1 - at / 2 : (at - 1) / 2] ?? []);
}
