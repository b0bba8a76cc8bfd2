import { memo } from "@fieldwork/core/memo";
import { type Detector, type Evidence, eachLineWith, type Suspicion } from "../detector.ts";
import { type Document, declares, type Line } from "../documents/document.ts";
import { saysItIsGenerated, whyPathIsPassedOver } from "../documents/records.ts";
import { differInSubject } from "../documents/subjects.ts";
import { isPlainRename } from "../history/edits.ts";
import { type Echo, echoOf, type Replacement, replacementsIn } from "../history/replacements.ts";
import { roleOf } from "../tree/roles.ts";
import type { Tree } from "../tree/tree.ts";
import { grouped, isIdentifier, patternOf, sole, tokensOf, wordsOf } from "../words.ts";
import { isLasting, reachesNow, reachesStill, type Usage } from "./term-rules.ts";

const COMMENT = /^\s*(?:\/\/|\/?\*|#)/;

const weightOf = ({ context, isEnclosed, isTied, replacement }: Echo): number =>
  context.length + Number(isEnclosed) + Number(isTied) / 2 + Math.min(replacement.places.length, 9) / 10;

/** A step replaced a name, a figure or a term elsewhere, and this line still has the old one. */
export const staleTerms: Detector = (evidence) => {
  const { history, code, tree, isRecent } = evidence;
  if (!code.isWhole) return [];
  const replacements = grouped(
    history.steps
      .flatMap(({ edits, minorEdits = [] }, at) =>
        isRecent(at) ? replacementsIn([...edits, ...minorEdits], at) : replacementsIn(edits, at).filter(isLasting),
      )
      .map((each) => [wordsOf(each.old)[0] ?? "", each]),
  );
  const usageOf = usages(evidence);

  function isStale(document: Document, line: Line, echo: Echo): boolean {
    const { replacement, edit } = echo;
    const { old, next, places, at } = replacement;
    // A ticket's front matter says who has it and how far it is, which differs from one to the next.
    if (line.kind === "front-matter" && document.keys.has("status")) return false;
    if (!(isRecent(at) ? reachesNow : reachesStill)(line, echo, usageOf(replacement, document))) return false;
    if (wouldBreakPath(tree, line, echo)) return false;
    // Whoever changed the words in this very document saw the other lines too.
    if (places.some((place) => history.presentPath(place.edit.file) === document.path)) return false;
    if (roleOf(edit.file) === "document" && whyPathIsPassedOver(edit.file)) return false;
    const other = places.length === 1 && /\d/.test(old) && evidence.documentAt(history.presentPath(edit.file) ?? "");
    if (other && differInSubject(document, line, other, { text: edit.after, old, next })) return false;
    const text = tree.texts.get(history.presentPath(edit.file) ?? "") ?? "";
    const stands =
      patternOf(next).test(text) && (roleOf(edit.file) === "document" || !saysItIsGenerated(text.slice(0, 500)));
    return (
      stands &&
      history.predates(line.text, old, at) &&
      !history.isUndoing(edit, at, line.text, old) &&
      (isRecent(at) || !declares(document, old))
    );
  }

  return eachLineWith(evidence, replacements, (document, line) => {
    const tokens = tokensOf(line.text);
    const byToken = tokens.map(({ text }, first) => {
      const candidates = replacements.get(text);
      const written = candidates ? history.writtenAt(line.text, text) : 0;
      return candidates?.flatMap((each) => (each.at > written && echoOf(line.text, tokens, first, each)) || []) ?? [];
    });
    return byToken.flatMap((echoes): Suspicion[] => {
      const stale = echoes.filter((echo) => isStale(document, line, echo)).sort((a, b) => weightOf(b) - weightOf(a));
      const [best] = stale;
      if (!best) return [];
      const { replacement, edit, start, end } = best;
      const { old, next, at, places } = replacement;
      const isSure = sole(
        stale.filter((echo) => weightOf(echo) === weightOf(best)).map((echo) => echo.replacement.next),
      );
      const mended = [best, ...byToken.flat().filter((echo) => goesWith(best, echo))];
      const fix = {
        what: `“${old}” to “${next}”`,
        replacements: mended.map((echo) => ({ start: echo.start, end: echo.end, text: echo.replacement.next })),
      };
      return [
        {
          kind: wordsOf(old).some(isIdentifier) ? "name" : "value",
          document,
          line,
          start,
          end,
          at,
          why: `“${old}” became “${next}” in ${history.presentPath(edit.file)}.`,
          evidence: [{ file: edit.file, line: edit.line, quote: edit.after }],
          fix:
            isSure && (places.length > 1 || roleOf(edit.file) === "document" || isPlainRename(edit)) ? fix : undefined,
        },
      ];
    });
  });
};

/** The old words are part of a path that exists, and that would not exist with the new ones. Only its neighbours moved. */
function wouldBreakPath(tree: Tree, { text }: Line, { start, end, replacement: { old, next } }: Echo): boolean {
  const [before, after] = [/[\w./-]*$/.exec(text.slice(0, start))?.[0], /^[\w./-]*/.exec(text.slice(end))?.[0]];
  const exists = (words: string): boolean => {
    const path = `${before}${words}${after}`.replace(/^[./]*\/|[./]+$/g, "");
    return path.includes("/") && tree.endingIn(path).length > 0;
  };
  return exists(old) && !exists(next);
}

/** What else the same edit changed, or the same step did many times, is mended too where the line has it in the same setting. */
function goesWith(stale: Echo, { replacement: { at, places }, context, isTied }: Echo): boolean {
  if (at !== stale.replacement.at) return false;
  return places.some(({ edit }) => edit === stale.edit)
    ? context.length > 0 || isTied
    : context.length > 0 && places.length > 4;
}

function usages({
  history,
  code,
  tree,
  isRecent,
  lastUse,
}: Evidence): (replacement: Replacement, document: Document) => Usage {
  const holding = new Map<string, string[]>();
  const linesWith = (file: string, words: string): string[] =>
    memo(holding, `${file}\n${words}`, () => {
      const pattern = patternOf(words);
      return (tree.texts.get(file) ?? "").split("\n").filter((text) => pattern.test(text));
    });
  return ({ places, at }, document) => ({
    survivors(words) {
      const changed = places.flatMap(({ edit }) => history.presentPath(edit.file) ?? []);
      const others = [...new Set(changed)].filter(
        (file) => roleOf(file) === "document" && file !== document.path && !whyPathIsPassedOver(file),
      );
      // Soon after a rename, comments tell of it by the old name.
      const inCode = code
        .filesWith(words)
        .flatMap((file) => linesWith(file, words).filter((text) => !isRecent(at) || !COMMENT.test(text)));
      return inCode.length + others.flatMap((file) => linesWith(file, words)).length;
    },
    isWrittenSince: (words) => lastUse(words) >= at,
  });
}
