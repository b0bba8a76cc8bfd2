import { type DriftContext, type DriftDetector, fixOf, type Suspicion } from "../detector.ts";
import { codeIn, type Document, type Line } from "../documents/document.ts";
import { drawingsIn } from "../documents/folder-drawings.ts";
import { sentenceAround } from "../documents/tense.ts";
import { goneInWords, type LostPath } from "../history/history.ts";
import { isSpecimen, isVendored } from "../tree/roles.ts";
import { sitesOf } from "../tree/sites.ts";
import { folderOf, foldersAround, joined, nameOf, tailOf } from "../tree/tree.ts";
import { isCompound, type Span } from "../words.ts";

interface Mention extends Span {
  document: Document;
  line: Line;
  path: string;
}

const PATH = /(?<=^|[\s"'=(@]|\$\{?\w+\}?\/)(?:\.{1,2}\/)*\/?[\w.][\w.-]*(?:\/[\w.-]+)*\/?(?=$|[\s"'),;]|:\d)/g;
const EXTENSION = /\w\.[a-zA-Z]\w{0,5}$/;
const SHELLS = /^(?:|sh|bash|zsh|shell|console|text|txt|plaintext|powershell|pwsh|shell-session|shellsession|fish)$/;
const MADE_UP =
  /path\/to|(?:\b|_)(?:foo|bar|baz|xxx+|your|my|new|some|example|sample|name|specific)(?:\b|_|[A-Z])|X[X.]|N{3}|YY/i;
/** The sentence is about a file that the reader has, or will make. */
const SUPPOSING =
  /\b(?:creat|add|generat|writ|sav|output|produc|renam|nam|call|cop[yi]|put|plac|mov|mak)(?:e|es|s|ed|d|ing|ten|led)?\b|\b(?:e\.g|for instance|such as|like|examples?|if|suppose|assum\w+|say|your|new|not|no|never|avoid|optional|would|will|should|could|may|might|default|repo|repository)\b|n't/i;
const READERS_OWN = /\byour (?:own )?(?:project|app(?:lication)?|repo(?:sitory)?|site|package)\b/i;
const MAKING = /\b(?:creat(?:e|es|ing)|generat(?:e|es|ed)|sav(?:e|es|ed)|writ(?:es|ten)) /i;
/** A text is about this repository, and not the reader's, if this share of its paths exist here. */
const MOSTLY = 0.6;

/** `respelt` is the mention as it should now be written, if that is known. */
function lostPathSuspicion(mention: Mention, lost: LostPath, respelt: string | undefined): Suspicion {
  const { path, now, at } = lost;
  const why = now ? `${path} has moved to ${now}.` : goneInWords(lost);
  const fix = fixOf(mention, respelt, `the path of ${nameOf(now ?? "")}`);
  return { ...mention, kind: "path", why, at, isProven: now !== undefined, evidence: [{ file: now ?? path }], fix };
}

function mentionsIn(document: Document, drawn: ReadonlySet<number | undefined>): Mention[] {
  return document.lines.flatMap((line) => {
    if (
      line.kind === "hidden" ||
      (line.kind === "code" && (drawn.has(line.block) || !SHELLS.test(line.language ?? "")))
    )
      return [];
    return codeIn(line).flatMap(({ start, end }) =>
      [...line.text.slice(start, end).matchAll(PATH)].flatMap(({ 0: path, index }) => {
        // A path alone on a line of code is more likely a program's output than a command.
        const isOutput = line.kind === "code" && line.text.trim() === path && !path.startsWith("./");
        const isPath =
          /\w/.test(path) &&
          (path.startsWith("/")
            ? EXTENSION.test(path) && tailOf(path).includes("/")
            : path.includes("/") || EXTENSION.test(path));
        return isPath && !isOutput
          ? { document, line, path, start: start + index, end: start + index + path.length }
          : [];
      }),
    );
  });
}

/** Paths in code spans, commands and drawn trees that have moved or gone. */
export const stalePaths: DriftDetector = (context) => {
  const siteOf = sitesOf(context.tree);
  return context.documents.flatMap((document) => {
    if (isSpecimen(document.path) || !document.lines.some(({ text }) => context.mayAffect(document.path, text)))
      return [];
    const drawings = drawingsIn(document);
    const mentions = mentionsIn(document, new Set(drawings.map(([first]) => first?.line.block)));
    const exists = (path: string): boolean => context.tree.endingIn(tailOf(path)).length > 0;
    const paths = [...new Set(mentions.map(({ path }) => path))].filter((path) => tailOf(path).includes("/"));
    const real = paths.filter(exists).length;
    const wereReal = paths.filter(
      (path) => exists(path) || context.history.lostEndingIn(tailOf(path)).length > 0,
    ).length;
    // A published manual speaks of the reader's files, unless it clearly speaks of ours.
    const isManual =
      siteOf(document.path) !== undefined && !/contribut|develop|architect|internal/i.test(document.path);
    const isAboutUs = wereReal >= MOSTLY * (paths.length - 1) && !isManual;
    return [
      ...(isManual ? [] : drawings).flatMap((entries) =>
        inDrawing(
          context,
          entries.map((entry) => ({ ...entry, document })),
        ),
      ),
      ...mentions.flatMap(
        (mention) =>
          removedPath(context, mention, isAboutUs) ??
          (exists(mention.path) ? [] : neverThere(context, mention, isAboutUs ? real : 0)),
      ),
    ];
  });
};

function inDrawing({ tree, history }: DriftContext, entries: Mention[]): Suspicion[] {
  const [first] = entries;
  if (!first) return [];
  const everExisted = (path: string): boolean => tree.has(path) || history.lostPath(path) !== undefined;
  // The first line may be the name of the checkout, which is in no path.
  const readings = foldersAround(first.document.path).flatMap((folder) =>
    ["", `${tailOf(first.path)}/`].map((top) =>
      entries.map(({ path }) => (path.startsWith(top) ? joined(folder, path.slice(top.length)) : "")),
    ),
  );
  const realIn = (paths: string[]): number => paths.filter((path) => path && everExisted(path)).length;
  const [paths = []] = readings.sort((a, b) => realIn(b) - realIn(a));
  if (paths.filter(everExisted).length < Math.max(MOSTLY * paths.length, 3)) return [];
  // Every project has a README and a manifest at its top, so it takes more than those to be a drawing of this one.
  if (paths.filter((path) => path && (tree.folders.has(path) || (path.includes("/") && tree.has(path)))).length < 2)
    return [];
  return entries.flatMap((entry, at): Suspicion[] => {
    const lost = history.lostPath(paths[at] ?? "");
    const typed = entry.line.text.slice(entry.start, entry.end);
    const parent = lost?.path.slice(0, -tailOf(typed).length) ?? "";
    // Entries of a folder that is gone are not reported, since the folder is.
    if (
      !lost ||
      tree.hides(lost.path) ||
      (paths.includes(folderOf(lost.path)) && !tree.has(folderOf(lost.path))) ||
      !history.predates(entry.line.text, typed, lost.at)
    )
      return [];
    const name = lost.now?.startsWith(parent)
      ? typed.replace(tailOf(typed), () => lost.now?.slice(parent.length) ?? "")
      : undefined;
    return [lostPathSuspicion(entry, lost, name)];
  });
}

function removedPath(
  { tree, history, code, isRecent }: DriftContext,
  mention: Mention,
  isAboutUs: boolean,
): Suspicion[] | undefined {
  const { document, line, path } = mention;
  const tail = tailOf(path);
  const meant = foldersAround(document.path).map((folder) => joined(folder, path.replace(/^\//, "")));
  if (meant.some((each) => tree.has(each))) return [];
  const [exact] = meant.flatMap((each) => history.lostPath(each) ?? []);
  const isBare = !tail.includes("/");
  // People shorten paths, so a namesake may be what is meant, unless the file itself has moved deeper.
  const hasNamesake = tree.endingIn(tail).length > 0;
  if (hasNamesake && (isBare || exact?.path !== tail || !exact.now?.endsWith(tail))) return [];
  const lost = exact ?? history.lostEndingIn(tail)[0];
  if (!lost) return undefined;
  // Dependencies that are no longer kept in git are still fetched to the same place.
  if (isVendored(lost.path) && !lost.now) return [];
  if (
    tree.hides(lost.path) ||
    tree.hides(tail) ||
    (!(exact && !isBare && isAboutUs) && !history.predates(line.text, path, lost.at))
  )
    return [];
  // The name of a file that we once had is also that of the reader's own, or of one that the code makes.
  if (!hasNamesake && code.filesWith(tail).some((file) => !/ignore$|CODEOWNERS/.test(file))) return [];
  const root = lost.path.slice(0, -tail.length);
  if (!exact && (!isAboutUs || /(?:^|\/)(?:tests?|examples?|fixtures|templates?|samples?|demos?)\//.test(root)))
    return [];
  if (isBare && !isCompound(tail.replace(/\.\w+$/, "")) && !(exact && lost.now)) return [];
  const sentence = sentenceAround(document, line, mention);
  if (!isAboutUs && !EXTENSION.test(path) && !isRecent(lost.at)) return [];
  const isUnsure = (isBare || !isAboutUs || !exact) && !(lost.now && isRecent(lost.at));
  if (READERS_OWN.test(sentence)) return [];
  if (isUnsure ? SUPPOSING.test(sentence) : !lost.now && MAKING.test(sentence)) return [];

  const { now } = lost;
  const respelt =
    now &&
    (isBare && !exact
      ? nameOf(now)
      : now.startsWith(root)
        ? now.slice(root.length)
        : path.startsWith("../")
          ? undefined
          : now);
  return [lostPathSuspicion(mention, lost, respelt && path.replace(tail, () => respelt))];
}

/** `real` counts the document's paths that do exist. */
function neverThere({ tree, code }: DriftContext, mention: Mention, real: number): Suspicion[] {
  const { document, line, path, start } = mention;
  const [first = "", ...rest] = tailOf(path).split("/");
  const home = [folderOf(document.path), ""].find((folder) => tree.folders.has(joined(folder, first)));
  if (
    home === undefined ||
    rest.length === 0 ||
    line.kind === "code" ||
    !EXTENSION.test(path) ||
    /^(?:\.\.)?\/|^\.(?!github|\/)/.test(path) ||
    MADE_UP.test(path)
  )
    return [];
  const before = line.text.slice(0, start);
  const isRun =
    /`(?:node|bun|deno|tsx|python3?|ruby|bash|sh)(?: run)? $/.test(before) && /script|tool|bin/.test(folderOf(path));
  // A README that lists what lies beside it.
  const isListed = /^\s*[-*|]\s*\**`$/.test(before) && home !== "" && nameOf(document.path) === "README.md";
  if (!isRun && !isListed && real < 3) return [];
  if (!isRun && SUPPOSING.test(`${line.section?.title} ${sentenceAround(document, line, mention)}`)) return [];
  const meant = joined(home, path);
  if (tree.hides(meant) || code.has(nameOf(path)) || tree.endingIn(nameOf(path)).length > 0) return [];
  return [{ ...mention, kind: "path", why: `There is no ${meant}.`, evidence: [{ file: meant }] }];
}
