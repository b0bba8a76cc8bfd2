import { isInTests, isVendored } from "../tree/roles.ts";
import { folderOf, foldersAround, nameOf, type Tree } from "../tree/tree.ts";
import type { Document, Line } from "./document.ts";

const WHY = {
  changelog: "changelogs and release notes",
  migration: "migration guides",
  generated: "generated files",
  dated: "dated plans, posts and minutes",
  archived: "archives and earlier versions",
};

/** A file or folder whose name begins with one of these words. */
const startingWith = (words: string): RegExp =>
  new RegExp(`(?:^|/)[._]?(?:\\d+-)?(?:${words})(?:[-_. ][^/]*)?(?:/|$)`, "i");
/** One that has such a word anywhere in its name. */
const having = (words: string): RegExp => new RegExp(`(?:^|[/_. -])(?:${words})(?:[/_. -]|$)`, "i");
const folder = (names: string): RegExp => new RegExp(`(?:^|/)[._]?(?:${names})/`, "i");

const NAMED_AS_PLAN = /\w[-_](?:plan|rfc|proposal|prd)\.md$/i;

const BY_PATH: [why: string, RegExp][] = [
  [
    WHY.changelog,
    startingWith("change-?logs?|changesets?|releases|(?:rel|release[-_ ]?)notes?|whats?[-_]?new|announcing"),
  ],
  [
    WHY.changelog,
    /(?:^|\/)(?<!(?:packages|src|lib|apps|crates)\/)\.?(?:changes|history|news)(?:[-_.]v?\d[^/]*)?(?:\.\w+$|\/)/i,
  ],
  [WHY.changelog, having("announcements?")],
  [
    WHY.migration,
    having(
      "(?<!(?:database|db|data|schema).)migrat(?:ion|ing|e)|upgrad(?:ing|e)|breaking[-_ ]changes|deprecat(?:ions?|ed)",
    ),
  ],
  [WHY.migration, /(?:^|\/)(?:docs|guides?)\/(?:.*\/)?migrations\//i],
  [WHY.generated, having("generated")],
  [
    WHY.dated,
    having(
      "(?:19[89]|20[0-4])\\d(?:[01]\\d(?:[0-3]\\d)?)?|minutes|meeting[-_ ]notes|post-?mortems?|retros?|retrospectives?|transcripts?",
    ),
  ],
  [WHY.dated, NAMED_AS_PLAN],
  [WHY.dated, folder("blog|posts|meetings|plans|designs|proposals|rfcs")],
  [WHY.archived, folder("(?:[\\w-]+[-_])?archive[ds]?|completed|done|closed|old|legacy|attic|obsolete|versioned_docs")],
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
  /\b(?:this|the(?= content)) (?:doc(?:ument(?:ation)?)?|content|page|guide|article|file|plan|design|proposal|spec)\b[^.]{0,40}\b(?:superseded|is deprecated|outdated|out of date|obsolete|archived|historical|no longer (?:maintained|accurate|applies|current|reflects))/i;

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

/** Why the documents at this path are not checked, if they are not. */
export function whyPathIsPassedOver(path: string): string | undefined {
  if (isVendored(path)) return "vendored files";
  if (
    isInTests(path) &&
    !/^docs?\/tests?\//.test(path) &&
    !/(?:^|\/)(?:tests?|__tests__|e2e)\/(?:readme|agents|claude|contributing)\.md$/i.test(path)
  )
    return "test data";
  // A skill for writing a changelog or a migration is no such record.
  const named =
    INSTRUCTIONS.exec(path)?.[1] ?? path.replace(/(?<=Upgrading|Migrating|Migration|Upgrade)(?=[A-Z])/, "-");
  return BY_PATH.find(([, pattern]) => pattern.test(named))?.[0];
}

/** Whether a page is a changelog, a post, an old copy or somebody's data. Plans and proposals are not, since they hold reasons. */
export const isSecondary = (path: string): boolean =>
  isVendored(path) ||
  isInTests(path) ||
  folder("blog|posts").test(path) ||
  [WHY.changelog, WHY.archived].includes(whyPathIsPassedOver(path) ?? "");

/** A migration guide tells of the present too, and so does a "pension-plan.md". It takes a reader to tell which parts do. */
export const mayBeCurrent = (path: string, why: string): boolean =>
  why === WHY.migration ||
  (why === WHY.dated && BY_PATH.every(([, pattern]) => pattern.test(path) === (pattern === NAMED_AS_PLAN)));

const VERSION_FOLDER = /^(?:version-|v(?=\d)|(?=\d+\.))(\d[\dx.]*)$/;

/** A folder for one version is a record once there is a later one beside it, or one with no number. */
export function whyVersionIsPassedOver(path: string, { folders }: Tree): string | undefined {
  const own = foldersAround(path).find((each) => VERSION_FOLDER.test(nameOf(each)));
  if (own === undefined) return undefined;
  const isLater = (name: string): boolean =>
    /^(?:latest|current|next|stable)$/.test(name) ||
    (VERSION_FOLDER.test(name) && name.localeCompare(nameOf(own), "en", { numeric: true }) > 0);
  const isBesideCurrent =
    /^(?:docs?|documentation|content)$/.test(nameOf(folderOf(own))) &&
    [...folders].some((each) => folderOf(each) === folderOf(own) && !VERSION_FOLDER.test(nameOf(each)));
  return isBesideCurrent || [...folders].some((each) => folderOf(each) === folderOf(own) && isLater(nameOf(each)))
    ? WHY.archived
    : undefined;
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
