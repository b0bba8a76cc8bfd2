import { type Detector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { isInCode } from "../documents/document.ts";
import type { Dated } from "../history/history.ts";
import type { Edit } from "../history/step.ts";
import { placeIn } from "../tree/code.ts";
import { isManifest } from "../tree/manifests.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { escaped, grouped, isFiller, partsOf, squashed, wordTokensOf } from "../words.ts";

const LITERAL = /(?:"[^"\s]{1,40}"|'[^'\s]{1,40}'|(?<![\w.])\d[\d._]*(?![\w])|\b(?:[tT]rue|[fF]alse)\b)/.source;
/** A key, perhaps a type or a call that only passes the value on, and a literal. */
const SETTING = new RegExp(
  `(?<![\\w-])["']?((?:--)?[A-Za-z_][\\w-]*)["']?(?:\\s*:\\s*[\\w[\\]|<>& ]+?)?\\s*(?::?=|:|\\|\\||\\?\\?|,(?=.*default)[^=]*default\\w*\\s*[=:(])\\s*(${LITERAL})(?!\\s*[*+/])`,
  "g",
);
/** Parts of a name that say only that it is a setting. */
const GENERIC = /^(?:default|defaults|value|config|option|opts?|num|ms|secs?|seconds)$/;

interface Change {
  key: string;
  old: string;
  edit: Edit;
}

const unquoted = (literal: string): string => literal.replace(/^["']|["']$/g, "").replace(/(?<=\d)_(?=\d)/g, "");
const settingsIn = (text: string): [key: string, value: string][] =>
  [...text.matchAll(SETTING)].map(([, key = "", value = ""]) => [key, unquoted(value)]);

function changesIn(edit: Edit): Change[] {
  if (roleOf(edit.file) !== "source" || isSample(edit.file) || isManifest(edit.file) || /(?:^|\/)\./.test(edit.file))
    return [];
  if (
    !edit.swaps.some(([start, end]) => /\d|true|false|["']/i.test(edit.before.slice(Math.max(start - 1, 0), end + 1)))
  )
    return [];
  const after = new Map(settingsIn(edit.after));
  return settingsIn(edit.before).flatMap(([key, old]) =>
    after.has(key) && after.get(key) !== old ? { key, old, edit } : [],
  );
}

/** A constant or a default whose value changed in the code, in a line that names it and still gives the old value. */
export const staleSettings: Detector = (evidence) => {
  const { history, tree, isRecent } = evidence;
  const byValue = grouped(
    history.steps.flatMap(({ edits }, at) =>
      edits.flatMap(changesIn).map((change): [string, Dated<Change>] => [change.old.toLowerCase(), { ...change, at }]),
    ),
  );
  if (byValue.size === 0) return [];

  return eachLine(evidence, (document, line) =>
    wordTokensOf(line.text).flatMap((token): Suspicion[] => {
      const changes = byValue.get(token.text.toLowerCase());
      if (!changes) return [];
      const saysDefault =
        /\bdefault/i.test(line.text) || (line.text.startsWith("|") && /^\|.*\bdefault/im.test(document.text));
      // A line of code shows a value that the reader might choose, unless it says otherwise.
      if (line.kind !== "text" && !saysDefault) return [];
      const subject =
        saysDefault && line.section && line.number - line.section.line < 8
          ? `${line.section.title} ${line.text}`
          : line.text;
      const names = wordTokensOf(subject).map(({ text }) => squashed(text));
      const parts = partsOf(subject).map((part) => part.replace(/s$/, ""));
      const isPlain = !/\d/.test(token.text) || token.text.length < 2;
      for (const { key, old, edit, at } of changes.toReversed()) {
        const wanted = partsOf(key).filter((part) => !GENERIC.test(part) && !isFiller(part));
        const isNamed = names.includes(squashed(key)) || (names.includes(wanted.join("")) && wanted.length > 0);
        const isDescribed = wanted.length > 0 && wanted.every((part) => parts.includes(part.replace(/s$/, "")));
        const strength =
          Number(isNamed) +
          Number(wanted.length > 1) +
          Number(saysDefault) +
          Number(isRecent(at)) +
          Number(/^[A-Z_]+$|default/i.test(key) && /^[A-Z_]+$|default|DEFAULT/.test(key)) -
          Number(isPlain);
        // A file of settings holds what this project chose, which need not be anybody's default.
        const isChoice = /\.(?:ya?ml|json|toml|ini)$/.test(edit.file) && !isRecent(at);
        if (
          isChoice ||
          !isDescribed ||
          strength < 3 ||
          (isPlain && !saysDefault && !isNamed) ||
          (!/\d/.test(old) && !isInCode(line, token))
        )
          continue;
        const file = history.presentPath(edit.file);
        const text = (file && tree.texts.get(file)) ?? "";
        const now = [...text.matchAll(new RegExp(`^.*(?<![\\w-])${escaped(key)}(?![\\w-]).*`, "gm"))].flatMap(
          ({ 0: quote, index }) => settingsIn(quote).flatMap(([name, value]) => (name === key ? { value, index } : [])),
        );
        const [first] = now;
        if (!file || !first || now.some(({ value }) => value !== first.value) || first.value === old) continue;
        if (
          wordTokensOf(line.text).some((other) => other.text.toLowerCase() === first.value.toLowerCase()) ||
          !history.predates(line.text, token.text, at)
        )
          continue;
        const isOnlyOne = wordTokensOf(line.text).filter((other) => other.text === token.text).length === 1;
        const keepsForm = /^(?:true|false)$/i.test(old) === /^(?:true|false)$/i.test(first.value);
        return [
          {
            kind: "value",
            document,
            line,
            start: token.start,
            end: token.end,
            at,
            why: `${key} is now ${first.value}, not ${old}.`,
            evidence: [placeIn(file, text, first.index)],
            fix: fixOf(token, isOnlyOne && keepsForm ? first.value : undefined, `the value of ${key}`),
          },
        ];
      }
      return [];
    }),
  );
};
