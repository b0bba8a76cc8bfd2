import { memo } from "@fieldwork/core/memo";
import { distance } from "fastest-levenshtein";
import { type Detector, type Evidence, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { type Document, declares, isInCode, type Line } from "../documents/document.ts";
import { isInAddress } from "../documents/links.ts";
import { areAkin, presentName } from "../history/renames.ts";
import { placeIn } from "../tree/code.ts";
import { declaredIn } from "../tree/declarations.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { folderOf } from "../tree/tree.ts";
import { grouped, isCompound, isIdentifier, partsOf, sole, squashed, type Token, wordTokensOf } from "../words.ts";

/** Shorter names differ by one letter on purpose. */
const NEAR_MISS_LENGTH = 12;
/** These configure other people's tools, whose keys live on when we stop setting them. */
const FOREIGN =
  /(?:^|\/)\.|(?:^|\/)(?:[\w.-]+\.config\.\w+|tsconfig.*|mkdocs\.yml|pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Cargo\.toml|Dockerfile.*|docker-compose.*|Makefile)$|\.(?:patch|diff)$/;
/** A key with a value may be one that we pass to a library. */
const PASSED = /^["']?[\w-]+["']?\s*[:=](?!\s*(?:string|number|boolean|bool|str|int|float|[A-Z]\w*[a-z]\w*[[<;]))/;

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

/** Examples are full of made-up names and other people's, which one of ours may once have matched by chance. */
function standsAsOurs(
  line: Line,
  { text: name, start }: Token,
  declaration: string,
  next: string | undefined,
): boolean {
  const before = line.text.slice(0, start);
  if (/^[A-Z]+_[A-Z_]+$/.test(name) || (next && areAkin(name, next))) return true;
  if (line.kind === "code") return /\w\.$/.test(before) && (next !== undefined || !PASSED.test(declaration));
  return !PASSED.test(declaration) || /^[\W\d]*(?:[\w.]+\.)?$/.test(before);
}

function gone(
  { history, code, isRecent }: Evidence,
  document: Document,
  line: Line,
  token: Token,
): Suspicion | undefined {
  const { text: name, start, end } = token;
  const { removal, at = -1 } = history.removalOf(name) ?? {};
  if (!removal || !(isIdentifier(name) || isInCode(line, token)) || isInAddress(line, token)) return undefined;
  if (FOREIGN.test(removal.file) || (isSample(removal.file) && !document.path.startsWith(folderOf(removal.file))))
    return undefined;
  // In prose, a word such as GitHub or JavaScript is a product's name.
  const standsAlone = /^\W*$/.test(line.text.replace(name, "")) && /\bclass\b/.test(removal.text);
  if (!isInCode(line, token) && !standsAlone && /^[A-Z][a-z]+[A-Z][a-z]+$|^[A-Z]+[a-z]+$/.test(name)) return undefined;
  if (!history.predates(line.text, name, at) || code.has(name) || declares(document, name)) return undefined;
  const next = presentName(history, name, (each) => code.has(each));
  const isRespelt = next && squashed(next.word) === squashed(name);
  if ((!next || isRespelt) && code.hasAnySpelling(name)) return undefined;
  if (!isRecent(at) && !standsAsOurs(line, token, removal.text, next?.word)) return undefined;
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
