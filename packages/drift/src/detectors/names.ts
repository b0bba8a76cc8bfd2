import { memo } from "@fieldwork/core/memo";
import { distance } from "fastest-levenshtein";
import { type Detector, type Evidence, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { type Document, isInCode, type Line } from "../documents/document.ts";
import { presentName } from "../history/renames.ts";
import { placeIn } from "../tree/code.ts";
import { declaredIn } from "../tree/declarations.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { folderOf } from "../tree/tree.ts";
import { grouped, isCompound, isIdentifier, partsOf, sole, squashed, type Token, wordTokensOf } from "../words.ts";

/** Shorter names differ by one letter on purpose. */
const NEAR_MISS_LENGTH = 12;
/** These configure other people's tools, whose keys live on when we stop setting them. */
const FOREIGN =
  /(?:^|\/)\.|(?:^|\/)(?:[\w.-]+\.config\.\w+|tsconfig.*|mkdocs\.yml|pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Cargo\.toml|Dockerfile.*|docker-compose.*|Makefile)$/;

/** A document that declares a name is giving an example of its own. */
function declares({ lines }: Document, name: string): boolean {
  const pattern = new RegExp(
    `\\b(?:const|let|var|def|function|func|fn|class|as|for)\\s+${name}\\b|^\\W*${name}\\s*:?=\\s`,
  );
  return !/^[A-Z\d_]+$/.test(name) && lines.some(({ kind, text }) => kind === "code" && pattern.test(text));
}

/** Names that have left the code since the line was written, or that miss a real one by a letter. */
export const staleNames: Detector = (evidence) => {
  if (!evidence.code.isWhole) return [];
  const nearest = nearMisses(evidence);
  return eachLine(evidence, (document, line) =>
    wordTokensOf(line.text).flatMap((token) => {
      if (token.text.length < 5 || token.text.startsWith("--")) return [];
      return gone(evidence, document, line, token) ?? nearest(document, line, token) ?? [];
    }),
  );
};

const isInAddress = ({ text }: Line, { start }: Token): boolean =>
  /(?::\/\/|\]\((?!#))[^\s)]*$/.test(text.slice(Math.max(start - 300, 0), start));

function gone({ history, code }: Evidence, document: Document, line: Line, token: Token): Suspicion | undefined {
  const { text: name, start, end } = token;
  const { removal, at = -1 } = history.removalOf(name) ?? {};
  if (!removal || !(isIdentifier(name) || isInCode(line, token)) || isInAddress(line, token)) return undefined;
  if (FOREIGN.test(removal.file) || (isSample(removal.file) && !document.path.startsWith(folderOf(removal.file))))
    return undefined;
  // In prose, a word such as GitHub or JavaScript is a product's name.
  if (line.kind !== "code" && !isInCode(line, token) && /^[A-Z][a-z]+[A-Z][a-z]+$|^[A-Z]+[a-z]+$/.test(name))
    return undefined;
  if (!history.predates(line.text, name, at) || code.has(name) || declares(document, name)) return undefined;
  const next = presentName(history, name, (each) => code.has(each));
  const isRespelt = next && squashed(next.word) === squashed(name);
  if ((!next || isRespelt) && code.hasAnySpelling(name)) return undefined;
  return {
    kind: "name",
    document,
    line,
    start,
    end,
    at,
    why: next
      ? `${name} is now ${next.word}.`
      : `${name} was removed from ${removal.file}, and is nowhere in the code.`,
    evidence: [
      next
        ? { file: next.edit.file, line: next.edit.line, quote: next.edit.after }
        : { file: removal.file, line: removal.line, quote: removal.text },
    ],
    fix: fixOf(token, next?.word, `the name of ${next?.word}`),
  };
}

function nearMisses(evidence: Evidence): (document: Document, line: Line, token: Token) => Suspicion | undefined {
  const { code, tree, history } = evidence;
  const meant = new Map<string, (Suspicion["evidence"][number] & { name: string }) | undefined>();
  let byLength: Map<number, string[]> | undefined;

  function realNameFor(name: string): ReturnType<typeof meant.get> {
    if (code.has(name) || code.hasAnySpelling(name)) return undefined;
    byLength ??= grouped(
      [...code.words()].filter((word) => word.length >= NEAR_MISS_LENGTH - 1).map((word) => [word.length, word]),
    );
    const near = [-1, 0, 1]
      .flatMap((more) => byLength?.get(name.length + more) ?? [])
      .filter((word) => word[0] === name[0] && distance(word, name) === 1);
    const real = sole(near);
    const [ours, theirs] = [partsOf(name), partsOf(real ?? "")];
    const differing = ours.find((part) => !theirs.includes(part)) ?? "";
    // A plural, another number or another short word is another name.
    if (
      !real ||
      differing.length < 4 ||
      name.replace(/\d|s(?![a-z])/gi, "") === real.replace(/\d|s(?![a-z])/gi, "") ||
      ours.length !== theirs.length
    )
      return undefined;
    if (code.has(differing) || code.has(differing.replace(/^./, (first) => first.toUpperCase()))) return undefined;
    for (const file of code.filesWith(real).filter((each) => roleOf(each) === "source" && !isSample(each))) {
      const text = tree.texts.get(file) ?? "";
      const line = text.split("\n").find((each) => each.includes(real) && declaredIn(file, each).includes(real));
      if (line) return { name: real, ...placeIn(file, text, text.indexOf(line)) };
    }
    return undefined;
  }

  return (document, line, token) => {
    const { text: name, start, end } = token;
    if (name.length < NEAR_MISS_LENGTH || !isIdentifier(name) || name.includes("-") || !isCompound(name))
      return undefined;
    if (evidence.isChange && history.writtenAt(line.text, name) < 0) return undefined;
    const real = memo(meant, name, () => realNameFor(name));
    if (!real || isInAddress(line, token) || declares(document, name)) return undefined;
    const { name: word, ...place } = real;
    return {
      kind: "name",
      document,
      line,
      start,
      end,
      why: `The code has no ${name}, but has ${word}.`,
      evidence: [place],
      fix: fixOf(token, word, `the spelling of ${word}`),
    };
  };
}
