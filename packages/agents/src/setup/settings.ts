import { join } from "node:path";
import { FieldworkError, SHELL_WORD, shellWord } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { readCapped } from "@fieldwork/git/checkout/files";
import { isData } from "@fieldwork/store/format/yaml";
import { AGENTS, type AgentName, CLAUDE_LOCAL } from "./agent-files.ts";
import { setBlock, setJson, setTomlServer, tomlServer, valueAt } from "./edits.ts";
import { realPathOf } from "./paths.ts";

/** What we put into an agent's settings. */
export type SettingsPart = "server" | "hooks" | "local hooks" | "exclusion";

const SERVER = ["mcpServers", "fieldwork"];

export const serverIn = (agent: AgentName, text: string): unknown =>
  agent === "codex" ? tomlServer(text) : valueAt(text, SERVER);

/** A server that starts Fieldwork in some other way was written by hand, and is left alone. */
export function isTheirs(entry: unknown): boolean {
  if (!isData(entry)) return false;
  return entry.command !== "fieldwork" && !String(Array.isArray(entry.args) && entry.args[0]).endsWith("fieldwork.cjs");
}

type Edit = (text: string) => string;

export function editsOf(
  { prefix }: Repository,
  agent: AgentName,
  start: string[],
  wanted: boolean,
): Record<SettingsPart, Edit> {
  const within = prefix ? ["--workspace", prefix.slice(0, -1)] : [];
  const [command = "", ...lead] = start;
  const entry = (old: unknown): { command: string; args: string[] } | undefined => {
    const had = isData(old) && Array.isArray(old.args) ? old.args.map(String) : [];
    // Cursor starts a server in a folder of its own choosing, and fills this variable in.
    const own = ["--as", agent, ...(agent === "cursor" ? ["-C", "$\u007bworkspaceFolder}"] : []), ...within];
    const args = [...lead, "mcp", ...(had.includes("mcp") ? had.slice(had.indexOf("mcp") + 1) : own)];
    return wanted ? { ...(isData(old) && old), command, args } : undefined;
  };
  const hook = [...start, "hook", agent, ...within].map(shellWord).join(" ");
  const isOurs = (each: unknown): boolean =>
    isData(each) &&
    new RegExp(
      `^(?:fieldwork|${SHELL_WORD} (?=.*fieldwork\\.cjs)${SHELL_WORD}) hook ${agent}(?: --workspace ${SHELL_WORD})?$`,
      "u",
    ).test(String(each.command));
  const withHook = (text: string, event: string): string => {
    const listed = valueAt(text, ["hooks", event]);
    const groups: unknown[] = Array.isArray(listed) ? listed : [];
    const paths = groups.flatMap((group, at) => {
      const inner = isData(group) && Array.isArray(group.hooks) ? group.hooks : [];
      return isOurs(group) ? [[at]] : inner.flatMap((each, rank) => (isOurs(each) ? [[at, "hooks", rank]] : []));
    });
    const [found] = paths;
    // A hook that runs ours among other commands was written by hand, so it is left alone.
    if (!found && JSON.stringify(groups).includes(` hook ${agent}`)) return text;
    if (found)
      return setJson(text, ["hooks", event, ...found, ...(wanted ? ["command"] : [])], wanted ? hook : undefined);
    const added = agent === "cursor" ? { command: hook } : { hooks: [{ type: "command", command: hook }] };
    return wanted ? setJson(text, ["hooks", event, groups.length], added) : text;
  };
  return {
    server: (text) =>
      isTheirs(serverIn(agent, text))
        ? text
        : agent === "codex"
          ? setTomlServer(text, entry)
          : setJson(text, SERVER, entry(valueAt(text, SERVER))),
    hooks: (text) =>
      AGENTS[agent].events.reduce(
        withHook,
        agent === "cursor" && wanted && valueAt(text, ["version"]) === undefined ? setJson(text, ["version"], 1) : text,
      ),
    "local hooks": (text) => AGENTS[agent].events.reduce(withHook, text),
    exclusion: (text) =>
      setBlock(text, ["# fieldwork:claude:begin", "# fieldwork:claude:end"], wanted ? [`/${CLAUDE_LOCAL}`] : undefined),
  };
}

/** Whether the agent has hooks that setup wrote. */
export function isConnected(repository: Repository, agent: AgentName): boolean {
  const text = String(readCapped(realPathOf(join(repository.top, AGENTS[agent].hooks))) ?? "").replace(/^\uFEFF/, "");
  try {
    return editsOf(repository, agent, [], false).hooks(text) !== text;
  } catch (error) {
    // Another agent's broken settings must not hold this one up.
    if (error instanceof FieldworkError) return text.includes(` hook ${agent}`);
    throw error;
  }
}
