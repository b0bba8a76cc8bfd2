import type { DriftEvidence } from "@fieldwork/core";
import { grouped, splitWords, squashed } from "../words.ts";
import { isManifest, requirementIn } from "./manifests.ts";
import { isSample, roleOf } from "./roles.ts";
import { holdsSettings, settingsIn } from "./settings.ts";
import type { Tree } from "./tree.ts";

type CodeLine = Required<DriftEvidence>;

/** A name that is set in more places than this has no one value. */
const MOST_PLACES = 3;
const MOST_LINES = 4;
const LONGEST_LINE = 200;
/** These lines go to a model, and a credential must not. */
const CREDENTIAL = /(?:key|token|secret|passw\w*|credentials?|auth)\w*["']?\s*[:=]+\s*["']/i;

/** The names that a line gives a value. A version counts wherever prose has its name, and a setting only in a code span. */
function namesIn(file: string, quote: string): string[] {
  if (quote.length > LONGEST_LINE || CREDENTIAL.test(quote)) return [];
  if (!isManifest(file)) return settingsIn(quote).map(([key]) => `code ${squashed(key).replace(/^default/, "")}`);
  const required = requirementIn(file, quote);
  const name = required?.name ?? /^"([\w:.-]+)": "/.exec(quote)?.[1];
  return name === undefined ? [] : [`${required?.isFloor ? "prose" : "code"} ${squashed(name)}`];
}

/** Finds the lines of the source and the manifests that give a value to what some markdown names. */
export function namedLinesIn({ texts }: Tree): (markdown: string) => CodeLine[] {
  const places = grouped(
    [...texts]
      .filter(([file]) => holdsSettings(file) || (isManifest(file) && roleOf(file) !== "test" && !isSample(file)))
      .flatMap(([file, text]) =>
        text.split("\n").flatMap((written, at) => {
          const quote = written.trim();
          return namesIn(file, quote).map((name): [string, CodeLine] => [name, { file, line: at + 1, quote }]);
        }),
      ),
  );
  return (markdown) => {
    const spans = (markdown.match(/`[^`\n]{1,80}`/g) ?? []).flatMap((span) => [span, ...splitWords(span)]);
    const versioned = markdown.match(/\b[a-z]+(?=(?:\.?js)?\W{1,4}(?:version )?v?\d)/gi) ?? [];
    const names = [
      ...spans.map((name) => `code ${squashed(name)}`),
      ...versioned.map((name) => `prose ${squashed(name)}`),
    ];
    const lines = names.map((name) => places.get(name) ?? []).filter(({ length }) => length <= MOST_PLACES);
    return [...new Set(lines.flat())].slice(0, MOST_LINES);
  };
}
