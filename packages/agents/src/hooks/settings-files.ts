import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CONFIG_FILE } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { AGENTS, CLAUDE_LOCAL } from "../setup/agent-files.ts";

/** Settings files, in the repository or the home folder, that can disable an agent's hooks or change its name. */
const SETTINGS = [
  ...Object.values(AGENTS).flatMap(({ servers, hooks }) => [servers, hooks]),
  CLAUDE_LOCAL,
  ".claude.json",
];

/** Describes a file that takes effect without review and changes how agents work or are checked. Case is ignored, as on many disks. */
export function describeSettingsFile(repository: Repository, file: string): string | undefined {
  const { root, top, commonDir } = repository;
  const from = (folder: string): string => relative(folder, file).replaceAll(sep, "/");
  const [path, whole] = [from(root), file.replaceAll(sep, "/").toLowerCase()];
  if (SETTINGS.some((name) => whole.endsWith(`/${name}`))) return "holds a coding agent's own settings";
  if (!from(commonDir).startsWith("../") || /^\.git(?:\/|$)/i.test(from(top))) return "is one of git's own files";
  return describeWorkspaceFile(repository, path);
}

/** The same for the workspace's own files. */
export function describeWorkspaceFile({ root }: Repository, path: string): string | undefined {
  if (path.toLowerCase() === CONFIG_FILE) return "holds the workspace's settings";
  if (/^fields\/(?:invocables|wires)\//i.test(path)) return "defines a program that Fieldwork runs";
  // Other tools' files may lie in a folder called patterns.
  const [, skill, rest] = /^(patterns\/[^/]+)\/(.+)/i.exec(path) ?? [];
  const isPattern = skill && (rest?.toLowerCase() === "skill.md" || existsSync(join(root, skill, "SKILL.md")));
  return isPattern ? "is part of a pattern, which an agent proposes with the propose tool" : undefined;
}
