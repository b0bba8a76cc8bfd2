import { escapeRegExp } from "@fieldwork/core";
import { type DriftContext, type DriftDetector, eachLineWith, fixOf, type Suspicion } from "../detector.ts";
import { type Document, declares, isInCode, type Line } from "../documents/document.ts";
import { isInAddress } from "../documents/links.ts";
import { areAkin, presentName, proofOfRemoval } from "../history/renames.ts";
import type { Removal } from "../history/step.ts";
import { scriptsIn } from "../tree/manifests.ts";
import { isForContributors, isSample } from "../tree/roles.ts";
import { folderOf, nameOf, type Tree } from "../tree/tree.ts";
import { isIdentifier, partsOf, squashed, type Token, wordTokensOf } from "../words.ts";

/** Files that configure other people's tools, whose keys live on when we stop setting them. */
const FOREIGN =
  /(?:^|\/)\.|(?:^|\/)(?:[\w.-]+\.config\.\w+|tsconfig.*|mkdocs\.yml|pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|Cargo\.toml|Dockerfile.*|docker-compose.*|Makefile)$|\.(?:patch|diff)$/;
const OTHERS_VARIABLE = /^(?:XDG|GITHUB|GH|GIT|AWS|NODE|NPM|HTTPS?|NO|SSL|DOCKER|PYTHON|CARGO|RUST|JAVA|LC|CI|OTEL)_/;
/** A key with a value may be one that we pass to a library. */
const PASSED = /^["']?[\w-]+["']?\s*[:=](?!\s*(?:string|number|boolean|bool|str|int|float|[A-Z]\w*[a-z]\w*[[<;]))/;

/** Names that have left the code since the line was written. */
export const staleNames: DriftDetector = (context) =>
  context.code.isComplete
    ? eachLineWith(context, context.history.removals, (document, line) =>
        wordTokensOf(line.text).flatMap(
          (token) =>
            (token.text.length >= 5 && !token.text.startsWith("--") && removedName(context, document, line, token)) ||
            [],
        ),
      )
    : [];

const API_PAGE = /readme\.md$|(?:^|\/)(?:api|reference|usage|config(?:uration)?|options)(?:\/|\.mdx?$)/i;

/**
 * Long after a removal, a name in a document is more often somebody else's, a made-up one, or that of a part which has
 * moved to another repository. So it has to be plain that ours is meant.
 */
function clearlyMeansOurs(
  document: Document,
  line: Line,
  { text: name, start }: Token,
  removal: Removal,
  next: string | undefined,
  isFileLeft: boolean,
): boolean {
  const before = line.text.slice(0, start);
  const isVariable = /^[A-Z]+_[A-Z_]+$/.test(name);
  if (
    OTHERS_VARIABLE.test(name) ||
    (/\.(?:json|ya?ml|toml)$/.test(removal.file) && !/schema|default/i.test(removal.file))
  )
    return false;
  const isPassed = PASSED.test(removal.text) && !isVariable;
  const isRenamed = next !== undefined && areAkin(name, next);
  if (line.kind === "code") {
    const isReached = isVariable || /\w\.$|\bimport\b/.test(before) || (isRenamed && /^\s*["']?$/.test(before));
    return (
      isReached &&
      isFileLeft &&
      (isRenamed || !isPassed) &&
      (API_PAGE.test(document.path) || isForContributors(document.path))
    );
  }
  if (isRenamed) return true;
  if (isForContributors(document.path)) return !isPassed || partsOf(name).length > 2;
  // It heads an entry of its own, as in a list of options.
  const isDefinedHere = /^[\W\d]*(?:[\w.]+\.)?$/.test(before);
  return (
    isFileLeft &&
    (isDefinedHere || (!isPassed && (API_PAGE.test(document.path) || line.text[start + name.length] === "(")))
  );
}

function isImportedFromElsewhere({ text }: Document, name: string, tree: Tree): boolean {
  const word = escapeRegExp(name);
  const imports = new RegExp(
    `from (\\w+)[\\w.]* import .*\\b${word}\\b|(?<![\\w.])(\\w+_\\w+)\\.(?:\\w+\\.)+${word}\\b|\\b${word}\\b.*(?:from |require\\()["']([\\w@][^"']*)`,
    "g",
  );
  return [...text.matchAll(imports)].some(([, module, qualifier, specifier]) =>
    specifier
      ? [...tree.texts].some(
          ([path, manifest]) => nameOf(path) === "package.json" && scriptsIn(manifest).packages.includes(specifier),
        )
      : ![`${module ?? qualifier}/__init__.py`, `${module ?? qualifier}.py`].some((tail) =>
          tree.endingIn(tail).some((path) => !tree.has(`${path.slice(0, -tail.length)}__init__.py`)),
        ),
  );
}

function removedName(
  { history, code, tree, isRecent, lastUse }: DriftContext,
  document: Document,
  line: Line,
  token: Token,
): Suspicion | undefined {
  const { text: name, start, end } = token;
  const { removal, at = -1 } = history.removals.get(name) ?? {};
  if (!removal || !(isIdentifier(name) || isInCode(line, token)) || isInAddress(line, token)) return undefined;
  if (FOREIGN.test(removal.file) || (isSample(removal.file) && !document.path.startsWith(folderOf(removal.file))))
    return undefined;
  // In prose, a word such as GitHub or JavaScript is a product's name.
  const standsAlone = /^\W*$/.test(line.text.replace(name, "")) && /\bclass\b/.test(removal.text);
  if (!isInCode(line, token) && !standsAlone && /^(?:[A-Z]+[a-z]+){1,2}\d*$/.test(name)) return undefined;
  // A method is gone though a local variable of its name stays.
  const isMethod = line.text[start - 1] === "." && /\bdef /.test(removal.text);
  const uses = isMethod ? [`.${name}`, `def ${name}`, `"${name}"`, `${name}:`, `:${name}`] : [name];
  if (!history.predates(line.text, name, at) || uses.some((use) => code.has(use)) || declares(document, name))
    return undefined;
  const next = presentName(history, name, (each) => code.has(each));
  const isRespelt = next && squashed(next.word) === squashed(name);
  if ((!next || isRespelt) && !code.has(name) && code.hasAnySpelling(name)) return undefined;
  // A name that people go on writing lives on elsewhere, as when a part has become a package of its own.
  if (!next && (lastUse(name) >= at || isImportedFromElsewhere(document, name, tree))) return undefined;
  if (
    !isRecent(at) &&
    !clearlyMeansOurs(document, line, token, removal, next?.word, history.presentPath(removal.file) !== undefined)
  )
    return undefined;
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
    evidence: [proofOfRemoval(removal, next?.edit)],
    fix: fixOf(token, next?.word, `the name of ${next?.word}`),
  };
}
