import { configArgs } from "../git.ts";
import type { Repository } from "../repository.ts";

/** Keeps a partial clone from fetching what it lacks. Gits that do not know the first variable obey the second. */
export const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", GIT_OPTIONAL_LOCKS: "0" };

export interface GitSettings {
  /** Options under which git looks at the working tree without running a filter or a monitor. */
  inert: string[];
  remotes: string[];
}

export async function readGitSettings({ git }: Repository): Promise<GitSettings> {
  const { stdout } = await git.attempt(["config", "-z", "--get-regexp", "^(filter\\..*|remote\\..*\\.url)$"]);
  const entries = stdout.split("\0").map((entry) => entry.split("\n"));
  const filters = entries.flatMap(([key = ""]) => (key.startsWith("filter.") ? `${key}=` : []));
  return {
    inert: configArgs("core.fsmonitor=false", ...filters),
    remotes: entries.flatMap(([key, url]) => (key?.startsWith("remote.") && url) || []),
  };
}

/** The objects of these commits that this clone lacks. */
export async function missingObjects({ git }: Repository, revisions: string[]): Promise<Set<string>> {
  const { stdout } = await git.attempt(["rev-list", "--objects", "--quiet", "--missing=print", ...revisions], {
    env: OFFLINE,
  });
  return new Set(stdout.match(/(?<=^\?)\w+/gm));
}
