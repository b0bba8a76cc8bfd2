import { mkdirSync, readlinkSync, realpathSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { errorCode, namesIn, type Repository } from "@fieldwork/git";
import { readCapped } from "@fieldwork/git/checkout/files";
import { BLANK, readPattern, skillFault } from "@fieldwork/governance/patterns/pattern";
import { type Parts, partsOf } from "@fieldwork/patterns/lenient-front-matter";
import { FormatError, withLineFeeds } from "@fieldwork/store/format/text";
import { AGENTS, type AgentName } from "./agent-files.ts";
import { entryAt, isFolder, isOutside, realPathOf } from "./paths.ts";

/** The links to make and to take away so that an agent's skills are the patterns, and the names that are taken. */
export interface SkillLinks {
  add: [link: string, target: string][];
  drop: string[];
  taken: string[];
}

const exists = (path: string): boolean => entryAt(path) !== undefined;

function targetOf(link: string): string | undefined {
  return entryAt(link)?.isSymbolicLink() ? resolve(realpathSync(dirname(link)), readlinkSync(link)) : undefined;
}

/** An agent knows nothing of our `status`, and would follow a retired pattern or a draft like any other. */
function isWithheld(name: string, source: string): boolean {
  if (!/retired/i.test(source) && !source.includes(BLANK)) return false;
  const { keys, text } = partsIn(source);
  return readPattern(name, { ...keys, text }).status !== "active";
}

/** A file that cannot be read is for `check` to report. */
function partsIn(source: string): Pick<Parts, "keys" | "text"> {
  try {
    return partsOf(withLineFeeds(source));
  } catch (error) {
    if (error instanceof FormatError) return { keys: {}, text: source };
    throw error;
  }
}

function sourcesIn(patterns: string): [name: string, source: string][] {
  return namesIn(patterns).flatMap((name): [string, string][] => {
    const bytes = readCapped(join(patterns, name, "SKILL.md"));
    return bytes ? [[name, String(bytes)]] : [];
  });
}

/** The patterns that Fieldwork reads although they break the Agent Skills format, so that an agent may pass them over. */
export function irregularSkills({ root }: Repository): { name: string; why: string }[] {
  return sourcesIn(join(root, "patterns")).flatMap(([name, source]) => {
    const why = !isWithheld(name, source) && skillFault(name, partsIn(source).keys);
    return why ? { name, why } : [];
  });
}

/** Whether the agent's skills lie outside the repository, where other projects would get our patterns too. */
export const sharesSkills = (repository: Repository, agent: AgentName): boolean =>
  isOutside(repository, join(repository.top, AGENTS[agent].skills));

/** Where an agent's skills are, past the team's own links, such as one from `.claude/skills` to `.agents/skills`. */
export function skillsFolder(repository: Repository, agent: AgentName): string {
  const { top, root } = repository;
  const located = (path: string): string => join(realPathOf(dirname(path)), basename(path));
  const way = new Set([located(join(top, AGENTS[agent].skills))]);
  for (const folder of way) {
    const target = targetOf(folder);
    if (target && target !== join(root, "patterns") && !isOutside(repository, dirname(target)))
      way.add(located(target));
  }
  return [...way].at(-1) ?? "";
}

/** Whether a file, or a circle of links, lies where this folder or one above it would be. */
const isBlocked = (folder: string): boolean => (exists(folder) ? !isFolder(folder) : isBlocked(dirname(folder)));

export const NO_LINKS: SkillLinks = { add: [], drop: [], taken: [] };

/**
 * One link serves for the whole folder, unless the agent has skills of its own or a pattern is withheld. Then each
 * pattern gets a link.
 */
export function planLinks(repository: Repository, agent: AgentName, wanted: boolean): SkillLinks {
  if (wanted && sharesSkills(repository, agent)) return NO_LINKS;
  const [folder, patterns] = [skillsFolder(repository, agent), join(repository.root, "patterns")];
  const all = wanted ? sourcesIn(patterns) : [];
  const names = all.flatMap(([name, source]) => (isWithheld(name, source) ? [] : name));
  const linkTo = (name: string): [string, string] => [join(folder, name), join(patterns, name)];
  const isLinked = targetOf(folder) === patterns;
  if (!isLinked && isBlocked(folder)) return { ...NO_LINKS, taken: names };
  if (isLinked || !exists(folder)) {
    const isWhole = wanted && names.length === all.length;
    if (isWhole) return { add: isLinked ? [] : [[folder, patterns]], drop: [], taken: [] };
    return { add: names.map(linkTo), drop: isLinked ? [folder] : [], taken: [] };
  }
  const isOurs = (name: string): boolean => targetOf(join(folder, name)) === join(patterns, name);
  return {
    add: names.filter((name) => !exists(join(folder, name))).map(linkTo),
    drop: namesIn(folder)
      .filter((name) => isOurs(name) && !names.includes(name))
      .map((name) => join(folder, name)),
    taken: names.filter((name) => exists(join(folder, name)) && !isOurs(name)),
  };
}

/** Git stores no empty folder, so without this file a committed link would lead nowhere in other clones. */
export const KEEPER = ".gitkeep";

/** False where no links can be made, as on Windows without Developer Mode. */
export function applyLinks({ add, drop }: SkillLinks): boolean {
  for (const link of drop) unlinkSync(link);
  for (const [link, target] of add) {
    for (const folder of [dirname(link), target]) mkdirSync(folder, { recursive: true });
    if (namesIn(target).length === 0) writeFileSync(join(target, KEEPER), "");
    try {
      symlinkSync(relative(realpathSync(dirname(link)), target), link, "dir");
    } catch (error) {
      if (["EPERM", "ENOTSUP"].includes(errorCode(error))) return false;
      throw error;
    }
  }
  return true;
}

/** Updates an agent's skill links to match the patterns. */
export function relinkSkills(repository: Repository, agent: AgentName): void {
  const folder = skillsFolder(repository, agent);
  if (!isFolder(folder)) return;
  applyLinks(planLinks(repository, agent, true));
  // With every pattern withheld it is empty, and stays for those that come.
  mkdirSync(folder, { recursive: true });
}
