import { TOP } from "@fieldwork/core";
import { readFlexiargs } from "@fieldwork/governance/patterns/flexiarg";
import {
  lineOf,
  listOf,
  MAX_DESCRIPTION_CHARS,
  MAX_NAME_CHARS,
  openingOf,
  skillName,
} from "@fieldwork/governance/patterns/pattern";
import { slug, unportable } from "@fieldwork/store/file-names";
import { conflictLine } from "@fieldwork/store/format/markdown";
import { FormatError, withLineFeeds } from "@fieldwork/store/format/text";
import { editChunk, splitBody, writeChunk } from "@fieldwork/store/format/write";
import { isData } from "@fieldwork/store/format/yaml";
import { partsOf } from "./lenient-front-matter.ts";

export type PatternFormat = "skill" | "rule" | "flexiarg";

/** An imported pattern, converted to a `SKILL.md`. */
export interface ConvertedPattern {
  name: string;
  /** Renders the file under its final name, adding these keys to `metadata`. */
  content(name: string, metadata?: Metadata): string;
  /** What a person should know about the conversion. */
  notes: string[];
}

type Metadata = Record<string, string | undefined>;

function withMetadata(own: unknown, more: Metadata = {}): unknown {
  const given = Object.entries(more).filter(([, value]) => value);
  return given.length > 0 ? { ...(isData(own) && own), ...Object.fromEntries(given) } : own;
}

export function skillFile(name: string, description: string, metadata: Metadata, text: string): string {
  const cut =
    description.length > MAX_DESCRIPTION_CHARS ? `${description.slice(0, MAX_DESCRIPTION_CHARS - 1)}…` : description;
  return writeChunk({ name, description: cut, metadata: withMetadata(undefined, metadata) }, text);
}

/** A pattern name for a title. A title in a non-Latin script keeps its letters. */
export const nameFrom = (title: string): string =>
  /[^\p{sc=Latin}\P{L}]/u.test(title) || skillName(title) === "" ? slug(title) : slug(skillName(title), MAX_NAME_CHARS);

function requireContent(description: string): string {
  if (description === "") throw new FormatError("empty", "It has neither a description nor any text.", TOP);
  return description;
}

/** Keeps a skill's bytes, unless its front matter is not strict YAML or uses keys that Fieldwork reserves. */
function fromSkill(original: string, source: string, folder: string): ConvertedPattern {
  const { keys, text, loose } = partsOf(source);
  const title = lineOf(keys.name) || folder;
  const isPlain = /^[\w-]+$/.test(title) && title.length <= MAX_NAME_CHARS && !unportable(title);
  const name = isPlain ? title : nameFrom(title);
  const described = lineOf(keys.description);
  const description = requireContent(described || openingOf(text));
  const structural = ["instance", "relates", "spec"].filter((key) => key in keys);
  return {
    name,
    notes: [
      name !== title && `named ${name}`,
      !described && "took its opening as the description",
      structural.length > 0 && `kept ${structural.join(" and ")} as plain data, under \`body\``,
    ].filter((note) => note !== false),
    content(final, more) {
      const metadata = withMetadata(keys.metadata, more);
      const changed = {
        ...(keys.name !== final && { name: final }),
        ...(!described && { description }),
        ...(metadata !== keys.metadata && { metadata }),
      };
      if (!loose && structural.length === 0)
        return Object.keys(changed).length > 0 ? editChunk(original, changed) : original;
      return writeChunk(splitBody({ name: final, ...keys, ...changed, text }, ["name", "id"]).keys, text);
    },
  };
}

function fromRule(source: string, stem: string): ConvertedPattern {
  const { keys, text } = partsOf(source);
  const description = requireContent(lineOf(keys.description) || openingOf(text));
  const written = typeof keys.globs === "string" ? keys.globs.replace(/^\[(.*)\]$|^"([^"]*)"$/, "$1$2") : keys.globs;
  const always = lineOf(keys.alwaysApply).toLowerCase() === "true" || stem === ".cursorrules";
  const metadata = { globs: listOf(written).join(", "), keywords: listOf(keys.tags).join(", ") };
  return {
    name: nameFrom(stem),
    notes: always ? ["always applied in Cursor, but here only when matched; a rule for every task is a policy"] : [],
    content: (name, more) =>
      skillFile(name, description, { ...metadata, always_apply: always ? "true" : "", ...more }, text),
  };
}

function fromFlexiargs(source: string, stem: string): ConvertedPattern[] {
  const all = readFlexiargs(source);
  if (all.length === 0) throw new FormatError("invalid-flexiarg", "It has no `! conclusion:` line.", TOP);
  return all.map(({ id, title, keywords, conclusion, when, text }) => {
    const segments = id.split("/");
    const name = nameFrom(segments.pop() || title || stem);
    const metadata = { keywords: keywords.join(", "), when, group: segments.join("/") };
    return { name, notes: [], content: (final, more) => skillFile(final, conclusion, { ...metadata, ...more }, text) };
  });
}

/** `stem` is the name of the skill's folder, or of the file. Throws a `FormatError` for one that cannot be read. */
export function convert(format: PatternFormat, original: string, stem: string): ConvertedPattern[] {
  const source = withLineFeeds(original).replace(/^\uFEFF/, "");
  const conflict = conflictLine(source);
  if (conflict !== undefined)
    throw new FormatError("conflict-markers", "It holds an unresolved merge conflict.", {
      line: conflict + 1,
      column: 1,
    });
  if (format === "flexiarg") return fromFlexiargs(source, stem);
  return [format === "skill" ? fromSkill(original, source, stem) : fromRule(source, stem)];
}
