import { dirname, join, resolve } from "node:path";
import { readCapped } from "@fieldwork/git/checkout/files";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { lineEndingOf } from "@fieldwork/store/format/text";
import { AGENTS, type AgentName } from "./agent-files.ts";
import { setBlock } from "./edits.ts";
import type { Links } from "./links.ts";
import { realPathOf } from "./paths.ts";

export const RULE_HEADER = "---\ndescription: The team's shared notes, skills and policies\nalwaysApply: true\n---\n";
const INSTRUCTIONS = [
  "## Fieldwork",
  "",
  "This repository's shared notes, skills and policies are served by the `fieldwork` MCP server.",
  "",
  "- Before a task, `search` for what is known and `match` for a skill to follow.",
  "- Keep what is worth keeping with `add`. It waits on a local branch until a person accepts it.",
  "- Results say if a note is `retired`, `stale` or in conflict (`tensions`). Do not rely on those parts; say so instead.",
  "- After you rename or remove something, `drift` lists the lines of the docs to mend.",
];

/**
 * Either of these stops Claude Code from reading any AGENTS.md, so setup never creates one. An import of AGENTS.md
 * would not make up for that: it leaves out those of subfolders.
 */
const CLAUDE_FILES = ["CLAUDE.md", ".claude/CLAUDE.md"];
const SHARED = "AGENTS.md";
const CODEX_BYTES = 32 * 1024;

const marksOf = (agent: AgentName): [string, string] => [
  `<!-- fieldwork:${agent}:begin -->`,
  `<!-- fieldwork:${agent}:end -->`,
];
export const hasBlock = (text: string): boolean => AGENT_NAMES.some((agent) => text.includes(marksOf(agent)[0]));
const hasOwnText = (text: string): boolean =>
  text.replace(/<!-- fieldwork:(\w+):begin -->.*?<!-- fieldwork:\1:end -->/gs, "").trim() !== "";

/** Keeps one block of ours in each file that a connected agent reads. Files are named as `Links.follow` names them. */
export class Instructions {
  readonly #shared: string;
  /** The team's own file for Claude Code. One that holds only our block was created by an earlier version. */
  readonly #claudes: string | undefined;

  constructor(
    private readonly top: string,
    private readonly links: Links,
  ) {
    this.#shared = links.follow(SHARED);
    this.#claudes = CLAUDE_FILES.find((file) => links.isLink(file) || hasOwnText(this.#text(file)));
  }

  /** The name under which the agent opens its instructions. */
  nameOf(agent: AgentName): string {
    return (agent === "claude" && !this.#needsImport() && this.#hiding()) || AGENTS[agent].instructions;
  }

  fileOf(agent: AgentName): string {
    return this.links.follow(this.nameOf(agent));
  }

  /** The files that hold the agent's block although it belongs in another. */
  formerFilesOf(agent: AgentName): string[] {
    const files = new Set(agent === "claude" ? [...CLAUDE_FILES, SHARED].map((file) => this.links.follow(file)) : []);
    return [...files].filter((file) => file !== this.fileOf(agent) && this.#text(file).includes(marksOf(agent)[0]));
  }

  /** `readers` are the agents that are connected once this is done. */
  edit(text: string, file: string, agent: AgentName, readers: AgentName[]): string {
    const served = readers.filter((reader) => this.fileOf(reader) === file);
    const holders = AGENT_NAMES.filter((each) => marksOf(each).some((mark) => text.includes(mark)));
    const [open, close] = marksOf(agent);
    if (served.includes(agent)) {
      const [owner = agent, ...repeated] = holders;
      const once = repeated.reduce((rest, each) => setBlock(rest, marksOf(each), undefined), text);
      const edited = setBlock(once || (agent === "cursor" ? RULE_HEADER : ""), marksOf(owner), INSTRUCTIONS);
      return served.includes("codex") ? this.#withinCodexLimit(edited, marksOf(owner)) : edited;
    }
    const [heir] = served;
    if (heir && holders.length === 1) return text.replace(open, marksOf(heir)[0]).replace(close, marksOf(heir)[1]);
    const without = setBlock(text, [open, close], undefined);
    const imports = readers.includes(agent) && file === "CLAUDE.md" && this.#needsImport();
    return imports ? `@${SHARED}${lineEndingOf(text)}${without}` : without;
  }

  /** Whether a CLAUDE.md that an earlier version created keeps Claude Code from the team's AGENTS.md. */
  isSwitchedOff(): boolean {
    const isOurs =
      this.#text("CLAUDE.md").startsWith(marksOf("claude")[0]) && this.links.follow("CLAUDE.md") === "CLAUDE.md";
    const isSoleCause = this.#claudes === undefined || this.#hiding() === "CLAUDE.md";
    return isOurs && isSoleCause && this.#shared !== "CLAUDE.md" && hasOwnText(this.#text(this.#shared));
  }

  /** The first line of this text that Codex does not read in full. */
  firstUnreadLine(text: string): number | undefined {
    const [bytes, limit] = [Buffer.from(text), this.#codexLimit()];
    return bytes.length > limit ? bytes.toString("utf8", 0, limit).split("\n").length : undefined;
  }

  /** The team's file that Claude Code reads instead of AGENTS.md. */
  #hiding(): string | undefined {
    const file = this.#claudes;
    if (!file) return undefined;
    const imports = [...this.#text(file).matchAll(/^@(\S+)\s*$/gm)];
    const isImported = imports.some(
      ([, path = ""]) => resolve(this.top, dirname(file), path) === join(this.top, SHARED),
    );
    return isImported ? undefined : file;
  }

  /** People have added to the CLAUDE.md that we created, so it must stay, and imports AGENTS.md from now on. */
  #needsImport(): boolean {
    return this.#claudes === "CLAUDE.md" && this.isSwitchedOff();
  }

  #withinCodexLimit(text: string, marks: [string, string]): string {
    if (Buffer.byteLength(text.slice(0, text.indexOf(marks[1])) + marks[1]) <= this.#codexLimit()) return text;
    const rest = setBlock(text, marks, undefined);
    const frontMatter = /^---\r?\n.*?\n---\r?\n/s.exec(rest)?.[0] ?? "";
    const eol = lineEndingOf(text);
    return frontMatter + [marks[0], ...INSTRUCTIONS, marks[1], rest.slice(frontMatter.length)].join(eol);
  }

  #codexLimit(): number {
    const [, set] = /^project_doc_max_bytes *= *([\d_]+)/m.exec(this.#text(AGENTS.codex.servers)) ?? [];
    return Number(set?.replaceAll("_", "")) || CODEX_BYTES;
  }

  #text(file: string): string {
    return readCapped(realPathOf(join(this.top, this.links.follow(file))))?.toString() ?? "";
  }
}
