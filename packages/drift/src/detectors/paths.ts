import { type Detector, type Evidence, fixOf, type Suspicion } from "../detector.ts";
import { codeIn, type Document, type Line } from "../documents/document.ts";
import { sentenceAround } from "../documents/past.ts";
import { drawnPathsIn } from "../documents/trees.ts";
import type { Fate } from "../history/history.ts";
import { folderOf, foldersAround, joined, nameOf } from "../tree/tree.ts";
import { isCompound, type Span } from "../words.ts";

interface Mention extends Span {
  line: Line;
  /** In a drawn tree, the span is only the last part of this. */
  path: string;
  isDrawn?: boolean;
}

const PATH = /(?<=^|[\s"'=(@]|\$\{?\w+\}?\/)(?:\.{1,2}\/)*[\w.][\w.-]*(?:\/[\w.-]+)*\/?(?=$|[\s"'),;]|:\d)/g;
const EXTENSION = /\w\.[a-zA-Z]\w{0,5}$/;
const SHELLS = /^(?:|sh|bash|zsh|shell|console|text|txt|plaintext|powershell|pwsh|shell-session|shellsession|fish)$/;
const MADE_UP = /path\/to|\b(?:foo|bar|baz|xxx+|your|my|new|some|example|sample|name)(?:\b|_|[A-Z])|X{2}|N{3}|YY/i;
/** The sentence is about a file that the reader has, or will make. */
const SUPPOSING =
  /\b(?:creat|add|generat|writ|sav|output|produc|renam|nam(?:e|ing)|call|cop(?:y|ie)|put|plac|mov|mak)(?:e|es|s|ed|d|ing|ten|led)?\b|\b(?:e\.g|for example|for instance|such as|like|example|if|suppose|assum\w+|say|your|new|not|no|never|avoid|optional|would|will|should|could|may|might|default)\b|n't/i;
/** A path that never existed is held against a document only if this share of its other paths do. */
const MOSTLY = 0.7;

function mentionsIn(document: Document): Mention[] {
  const drawn = drawnPathsIn(document);
  const drawnBlocks = new Set(drawn.map(({ line }) => line.block));
  const typed = document.lines.flatMap((line) => {
    if (
      line.kind === "hidden" ||
      (line.kind === "code" && (drawnBlocks.has(line.block) || !SHELLS.test(line.language ?? "")))
    )
      return [];
    return codeIn(line).flatMap(({ start, end }) =>
      [...line.text.slice(start, end).matchAll(PATH)].flatMap(({ 0: path, index }) =>
        path.includes("/") || EXTENSION.test(path)
          ? { line, path, start: start + index, end: start + index + path.length }
          : [],
      ),
    );
  });
  return [...drawn.map((mention) => ({ ...mention, isDrawn: true })), ...typed];
}

const tailOf = (path: string): string => path.replace(/^(?:\.{1,2}\/)+|\/$/g, "");

/** Paths in code spans, commands and drawn trees that have moved or gone. */
export const stalePaths: Detector = (evidence) =>
  evidence.documents.flatMap((document) => {
    const mentions = mentionsIn(document).filter(({ path }) => /\w/.test(path));
    const exists = ({ path }: Mention): boolean => evidence.tree.endingIn(tailOf(path)).length > 0;
    const files = new Map(
      mentions.filter(({ path }) => tailOf(path).includes("/")).map((each) => [each.path, exists(each)]),
    );
    const real = [...files.values()].filter(Boolean).length;
    const isAboutUs = real >= MOSTLY * (files.size - 1);
    return mentions.flatMap((mention) => {
      const fate = fateOf(evidence, document, mention, exists(mention));
      if (fate) return gone(evidence, document, mention, fate, isAboutUs);
      return isAboutUs && !exists(mention) ? neverThere(evidence, document, mention, real) : [];
    });
  });

function fateOf(
  { tree, history }: Evidence,
  document: Document,
  { path, isDrawn }: Mention,
  hasNamesake: boolean,
): Fate | undefined {
  const tail = tailOf(path);
  const meant = foldersAround(document.path).map((folder) => joined(folder, path));
  if (meant.some((each) => tree.has(each))) return undefined;
  const [exact] = meant.flatMap((each) => history.fateOf(each) ?? []);
  // People shorten paths, so one that has only moved deeper still names its file. A command or a drawing has to be exact.
  if (hasNamesake)
    return exact && tail.includes("/") && (isDrawn || path.startsWith("./") || exact.now?.endsWith(tail))
      ? exact
      : undefined;
  return exact ?? history.fatesEndingIn(tail)[0];
}

function gone(
  { tree, history, code }: Evidence,
  document: Document,
  mention: Mention,
  fate: Fate,
  isAboutUs: boolean,
): Suspicion[] {
  const { line, path, start, end } = mention;
  const tail = tailOf(path);
  const isWhole = foldersAround(document.path).some((folder) => joined(folder, path) === fate.path);
  const isBare = !tail.includes("/");
  if (tree.hides(fate.path) || tree.hides(tail) || !history.predates(line.text, line.text.slice(start, end), fate.at))
    return [];
  // The name of a file that we once had is also that of the reader's own, or of one that the code makes.
  if (code.has(tail) && !fate.now?.endsWith(tail)) return [];
  if (
    !isWhole &&
    (/(?:^|\/)(?:tests?|examples?|fixtures|templates?|samples?|demos?)\//.test(fate.path.slice(0, -tail.length)) ||
      !isAboutUs)
  )
    return [];
  const isTelling = isBare ? isCompound(tail.replace(/\.\w+$/, "")) || (isWhole && fate.now !== undefined) : true;
  if (!isTelling || ((isBare || !isAboutUs) && SUPPOSING.test(sentenceAround(document, line, mention)) && !fate.now))
    return [];

  const root = fate.path.slice(0, -tail.length);
  const respelt =
    fate.now &&
    (isBare && !isWhole
      ? nameOf(fate.now)
      : fate.now.startsWith(root)
        ? fate.now.slice(root.length)
        : path.startsWith("../")
          ? undefined
          : fate.now);
  const staysInPlace = fate.now?.startsWith(
    fate.path.slice(0, fate.path.length - tailOf(line.text.slice(start, end)).length),
  );
  const text = mention.isDrawn
    ? staysInPlace
      ? fate.now
          ?.slice(fate.path.length - tailOf(line.text.slice(start, end)).length)
          .concat(path.endsWith("/") ? "/" : "")
      : undefined
    : respelt && path.replace(tail, () => respelt);
  const why = `${fate.path} ${fate.now ? `has moved to ${fate.now}` : "was deleted"}.`;
  return [
    {
      kind: "path",
      document,
      line,
      start,
      end,
      why,
      at: fate.at,
      evidence: [{ file: fate.now ?? fate.path }],
      fix: fixOf(mention, text, `the path of ${nameOf(fate.now ?? "")}`),
    },
  ];
}

function neverThere({ tree, code }: Evidence, document: Document, mention: Mention, real: number): Suspicion[] {
  const { line, path, start, end } = mention;
  const [first = "", ...rest] = tailOf(path).split("/");
  const home = [folderOf(document.path), ""].find((folder) => tree.folders.has(joined(folder, first)));
  if (
    home === undefined ||
    rest.length === 0 ||
    mention.isDrawn ||
    !EXTENSION.test(path) ||
    path.startsWith("../") ||
    MADE_UP.test(path)
  )
    return [];
  const meant = joined(home, path);
  const isRun = /\b(?:node|bun|deno|tsx|python3?|ruby|bash|sh)(?: run)? $/.test(line.text.slice(0, start));
  const isListed = /^\s*(?:[-*|]\s*)\**`$/.test(line.text.slice(0, start)) && real >= 1;
  if (!(isRun && line.kind === "text") && !isListed && (real < 3 || line.kind === "code")) return [];
  if (!isRun && SUPPOSING.test(`${line.section?.title} ${sentenceAround(document, line, mention)}`)) return [];
  if (tree.hides(meant) || code.has(nameOf(path)) || tree.endingIn(nameOf(path)).length > 0) return [];
  return [{ kind: "path", document, line, start, end, why: `There is no ${meant}.`, evidence: [{ file: meant }] }];
}
