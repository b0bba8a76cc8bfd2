import * as z from "zod/mini";
import { type Consultation, lineOf } from "../../field/adviser.ts";
import type { CodeLine, Excerpt } from "./excerpts.ts";

const TASK = `These are numbered passages from one team's documents, grouped by page, and at times the lines of code that they name. Find the pairs that cannot both hold, so that a maintainer would have to correct one of the two.

Compare meanings, not words. Go through the subjects one by one, and hold together all that is said of each: figures, dates, defaults, who does it, with which tool, in which order, and what is allowed, required or ruled out. A statement that something has changed conflicts with one that still gives the old state as current. The two sides may be on one page.

It is no conflict when:
- they are about different things, people, places, versions or cases, as their pages and headings may show;
- one is a stated exception, or only adds detail, or both can be met;
- they say the same in other words or units;
- one is an example, a proposal or an account of the past.
The passages are excerpts, so what they leave out proves nothing. Report only what you are sure of. Often there is none. Passages recur in other requests, and a conflict that is reported twice counts once.

For each side give its "passage" number, and as "quote" the one sentence or line that conflicts, copied exactly. As "mended", give that quote with the fewest words changed that would make it agree with the other side, or "" if no small change would. "right" is the side that the code or other passages bear out, or else "unknown": never guess. "why" is one short sentence that names the subject and both positions. It goes to a person who does not see the numbers.`;

const REPLY_TOKENS = 3000;
const LEAST_QUOTE = 4;

const side = z.object({ passage: z.number(), quote: z.string(), mended: z.string() });
const reply = z.object({
  conflicts: z.array(
    z.object({ first: side, second: side, right: z.enum(["first", "second", "unknown"]), why: z.string() }),
  ),
});
const { properties = {} } = z.toJSONSchema(reply);

/** One side of a conflict: words that stand in an excerpt, or in one of its lines of code. */
export interface Quoted {
  hash: string;
  words: string;
  /** Which of the excerpt's lines of code. */
  code?: number;
  mended: string;
  /** The code or other passages bear it out. */
  isBorneOut: boolean;
}

export interface QuotedConflict {
  sides: [Quoted, Quoted];
  why: string;
}

/** Differs wherever a model would be asked otherwise. */
export const QUESTION = TASK + JSON.stringify(properties);

/** A model may straighten quotation marks and join lines, which changes no word. */
export const evened = (text: string): string =>
  text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ").trim();

interface Numbered {
  excerpt: Excerpt;
  code?: CodeLine;
}

const numbered = (cluster: Excerpt[]): Numbered[] =>
  cluster
    .toSorted((a, b) =>
      a.note === b.note ? (a.passages[0]?.line ?? 0) - (b.passages[0]?.line ?? 0) : a.note.id < b.note.id ? -1 : 1,
    )
    .flatMap((excerpt) => [{ excerpt }, ...excerpt.code.map((code) => ({ excerpt, code }))]);

export function consultationOn(cluster: Excerpt[]): Consultation {
  const pages = new Map<string, string[]>();
  let above: Excerpt | undefined;
  for (const [at, { excerpt, code }] of numbered(cluster).entries()) {
    const { note, under, text } = excerpt;
    const page = `Page ${note.id}${note.title && `: ${note.title}`}`;
    const lines = pages.get(page) ?? [];
    if (under !== (above?.note === note ? above.under : "")) lines.push(`# ${under}`);
    lines.push(code ? `[${at + 1}] Code in ${code.file}: ${code.quote}` : `[${at + 1}] ${text}`);
    pages.set(page, lines);
    above = excerpt;
  }
  return {
    task: TASK,
    data: Object.fromEntries(pages),
    reply: { conflicts: Object(properties.conflicts) },
    tokens: REPLY_TOKENS,
  };
}

/** The conflicts of a reply. One is undefined unless it quotes both sides word for word, and gives a reason. */
export function conflictsIn(answer: unknown, cluster: Excerpt[]): (QuotedConflict | undefined)[] {
  const shown = numbered(cluster);
  const quoted = ({ passage, quote, mended }: z.infer<typeof side>, isBorneOut: boolean): Quoted | undefined => {
    const [named, words] = [shown[passage - 1], evened(quote)];
    // The line that opens a list is shown again as the heading of its items, so it may be cited by their number.
    const { excerpt, code } =
      [named, ...shown].find(
        (each) =>
          each &&
          each.excerpt.note === named?.excerpt.note &&
          evened(each.code?.quote ?? each.excerpt.text).includes(words),
      ) ?? {};
    if (!excerpt || words.length < LEAST_QUOTE) return undefined;
    return { hash: excerpt.hash, words, code: code && excerpt.code.indexOf(code), mended: evened(mended), isBorneOut };
  };
  return (reply.safeParse(answer).data?.conflicts ?? []).map(({ first, second, right, why }) => {
    const [a, b, reason] = [
      quoted(first, right === "first"),
      quoted(second, right === "second"),
      lineOf(why).replace(/\.$/, ""),
    ];
    const isProse = a?.code === undefined || b?.code === undefined;
    return a && b && isProse && a.words !== b.words && reason.includes(" ")
      ? { sides: [a, b], why: reason }
      : undefined;
  });
}
