import { casual } from "chrono-node/en";

/** A day, a month, a weekday or a time of day. `name` is the same for every way to write it. */
export interface NamedTime {
  dimension: "day" | "month" | "weekday" | "clock";
  name: string;
  start: number;
  end: number;
}

/** In lower case, or cut to three letters, the names of months and days are also everyday words. */
const MONTH = /\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|\d{4}-\d\d-\d\d/;
const WEEKDAY = /(?:mon|tues|wednes|thurs|fri|satur|sun)day/i;
const CLOCK = /\d:\d\d|\d ?[ap]\.?m\b|\b(?:noon|midnight)\b/i;
/** Any will do, since only what the words themselves say is used. */
const REFERENCE = new Date(2000, 0, 1);

/** The dates and times in a sentence. 03/04/2030 is ambiguous, and "next week" depends on the day, so neither is one. */
export function timesOf(text: string): NamedTime[] {
  if (![MONTH, WEEKDAY, CLOCK].some((pattern) => pattern.test(text))) return [];
  // The parser knows no "Tuesdays", and gives a part of the day an hour of its own.
  const exact = text.replace(/(?<=\Bday)s\b|\b(?:morning|afternoon|evening|night)\b/gi, (words) =>
    " ".repeat(words.length),
  );
  return casual.parse(exact, REFERENCE).flatMap((result) => {
    const [start, end] = [result.index, result.index + result.text.replace(/[\s,]+$/, "").length];
    const ends = result.end ? [result.start, result.end] : [result.start];
    const said = (part: "year" | "month" | "day" | "weekday" | "hour"): string =>
      ends.flatMap((each) => (each.isCertain(part) ? each.get(part) : [])).join("-");
    const minutes = ends.map((each) => 60 * (each.get("hour") ?? 0) + (each.get("minute") ?? 0)).join("-");
    const date = [[said("month"), said("day")].filter(Boolean).join("/"), said("year")].filter(Boolean).join(" ");
    const found: [NamedTime["dimension"], string | false][] = [
      [said("day") ? "day" : "month", MONTH.test(result.text) && !(start === 0 && result.text === "May") && date],
      ["weekday", WEEKDAY.test(result.text) && said("weekday")],
      ["clock", CLOCK.test(result.text) && minutes],
    ];
    return found.flatMap(([dimension, name]) => (name ? { dimension, name, start, end } : []));
  });
}
