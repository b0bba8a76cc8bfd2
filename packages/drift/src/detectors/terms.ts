import { memo } from "@fieldwork/core/memo";
import { type Detector, type Evidence, eachLine, type Suspicion } from "../detector.ts";
import { type Document, declares, isInCode, type Line } from "../documents/document.ts";
import { isInAddress } from "../documents/links.ts";
import { whyPathIsPassedOver } from "../documents/past.ts";
import { type Echo, echoOf, type Replacement, replacementsIn } from "../history/replacements.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import {
  isCompound,
  isFigure,
  isFiller,
  isIdentifier,
  patternOf,
  sole,
  squashed,
  tokensOf,
  wordsOf,
} from "../words.ts";

/** Ordinary words of prose are reworded all the time, and have no form here. */
type Form = "figure" | "name" | "code word" | "title";

/** A step that makes one replacement in so many documents has changed the project's vocabulary. */
const SWEEP = 3;
const COMMENT = /^\s*(?:\/\/|\/?\*|#)/;

function formOf(line: Line, echo: Echo): Form | undefined {
  const { old, next } = echo.replacement;
  const words = wordsOf(old);
  const isCode =
    (isInCode(line, echo) && !/(?:^|\s)(?:#|\/\/) /.test(line.text.slice(0, echo.start))) ||
    line.kind === "front-matter" ||
    /\{[{%][^}]*$/.test(line.text.slice(0, echo.start));
  if (old.toLowerCase() === next.toLowerCase() || (!isCode && squashed(old) === squashed(next))) return undefined;
  // The number of a step or a heading says only where it stands.
  if (words.some(isFigure) && words.every((word) => isFigure(word) || isFiller(word)))
    return /^\W*$/.test(line.text.slice(0, echo.start)) && /^[.)]/.test(line.text.slice(echo.end))
      ? undefined
      : "figure";
  if (words.some((word) => isIdentifier(word) || /\d/.test(word)) || (isCode && words.some(isCompound))) return "name";
  if (isCode || (line.number === line.section?.line && /\w[(.]\w/.test(line.text))) return "code word";
  const isTitle = (text: string): boolean => wordsOf(text).every((word) => /^[A-Z]/.test(word) || isFiller(word));
  return isTitle(old) && isTitle(next) ? "title" : undefined;
}

const documentsOf = ({ places }: Replacement): number =>
  new Set(places.map(({ edit }) => edit.file).filter((file) => roleOf(file) === "document")).size;

/** A step replaced a name, a figure or a term elsewhere, and this line still has the old one. */
export const staleTerms: Detector = (evidence) => {
  const { history, code, isRecent } = evidence;
  if (!code.isWhole) return [];
  const replacements = replacementsIn(history.steps, (each) => isRecent(each.at) || documentsOf(each) > 0);
  const holds = judgeOf(evidence);

  return eachLine(evidence, (document, line) => {
    if (!wordsOf(line.text).some((word) => replacements.has(word))) return [];
    const tokens = tokensOf(line.text);
    const found = tokens.map((token, first) => {
      const candidates = replacements.get(token.text);
      const written = candidates ? history.writtenAt(line.text, token.text) : 0;
      return candidates?.flatMap((each) => (each.at > written && echoOf(line.text, tokens, first, each)) || []) ?? [];
    });
    return found.flatMap((echoes): Suspicion[] => {
      const weight = (echo: Echo): number =>
        echo.context.length +
        Number(echo.isEnclosed) +
        Number(echo.isTied) / 2 +
        Math.min(echo.replacement.places.length, 9) / 10;
      const stale = echoes.filter((echo) => holds(document, line, echo)).sort((a, b) => weight(b) - weight(a));
      const [best] = stale;
      if (!best) return [];
      const { replacement, edit, start, end } = best;
      const { old, at } = replacement;
      const next = sole(stale.filter((echo) => weight(echo) === weight(best)).map((echo) => echo.replacement.next));
      // What else that edit changed goes with it, where this line has those words in the same setting.
      const along = found
        .flat()
        .filter(
          (echo) =>
            echo !== best &&
            echo.replacement.at === at &&
            (echo.context.length > 0 || echo.isTied) &&
            (echo.replacement.places.some((place) => place.edit === edit) ||
              (echo.replacement.places.length > 4 && echo.context.length > 0)),
        );
      return [
        {
          kind: wordsOf(old).some(isIdentifier) ? "name" : "value",
          document,
          line,
          start,
          end,
          at,
          why: `“${old}” became “${replacement.next}” in ${history.presentPath(edit.file) ?? edit.file}.${process.env.WHY ? ` [${formOf(line, best)} n=${replacement.places.length} ${best.phrase}]` : ""}`,
          evidence: [{ file: edit.file, line: edit.line, quote: edit.after }],
          fix:
            next === undefined
              ? undefined
              : {
                  what: `“${old}” to “${next}”`,
                  replacements: [best, ...along].map((echo) => ({
                    start: echo.start,
                    end: echo.end,
                    text: echo.replacement.next,
                  })),
                },
        },
      ];
    });
  });
};

/** Whether a replacement reaches a line. It has to have been thorough, and the line has to be about the same thing. */
function judgeOf({
  history,
  code,
  tree,
  isRecent,
  documents,
}: Evidence): (document: Document, line: Line, echo: Echo) => boolean {
  const counts = new Map<string, number>();

  /** How many lines still have these words: in the code, and in the other documents that the step changed them in. */
  function survivors(phrase: string, { places, at }: Replacement, document: Document): number {
    const files = new Set([
      ...code.filesWith(phrase),
      ...places.flatMap(({ edit }) => history.presentPath(edit.file) ?? []),
    ]);
    const pattern = patternOf(phrase);
    const count = (file: string): number =>
      (tree.texts.get(file) ?? "")
        .split("\n")
        .filter((text) => pattern.test(text) && (roleOf(file) === "document" || !COMMENT.test(text) || !isRecent(at)))
        .length;
    return [...files].reduce(
      (sum, file) =>
        sum +
        (file === document.path || (whyPathIsPassedOver(file) && roleOf(file) === "document")
          ? 0
          : memo(counts, `${file}\n${phrase}`, () => count(file))),
      0,
    );
  }

  /** Somebody has written these words since, so they are still in use. */
  const isWrittenSince = (phrase: string, at: number): boolean =>
    memo(counts, `${at} ${phrase}`, () => {
      const pattern = patternOf(phrase);
      return Number(
        documents.some(
          ({ text, lines }) =>
            pattern.test(text) &&
            lines.some((line) => pattern.test(line.text) && history.writtenAt(line.text, phrase) >= at),
        ),
      );
    }) > 0;

  return (document, line, echo) => {
    const { replacement, edit, context, phrase, isTied, isEnclosed } = echo;
    const { old, next, places, at } = replacement;
    const form = formOf(line, echo);
    // A ticket's front matter says who has it and how far it is, which differs from one to the next.
    if (!form || (line.kind === "front-matter" && document.keys.has("status"))) return false;
    const times = places.length;
    const shared = context.length + context.filter(isCompound).length / 2;
    const left = (words: string): number => survivors(words, replacement, document);
    const isGone = (): boolean => form !== "figure" && left(old) === 0;
    const changed = (): number => places.filter((place) => patternOf(phrase).test(place.edit.before)).length;
    const isSource = roleOf(edit.file) !== "document";
    // A plain word in code is a local variable, unless it is a member, a string or a keyword argument.
    const isLocal =
      isSource &&
      form === "code word" &&
      !isEnclosed &&
      !/[./@]$/.test(line.text.slice(0, echo.start)) &&
      !/^[=(]/.test(line.text.slice(echo.end));

    function recently(): boolean {
      // All of a code span, as in `.protocol` or `/plan`, is a name however plain its word is.
      const isWholeSpan =
        /`[./]?$/.test(line.text.slice(0, echo.start)) && /^(?:\(\))?`/.test(line.text.slice(echo.end));
      const isTelling = form === "name" || isEnclosed || (isWholeSpan && isTied);
      if (places.every((place) => roleOf(place.edit.file) === "test")) return isTelling && times > 1 && isGone();
      if (form === "figure")
        return shared >= (times > 1 || old.length > 2 ? 1 : 2) + Number(line.kind === "code") && left(phrase) === 0;
      if (form === "title")
        return (
          shared + wordsOf(old).length >= (times > 1 ? 2 : 3) && (times > 1 ? left(phrase) <= changed() / 2 : isGone())
        );
      if ((isTelling || times > 1 || shared > 0 || edit.before === line.text.trim()) && isGone()) return true;
      if (isLocal) return false;
      if (times >= 3 && (form === "name" || isWholeSpan) && left(old) <= times * (form === "name" ? 0.5 : 1))
        return true;
      const signs = shared + Number(isTelling) + Number(isTied) / 2 + Number(times > 1) + Number(times > 4) / 2;
      return signs >= (left(phrase) === 0 && isWholeSpan ? 1.5 : 2) && left(phrase) <= changed() / 2;
    }

    function longAgo(): boolean {
      if (isInAddress(line, echo) || form === "title") return false;
      if (form === "figure")
        return (
          !isSource &&
          line.kind === "text" &&
          !/[<|#]/.test(line.text) &&
          shared >= 4 &&
          left(phrase) === 0 &&
          !isWrittenSince(phrase, at)
        );
      // A year or a version moves on in one place and stays right in another.
      if (
        old.length < 5 ||
        old.replace(/\d/g, "") === next.replace(/\d/g, "") ||
        /\d\.\d/.test(old) ||
        !isInCode(line, echo)
      )
        return false;
      const isInCodeToo = places.some((place) => roleOf(place.edit.file) === "source" && !isSample(place.edit.file));
      if (form === "name" && isInCodeToo && !/\s/.test(old + next) && isGone())
        return !isWrittenSince(old, at) && !declares(document, old);
      const words = wordsOf(old).length > 1 || form === "name" ? old : phrase;
      return (
        documentsOf(replacement) >= SWEEP &&
        (isEnclosed || shared >= 2) &&
        left(words) === 0 &&
        !isWrittenSince(words, at)
      );
    }

    if (
      places.some((place) => history.presentPath(place.edit.file) === document.path) ||
      (whyPathIsPassedOver(edit.file) && !isSource)
    )
      return false;
    if (isSource && isSample(edit.file) && times === 1) return false;
    if (process.env.DBG && line.text.includes(process.env.DBG))
      console.log(old, "→", next, form, {
        times,
        shared,
        isEnclosed,
        isTied,
        isLocal,
        phrase,
        old: left(old),
        ph: left(phrase),
        ch: changed(),
        f: edit.file,
        ok: recently(),
        pre: history.predates(line.text, old, at),
      });
    if (!(isRecent(at) ? recently() : longAgo())) return false;
    return (
      history.predates(line.text, old, at) &&
      patternOf(next).test(tree.texts.get(history.presentPath(edit.file) ?? "") ?? "")
    );
  };
}
