import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { FieldworkError, jsonIn, SHELL_WORD, shellWord } from "@fieldwork/core";
import { type Repository, textIn } from "@fieldwork/git";
import { pruneAbove } from "@fieldwork/git/checkout/files";
import { decode } from "@fieldwork/store/format/text";
import { isData } from "@fieldwork/store/format/yaml";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import * as z from "zod/mini";
import { AGENTS, type AgentName, CLAUDE_LOCAL, mainTop } from "./agent-files.ts";
import { setBlock, setJson, setTomlServer, tomlServer, valueAt } from "./edits.ts";
import { isOutside } from "./paths.ts";
import { applyLinks, irregularSkills, planLinks, sharesSkills } from "./skills.ts";

type Part = "server" | "hooks" | "local hooks" | "exclusion" | "instructions";

export interface SetupResult {
  agent: AgentName;
  /** Each part, and whether it differed from what was asked for. */
  parts: { part: Part | "skills"; file: string; differs: boolean }[];
  /** The files that are left alone, because they lead out of the repository. */
  outside: string[];
  /** False if the files name this machine's copy of Fieldwork, because it is not on PATH. */
  portable: boolean;
  /** Patterns that the agent does not get, since it has a skill of that name. */
  shadowed: string[];
  /** Patterns that it may pass over, since they break the Agent Skills format. */
  irregular: { name: string; why: string }[];
  /** Its `fieldwork` server was written by hand, so it is neither changed nor checked. */
  own_server: boolean;
}

const RULE_HEADER = "---\ndescription: The team's shared notes, skills and policies\nalwaysApply: true\n---\n";
const INSTRUCTIONS = [
  "## Fieldwork",
  "",
  "This repository's shared notes, skills and policies are served by the `fieldwork` MCP server.",
  "",
  "- Before a task, `search` for what is known and `match` for a pattern to follow.",
  "- Keep what is worth keeping with `add`. It reaches the team as a pull request, which only a person accepts.",
  "- A note under tension is disputed. Say so rather than rely on it.",
];

/** Prefers `fieldwork` on PATH, which works for the whole team, if it is this very program and not a package runner's temporary copy. */
function commandOf({ node, program }: Launcher): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => !/node_modules[\\/]\.bin/.test(folder));
  const found = folders.map((folder) => join(folder, "fieldwork")).find((file) => existsSync(file));
  return found && realpathSync(found) === realpathSync(program) ? ["fieldwork"] : [node, realpathSync(program)];
}

const SERVER = ["mcpServers", "fieldwork"];

const serverIn = (agent: AgentName, text: string): unknown =>
  agent === "codex" ? tomlServer(text) : valueAt(text, SERVER);

/** A server that starts Fieldwork in some other way was written by hand, and is left alone. */
function isTheirs(entry: unknown): boolean {
  if (!isData(entry)) return false;
  return entry.command !== "fieldwork" && !String(Array.isArray(entry.args) && entry.args[0]).endsWith("fieldwork.cjs");
}

type Edit = (text: string) => string;

function editsOf({ prefix }: Repository, agent: AgentName, start: string[], wanted: boolean): Record<Part, Edit> {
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
    instructions: (text) =>
      setBlock(
        text === "" && wanted && agent === "cursor" ? RULE_HEADER : text,
        [`<!-- fieldwork:${agent}:begin -->`, `<!-- fieldwork:${agent}:end -->`],
        wanted ? INSTRUCTIONS : undefined,
      ),
  };
}

/** A file before and after our last edit. If nobody has touched it since, removal gives back its very bytes. */
const undoSchema = z.object({ before: z.nullable(z.string()), after: z.string() });

const isVacant = (text: string): boolean =>
  /^\uFEFF?\s*(?:\{\s*(?:"version": 1\s*)?\})?\s*$/.test(text) || text.trim() === RULE_HEADER.trim();

/** Connects a coding agent, disconnects it, or only says what is missing. Every file is read and edited before any is written. */
export function setup(
  repository: Repository,
  agent: AgentName,
  launcher: Launcher,
  mode: "add" | "check" | "remove" | "preview removal",
): SetupResult {
  const { top, localDir } = repository;
  const files = AGENTS[agent];
  const [wanted, start] = [mode === "add" || mode === "check", commandOf(launcher)];
  const edits = editsOf(repository, agent, start, wanted);
  const local: [Part, string][] = [
    ["local hooks", relative(top, join(mainTop(repository), CLAUDE_LOCAL))],
    ["exclusion", relative(top, join(repository.commonDir, "info/exclude"))],
  ];
  const parts: [Part, string][] = [
    ["server", files.servers],
    ["hooks", files.hooks],
    ...(agent === "claude" ? local : []),
    ["instructions", files.instructions],
  ];
  const keptAt = (file: string): string => join(localDir, "setup", encodeURIComponent(file));
  // What this clone once wrote elsewhere can still be taken out.
  const strays = parts.filter(
    ([part, file]) =>
      part !== "exclusion" && isOutside(repository, join(top, file)) && (wanted || !existsSync(keptAt(file))),
  );
  const [, needed] = strays.find(([part]) => part !== "instructions") ?? [];
  if (wanted && needed)
    throw new FieldworkError(
      "VALIDATION_ERROR",
      `Nothing was changed, because ${needed} lies outside this repository, behind a symlink or in a submodule.`,
      {
        file: needed,
        hint: "Other projects may use it. Give this one a folder or file of its own there, and link what they share into that.",
      },
    );
  const planned = parts
    .filter((each) => !strays.includes(each))
    .map(([part, file]) => {
      const [path, kept] = [join(top, file), keptAt(file)];
      try {
        const was = existsSync(path) ? decode(readFileSync(path)) : null;
        const mark = was?.startsWith("\uFEFF") ? "\uFEFF" : "";
        const unmarked = was?.slice(mark.length) ?? "";
        const edited = mark + edits[part](unmarked);
        const undo = z.safeParse(undoSchema, jsonIn(textIn(kept))).data;
        const differs = edited !== (was ?? "");
        const isAsLeft = undo?.after === was;
        const text = wanted ? edited : isAsLeft ? undo.before : isVacant(edited) ? null : edited;
        // Only a file that had nothing of ours before can be given back whole.
        const isFirst = editsOf(repository, agent, start, false)[part](unmarked) === unmarked;
        return {
          part,
          file,
          path,
          kept,
          differs,
          isOwn: part === "server" && isTheirs(serverIn(agent, edited.slice(mark.length))),
          text,
          undo: isAsLeft || isFirst ? { before: isFirst ? was : undo?.before, after: edited } : undefined,
        };
      } catch (error) {
        if (!(error instanceof FieldworkError)) throw error;
        throw new FieldworkError(
          "VALIDATION_ERROR",
          `Nothing was changed, because ${file} cannot be edited: ${error.message}`,
          { ...error.context, file },
        );
      }
    });
  const links = planLinks(repository, agent, wanted);
  if (mode === "add" || mode === "remove") {
    for (const { path, kept, text, undo } of planned.filter(({ differs }) => differs)) {
      put(path, text, top);
      put(kept, wanted && undo ? JSON.stringify(undo) : null, localDir);
    }
    applyLinks(links);
    if (!wanted && links.drop.includes(join(top, files.skills)))
      for (const path of [join(top, files.skills), join(repository.root, "patterns/any")]) pruneAbove(path, top);
  }
  const skills = {
    part: "skills",
    file: relative(top, join(top, files.skills)),
    differs: links.add.length + links.drop.length > 0,
  } as const;
  return {
    agent,
    parts: [...planned.map(({ part, file, differs }) => ({ part, file, differs })), skills],
    outside: wanted
      ? [...strays.map(([, file]) => file), ...(sharesSkills(repository, agent) ? [files.skills] : [])]
      : [],
    portable: start.length === 1,
    shadowed: links.taken,
    irregular: wanted ? irregularSkills(repository) : [],
    own_server: planned.some(({ isOwn }) => isOwn),
  };
}

/** Writes Claude Code's local hooks anew, where their file has gone. */
export function renewLocalHooks(repository: Repository, launcher: Launcher): void {
  const path = join(mainTop(repository), CLAUDE_LOCAL);
  if (isOutside(repository, path)) return;
  put(path, editsOf(repository, "claude", commandOf(launcher), true)["local hooks"](""), repository.top);
}

/** It writes in place, so that a file that is a link to another agent's stays one. */
function put(path: string, text: string | null, top: string): void {
  if (text === null) {
    rmSync(path, { force: true });
    pruneAbove(path, top);
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
