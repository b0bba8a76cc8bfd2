import { existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { namesIn } from "@fieldwork/store/disk";
import type { Repository } from "@fieldwork/store/git/repository";
import { AGENTS, type AgentName } from "./agents.ts";

/** The links to make and to take away so that an agent's skills are the patterns, and the names that are taken. */
export interface Linking {
  add: [link: string, target: string][];
  drop: string[];
  taken: string[];
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function targetOf(link: string): string | undefined {
  return lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolve(realpathSync(dirname(link)), readlinkSync(link))
    : undefined;
}

/** An agent with no skills of its own gets one link to the whole folder. One that has some gets a link a pattern, beside them. */
export function planLinks({ top, root }: Repository, agent: AgentName, wanted: boolean): Linking {
  const [folder, patterns] = [join(top, AGENTS[agent].skills), join(root, "patterns")];
  if (targetOf(folder) === patterns) return { add: [], drop: wanted ? [] : [folder], taken: [] };
  if (!exists(folder)) return { add: wanted ? [[folder, patterns]] : [], drop: [], taken: [] };
  const names = wanted ? namesIn(patterns).filter((name) => existsSync(join(patterns, name, "SKILL.md"))) : [];
  const isOurs = (name: string): boolean => targetOf(join(folder, name)) === join(patterns, name);
  return {
    add: names.filter((name) => !exists(join(folder, name))).map((name) => [join(folder, name), join(patterns, name)]),
    drop: namesIn(folder)
      .filter((name) => isOurs(name) && !names.includes(name))
      .map((name) => join(folder, name)),
    taken: names.filter((name) => exists(join(folder, name)) && !isOurs(name)),
  };
}

export function applyLinks({ add, drop }: Linking): void {
  for (const link of drop) unlinkSync(link);
  for (const [link, target] of add) {
    for (const folder of [dirname(link), target]) mkdirSync(folder, { recursive: true });
    symlinkSync(relative(realpathSync(dirname(link)), target), link, "dir");
  }
}

/** Keeps the links beside an agent's own skills in step with the patterns, so that nobody has to. */
export function relinkSkills(repository: Repository, agent: AgentName): void {
  if (existsSync(join(repository.top, AGENTS[agent].skills))) applyLinks(planLinks(repository, agent, true));
}
