import { compareText, type DriftFinding, type DriftReport, LIMITS, memo, oneLine, sha256 } from "@fieldwork/core";
import type { DriftContext, DriftDetector, SpanEdit, Suspicion } from "./detector.ts";
import { staleCommands } from "./detectors/commands.ts";
import { staleCopies } from "./detectors/copies.ts";
import { staleLinks } from "./detectors/links.ts";
import { staleNames } from "./detectors/names.ts";
import { misspeltNames } from "./detectors/near-misses.ts";
import { stalePaths } from "./detectors/paths.ts";
import { staleSettings } from "./detectors/settings.ts";
import { staleDecisions } from "./detectors/superseded.ts";
import { staleTerms } from "./detectors/terms.ts";
import { staleVersions } from "./detectors/versions.ts";
import { type Document, parseDocument } from "./documents/document.ts";
import { whyPassedOver, whyPathIsPassedOver, whyVersionIsPassedOver } from "./documents/passed-over.ts";
import { losesLinkedAnchor } from "./documents/retitling.ts";
import { isSilenced } from "./documents/silence.ts";
import { tellsOfThePast } from "./documents/tense.ts";
import { affectedBy } from "./history/affected.ts";
import { History } from "./history/history.ts";
import { type HistoryStep, RECENT_STEPS } from "./history/step.ts";
import { lastUseIn } from "./history/usage.ts";
import { CodeSearch } from "./tree/code.ts";
import { isForContributors, roleOf } from "./tree/roles.ts";
import type { Tree } from "./tree/tree.ts";
import { grouped, overlaps } from "./words.ts";

/** The most reliable first. Where two flag the same words, the earlier one's finding is kept. */
export const DETECTORS: DriftDetector[] = [
  staleLinks,
  stalePaths,
  staleCommands,
  staleDecisions,
  staleVersions,
  staleNames,
  staleSettings,
  staleTerms,
  staleCopies,
  misspeltNames,
];

/** How many steps old a change must be for `isTooOldToReport` to apply. */
const LONG_AGO = 100;
const LONGEST_QUOTE = 200;

export interface DetectionInput {
  tree: Tree;
  hasAllCode: boolean;
  /** The oldest first. */
  steps: readonly HistoryStep[];
  /** The steps are a single change, such as a commit or a branch, and only the drift that it caused is wanted. */
  isChange: boolean;
  remotes: readonly string[];
  /** The paths of the documents to check. */
  documents: readonly string[];
  /** Files that are checked even if they look like records of the past. */
  named?: readonly string[];
  /** `ids` are the finding's own, and those that it had before its document moved. */
  isQuiet?(finding: DriftFinding, ids: readonly string[]): boolean;
}

export type Detected = Pick<DriftReport, "findings" | "passedOver" | "quiet" | "unread"> & {
  read: { documents: number; lines: number };
};

/** What the detectors are shown, and the documents that they are spared. */
export function contextOf(given: DetectionInput): DriftContext & Pick<Detected, "passedOver"> {
  const { tree, steps, isChange } = given;
  const parsed = new Map<string, Document | undefined>();
  const documentAt = (path: string): Document | undefined =>
    memo(parsed, path, () => {
      const text = tree.texts.get(path);
      return text === undefined || roleOf(path) !== "document" ? undefined : parseDocument(path, text);
    });
  const documents: Document[] = [];
  const passedOver: [why: string, path: string][] = [];
  for (const path of given.documents) {
    const isNamed = given.named?.includes(path);
    const byPath = isNamed
      ? undefined
      : tree.isMarkedForeign(path)
        ? "files marked as vendored or generated"
        : (whyPathIsPassedOver(path) ?? whyVersionIsPassedOver(path, tree));
    const document = byPath ? undefined : documentAt(path);
    const why = byPath ?? (document && !isNamed ? whyPassedOver(document) : undefined);
    if (why) passedOver.push([why, path]);
    else if (document) documents.push(document);
  }
  const history = new History(steps, tree);
  return {
    passedOver: [...grouped(passedOver)].map(([why, files]) => ({ why, files })),
    tree,
    code: new CodeSearch(tree.texts, given.hasAllCode, !isChange),
    history,
    remotes: given.remotes,
    documents,
    documentAt,
    isChange,
    mayAffect: isChange ? affectedBy(steps) : () => true,
    lastUse: lastUseIn(documents, history),
    isRecent: (at) => isChange || at >= steps.length - RECENT_STEPS,
  };
}

// How docs/quality.md's figures were measured. Precision: a model labelled at most 25 findings of each repository,
// with the repository open and no sight of the detectors. They span nine languages, two are all prose, and six had no
// finding. Recall: small replacements within a line were mined from histories and model-labelled, and the right answer
// is what the maintainers wrote next. Of all 117 commits with one document's part left out, two thirds of them tuned
// on, --range found 0.83 and fixed 0.69 as the maintainers did. Of the lines corrected later, 0.21 were so fixed. Most
// misses there were never true, or take a reader to judge. Of 200 random commits, 2 had a finding.
export function detect(
  given: DetectionInput,
  detectors: readonly DriftDetector[] = DETECTORS,
  context: ReturnType<typeof contextOf> = contextOf(given),
): Detected {
  const { steps, isChange } = given;
  const { history, documents, passedOver } = context;
  const suspicions = detectors
    .flatMap((detector) => detector(context))
    .filter((each) => !isChange || each.at !== undefined || history.writtenAt(each.line.text, quoteOf(each)) >= 0)
    .filter((each) => isChange || !isTooOldToReport(each, steps.length))
    .filter(
      (each) =>
        each.kind === "superseded" || each.kind === "conflict" || !tellsOfThePast(each.document, each.line, each),
    );
  let quiet = 0;
  const findings = [...grouped(suspicions.map((each) => [each.line, each])).values()].flatMap((onLine) => {
    const reported = distinct(onLine).flatMap((suspicion) => {
      const finding = findingOf(suspicion, steps);
      const ids = [finding.id, ...history.formerPaths(finding.file).map(({ from }) => idOf(from, suspicion))];
      const isQuiet = isSilenced(suspicion.document, suspicion.line, finding.kind) || given.isQuiet?.(finding, ids);
      if (isQuiet) quiet++;
      return isQuiet ? [] : { suspicion, finding };
    });
    const fix = fixOfLine(reported.map(({ suspicion }) => suspicion));
    // A fix changes one line, and must not leave others broken.
    if (fix && onLine[0] && losesLinkedAnchor(given.tree, onLine[0].line, fix.text))
      return reported.map(({ finding }) => ({
        ...finding,
        why: `${finding.why} A link may lead to this heading, so retitle it yourself and run drift again.`,
      }));
    return reported.map(({ suspicion, finding }) => (suspicion.fix && fix ? { ...finding, fix } : finding));
  });
  const sureness = ({ since, fix }: DriftFinding): number => Number(Boolean(fix)) + Number(Boolean(since));
  return {
    findings: findings.sort((a, b) => sureness(b) - sureness(a) || compareText(a.file, b.file) || a.line - b.line),
    passedOver,
    read: {
      documents: documents.length,
      lines: documents.reduce((sum, { lines }) => sum + lines.length - Number(lines.at(-1)?.text === ""), 0),
    },
    unread: documents.flatMap(({ path, lines }) => {
      const line = lines.find(({ text }) => text.length > LIMITS.checkedLineChars && !text.includes(";base64,"));
      return line
        ? `${path}:${line.number} is longer than ${LIMITS.checkedLineChars} characters, and such lines are not checked.`
        : [];
    }),
    quiet,
  };
}

/**
 * A line of a manual that has survived a change this long has had many readers, so it is more often about something
 * else of the same name. A README or an agent's rules get no such checking, and are still reported.
 */
function isTooOldToReport({ at, isProven, document: { path } }: Suspicion, steps: number): boolean {
  return (
    at !== undefined && steps - at > LONG_AGO && !isProven && !isForContributors(path) && !/readme\.md$/i.test(path)
  );
}

const quoteOf = ({ line, start, end }: Suspicion): string => line.text.slice(start, end);
const idOf = (path: string, suspicion: Suspicion): string =>
  sha256([path, suspicion.line.text.trim(), quoteOf(suspicion)].join("\n")).slice(0, 12);

/** One suspicion for the same words of a line, wherever in it they stand, with every fix that was found for them. */
function distinct(onLine: readonly Suspicion[]): Suspicion[] {
  const kept: Suspicion[] = [];
  for (const suspicion of onLine) {
    const first = kept.find(
      (other) =>
        (overlaps(other, suspicion) || quoteOf(other) === quoteOf(suspicion)) &&
        // A conflict spans its whole sentence, in which a link or a path may be broken as well.
        (suspicion.kind !== "conflict" || /value|copy|conflict/.test(other.kind)),
    );
    if (!first) kept.push(suspicion);
    else if (first.kind === "conflict") {
      first.evidence.push(...suspicion.evidence.slice(0, 1));
      // Other words of the same sentence are stale for a reason of their own.
      const more = suspicion.fix?.replacements.filter(
        (each) => !first.fix?.replacements.some((own) => overlaps(own, each)),
      );
      if (!suspicion.fix || !more?.length) continue;
      first.why += ` ${suspicion.why}`;
      first.fix = {
        what: first.fix?.what ?? suspicion.fix.what,
        replacements: [...(first.fix?.replacements ?? []), ...more],
      };
    } else if (first.fix)
      first.fix.replacements.push(...(overlaps(first, suspicion) ? [] : (suspicion.fix?.replacements ?? [])));
    // The fix of a link or a command has been checked to exist, and a guess from wording must not stand in for it.
    else if (first.kind !== "link" && first.kind !== "command" && suspicion.fix) first.fix = suspicion.fix;
  }
  return kept;
}

function findingOf(suspicion: Suspicion, steps: readonly HistoryStep[]): DriftFinding {
  const { kind, document, line, why, at } = suspicion;
  const quote = quoteOf(suspicion);
  return {
    id: idOf(document.path, suspicion),
    kind,
    file: document.path,
    line: line.number,
    column: suspicion.start + 1,
    text: line.text,
    quote,
    why,
    since: at === undefined ? undefined : steps[at]?.commit,
    evidence: suspicion.evidence.map((each) =>
      each.quote === undefined || kind === "conflict" ? each : { ...each, quote: oneLine(each.quote, LONGEST_QUOTE) },
    ),
  };
}

function fixOfLine(suspicions: readonly Suspicion[]): DriftFinding["fix"] {
  const first = suspicions.find(({ fix }) => fix);
  // Bytes that were not UTF-8 are lost in the text, so the line cannot be written back.
  if (!first?.fix || first.line.text.includes("\uFFFD")) return undefined;
  const replacements: SpanEdit[] = [];
  for (const each of suspicions.flatMap(({ fix }) => fix?.replacements ?? []))
    if (!replacements.some((other) => overlaps(other, each) || other.start === each.start)) replacements.push(each);
  let text = first.line.text;
  for (const { start, end, text: words } of replacements.sort((a, b) => b.start - a.start))
    text = text.slice(0, start) + words + text.slice(end);
  if (text === first.line.text || text.includes("\uFFFD")) return undefined;
  return { text, subject: `Update ${oneLine(first.fix.what, 70)} in ${oneLine(first.document.path, 200)}` };
}
