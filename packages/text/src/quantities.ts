import { termOf } from "./terms.ts";
import { DAY, DEGREES, NUMERALS, PERIODS, unitOf } from "./units.ts";

export interface Quantity {
  /** Only quantities of one dimension compare: `time`, `clock`, `count of replica`, `label port`. */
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

const NUMBER = String.raw`\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?|(?:${[...NUMERALS.keys()].reverse().join("|")})\b`;
const SIGNED = String.raw`(?:(?<=[ (])[-−+](?=\d))?(?:${NUMBER})`;
const SPAN = "second|minute|hour|day|night|week|month|quarter|year";
const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `${MONTHS.map((month) => `${month.slice(0, 3)}(?:${month.slice(3)})?`).join("|")}|sept`;
/** Specifications give a number twice: "two (2) years". */
const ECHO = String.raw`(?: \((?:${NUMBER})\))?`;
const ORDINAL = String.raw`(\d{1,2})(?:st|nd|rd|th)?`;
const numberOf = (text = "1"): number => NUMERALS.get(text) ?? Number(text.replaceAll(",", "").replace("−", "-"));

function date(day?: string, month = "", year?: string): Reading {
  const ordinal = Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
  return { dimension: "day", name: `${ordinal}/${Number(day)}${year ? ` ${year}` : ""}` };
}

const LABEL =
  /(?:\b(?:[Pp]ort|[Vv]ersion|[Tt]ier|[Ll]evel|[Pp]riority|[Pp]hase|[Ss]tep|[Zz]one|[Ss]everity|[Cc]lass)|(?<=\s)[A-Z]\w+|^[A-Z]{2,}) ?$/;

function amount([, sign, from, to, gap = "", unit = "", noun = ""]: string[], before: string): Reading | undefined {
  const scale = unit === "k" ? 1e3 : unit === "million" ? 1e6 : 1;
  const known = unitOf(sign ?? (/^(?:business|working|calendar)$/.test(unit) ? noun.trim() : unit));
  const factor = (known?.factor ?? 1) * scale;
  const valueIn = (text?: string): number => (numberOf(text) - (known?.zero ?? 0)) * factor;
  const values = { value: valueIn(from), upTo: valueIn(to ?? from) };
  // The words after the number were matched in case they are its unit. Those that are not go back to the sentence.
  const unread = noun.length + ((known && !sign) || scale > 1 ? 0 : gap.length + unit.length);
  if (known) return { dimension: known.dimension, ...values, unread: unitOf(unit) || sign ? unread : 0 };
  // A number after a name is a label ("port 443", "Channel 1 shall"), and any other counts what follows it.
  const endsSubject = /^(?:shall|must|should|will)$/.test(unit) && !BOUND.test(before.toLowerCase());
  const label = LABEL.exec(before) ?? (endsSubject && /^\d/.test(from ?? "") ? /\p{L}{3,} $/u.exec(before) : null);
  if (label) return { dimension: `label ${label[0].trim().toLowerCase()}`, name: from, unread };
  if (from === "one" && !termOf(unit)) return undefined;
  return { dimension: termOf(unit) ? "count" : "number", ...values, unread };
}

/** Earlier readers take the text first, so a date is never read as three numbers. */
const READERS: [string, (groups: string[], before: string) => Reading | undefined][] = [
  [String.raw`(\d{4})-(\d\d)-(\d\d)`, ([, year, month, day]) => date(day, month, year)],
  [`${ORDINAL}[ -](?:of )?(${MONTH})(?:[ -](\\d{4}))?\\b`, ([, day, month, year]) => date(day, month, year)],
  [`(${MONTH})\\.? ${ORDINAL}(?:,? (\\d{4}))?\\b`, ([, month, day, year]) => date(day, month, year)],
  [String.raw`(\d{1,2})(?:st|nd|rd|th)\b`, ([, name]) => ({ dimension: "ordinal", name })],
  [String.raw`v?(\d{1,4}(?:\.\d{1,4}){2,3}(?:/\d\d?)?)`, ([, name]) => ({ dimension: "dotted", name })],
  [
    String.raw`(\d\d?)(?=:\d\d|\s?[ap]m\b)(?::(\d\d))?(?:\s?([ap])m\b)?`,
    ([, hour, minute = "0", half]) => ({
      dimension: "clock",
      value: (half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour)) * 60 + Number(minute),
    }),
  ],
  [String.raw`((?:mon|tues|wednes|thurs|fri|satur|sun)day)s?\b`, ([, name]) => ({ dimension: "weekday", name })],
  [
    `(?:every|each|per|once (?:a|an|per|every)) (?:(${NUMBER}) )?(${SPAN})s?\\b`,
    ([, count, unit = ""]) => ({ dimension: "period", value: numberOf(count) * (unitOf(unit)?.factor ?? 1) }),
  ],
  [
    `(?:${[...PERIODS.keys()].join("|")})\\b`,
    ([w = ""]) => ({ dimension: "period", value: (PERIODS.get(w) ?? 1) * DAY }),
  ],
  [`an? (${SPAN})\\b`, ([, unit = ""]) => ({ dimension: "time", value: unitOf(unit)?.factor })],
  [
    `(?:between (?=\\d))?([$€£])?(${SIGNED})${ECHO}(?:(?: to | and |[-–])(${SIGNED}))?([ -]?)(%|${DEGREES}|°|\\p{L}{1,30})?( \\p{L}{1,30})?`,
    amount,
  ],
];
const PATTERNS = READERS.map(([source, read]) => ({
  pattern: new RegExp(`(?<![a-z\\d#_.]|[a-z]-)${source}`, "gu"),
  read,
}));

/** Every reader needs one of these. Most sentences have none. */
const ANY_QUANTITY = new RegExp(`\\d|(?:${[...NUMERALS.keys(), ...PERIODS.keys()].join("|")}|(?:${SPAN})s?)\\b`, "i");

const ABOVE = "(?:more|greater|longer|larger|older|higher|faster|later) than|over|above|exceed(?:s|ing)?";
const BELOW = "(?:less|fewer|shorter|smaller|lower|slower|earlier) than|under|below";
const BOUND = new RegExp(
  `(?:\\b(?:(no |not (?:to )?)?(?:(${ABOVE})|(${BELOW}))|(at least|(?:a )?minimum(?: of)?|min\\.)|at most|up ?to|within|(?:a )?maximum(?: of)?|max\\.?|limited to|capped at) |(?<![-=])(?:(>=?|≥)|<=?|≤) ?)$`,
);
const BOUND_AFTER = /^ or (?:(more|greater|higher|longer|above)|less|fewer|lower|shorter|below)\b(?! than)/;

/** The numbers, durations, dates and times in a sentence, with the bound that governs each. */
export function quantitiesOf(text: string): Quantity[] {
  const quantities: Quantity[] = [];
  if (!ANY_QUANTITY.test(text)) return quantities;
  let rest = text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  for (const { pattern, read } of PATTERNS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(rest); match; match = pattern.exec(rest)) {
      const reading = read([...match], text.slice(Math.max(0, match.index - 30), match.index));
      const stop = match.index + match[0].length - (reading?.unread ?? 0);
      pattern.lastIndex = reading ? stop : match.index + 1;
      if (!reading) continue;
      const { dimension, name, value = 0, upTo = value } = reading;
      const bound = BOUND.exec(rest.slice(Math.max(0, match.index - 24), match.index));
      const after = bound ? null : BOUND_AFTER.exec(rest.slice(stop, stop + 20));
      const isFloor = bound ? Boolean(bound[2] ?? bound[4] ?? bound[5]) !== Boolean(bound[1]) : Boolean(after?.[1]);
      const end = stop + (after?.[0].length ?? 0);
      const start = match.index - (bound?.[0].length ?? 0);
      const [low, high] = !bound && !after ? [value, upTo] : isFloor ? [value, Infinity] : [-Infinity, upTo];
      quantities.push({ dimension, name, low, high, text: text.slice(start, end), start, end });
      rest = rest.slice(0, start) + "\0".repeat(end - start) + rest.slice(end);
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
