import { type DriftEvidence, secretsIn } from "@fieldwork/core";
import { grouped, splitWords, squashed } from "../words.ts";
import { isManifest, requirementIn } from "./manifests.ts";
import { isSample, roleOf } from "./roles.ts";
import { holdsSettings, settingsIn } from "./settings.ts";
import type { Tree } from "./tree.ts";

type CodeLine = Required<DriftEvidence>;

/** A name that is set in more places than this has no one value. */
const MOST_PLACES = 2;
const MOST_LINES = 4;
const LONGEST_LINE = 200;
/** These lines go to a model, and a credential must not. */
const CREDENTIAL =
  /(?:key|token|secret|pass|pwd|credential|auth).*["'`]|(?:secret|password|pass|pwd|pin) *[:=]|:\/\/[^/\s]*@/i;
/** A comment, markup, a test of a value, and a change of some object's property set no default. */
const NO_DEFAULT = /^(?:\/\/|\/?\*|#|<|if\b|return\b|(?!self\.|this\.)\w+(?:\.\w+)+ =)/;

function namesIn(file: string, quote: string): string[] {
  if (quote.length > LONGEST_LINE || CREDENTIAL.test(quote) || NO_DEFAULT.test(quote)) return [];
  if (!isManifest(file))
    return settingsIn(quote)
      .slice(0, 1)
      .filter(([key]) => !/[({[]/.test(quote.split(key, 1)[0] ?? "") || key.startsWith("--"))
      .flatMap(([key]) => squashed(key).replace(/^default/, "") || [])
      .map((name) => `setting ${name}`);
  const [required, script] = [requirementIn(file, quote)?.name, /^"([\w:.-]+)": "/.exec(quote)?.[1]];
  return required ? [`version ${squashed(required)}`] : script ? [`script ${script}`] : [];
}

/** Finds the lines that give a value to what some markdown names: a setting in a code span, a version, or a script. */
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
    const all = (pattern: RegExp): string[] => markdown.match(pattern) ?? [];
    const spans = all(/`[^`\n]{1,80}`/g).filter((span) => !span.includes("/"));
    const names = [
      ...spans.flatMap((span) => `setting ${squashed(splitWords(span).at(-1) ?? "")}`),
      ...all(/\b[a-z][\w-]{0,40}?(?=(?:\.?js)?[`\s>=]{1,5}(?:version )?v?\d)/gi).map(
        (name) => `version ${squashed(name)}`,
      ),
      ...all(/(?<=\b(?:npm|pnpm|yarn) (?:run )?)[\w:.-]*\w/g).map((name) => `script ${name}`),
    ];
    const lines = names.map((name) => places.get(name) ?? []).filter(({ length }) => length <= MOST_PLACES);
    return [...new Set(lines.flat())].filter(({ quote }) => secretsIn(quote).length === 0).slice(0, MOST_LINES);
  };
}
