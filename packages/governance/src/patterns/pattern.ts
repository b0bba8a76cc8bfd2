import { type Body, digest } from "@fieldwork/core";
import { isAmong } from "../policy/rules.ts";

/** An Agent Skills folder, as far as matching and doing are concerned. */
export interface Pattern {
  name: string;
  description: string;
  /** More on when it applies. */
  when: string;
  keywords: string[];
  /** Instructions that it is meant for. */
  examples: string[];
  globs: string[];
  scopes: string[];
  /** The agents that own it. If empty, it is shared. */
  agents: string[];
  /** The domain that it belongs to. A group can graduate as one. */
  group?: string;
  sources: string[];
  /** It matches only an instruction that names it. Authors mark skills that deploy, send or delete in this way. */
  manual: boolean;
  /** Only an active pattern is matched or used. */
  status: "active" | "draft" | "retired";
  /** Its steps. */
  text: string;
}

/** The length limits of the Agent Skills format. */
export const MAX_DESCRIPTION_CHARS = 1024;
export const MAX_NAME_CHARS = 64;

/** While its steps hold this line, a pattern is a draft. */
export const BLANK = "TODO: replace this line with the steps.";

export const patternId = (name: string): string => `patterns/${name}`;
export const patternFile = (name: string): string => `patterns/${name}/SKILL.md`;

/** A hash of the steps alone, so that editing the description or keywords does not reset the track record. */
export const versionOf = ({ text }: Pattern): string => digest(text.trim(), 12);

const COMMAS = /,(?![^{]{0,200}\})|\n/;

function textsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return /^(?:string|number|boolean)$/.test(typeof value) ? [String(value).normalize()] : [];
}

export const lineOf = (value: unknown): string => textsIn(value).join(" ").replace(/\s+/g, " ").trim();

/** Reads a list or a separated string, since people write both. A comma inside `*.{ts,tsx}` is no separator. */
export function listOf(value: unknown, separator = COMMAS): string[] {
  const items = textsIn(value).flatMap((text) => (Array.isArray(value) ? text : text.split(separator)));
  return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
}

/** The first paragraph that is prose, or else the first heading. */
export function openingOf(markdown: string): string {
  const blocks = markdown.slice(0, 8000).split(/\n\s*\n/);
  const prose = blocks.map((block) => block.replace(/^(?:#.*|```[\s\S]*|<!--[\s\S]*)/gm, "")).find(lineOf);
  return lineOf(prose ?? /^#+ (.*)/m.exec(markdown)?.[1]).slice(0, MAX_DESCRIPTION_CHARS);
}

/** Fieldwork's keys belong under `metadata`, but are also accepted at the top level. */
export function readPattern(name: string, body: Body): Pattern {
  const metadata: Body = typeof body.metadata === "object" ? { ...body.metadata } : {};
  const keys = { ...body, ...metadata };
  const text = body.text ?? "";
  return {
    name,
    description: lineOf(body.description) || openingOf(text),
    when: lineOf([keys.when, keys.when_to_use]),
    keywords: listOf(keys.keywords),
    examples: listOf(keys.examples, /[;\n]/),
    globs: listOf(keys.globs ?? keys.paths),
    scopes: listOf(keys.scopes),
    // Claude Code has an `agent` key of its own, which names a kind of subagent.
    agents: listOf(metadata.agent),
    group: lineOf(keys.group) || undefined,
    sources: listOf(keys.sources, /; |\n/),
    manual: /^(?:true|yes)$/i.test(lineOf(keys["disable-model-invocation"])),
    status: lineOf(keys.status).toLowerCase() === "retired" ? "retired" : text.includes(BLANK) ? "draft" : "active",
    text,
  };
}

/** An agent has its own patterns, and either those that its file lists or, without a list, all the shared ones. */
export function isInLibrary(
  { name, agents }: Pattern,
  agent: string | undefined,
  library?: readonly string[],
): boolean {
  if (agent === undefined || agents.includes(agent)) return true;
  return library ? isAmong(library, name) : agents.length === 0;
}

/** Turns `fetchURLTool`, `fetch_url_tool` and `fetch-url-tool` into the same words. */
export function wordsOfName(name: string): string {
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ")
    .replace(/[\s_-]+/g, " ")
    .toLowerCase();
}

/** A valid Agent Skills name for a title. Empty if the title has no Latin letter or digit. */
export function skillName(title: string, length = MAX_NAME_CHARS): string {
  const plain = wordsOfName(title.slice(0, 500).normalize("NFKD").replace(/\p{M}/gu, ""));
  const whole = (plain.match(/[a-z0-9]+/g) ?? []).join("-");
  return whole.length > length ? whole.slice(0, length + 1).replace(/-[^-]*$|.$/, "") : whole;
}

/** Why this front matter, in a folder of this name, is not a valid Agent Skill. Undefined if it is valid. */
export function skillFault(folder: string, { name, description }: Record<string, unknown>): string | undefined {
  const isWellNamed = /^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u.test(folder) && folder === folder.toLowerCase();
  if (!isWellNamed || folder.length > MAX_NAME_CHARS)
    return `its name must be at most ${MAX_NAME_CHARS} lower-case letters, digits and single hyphens`;
  if (lineOf(name) !== folder.normalize()) return `it needs \`name: ${folder}\``;
  const { length } = [...lineOf(description)];
  if (length === 0) return "it needs a `description`";
  return length > MAX_DESCRIPTION_CHARS ? `its description is over ${MAX_DESCRIPTION_CHARS} characters` : undefined;
}
