import { type DriftDetector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { sentenceAround } from "../documents/tense.ts";
import type { Dated } from "../history/history.ts";
import { isManifest, type Requirement, requirementIn } from "../tree/manifests.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { folderOf, foldersAround } from "../tree/tree.ts";
import { grouped } from "../words.ts";

const MENTION =
  /(?<![\w./-])([A-Za-z][\w-]*?)(?:\.?js)?[*`_\]]*(?:\([^)\s]*\))?:?[*_]* +[(`]?(?:versions? |v|>= ?|≥ ?)*`?(\d+(?:\.\d+){0,2})(?![\w%-]|\.\d)(?:\.x)?`?(\+| or (?:later|newer|higher|above|greater)| and (?:up|above|later|newer))?/dgi;
const REQUIRING = /\b(?:requir|prerequisit|need|minimum|at least|must have|support(?:s|ed)\b|install|depend)/i;
/** The sentence is about what that version does, or about the reader's own. */
const CONDITIONAL =
  /\b(?:if|when|unless|only|e\.g|for example|such as|on|in|for|from|with(?= \S+ *$)) +(?:\w+ ){0,3}$/i;

/** The line lists what the project is made with, or says so. Elsewhere, a version is part of a story. */
const IN_USE = /^\s*(?:[-*|]|\d+\.)\s|\b(?:with|us(?:e|es|ing)|on|in|requires|needs|is|stack)\b[^.]*$/i;
/** The version is the subject of its sentence, which then says something of that version. */
const TOLD_OF = /^\S* (?:has|had|does|lacks|is (?!required|needed)|(?!is |as |plus )[a-z]+(?:s|ed) )/;
/** Documents that say what the project is built with. Any other guide names only the version that it was tried with. */
const OVERVIEW =
  /readme|agents|claude|gemini|contribut|develop|instructions|rules|architecture|stack|install|requirements|prerequisites|getting.started|quick.?start|^docs\/index/i;

const partsOf = (version: string): string[] => version.split(".");
/** Whether two versions agree in major and minor, as far as both give them: 5 agrees with 5.9.2. */
const agree = (a: string, b: string): boolean =>
  partsOf(a)
    .slice(0, 2)
    .every((part, at) => part === (partsOf(b)[at] ?? part));
const isBelow = (a: string, b: string): boolean => a.localeCompare(b, "en", { numeric: true }) < 0;

/** Versions that the manifests contradict. */
export const staleVersions: DriftDetector = (context) => {
  const { tree, history, isRecent } = context;
  const present = grouped(
    [...tree.texts]
      .filter(([path]) => isManifest(path) && roleOf(path) === "source")
      .flatMap(([file, text]) =>
        text.split("\n").flatMap((quote, at) => {
          const found = requirementIn(file, quote);
          return found ? [[found.name, { ...found, file, line: at + 1, quote }] as const] : [];
        }),
      ),
  );
  let past: Map<string, Dated<Requirement & { file: string }>[]> | undefined;
  /** The step in which a manifest last stopped asking for this version. */
  const leftAt = (name: string, file: string, version: string): number | undefined => {
    past ??= grouped(history.dated(({ versions }) => versions).map((each) => [each.name, each]));
    return past.get(name)?.findLast((each) => history.presentPath(each.file) === file && agree(version, each.version))
      ?.at;
  };

  return eachLine(context, /[ v`(=≥]\d/, (document, line): Suspicion[] => {
    if (line.kind !== "text") return [];
    return [...line.text.matchAll(MENTION)].flatMap(
      ({ 0: whole, 1: said = "", 2: version = "", 3: orLater, index, indices }) => {
        const all = present.get(said.toLowerCase()) ?? [];
        const nearest = foldersAround(document.path)
          .map((folder) =>
            all.filter(({ file }) => folderOf(file) === folder && (!isSample(file) || !file.includes("docs"))),
          )
          .find((some) => some.length > 0);
        const isFloor = Boolean(orLater) || /[>≥]/.test(whole);
        const now = nearest?.find((each) => each.isFloor) ?? nearest?.[0];
        // Away from that manifest, the line may be about another package of the repository.
        const rivals = now && folderOf(now.file) === folderOf(document.path) ? nearest : all;
        if (!now || rivals?.some((each) => agree(version, each.version))) return [];
        const [start, end] = indices?.[2] ?? [0, 0];
        const sentence = sentenceAround(document, line, { start, end });
        const isRequired =
          !TOLD_OF.test(line.text.slice(end)) &&
          REQUIRING.test(
            `${line.section?.title} ${sentence} ${document.lines.slice(Math.max(line.number - 4, 0), line.number - 1).findLast(({ text }) => text.trim().endsWith(":"))?.text}`,
          );
        const at = leftAt(now.name, now.file, version);
        const wasTrue = at !== undefined && history.predates(line.text, version, at);
        const isInUse = IN_USE.test(line.text.slice(0, index)) && !TOLD_OF.test(line.text.slice(end));
        // "At least 18" stays true when the version in use goes up, and stops being true when the floor does.
        const isWrong = now.isFloor
          ? (isRequired || (wasTrue && (isFloor || isInUse))) && (wasTrue || (isFloor && isBelow(version, now.version)))
          : wasTrue && !isFloor && isInUse;
        const isAboutUs = OVERVIEW.test(`${document.path} ${line.section?.title}`) || (wasTrue && isRecent(at));
        if (
          !isWrong ||
          !isAboutUs ||
          (CONDITIONAL.test(line.text.slice(0, index)) &&
            !/\b(?:built|runs?|works?|written|based|depends?) \w+ +$|\w+ with +$/i.test(line.text.slice(0, index)))
        )
          return [];
        const next = partsOf(now.version).slice(0, partsOf(version).length).join(".");
        const isListed = /^(?:\.x)?\s*(?:[,/–-]|and|or|to|through)\s*v?\d/.test(line.text.slice(end));
        return {
          kind: "value",
          isProven: true,
          document,
          line,
          start,
          end,
          why: `${now.file} asks for ${said} ${now.version}${now.isFloor ? " or later" : ""}, not ${version}.`,
          at: wasTrue ? at : undefined,
          evidence: [{ file: now.file, line: now.line, quote: now.quote }],
          fix: fixOf({ start, end }, isListed ? undefined : next, `the version of ${said}`),
        };
      },
    );
  });
};
