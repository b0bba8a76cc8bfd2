import { distance } from "fastest-levenshtein";
import { type DriftDetector, eachLine, type Suspicion } from "../detector.ts";
import { type Document, type Line, wordsIn } from "../documents/document.ts";
import { whyPathIsPassedOver } from "../documents/passed-over.ts";
import { differInSubject } from "../documents/subjects.ts";
import type { Dated } from "../history/history.ts";
import type { ChangedLine } from "../history/step.ts";
import { grouped, isFigure, isFiller, isIdentifier, lineHash, splitWords } from "../words.ts";

/** A passage in more documents than this is a template, which each of them fills in differently. */
const MOST_COPIES = 4;
/** How many words the two must share around the line, to be one passage and not two that happen to agree. */
const PASSAGE_WORDS = 25;
/** The share of their lines that twins have in common. */
const TWINS = 0.6;
/** Agents' rule files. Agents obey them to the letter, so a passage that two of them share is meant to stay the same. */
const RULES = /(?:agents|claude|gemini|instructions)\.md$|rules$|\.mdc$/i;
const FORCE = /^(?:not|no|never|always|must|only|don|cannot|required|optional|may|should)$/i;

/** A change of a figure, a name, some code, or what is allowed, as against one of wording. In a rule, every noun counts. */
function isSubstantial({ before, after, swaps }: ChangedLine, isRule: boolean): boolean {
  return swaps.some(([start, end, newStart, newEnd]) => {
    const [olds, news] = [splitWords(before.slice(start, end)), splitWords(after.slice(newStart, newEnd))];
    if (olds.join("").toLowerCase().replaceAll("-", "") === news.join("").toLowerCase().replaceAll("-", ""))
      return false;
    if (/(?:\]\(|:\/\/)[^\s)]*$/.test(before.slice(0, start)) || /^\W*(?:step )?[\d.]+\w?$/i.test(before.slice(0, end)))
      return false;
    const isCode = before.slice(0, start).split("`").length % 2 === 0;
    const isForceChanged =
      olds.filter((word) => FORCE.test(word)).length !== news.filter((word) => FORCE.test(word)).length ||
      (olds.length === 1 && news.length === 1 && FORCE.test(olds[0] ?? "") && FORCE.test(news[0] ?? ""));
    const [old = "", next = ""] = [olds[0], news[0]];
    if (
      isRule &&
      olds.length + news.length === 2 &&
      next &&
      old &&
      !isFiller(old) &&
      !isFiller(next) &&
      distance(old, next) > 2
    )
      return true;
    if (isForceChanged && swaps.length === 1 && olds.length + news.length <= 4) return true;
    return (
      isCode ||
      (news.length > 0 &&
        olds.length > 0 &&
        [...olds, ...news].some((word) => /\d/.test(word) || isFigure(word) || isIdentifier(word)))
    );
  });
}

/** The other lines that two documents share around these two. */
function sharedAround(a: Document, here: Line, b: Document, there: Line): Line[] {
  const near = ({ lines }: Document, { number }: Line): Line[] =>
    lines
      .slice(Math.max(number - 7, 0), number + 6)
      .filter((line) => line.number !== number && /\w.*\w/.test(line.text));
  const theirs = new Set(near(b, there).map(({ text }) => lineHash(text)));
  return near(a, here).filter(({ text }) => theirs.has(lineHash(text)));
}

/** Two documents that merely share a passage may have parted on purpose. Twins are meant to stay the same. */
function areTwins(a: Document, b: Document): boolean {
  const hashesOf = ({ lines }: Document): Set<number> =>
    new Set(lines.filter(({ text }) => text.length > 20).map(({ text }) => lineHash(text)));
  const [ours, theirs] = [hashesOf(a), hashesOf(b)];
  const shared = [...ours].filter((hash) => theirs.has(hash)).length;
  return (RULES.test(a.path) && RULES.test(b.path)) || shared >= TWINS * Math.max(ours.size, theirs.size);
}

/** Two passages that were the same, of which only one was changed in substance. */
export const staleCopies: DriftDetector = (context) => {
  const { history, documentAt, isRecent } = context;
  const isInDocument = ({ before, file }: ChangedLine) =>
    before.length > 15 && documentAt(history.presentPath(file) ?? "");
  const inDocuments = history.dated((step) => step.edits.filter(isInDocument));
  const edits = grouped(inDocuments.map((edit) => [lineHash(edit.before), edit]));
  if (edits.size === 0) return [];
  const copies = eachLine(context, /\w/, (document, line) =>
    line.kind === "text" && !/^\s*<|style=/.test(line.text) && edits.has(lineHash(line.text))
      ? [{ document, line }]
      : [],
  );
  const counts = grouped(copies.map(({ line, document }) => [lineHash(line.text), document]));

  return copies.flatMap(({ document, line }): Suspicion[] => {
    const hash = lineHash(line.text);
    const made = edits.get(hash) ?? [];
    const edit = made.at(-1);
    const other = edit && documentAt(history.presentPath(edit.file) ?? "");
    if (!edit || !other || other === document || whyPathIsPassedOver(other.path) || edit.before !== line.text.trim())
      return [];
    if ((counts.get(hash)?.length ?? 0) + made.length > MOST_COPIES || new Set(made.map(({ after }) => after)).size > 1)
      return [];
    // The other side may have been edited again since.
    let last = edit;
    for (
      let next: Dated<ChangedLine> | undefined = edit;
      next;
      next = edits.get(lineHash(last.after))?.find(({ file, at }) => file === last.file && at > last.at)
    )
      last = next;
    const there = other.lines.find(({ text }) => lineHash(text) === lineHash(last.after));
    if (
      !there ||
      !isSubstantial(edit, RULES.test(document.path) && RULES.test(other.path)) ||
      !history.predates(line.text, line.text.trim(), edit.at) ||
      other.text.includes(edit.before)
    )
      return [];
    if (history.isUndoing(edit, edit.at, line.text, line.text.trim())) return [];
    const around = sharedAround(document, line, other, there);
    const words = [line, ...around].flatMap(wordsIn).length;
    if (
      isRecent(edit.at)
        ? words < PASSAGE_WORDS / 2
        : words < PASSAGE_WORDS || around.length < 2 || !areTwins(document, other)
    )
      return [];
    const changed = (text: string, at: number): string =>
      edit.swaps.map((swap) => text.slice(swap[at], swap[at + 1])).join(" ");
    if (
      differInSubject(document, line, other, {
        text: edit.after,
        old: changed(edit.before, 0),
        next: changed(edit.after, 2),
      })
    )
      return [];
    const indent = line.text.length - line.text.trimStart().length;
    const [start, end] = [indent + (edit.swaps[0]?.[0] ?? 0), indent + (edit.swaps.at(-1)?.[1] ?? 0)];
    return [
      {
        kind: "copy",
        document,
        line,
        at: edit.at,
        ...(start < end ? { start, end } : { start: indent, end: indent + edit.before.length }),
        why: `This passage was the same as in ${other.path}, where it has been changed.`,
        evidence: [{ file: other.path, line: there.number, quote: there.text }],
        fix: {
          replacements: [{ start: indent, end: indent + edit.before.length, text: last.after }],
          what: `a passage to match ${other.path}`,
        },
      },
    ];
  });
};
