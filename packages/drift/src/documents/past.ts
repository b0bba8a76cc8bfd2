import { isInTests, isVendored } from "../tree/roles.ts";
import { nameOf } from "../tree/tree.ts";
import type { Span } from "../words.ts";
import type { Document, Line, Section } from "./document.ts";

const WHY = {
  changelog: "changelogs and release notes",
  migration: "migration guides",
  generated: "generated files",
  dated: "dated plans, posts and minutes",
};

/** A file or folder whose name begins with one of these words. */
const startingWith = (words: string): RegExp =>
  new RegExp(`(?:^|/)[._]?(?:\\d+-)?(?:${words})(?:[-_. ][^/]*)?(?:/|$)`, "i");
/** One that has such a word anywhere in its name. */
const having = (words: string): RegExp => new RegExp(`(?:^|[/_. -])(?:${words})(?:[/_. -]|$)`, "i");
const folder = (names: string): RegExp => new RegExp(`(?:^|/)[._]?(?:${names})/`, "i");

const BY_PATH: [why: string, RegExp][] = [
  [
    WHY.changelog,
    startingWith(
      "change-?logs?|changes|changesets?|history|news|releases|(?:rel|release[-_ ]?)notes?|whats?[-_]?new|announcing",
    ),
  ],
  [WHY.changelog, having("announcements?")],
  [WHY.migration, having("migrat(?:ion|ing|e)|upgrad(?:ing|e)|breaking[-_ ]changes|deprecat(?:ions?|ed)")],
  [WHY.migration, /(?:^|\/)(?:docs|guides?)\/(?:.*\/)?migrations\//i],
  [WHY.generated, having("generated")],
  [
    WHY.dated,
    having(
      "(?:19[89]|20[0-4])\\d(?:[01]\\d(?:[0-3]\\d)?)?|minutes|meeting[-_ ]notes|post-?mortems?|retros?|retrospectives?|transcripts?",
    ),
  ],
  [WHY.dated, /\w[-_](?:plan|rfc|proposal|prd)\.md$/i],
  [WHY.dated, folder("blog|posts|meetings|plans|proposals|rfcs")],
  [
    "archives and earlier versions",
    folder(
      "(?:[\\w-]+[-_])?archive[ds]?|completed|done|closed|old|legacy|attic|obsolete|versioned_docs|(?:version-|v)\\d+(?:\\.[\\dx]+)*|\\d+\\.[\\dx.]+",
    ),
  ],
];

/** What agents are told to do, and the folder that it is kept in. */
const INSTRUCTIONS = /^(.*?)(?:(?<=^|\/)(?:skills|commands|rules|prompts|agents)\/.*|[^/]+\/SKILL\.md)$/;
const CLOSED =
  /^\W*(?:done|closed|completed?|resolved|fixed|finished|shipped|implemented|cancell?ed|won'?t ?(?:do|fix)|archived)\b/i;
const RETIRED =
  /^\W*(?:superseded|superceded|deprecated|rejected|withdrawn|obsolete|retired|replaced|abandoned|historical)\b/i;
const GENERATED =
  /\b(?:auto-?generated|automatically generated|(?:file|page|document) (?:is|was) generated|code generated)\b.{0,200}|\bdo not (?:edit|modify)\b|@generated/i;

export const saysItIsGenerated = (header: string): boolean =>
  GENERATED.test(header) && !/section|table of contents|toc\b/i.test(header);

const DISCLAIMER =
  /\bthis (?:doc(?:ument(?:ation)?)?|page|guide|article|file|plan|design|proposal|spec)\b[^.]{0,40}\b(?:superseded|outdated|out of date|obsolete|archived|historical|no longer (?:maintained|accurate|applies|current|reflects))/i;

/** A document's status: from its front matter, a `Status:` line near its top, or a section of that name. */
export function statusOf({ keys, lines, sections }: Document): { value: string; line: Line } | undefined {
  const key = keys.get("status");
  if (key) return key;
  for (const line of lines.slice(0, 20)) {
    const value = line.kind === "text" && /^[\s>*|_#-]*status[*_]*\s*[:|][*_\s]*(.+)/i.exec(line.text)?.[1];
    if (value) return { value, line };
  }
  const section = sections.slice(0, 4).find(({ title }) => /^status$/i.test(title));
  const line = section && lines.slice(section.line).find(({ text }) => /\w/.test(text));
  return line && { value: line.text, line };
}

/** Why the documents at this path are not held to the present, if they are not. */
export function whyPathIsPassedOver(path: string): string | undefined {
  if (isVendored(path)) return "vendored files";
  if (isInTests(path) && !/(?:^|\/)(?:tests?|__tests__|e2e)\/(?:readme|agents|claude|contributing)\.md$/i.test(path))
    return "test data";
  // A skill for writing a changelog or a migration is no such record.
  const named = INSTRUCTIONS.exec(path)?.[1] ?? path;
  return BY_PATH.find(([, pattern]) => pattern.test(named))?.[0];
}

export function whyPassedOver(document: Document): string | undefined {
  const { path, lines, sections, keys } = document;
  const status = statusOf(document)?.value ?? "";
  if (CLOSED.test(status)) return "closed tickets";
  if (RETIRED.test(status) || keys.get("superseded_by")?.value || keys.get("superseded-by")?.value)
    return "retired decisions";
  const top = lines
    .slice(0, 12)
    .filter(({ kind, text, section }) => kind !== "code" && (kind !== "text" || (!section && text)));
  if (top.some(({ text }) => saysItIsGenerated(text))) return WHY.generated;
  if (lines.slice(0, 25).some(({ kind, text }) => kind === "text" && DISCLAIMER.test(text)))
    return "pages that say they are out of date";
  const title = keys.get("title")?.value ?? sections.slice(0, 1).find(({ level }) => level === 1)?.title ?? "";
  if (/^(?:change ?log|release notes)\b/i.test(title)) return WHY.changelog;
  if (/\b(?:migration|upgrade) guide\b|^(?:migrating|upgrading) (?:from|to)\b/i.test(title)) return WHY.migration;
  const isDated =
    keys.has("date") || lines.slice(0, 12).some(({ text }) => /^\W*(?:date|created)\W+(?:19|20)\d\d-/i.test(text));
  return isDated && /plan|proposal|prd|report|review|research/i.test(`${nameOf(path)} ${title}`)
    ? WHY.dated
    : undefined;
}

const PAST_SECTION =
  /^\W*(?:change ?log|(?:version |revision )?history|release notes|what'?s new|recent changes|breaking changes?|deprecat|removed|legacy|before\W*$|old\b|v?\d+\.\d+\.\d+|v\d+\.\d)|\b(?:migrat(?:ing|e|ion)|upgrad(?:ing|e)) (?:from|to|guide|notes|path)|^\W*(?:migration|migrating|upgrading)\W*$/i;

const PAST_TENSE =
  /\b(?:was|were|had|(?<=\b(?:it|this|that|we|which|they|you|there) |` )used to|previously|formerly|originally|historically|no longer|(?:been|now|is|are) (?:removed|renamed|replaced|moved|dropped|deleted|gone)|(?:renamed|removed|replaced|moved|dropped|deleted|migrated|added|introduced|changed) (?:in|from|since|as of)\b|we (?:removed|renamed|replaced|moved|dropped|deleted|switched|used)|deprecated|legacy|obsolete|the old|(?:older|earlier|previous|prior) (?:versions?|releases?)|prior to|(?:before|until|since|as of|in) (?:version |v)\d|(?:before|until|since) \d|as of)|^\W*(?:removed|renamed|replaced|moved|dropped|deleted|before:|old:)/i;

const isPast = (section: Section | undefined): boolean =>
  section !== undefined && (PAST_SECTION.test(section.title) || isPast(section.parent));

/** The sentence around a span, which may begin and end on other lines. For code, it is the one that leads into the block. */
export function sentenceAround({ lines }: Document, line: Line, { start, end }: Span): string {
  const END = /[.!?](?:\s+|$)(?<!e\.g\.\s*|i\.e\.\s*)/;
  if (line.block !== undefined) {
    const lead = lines.slice(Math.max(line.block - 3, 0), line.block - 1).findLast(({ text }) => text.trim());
    const comments = [lines[line.number - 2], line].map(
      (each) => /(?:^|\s)(?:#|\/\/)\s(.*)/.exec(each?.text ?? "")?.[1] ?? "",
    );
    return [lead?.kind === "text" ? lead.text.split(END).findLast(Boolean) : "", ...comments].join("\n").trim();
  }
  const runsOn = (next: Line | undefined): next is Line =>
    next?.kind === "text" && /^[\s>]*(?!\d+[.)]\s)[\w`[("]/.test(next.text);
  const [above, below] = [lines[line.number - 2], lines[line.number]];
  const before = `${runsOn(line) && above?.kind === "text" && above.number !== above.section?.line ? above.text : ""} ${lines[line.number - 1]?.text.slice(0, start)}`;
  const after = `${lines[line.number - 1]?.text.slice(end)} ${runsOn(below) ? below.text : ""}`;
  return `${before.split(END).at(-1)} ${after.split(END)[0]}`;
}

/** Whether these words tell how things once were, or how they should not be. */
export function tellsOfThePast(document: Document, line: Line, span: Span): boolean {
  if (
    isPast(line.section) ||
    line.language === "diff" ||
    /~~.+~~|❌|^\W*(?:bad|wrong|incorrect)\W*:|^\s*[-*] \[x\]/i.test(line.text)
  )
    return true;
  return PAST_TENSE.test(sentenceAround(document, line, span).replace(/`[^`]*`|\]\([^)]*\)/g, "``"));
}
