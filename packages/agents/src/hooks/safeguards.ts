import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { jsonIn, shellWord } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { AGENTS, CLAUDE_LOCAL, mainTop } from "../setup/agent-files.ts";
import { isRecord } from "./event.ts";

const GIT_HOOKS = ["pre-commit", "pre-merge-commit", "pre-push"];
const SWITCHED_OFF = /"disableAllHooks"\s*:\s*true/;

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  } catch {
    // The agent cannot read the file either.
    return "";
  }
}

/** The events at which a file of settings calls us, each with the tools that it is limited to. */
function eventsIn(file: string, agent: string): string[] {
  const text = textOf(file);
  const settings = jsonIn(text);
  // Some agents allow comments.
  if (!isRecord(settings)) return text.includes(` hook ${agent}`) ? ["any"] : [];
  return Object.entries(isRecord(settings.hooks) ? settings.hooks : {}).flatMap(([event, groups]) =>
    [groups]
      .flat()
      .filter((group) => JSON.stringify(group).includes(` hook ${agent}`))
      .map((group) => `${event} ${(isRecord(group) && group.matcher) || ""}`.trim()),
  );
}

const claudeFiles = (repository: Repository, folder: string): string[] => [
  join(folder, AGENTS.claude.hooks),
  join(folder, CLAUDE_LOCAL),
  join(mainTop(repository), CLAUDE_LOCAL),
  join(process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), ".claude"), "settings.json"),
];

/** Why a Claude Code that was started in `folder` runs none of our hooks, and what mends that. */
export function whyUnguarded(repository: Repository, folder: string): string | undefined {
  const files = claudeFiles(repository, folder);
  const off = files.find((file) => SWITCHED_OFF.test(textOf(file)));
  if (off) return `Take "disableAllHooks" out of ${off}`;
  const isHooked = files.some((file) => eventsIn(file, "claude").some((event) => /^(?:PreToolUse|any)/.test(event)));
  return isHooked ? undefined : "Run `fieldwork setup claude`";
}

/** Whether a Cursor that has `folder` open calls us by a hook of its own at this event, for this workspace. */
export function isHookedInCursor(folder: string, event: string, workspace: string | undefined): boolean {
  const words = workspace === undefined ? "cursor" : `cursor --workspace ${shellWord(workspace)}`;
  return eventsIn(join(folder, AGENTS.cursor.hooks), words).includes(event);
}

/** A hook or a server of ours that is in place: its file, and which part of that. */
export type Safeguard = [file: string, part: string];

export async function safeguardsOf(repository: Repository): Promise<Safeguard[]> {
  const { top, git } = repository;
  const active = await git.run(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  const runs = (file: string): boolean => ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o100) > 0;
  const naming = [
    ...GIT_HOOKS.map((hook) => join(active, hook)).filter((file) => textOf(file) !== "" && runs(file)),
    ...[...GIT_HOOKS.map((hook) => `.husky/${hook}`), "lefthook.yml", ".pre-commit-config.yaml"]
      .concat(AGENT_NAMES.map((agent) => AGENTS[agent].servers))
      .map((file) => join(top, file)),
  ].filter((file) => textOf(file).includes("fieldwork"));
  const claude = [...new Set(claudeFiles(repository, top))];
  const hooks = AGENT_NAMES.flatMap((agent) =>
    (agent === "claude" ? claude : [join(top, AGENTS[agent].hooks)]).flatMap((file) =>
      eventsIn(file, agent).map((event): Safeguard => [file, event]),
    ),
  );
  return [
    ...naming.map((file): Safeguard => [file, "named"]),
    ...hooks,
    ...claude.filter((file) => !SWITCHED_OFF.test(textOf(file))).map((file): Safeguard => [file, "on"]),
  ];
}
