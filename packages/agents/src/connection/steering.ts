import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CONFIG_FILE } from "@fieldwork/core/documents";
import type { Repository } from "@fieldwork/git/repository";
import { AGENTS, CLAUDE_LOCAL } from "../setup/agents.ts";

/** An agent reads these in the repository and in the home folder, and each can switch its hooks off or rename it. */
const SETTINGS = [
  ...Object.values(AGENTS).flatMap(({ servers, hooks }) => [servers, hooks]),
  CLAUDE_LOCAL,
  ".claude.json",
];

/**
 * What this file is, if saving it would at once change how agents work or are checked. No review comes between.
 * Case is ignored, as it is on many disks.
 */
export function steeredBy(repository: Repository, file: string): string | undefined {
  const { root, top, commonDir } = repository;
  const from = (folder: string): string => relative(folder, file).replaceAll(sep, "/");
  const [path, whole] = [from(root), file.replaceAll(sep, "/").toLowerCase()];
  if (SETTINGS.some((name) => whole.endsWith(`/${name}`))) return "holds a coding agent's own settings";
  if (!from(commonDir).startsWith("../") || /^\.git(?:\/|$)/i.test(from(top))) return "is one of git's own files";
  return steersWorkspace(repository, path);
}

/** The same for the workspace's own files. */
export function steersWorkspace({ root }: Repository, path: string): string | undefined {
  if (path.toLowerCase() === CONFIG_FILE) return "holds the workspace's settings";
  if (/^fields\/(?:invocables|wires)\//i.test(path)) return "defines a program that Fieldwork runs";
  // Other tools' files may lie in a folder called patterns.
  const [, skill, rest] = /^(patterns\/[^/]+)\/(.+)/i.exec(path) ?? [];
  const isPattern = skill && (rest?.toLowerCase() === "skill.md" || existsSync(join(root, skill, "SKILL.md")));
  return isPattern ? "is part of a pattern, which an agent proposes with the propose tool" : undefined;
}
