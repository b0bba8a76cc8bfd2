import { type Detector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { sentenceAround } from "../documents/past.ts";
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

const partsOf = (version: string): string[] => version.split(".");
/** As far as both go: 5 agrees with 5.9.2. */
const agree = (a: string, b: string): boolean => partsOf(a).every((part, at) => part === (partsOf(b)[at] ?? part));
const isBelow = (a: string, b: string): boolean => a.localeCompare(b, "en", { numeric: true }) < 0;

/** Versions that the manifests contradict. */
export const staleVersions: Detector = (evidence) => {
  const { tree, history } = evidence;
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
  let changes: Map<string, (Requirement & { at: number; next: string })[]> | undefined;
  const changesOf = (name: string, file: string): (Requirement & { at: number; next: string })[] => {
    changes ??= grouped(
      history.steps.flatMap(({ edits }, at) =>
        edits.flatMap((edit) => {
          const [before, after] = isManifest(edit.file)
            ? [requirementIn(edit.file, edit.before), requirementIn(edit.file, edit.after)]
            : [];
          return before && after?.name === before.name
            ? [[`${before.name} ${history.presentPath(edit.file)}`, { ...before, at, next: after.version }] as const]
            : [];
        }),
      ),
    );
    return changes.get(`${name} ${file}`) ?? [];
  };

  return eachLine(evidence, (document, line): Suspicion[] => {
    if (line.kind !== "text" || !/[ v`(=]\d/.test(line.text)) return [];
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
        if (!now || nearest?.some((each) => agree(version, each.version))) return [];
        const [start, end] = indices?.[2] ?? [0, 0];
        const sentence = sentenceAround(document, line, { start, end });
        const isRequired = REQUIRING.test(
          `${line.section?.title} ${sentence} ${document.lines.slice(Math.max(line.number - 4, 0), line.number - 1).findLast(({ text }) => text.trim().endsWith(":"))?.text}`,
        );
        const change = changesOf(now.name, now.file).findLast(
          (each) => agree(version, each.version) && !agree(version, each.next),
        );
        const wasTrue = change && history.predates(line.text, version, change.at);
        // "At least 18" stays true when the version in use goes up, and stops being true when the floor does.
        const isWrong = now.isFloor
          ? (isRequired || wasTrue) && (wasTrue || (isFloor && isBelow(version, now.version)))
          : wasTrue && !isFloor;
        if (
          !isWrong ||
          (CONDITIONAL.test(line.text.slice(0, index)) &&
            !/\b(?:built|runs?|works?|written|based|depends?) \w+ +$|\w+ with +$/i.test(line.text.slice(0, index)))
        )
          return [];
        const next = partsOf(now.version).slice(0, partsOf(version).length).join(".");
        const isListed = /^(?:\.x)?\s*(?:[,/–-]|and|or|to|through)\s*v?\d/.test(line.text.slice(end));
        return {
          kind: "value",
          document,
          line,
          start,
          end,
          why: `${now.file} asks for ${said} ${now.version}${now.isFloor ? " or later" : ""}, not ${version}.`,
          at: wasTrue ? change.at : undefined,
          evidence: [{ file: now.file, line: now.line, quote: now.quote }],
          fix: fixOf({ start, end }, isListed ? undefined : next, `the version of ${said}`),
        };
      },
    );
  });
};
