import { basename, dirname } from "node:path";
import type { Repository } from "@fieldwork/git";
import type { AGENT_NAMES } from "@fieldwork/governance/coding-agents";

export type AgentName = (typeof AGENT_NAMES)[number];

/** Where a coding agent looks, from the top of the repository. */
export interface AgentFiles {
  title: string;
  servers: string;
  hooks: string;
  events: string[];
  skills: string;
  /** The skill behind "check our docs". It lies outside `skills`, which is a link to the team's patterns. */
  docsSkill: string;
  /** Claude Code reads a CLAUDE.md instead, where the team has one. */
  instructions: string;
  /** What the agent itself will ask of the person. */
  consent: string;
}

export const AGENTS: Record<AgentName, AgentFiles> = {
  claude: {
    title: "Claude Code",
    servers: ".mcp.json",
    hooks: ".claude/settings.json",
    events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop"],
    skills: ".claude/skills",
    docsSkill: ".claude/commands/check-docs.md",
    instructions: "AGENTS.md",
    consent: "Start `claude` here, and approve the fieldwork server when it asks.",
  },
  codex: {
    title: "Codex",
    servers: ".codex/config.toml",
    hooks: ".codex/hooks.json",
    events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
    skills: ".agents/skills",
    docsSkill: ".codex/skills/check-docs/SKILL.md",
    instructions: "AGENTS.md",
    consent: "Start `codex` here, trust the project, and approve its hooks.",
  },
  cursor: {
    title: "Cursor",
    servers: ".cursor/mcp.json",
    hooks: ".cursor/hooks.json",
    events: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "stop"],
    skills: ".cursor/skills",
    docsSkill: ".cursor/rules/check-docs.mdc",
    instructions: ".cursor/rules/fieldwork.mdc",
    consent: "Open this folder in Cursor, and switch the fieldwork server on in its MCP settings.",
  },
};

/**
 * Claude Code reads the team's settings only in the folder where it starts. It reads these at the top of the main
 * checkout, from every subfolder and worktree, and runs a hook that both name once.
 */
export const CLAUDE_LOCAL = ".claude/settings.local.json";

export const mainTop = ({ top, commonDir }: Repository): string =>
  basename(commonDir) === ".git" ? dirname(commonDir) : top;
