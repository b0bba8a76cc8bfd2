import { escapeRegExp, memo } from "@fieldwork/core";
import { type DriftContext, type DriftDetector, eachLineWith, fixOf, type Suspicion } from "../detector.ts";
import { codeIn, type Document, isInCode, type Line, wordsIn } from "../documents/document.ts";
import type { Dated } from "../history/history.ts";
import type { ChangedSetting } from "../history/step.ts";
import { placeIn } from "../tree/code.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { settingsIn } from "../tree/settings.ts";
import { foldersAround } from "../tree/tree.ts";
import { grouped, isFiller, partsOf, splitWords, squashed, type Token, wordTokensOf } from "../words.ts";

/** Parts of a name that say only that it is a setting, or in which unit. */
const GENERIC = /^(?:defaults?|value|config|option|opts?|num|ms|secs?|seconds)$/;
/** How far below its heading a line that gives a default may leave the setting's name to that heading. */
const UNDER_HEADING = 8;

const singular = (word: string): string => word.replace(/s$/, "");
const isTruth = (value: string): boolean => /^(?:true|false)$/i.test(value);

/** A name is paraphrased in one phrase. In a long line, its words may each turn up by chance. */
function standTogether(parts: readonly string[], text: string): boolean {
  const said = partsOf(text)
    .filter((word) => !isFiller(word))
    .map(singular);
  return said.some((_, at) => parts.every((part) => said.slice(at, at + parts.length + 2).includes(singular(part))));
}

/** A constant or a default whose value changed in the code, in a line that names it and still gives the old value. */
export const staleSettings: DriftDetector = (context) => {
  const tellingParts = (key: string): string[] => partsOf(key).filter((part) => !GENERIC.test(part) && !isFiller(part));
  const changes = context.history.dated(({ settings }) =>
    settings.map((change) => ({ ...change, parts: tellingParts(change.key) })),
  );
  const byValue = grouped(
    changes
      .reverse()
      .filter(({ parts, key, old }) => parts.length > 0 && parts.join() !== "version" && key !== old)
      .flatMap((change) =>
        [...new Set([change.old, isTruth(change.old) ? change.old.toLowerCase() : change.old])].map(
          (value) => [value, change] as const,
        ),
      ),
  );

  const hasColumn = new Map<Document, boolean>();

  return eachLineWith(context, byValue, (document, line) => {
    const saysDefault =
      /\bdefault/i.test(line.text) ||
      (line.text.startsWith("|") && memo(hasColumn, document, () => /^\|.*\bdefault/im.test(document.text)));
    // A line of code shows a value that the reader might choose, unless it says otherwise.
    if (line.kind !== "text" && !saysDefault) return [];
    const isUnderHeading = saysDefault && line.section && line.number - line.section.line < UNDER_HEADING;
    const subject = isUnderHeading ? `${line.section?.title} ${line.text}` : line.text;
    const said = new Set(partsOf(subject).map(singular));
    return wordTokensOf(line.text).flatMap((token) => {
      const isItemNumber = /^\W*$/.test(line.text.slice(0, token.start)) && /^[.)] /.test(line.text.slice(token.end));
      if (isItemNumber) return [];
      for (const change of byValue.get(token.text) ?? []) {
        const { key, parts, old, file, at } = change;
        if (!parts.every((part) => said.has(singular(part))) || (!/\d/.test(old) && !isInCode(line, token))) continue;
        const isNamed = splitWords(subject).some(
          (word) => squashed(word) === squashed(key) || squashed(word) === parts.join(""),
        );
        if (!isNamed && !standTogether(parts, subject)) continue;
        const isCommon = !/\d/.test(old) || old.length < 2;
        const signs = [
          isNamed,
          parts.length > 1,
          saysDefault,
          context.isRecent(at),
          /^[A-Z_]+$|[dD]efault/.test(key),
        ].filter(Boolean).length;
        // A file of settings holds what this project chose, which need not be anybody's default.
        const isChoice = /\.(?:ya?ml|json|toml|ini)$/.test(file) && !context.isRecent(at);
        // A plain word and a single digit meet in many sentences.
        const isInProse =
          !(line.section?.title ?? "").includes(key) &&
          !codeIn(line).some(({ start, end }) => line.text.slice(start, end).includes(key));
        if (/^[a-z]+$/.test(key) && /^\d$/.test(old) && isInProse) continue;
        const isMeant =
          (isNamed && saysDefault && line.kind === "text" && (/\d/.test(old) || parts.length > 1)) ||
          signs >= (isCommon ? 4 : 3);
        const suspicion = !isChoice && isMeant && outdated(context, document, line, token, change);
        if (suspicion) return suspicion;
      }
      return [];
    });
  });
};

/** Compares the line with the value that the setting has today, if that is one value. */
function outdated(
  { history, tree, code, isRecent }: DriftContext,
  document: Document,
  line: Line,
  token: Token,
  { key, old, file: then, at }: Dated<ChangedSetting>,
): Suspicion | undefined {
  const file = history.presentPath(then) ?? "";
  const text = tree.texts.get(file) ?? "";
  const values = [...text.matchAll(new RegExp(`^.*(?<![\\w-])${escapeRegExp(key)}(?![\\w-]).*`, "gm"))].flatMap(
    ({ 0: source, index }) => settingsIn(source).flatMap(([name, value]) => (name === key ? { value, index } : [])),
  );
  const [now] = values;
  if (!now || now.value === old || values.some(({ value }) => value !== now.value)) return undefined;
  // The line may be about another place that still sets the old value.
  const nearness = (path: string): number =>
    foldersAround(path).filter((folder) => document.path.startsWith(`${folder}/`)).length;
  const isRival = (path: string): boolean =>
    (isRecent(at) ? roleOf(path) === "source" : true) && nearness(path) >= nearness(file);
  if (
    code.filesWith(`${key} = ${old}`).some(isRival) ||
    code.filesWith(`${key}: ${old}`).some((path) => roleOf(path) === "source" && !isSample(path) && isRival(path))
  )
    return undefined;
  const words = wordsIn(line).map((word) => word.toLowerCase());
  if (words.includes(now.value.toLowerCase()) || !history.predates(line.text, token.text, at)) return undefined;
  const isSure =
    words.filter((word) => word === token.text.toLowerCase()).length === 1 && isTruth(old) === isTruth(now.value);
  return {
    kind: "value",
    isProven: true,
    document,
    line,
    start: token.start,
    end: token.end,
    at,
    why: `${key} is now ${now.value}, not ${old}.`,
    evidence: [placeIn(file, text, now.index)],
    fix: fixOf(
      token,
      isSure ? (token.text === old ? now.value : now.value.toLowerCase()) : undefined,
      `the value of ${key}`,
    ),
  };
}
