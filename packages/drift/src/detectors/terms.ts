import { memo } from "@fieldwork/core";
import { type DriftContext, type DriftDetector, eachLineWith, type Suspicion } from "../detector.ts";
import { type Document, declares, type Line, wordsIn } from "../documents/document.ts";
import { saysItIsGenerated, whyPathIsPassedOver } from "../documents/passed-over.ts";
import { differInSubject } from "../documents/subjects.ts";
import { isPlainRename } from "../history/edits.ts";
import { matchTerm, replacementsIn, type TermChange, type TermMatch } from "../history/replacements.ts";
import { roleOf } from "../tree/roles.ts";
import type { Tree } from "../tree/tree.ts";
import { grouped, isIdentifier, patternOf, sole, splitWords, tokensOf } from "../words.ts";
import { isLasting, oldChangeApplies, reachOf, recentChangeApplies, type TermUsage } from "./term-rules.ts";

const COMMENT = /^\s*(?:\/\/|\/?\*|#)/;

const weightOf = ({ context, isEnclosed, isTied, replacement }: TermMatch): number =>
  context.length + Number(isEnclosed) + Number(isTied) / 2 + Math.min(replacement.places.length, 9) / 10;

/** A step replaced a name, a figure or a term elsewhere, and this line still has the old one. */
export const staleTerms: DriftDetector = (context) => {
  const { history, code, tree, isRecent } = context;
  if (!code.isComplete) return [];
  const replacements = grouped(
    history.steps
      .flatMap(({ edits, minorEdits = [] }, at) =>
        isRecent(at) ? replacementsIn([...edits, ...minorEdits], at) : replacementsIn(edits, at).filter(isLasting),
      )
      .map((each) => [splitWords(each.old)[0] ?? "", each]),
  );
  const usageOf = usages(context);

  function isStale(document: Document, line: Line, match: TermMatch): boolean {
    const { replacement, edit } = match;
    const { old, next, places, at } = replacement;
    // A ticket's front matter says who has it and how far it is, which differs from one to the next.
    if (line.kind === "front-matter" && document.keys.has("status")) return false;
    // Whoever changed the words in this very document saw the other lines too.
    if (places.some((place) => history.presentPath(place.edit.file) === document.path)) return false;
    if (roleOf(edit.file) === "document" && whyPathIsPassedOver(edit.file)) return false;
    if (!history.predates(line.text, old, at)) return false;
    // This searches the code, so what the history alone can rule out comes first.
    if (!(isRecent(at) ? recentChangeApplies : oldChangeApplies)(line, match, usageOf(replacement, document)))
      return false;
    if (wouldBreakPath(tree, line, match)) return false;
    const other = places.length === 1 && /\d/.test(old) && context.documentAt(history.presentPath(edit.file) ?? "");
    if (other && differInSubject(document, line, other, { text: edit.after, old, next })) return false;
    const text = tree.texts.get(history.presentPath(edit.file) ?? "") ?? "";
    const stands =
      patternOf(next).test(text) && (roleOf(edit.file) === "document" || !saysItIsGenerated(text.slice(0, 500)));
    return stands && !history.isUndoing(edit, at, line.text, old) && (isRecent(at) || !declares(document, old));
  }

  const reaches = new Map<TermChange, (line: Line) => boolean>();

  return eachLineWith(context, replacements, (document, line) => {
    const isInReach = (each: TermChange): boolean =>
      isRecent(each.at) || memo(reaches, each, () => reachOf(each))(line);
    if (!wordsIn(line).some((word) => replacements.get(word)?.some(isInReach))) return [];
    const tokens = tokensOf(line.text);
    const matchesAt = (first: number, isWanted: (each: TermChange) => boolean): TermMatch[] => {
      const word = tokens[first]?.text ?? "";
      const candidates = replacements.get(word)?.filter(isWanted) ?? [];
      const written = candidates.length > 0 ? history.writtenAt(line.text, word) : 0;
      return candidates.flatMap((each) => (each.at > written && matchTerm(line.text, tokens, first, each)) || []);
    };
    return tokens.flatMap(({ text }, first): Suspicion[] => {
      if (!replacements.has(text)) return [];
      const stale = matchesAt(first, isInReach)
        .filter((match) => isStale(document, line, match))
        .sort((a, b) => weightOf(b) - weightOf(a));
      const [best] = stale;
      if (!best) return [];
      const { replacement, edit, start, end } = best;
      const { old, next, at, places } = replacement;
      const isSure = sole(
        stale.filter((match) => weightOf(match) === weightOf(best)).map((match) => match.replacement.next),
      );
      const ofStep = tokens.flatMap((_, token) => matchesAt(token, (each) => each.at === at));
      const mended = [best, ...ofStep.filter((match) => goesWith(best, match))];
      const fix = {
        what: `“${old}” to “${next}”`,
        replacements: mended.map((match) => ({ start: match.start, end: match.end, text: match.replacement.next })),
      };
      return [
        {
          kind: splitWords(old).some(isIdentifier) ? "name" : "value",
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
function wouldBreakPath(tree: Tree, { text }: Line, { start, end, replacement: { old, next } }: TermMatch): boolean {
  const [before, after] = [/[\w./-]*$/.exec(text.slice(0, start))?.[0], /^[\w./-]*/.exec(text.slice(end))?.[0]];
  const exists = (words: string): boolean => {
    const path = `${before}${words}${after}`.replace(/^[./]*\/|[./]+$/g, "");
    return path.includes("/") && tree.endingIn(path).length > 0;
  };
  return exists(old) && !exists(next);
}

/**
 * Whether another match of the same step on the line is fixed along with `stale`: it has the same context, and the same edit made it, or
 * the same step made it many times.
 */
function goesWith(stale: TermMatch, { replacement: { places }, context, isTied }: TermMatch): boolean {
  return places.some(({ edit }) => edit === stale.edit)
    ? context.length > 0 || isTied
    : context.length > 0 && places.length > 4;
}

function usages(context: DriftContext): (replacement: TermChange, document: Document) => TermUsage {
  const { history, code, tree, isRecent, lastUse } = context;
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
