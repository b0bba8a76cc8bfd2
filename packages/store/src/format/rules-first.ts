import { isTooDeep, jsonIn } from "@fieldwork/core";
import { parse as parseToml, TomlError } from "smol-toml";
import { readFrontMatter } from "./front-matter.ts";
import { invalidYaml, positionsIn, withLineFeeds } from "./text.ts";
import { isData, readYaml, writeYaml } from "./yaml.ts";

/** What people put above front matter: blank lines, comments and a title. */
const LEAD = /^(?:\s+|<!--[\s\S]*?-->|#.*){0,999}/;
/** The fences of YAML, TOML and JSON front matter. JSON may also stand bare. */
const BLOCK = /^(?:(---|\+\+\+|;;;) ?(yaml|toml|json)?[ \t]*\n([\s\S]*?\n)\1|(\{.*\}|\{[\s\S]*?\n\}))[ \t]*(?:\n|$)/;

function tomlIn(block: string, firstLine: number): unknown {
  try {
    return parseToml(block);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const at = { line: firstLine + error.line - 1, column: error.column };
    throw invalidYaml(`${error.message.split("\n")[0]}.`, at, "Correct that line.");
  }
}

/**
 * Normalises a policy's or an agent's file so that it opens with YAML front matter. In a note, misplaced front matter
 * is just text; in a policy, it would silently enforce nothing.
 */
export function withRulesFirst(source: string): string {
  if (readFrontMatter(source)) return source;
  const text = withLineFeeds(source);
  const lead = LEAD.exec(text)?.[0] ?? "";
  const [whole, fence, language, fenced = "", bare] = BLOCK.exec(text.slice(lead.length)) ?? [];
  if (whole === undefined) return source;
  const line = positionsIn(text)(lead.length).line + 1;
  const read = (): unknown => {
    if (bare) return jsonIn(bare);
    if (fence === "+++" || language === "toml") return tomlIn(fenced, line);
    if (fence === ";;;") return jsonIn(fenced) ?? jsonIn(`{${fenced}}`);
    // Prose may stand between two horizontal rules.
    return /^(?:\s|#.*\n){0,200}(?:\{|[a-z_-]+:(?:\s|$))/.test(fenced) ? readYaml(fenced, line).data : undefined;
  };
  const data = read();
  if (!isData(data) || isTooDeep(data)) return source;
  return `---\n${writeYaml(data)}---\n${lead.trimStart()}${text.slice(lead.length + whole.length)}`;
}
