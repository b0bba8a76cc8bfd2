import { type DriftEvidence, memo } from "@fieldwork/core";
import { distance } from "fastest-levenshtein";
import { type DriftDetector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { declares } from "../documents/document.ts";
import { isInAddress } from "../documents/links.ts";
import { placeIn } from "../tree/code.ts";
import { declaredIn } from "../tree/declarations.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { grouped, isIdentifier, partsOf, sole } from "../words.ts";

/** Only long names are checked, since shorter ones often differ by one letter on purpose. */
const LONG_WORD = /(?<![\w-])\w{12,}(?![\w-])/g;

/** A plural, an acronym, another number or another short word makes another name, and no slip. */
function isSlip(name: string, real: string, isWordOfCode: (word: string) => boolean): boolean {
  const [ours, theirs] = [partsOf(name), partsOf(real)];
  const differing = ours.find((part) => !theirs.includes(part)) ?? "";
  const singular = (word: string): string => word.replace(/\d|s(?![a-z])/gi, "");
  const isAcronym = /[a-z]/.test(name) && name.includes(differing.toUpperCase());
  if (isAcronym || differing.length < 4 || ours.length !== theirs.length || singular(name) === singular(real))
    return false;
  return !isWordOfCode(differing) && !isWordOfCode(differing.replace(/^./, (first) => first.toUpperCase()));
}

/** Names that the code does not have, and that miss one which it declares by a letter. */
export const misspeltNames: DriftDetector = (context) => {
  const { code, tree, history, isChange } = context;
  if (!code.isComplete || (isChange && history.steps.every(({ wrote }) => wrote.length === 0))) return [];
  const meant = new Map<string, { real: string; place: DriftEvidence } | undefined>();
  let byShape: Map<string, string[]> | undefined;

  function meantBy(name: string): { real: string; place: DriftEvidence } | undefined {
    if (code.has(name)) return undefined;
    byShape ??= grouped(
      [...code.words()].flatMap((word) => (word.length > 10 ? [[word[0] + String(word.length), word]] : [])),
    );
    const near = [-1, 0, 1].flatMap((more) => byShape?.get(name[0] + String(name.length + more)) ?? []);
    const real = sole(near.filter((word) => distance(word, name) === 1));
    if (!real || !isSlip(name, real, (word) => code.has(word)) || code.hasAnySpelling(name)) return undefined;
    for (const file of code.filesWith(real).filter((each) => roleOf(each) === "source" && !isSample(each))) {
      const text = tree.texts.get(file) ?? "";
      const line = text.split("\n").find((each) => each.includes(real) && declaredIn(file, each).includes(real));
      if (line) return { real, place: placeIn(file, text, text.indexOf(line)) };
    }
    return undefined;
  }

  return eachLine(context, /\w{12}/, (document, line) =>
    [...line.text.matchAll(LONG_WORD)].flatMap(({ 0: name, index }): Suspicion[] => {
      if (!isIdentifier(name) || (isChange && history.writtenAt(line.text, name) < 0)) return [];
      const span = { start: index, end: index + name.length };
      const { real, place } = memo(meant, name, () => meantBy(name)) ?? {};
      if (!real || !place || isInAddress(line, span) || declares(document, name)) return [];
      const why = `The code has no ${name}, but has ${real}.`;
      const fix = fixOf(span, real, `the spelling of ${real}`);
      return [{ kind: "name", document, line, ...span, why, evidence: [place], fix }];
    }),
  );
};
