import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { FieldworkError, jsonIn } from "@fieldwork/core";
import { type Repository, textIn } from "@fieldwork/git";
import { pruneAbove } from "@fieldwork/git/checkout/files";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { decode } from "@fieldwork/store/format/text";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import * as z from "zod/mini";
import { AGENTS, type AgentName, CLAUDE_LOCAL, mainTop } from "./agent-files.ts";
import { commandOf } from "./command.ts";
import { editDocsSkill } from "./docs-skill.ts";
import { hasBlock, Instructions, RULE_HEADER } from "./instructions.ts";
import { Links, RESTORE_LINKS } from "./links.ts";
import { entryAt, isOutside } from "./paths.ts";
import { editsOf, isConnected, isTheirs, type SettingsPart, serverIn } from "./settings.ts";
import { applyLinks, irregularSkills, KEEPER, NO_LINKS, planLinks, sharesSkills, skillsFolder } from "./skills.ts";

type Part = SettingsPart | "instructions" | "former instructions" | "docs skill";

export interface SetupResult {
  agent: AgentName;
  /** Each part, and whether it differed from what was asked for. */
  parts: { part: Part | "skills"; file: string; differs: boolean }[];
  /** The files that are left alone, because they lead out of the repository. */
  outside: string[];
  /** The files whose part stays after a removal, because another agent uses it. */
  shared: string[];
  /** False if the files name this machine's copy of Fieldwork, because it is not on PATH. */
  portable: boolean;
  /** Patterns that the agent does not get, since it has a skill of that name. */
  shadowed: string[];
  /** Patterns that it may pass over, since they break the Agent Skills format. */
  irregular: { name: string; why: string }[];
  /** Its `fieldwork` server was written by hand, so it is neither changed nor checked. */
  own_server: boolean;
  /** A CLAUDE.md from an earlier setup kept Claude Code from reading AGENTS.md, until this one if it wrote. */
  hid_agents_md: boolean;
  /** The first line of its instructions that Codex does not read. */
  unread_from?: number;
  /** Committed links that git has checked out as plain files, so that the agent cannot follow them. */
  plain_links: string[];
  /** The system let no links be made, so the agent does not get the patterns as skills. */
  links_refused: boolean;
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
  const wanted = mode === "add" || mode === "check";
  const start = wanted ? commandOf(launcher) : [];
  const links = new Links(repository);
  const instructions = new Instructions(top, links);
  // The preview is of removing every agent, so nothing is kept for another.
  const others = AGENT_NAMES.filter(
    (each) => each !== agent && mode !== "preview removal" && isConnected(repository, each),
  );
  const sharesServer = others.some((each) => links.follow(AGENTS[each].servers) === links.follow(files.servers));
  const edit = (part: Part, file: string, text: string, adds: boolean): string => {
    if (part === "docs skill") return editDocsSkill(text, adds);
    if (part === "instructions" || part === "former instructions")
      return instructions.edit(text, file, agent, adds ? [agent, ...others] : others);
    return part === "server" && sharesServer && !adds ? text : editsOf(repository, agent, start, adds)[part](text);
  };
  const read = instructions.fileOf(agent);
  const local: [Part, string][] = [
    ["local hooks", relative(top, join(mainTop(repository), CLAUDE_LOCAL))],
    ["exclusion", relative(top, join(repository.commonDir, "info/exclude"))],
  ];
  const parts: [Part, string][] = [
    ["server", files.servers],
    ["hooks", files.hooks],
    ...(agent === "claude" ? local : []),
    ["instructions", read],
    ...instructions.formerFilesOf(agent).map((file): [Part, string] => ["former instructions", file]),
    ["docs skill", files.docsSkill],
  ];
  const keptAt = (file: string): string => join(localDir, "setup", encodeURIComponent(links.follow(file)));
  const plainAt = (file: string): string | undefined => links.plainAround(file)[0];
  // What this clone once wrote elsewhere can still be taken out.
  const strays = parts.filter(
    ([part, file]) =>
      plainAt(file) ||
      (part !== "exclusion" && isOutside(repository, join(top, file)) && (wanted || !existsSync(keptAt(file)))),
  );
  const [, needed] = strays.find(([part]) => !part.endsWith("instructions") && part !== "docs skill") ?? [];
  if (wanted && needed) throw unreachable(needed, plainAt(needed));
  const planned = parts
    .filter((each) => !strays.includes(each))
    .map(([part, file]) => {
      const [path, kept] = [join(top, file), keptAt(file)];
      try {
        const was = existsSync(path) ? decode(readFileSync(path)) : null;
        const mark = was?.startsWith("\uFEFF") ? "\uFEFF" : "";
        const unmarked = was?.slice(mark.length) ?? "";
        const edited = mark + edit(part, file, unmarked, wanted);
        const undo = z.safeParse(undoSchema, jsonIn(textIn(kept))).data;
        const differs = edited !== (was ?? "");
        const isAsLeft = undo?.after === was;
        const isNeeded = wanted && part !== "former instructions";
        // What another agent has put there, or still needs, must neither go nor come back.
        const restores = !isNeeded && isAsLeft && !hasBlock(edited) && !hasBlock(undo.before ?? "");
        const text = restores ? undo.before : !isNeeded && isVacant(edited) ? null : edited;
        // Only a file that had nothing of ours before can be given back whole.
        const isFirst = edit(part, file, unmarked, false) === unmarked && !hasBlock(unmarked);
        return {
          part,
          file,
          path,
          kept,
          differs,
          isOwn: part === "server" && isTheirs(serverIn(agent, edited.slice(mark.length))),
          text,
          undo: isNeeded && (isAsLeft || isFirst) ? { before: isFirst ? was : undo?.before, after: edited } : undefined,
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
  const folder = skillsFolder(repository, agent);
  const skillsAt = [files.skills, relative(top, folder).replaceAll(sep, "/")];
  const isKept = !wanted && others.some((each) => skillsFolder(repository, each) === folder);
  const skills = isKept ? NO_LINKS : planLinks(repository, agent, wanted);
  const instructed = planned.find(({ file }) => file === read)?.text ?? "";
  const result: SetupResult = {
    agent,
    parts: [
      ...planned.map(({ part, file, differs }) => ({ part, file, differs })),
      { part: "skills", file: files.skills, differs: skills.add.length + skills.drop.length > 0 },
    ],
    outside: wanted
      ? [
          ...strays.flatMap(([, file]) => ([read, files.docsSkill].includes(file) && !plainAt(file) ? file : [])),
          ...(sharesSkills(repository, agent) ? [files.skills] : []),
        ]
      : [],
    shared: wanted
      ? []
      : [sharesServer && files.servers, hasBlock(instructed) && read, isKept && files.skills].filter(
          (file) => file !== false,
        ),
    portable: start.length < 2,
    shadowed: skills.taken.filter((name) => !skillsAt.some((at) => plainAt(`${at}/${name}`))),
    irregular: wanted ? irregularSkills(repository) : [],
    own_server: planned.some(({ isOwn }) => isOwn),
    hid_agents_md: wanted && agent === "claude" && instructions.isSwitchedOff(),
    unread_from: wanted && agent === "codex" ? instructions.firstUnreadLine(instructed) : undefined,
    plain_links: wanted
      ? [...new Set([instructions.nameOf(agent), ...skillsAt].flatMap((file) => links.plainAround(file)))]
      : [],
    links_refused: false,
  };
  if (mode === "check" || mode === "preview removal") return result;
  for (const { path, kept, text, undo } of planned.filter(({ differs }) => differs)) {
    put(path, text, top);
    put(kept, undo ? JSON.stringify(undo) : null, localDir);
  }
  const isLinked = applyLinks(skills);
  if (!wanted && skills.drop.includes(folder)) {
    const keeper = join(repository.root, "patterns", KEEPER);
    if (others.length === 0) rmSync(keeper, { force: true });
    for (const path of [folder, keeper]) pruneAbove(path, top);
  }
  return { ...result, links_refused: !isLinked };
}

function unreachable(file: string, plainLink: string | undefined): FieldworkError {
  const [why, hint] = plainLink
    ? [`${plainLink} is a link that git has checked out as a plain file`, RESTORE_LINKS]
    : [
        `${file} lies outside this repository, behind a symlink or in a submodule`,
        "Other projects may use it. Give this one a folder or file of its own there, and link what they share into that.",
      ];
  return new FieldworkError("VALIDATION_ERROR", `Nothing was changed, because ${why}.`, { file, hint });
}

/** Writes Claude Code's local hooks anew, where their file has gone. */
export function renewLocalHooks(repository: Repository, launcher: Launcher): void {
  const path = join(mainTop(repository), CLAUDE_LOCAL);
  if (isOutside(repository, path)) return;
  put(path, editsOf(repository, "claude", commandOf(launcher), true)["local hooks"](""), repository.top);
}

/** It writes in place, so that a file that is a link to another agent's stays one. */
function put(path: string, text: string | null, top: string): void {
  if (text === null && !entryAt(path)?.isSymbolicLink()) {
    rmSync(path, { force: true });
    pruneAbove(path, top);
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text ?? "");
}
