import { homedir } from "node:os";
import { isAbsolute, sep } from "node:path";
import { FieldworkError, jsonIn } from "@fieldwork/core";

const TEXTS = [
  "session_id",
  "conversation_id",
  "agent_id",
  "cwd",
  "tool_name",
  "tool_use_id",
  "error_message",
  "prompt",
] as const;

/**
 * What Claude Code, Codex and Cursor send. They agree on all but a few names. It has no schema, since two hooks surround each
 * of an agent's tools, and loading zod would be a fifth of what each adds to Node's start.
 */
export interface HookEvent extends Partial<Record<(typeof TEXTS)[number], string | null>> {
  hook_event_name: string;
  tool_input?: unknown;
  tool_response?: unknown;
  tool_output?: unknown;
  error?: unknown;
  /** Claude Code and Codex: a hook has already kept this turn from ending. */
  stop_hook_active?: unknown;
  /** Cursor: how the turn ended. */
  status?: unknown;
  cursor_version?: unknown;
}

/** How our message at the end of a turn begins. Cursor submits it as a prompt, which must not be taken for the person's. */
export const LEFT_STALE = "Fieldwork: your changes have made";

const WRITES = /^(?:Write|Edit|MultiEdit|NotebookEdit|EditNotebook|StrReplace|Delete)$/;
const READS = /^(?:Read|NotebookRead|Grep)$/;
const PATH_KEYS = ["file_path", "notebook_path", "target_notebook", "path"];
const PATCHED = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;
/** Other servers' tools may write files as a shell does. */
const FOREIGN_TOOL = /^(?:mcp__(?!fieldwork__)|MCP:)/;
const MOST_WORDS = 100;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const isEvent = (value: unknown): value is HookEvent =>
  isRecord(value) &&
  typeof value.hook_event_name === "string" &&
  TEXTS.every((key) => typeof (value[key] ?? "") === "string");

export function readEvent(input: string): HookEvent {
  // Cursor may send two byte order marks.
  const event = jsonIn(input.trimStart());
  if (isEvent(event)) return event;
  throw new FieldworkError("USAGE", "This reads one hook event of a coding agent, as JSON on its input.", {
    hint: "`fieldwork setup` registers it.",
  });
}

export const sessionOf = (event: HookEvent): string => event.conversation_id ?? event.session_id ?? "";

const commandOf = ({ tool_input }: HookEvent): string =>
  [isRecord(tool_input) ? tool_input.command : tool_input].flat().join("\n");

/** Empty for a Codex patch, whose text may quote Fieldwork commands without running them. */
export const commandLineOf = (event: HookEvent): string => (event.tool_name === "apply_patch" ? "" : commandOf(event));

/** Whether only its effects can show what the call does. */
export const isOpaque = (event: HookEvent): boolean =>
  commandLineOf(event) !== "" || FOREIGN_TOOL.test(event.tool_name ?? "");

/** Makes a path absolute. It keeps `..`, whose meaning depends on the symlinks before it. */
function from(cwd: string, typed: string): string {
  const path = typed.replace(/^(?:~|\$HOME)(?=\/)/, homedir);
  return isAbsolute(path) ? path : cwd + sep + path;
}

export function filesWritten(event: HookEvent, cwd: string): string[] {
  const { tool_name, tool_input } = event;
  const input = isRecord(tool_input) ? tool_input : {};
  const named = WRITES.test(tool_name ?? "") ? PATH_KEYS.map((key) => input[key]) : [];
  const command = commandOf(event);
  const isPatch = /apply_?patch/i.test(`${tool_name} ${command.slice(0, 200)}`);
  const patched = isPatch ? [...command.matchAll(PATCHED)].map(([, path]) => path) : [];
  return [...named, ...patched].flatMap((path) => (typeof path === "string" ? from(cwd, path) : []));
}

export function filesRead({ tool_name, tool_input }: HookEvent, cwd: string): string[] {
  const named = READS.test(tool_name ?? "") && isRecord(tool_input) ? PATH_KEYS.map((key) => tool_input[key]) : [];
  return named.flatMap((path) => (typeof path === "string" ? from(cwd, path) : []));
}

/** The words of a call that could be paths. They tell only which checkouts to look at. */
export function pathsMentioned({ tool_input }: HookEvent, cwd: string, project: string): string[] {
  const values = (isRecord(tool_input) ? Object.values(tool_input) : [tool_input]).flat().join("\n");
  const line = values.replace(/\$\{?(?:CLAUDE|CURSOR)_PROJECT_DIR\}?/g, () => project);
  const words = [...line.matchAll(/"[^"\n]*"|'[^'\n]*'|(?:\\ |[^\s"';&|<>()=])+/g)].map(([word]) =>
    word.replace(/["']|\\(?= )/g, ""),
  );
  const whole = line.split("\n").filter(isAbsolute);
  const paths = [...new Set([...whole, ...words])].filter((word) => /\/|^\.\.$/.test(word) && word.length < 1024);
  return paths.slice(0, MOST_WORDS).map((path) => from(cwd, path));
}
