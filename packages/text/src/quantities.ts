import recognizers from "@microsoft/recognizers-text-number";
import { timesOf } from "./dates.ts";
import { type Tagged, tagsOf } from "./grammar.ts";
import { termOf } from "./terms.ts";
import { DAY, DEGREES, PERIODS, unitOf } from "./units.ts";

export interface Quantity {
  /** Only quantities of one dimension compare: `time`, `clock`, `count`, `port`. A `label` names a thing and is no value. */
  dimension: string;
  /** The values that the words allow, in the dimension's base unit. */
  low: number;
  high: number;
  /** Stands for the value when it is a name, such as a date or a version. */
  name?: string;
  text: string;
  start: number;
  end: number;
}

type Reading = Pick<Quantity, "dimension" | "name"> & { value?: number; upTo?: number; unread?: number };
/** `before` is the word that stands directly before the match. */
type Reader = (groups: string[], before: { text: string; tag?: string }) => Reading | undefined;

const NUMBER = String.raw`\d{1,60}(?:,\d{3}){0,4}(?:\.\d{1,6})?`;
const SIGNED = String.raw`(?:(?<=[ (])[-−+](?=\d))?${NUMBER}`;
const VERSION = String.raw`\d{1,4}(?:\.\d{1,4}){0,2}\b`;
const SPAN = "second|minute|hour|day|night|week|fortnight|month|quarter|year";
/** Specifications give a number twice: "two (2) years". */
const ECHO = String.raw`(?: \(${NUMBER}\))?`;
const LATER_SPAN = new RegExp(`^(?: (?!(?:a|an|per|each|every|in|for|of|to|or|and) )\\S+)? (${SPAN})s\\b`);
const SCALES = new Map(Object.entries({ k: 1e3, million: 1e6 }));
const numberOf = (text = "1"): number => Number(text.replaceAll(",", "").replace("−", "-"));
const secondsIn = (span = ""): number => unitOf(span)?.factor ?? 1;

const amount: Reader = ([, sign, from, to, gap = "", unit = "", more = ""], before) => {
  const scale = SCALES.get(unit) ?? 1;
  // A span of time may have words in front: "10 unused holiday days".
  const [, span] = (termOf(unit) && !unitOf(unit) && LATER_SPAN.exec(more)) || [];
  const known = unitOf(sign ?? span ?? unit);
  const valueIn = (text?: string): number => (numberOf(text) - (known?.zero ?? 0)) * (known?.factor ?? 1) * scale;
  const values = { value: valueIn(from), upTo: valueIn(to ?? from) };
  // The words after the number were matched in case they are its unit. Those that are not go back to the sentence.
  const isRead = (known && !sign && !span) || scale > 1;
  const unread = more.length + (isRead ? 0 : gap.length + unit.length);
  if (known) return { dimension: known.dimension, ...values, unread };
  const name = `${values.value}`;
  if (/^(?:port|version)$/i.test(before.text)) return { dimension: before.text.toLowerCase(), name, unread };
  // A number after a name, as in "Channel 1" and "order 12345", unless it counts the plural that follows.
  const counts = termOf(unit) !== undefined && (/[^s]s$/.test(unit) || !/^\p{Lu}/u.test(before.text));
  if (/NOUN|PROPN/.test(before.tag ?? "") && !before.text.endsWith("s") && !counts)
    return { dimension: "label", name, unread };
  return { dimension: termOf(unit) ? "count" : "number", ...values, unread };
};

/** Earlier readers take the text first, so a version is never read as two numbers. */
const READERS: [string, Reader][] = [
  // One version of a tool is the one that is needed, though many may be supported.
  [
    String.raw`(?<=\b(?:requires?|needs?|uses?|least) [a-z][\w.]{1,30} )v?(${VERSION})|v?(${VERSION})(?= (?:or|and) (?:later|newer))`,
    ([, needed, least], before) =>
      /^\p{Lu}|^js$/u.test(before.text) ? { dimension: "version", name: needed ?? least } : undefined,
  ],
  [String.raw`(\d{1,2})(?:st|nd|rd|th)\b`, ([, name]) => ({ dimension: "ordinal", name })],
  [String.raw`v?(\d{1,4}(?:\.\d{1,4}){2,3}(?:/\d\d?)?)`, ([, name]) => ({ dimension: "dotted", name })],
  [
    `(?:every|each|per|(?:once|(twice)|(${NUMBER}) times) (?:a|an|per|every|each)) (?:(${NUMBER}) )?(${SPAN})s?\\b`,
    ([, twice, times, count, span]) => ({
      dimension: "period",
      value: (numberOf(count) * secondsIn(span)) / (twice ? 2 : numberOf(times)),
    }),
  ],
  [
    `(?:${[...PERIODS.keys()].join("|")})\\b`,
    ([word = ""]) => ({ dimension: "period", value: (PERIODS.get(word) ?? 1) * DAY }),
  ],
  [`(half )?an? (${SPAN})\\b`, ([, half, span]) => ({ dimension: "time", value: secondsIn(span) / (half ? 2 : 1) })],
  [
    `(?:between (?=\\d))?([$€£])?(${SIGNED})${ECHO}(?:(?: to | and |[-–])(${SIGNED}))?([ -]?)(%|${DEGREES}|°|\\p{L}{1,30})?((?: \\p{L}{1,30}){0,2})`,
    amount,
  ],
];
const PATTERNS = READERS.map(([source, read]) => ({
  pattern: new RegExp(`(?<![a-z\\d#_./]|[a-z]-)${source}`, "gu"),
  read,
}));

/** What identifies one thing among many is no amount: a hash, a UUID, the label of a link or a footnote, and whatever is called an id. */
const IDENTIFIER =
  /\b(?=[\da-f-]{0,40}\d[a-f][\da-f-]{0,40}\d)[\da-f-]{6,64}\b|(?<=(?:\b|_)(?:id|identifier)s?\b\W{1,4}(?:is \W?)?)\d[\w-]{0,60}|(?<=\]\[|\[\^)\d{1,6}(?=\])/g;

const ABOVE = "(?:more|greater|longer|larger|older|higher|faster|later) than|over|above|exceed(?:s|ing)?";
const BELOW = "(?:less|fewer|shorter|smaller|lower|slower|earlier) than|under|below";
const BOUND = new RegExp(
  `(?:\\b(?:(no |not (?:to )?)?(?:(${ABOVE})|(${BELOW}))|(at least|(?:a )?minimum(?: of)?|min\\.)|at most|up ?to|within|(?:a )?maximum(?: of)?|max\\.?|limited to|capped at) |(?<![-=])(?:(>=?|≥)|<=?|≤) ?)$`,
);
const BOUND_AFTER = /^ or (?:(more|greater|higher|longer|above)|less|fewer|lower|shorter|below)\b(?! than)/;

const spliced = (text: string, start: number, end: number, filling: string): string =>
  text.slice(0, start) + filling + text.slice(end);

/** Writes numbers in digits, with zeros in front so that every other word keeps its place. */
function inDigits(lower: string, tags: Tagged[]): string {
  if (!tags.some(({ tag, start }) => tag === "NUM" && /[a-z]/.test(lower.charAt(start)))) return lower;
  return recognizers.recognizeNumber(lower, "en-us").reduce((text, { start, text: words, resolution }) => {
    const [end, digits] = [start + words.length, String(resolution?.value)];
    // Alone, "one" is a pronoun unless it counts the next word.
    const isPronoun = words === "one" && !termOf(/^[ -](\p{L}+)/u.exec(lower.slice(end))?.[1] ?? "");
    const isSpelt = /^[a-z]/.test(words) && words !== "half" && !isPronoun && digits.length <= words.length;
    return isSpelt ? spliced(text, start, end, digits.padStart(words.length, "0")) : text;
  }, lower);
}

/** The numbers, durations, dates and times in a sentence, with the bound that governs each. */
export function quantitiesOf(text: string, tags: Tagged[] = tagsOf(text)): Quantity[] {
  const quantities: Quantity[] = [];
  let rest = inDigits(
    text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
    tags,
  ).replace(IDENTIFIER, (id) => "\0".repeat(id.length));
  const take = (quantity: Omit<Quantity, "text">): void => {
    const { start, end } = quantity;
    quantities.push({ ...quantity, text: text.slice(start, end) });
    rest = spliced(rest, start, end, "\0".repeat(end - start));
  };
  for (const time of timesOf(text)) take({ ...time, low: 0, high: 0 });
  for (const { pattern, read } of PATTERNS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(rest); match; match = pattern.exec(rest)) {
      const { index } = match;
      const before = tags.find(({ end }) => end === index - 1);
      const reading = read([...match], { text: before ? text.slice(before.start, before.end) : "", tag: before?.tag });
      const stop = index + match[0].length - (reading?.unread ?? 0);
      pattern.lastIndex = reading ? stop : index + 1;
      if (!reading) continue;
      const { dimension, name, value = 0, upTo = value } = reading;
      const bound = BOUND.exec(rest.slice(Math.max(0, index - 24), index));
      const after = bound ? null : BOUND_AFTER.exec(rest.slice(stop, stop + 20));
      const isFloor = bound ? Boolean(bound[2] ?? bound[4] ?? bound[5]) !== Boolean(bound[1]) : Boolean(after?.[1]);
      const [low, high] = !bound && !after ? [value, upTo] : isFloor ? [value, Infinity] : [-Infinity, upTo];
      take({
        dimension,
        name,
        low,
        high,
        start: index - (bound?.[0].length ?? 0),
        end: stop + (after?.[0].length ?? 0),
      });
    }
  }
  return quantities.sort((a, b) => a.start - b.start);
}

/** A date without a year is that day of any year. */
export function isSameName({ name: a }: Quantity, { name: b }: Quantity): boolean {
  return a === b || Boolean(a?.startsWith(`${b} `) || b?.startsWith(`${a} `));
}

/** Whether two quantities say the same. Calendar units are inexact: twelve months are a year. */
export function isSame(a: Quantity, b: Quantity): boolean {
  const slack = /^(?:time|period)$/.test(a.dimension) && Math.max(a.low, a.high) > 80 * DAY ? 0.015 : 1e-9;
  const close = (x: number, y: number): boolean =>
    x === y || (Number.isFinite(x - y) && Math.abs(x - y) <= slack * Math.abs(x));
  return a.dimension === b.dimension && isSameName(a, b) && close(a.low, b.low) && close(a.high, b.high);
}
