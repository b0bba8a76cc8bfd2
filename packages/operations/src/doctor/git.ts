import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { plural } from "@fieldwork/core";
import { ageOf, leftoverCheckouts, leftoverFiles, leftoverStaging, type Repository } from "@fieldwork/git";
import { findIdentity } from "@fieldwork/git/checkout/commit";
import { moveRefs, refsUnder } from "@fieldwork/git/refs/refs";
import { hookStatus } from "@fieldwork/workspace/hooks/status";
import type { Diagnosis } from "./diagnosis.ts";

const BUSY_INDEX_MS = 60_000;

export async function diagnoseVersion({ git }: Repository): Promise<Diagnosis> {
  const [version = "unknown", major, minor] = /(\d+)\.(\d+)\S*/.exec(await git.run(["version"])) ?? [];
  return Number(major) * 1000 + Number(minor) >= 2038
    ? { status: "ok", message: version }
    : { status: "problem", message: `${version} is too old.`, hint: "Install git 2.38 or later." };
}

export async function diagnoseIdentity(repository: Repository): Promise<Diagnosis> {
  const identity = await findIdentity(repository);
  if (identity) return { status: "ok", message: `${identity.name} <${identity.email}>` };
  const hint = 'Run `git config user.name "Your Name"` and `git config user.email you@example.com`.';
  return { status: "problem", message: "Git does not know who you are.", hint };
}

export async function diagnoseBranchNames(repository: Repository): Promise<Diagnosis[]> {
  const heads = await refsUnder(repository, "refs/heads");
  return ["fieldwork", "fieldwork/run", "fieldwork/dispatch"]
    .filter((branch) => heads.has(branch))
    .map((branch) => ({
      status: "problem",
      message: `Git cannot make branches under ${branch}/ while a branch is called ${branch}.`,
      hint: `Rename it: git branch -m ${branch} another-name`,
    }));
}

/** Never repaired: the lock names no owner, and `git commit` holds it for as long as its editor is open. */
export function diagnoseIndexLock({ gitDir }: Repository): Diagnosis[] {
  const file = join(gitDir, "index.lock");
  if (!existsSync(file)) return [];
  const age = ageOf(file);
  const hint = `If no git command or commit editor is open, delete ${file}`;
  const since = age < BUSY_INDEX_MS ? "under a minute" : plural(Math.floor(age / 60_000), "minute");
  const status = age < BUSY_INDEX_MS ? "note" : "problem";
  return [{ status, message: `Git's index has been locked for ${since}.`, hint }];
}

export async function diagnoseHooks(repository: Repository): Promise<Diagnosis[]> {
  const hooks = await hookStatus(repository);
  const statuses = { installed: "ok", managed: "note", missing: "note", stale: "problem" } as const;
  return [...new Set(hooks.map(({ state }) => state))].map((state) => {
    const same = hooks.filter((hook) => hook.state === state);
    const details = [...new Set(same.flatMap(({ detail }) => detail ?? []))].join(" ");
    return {
      status: statuses[state],
      message: `${same.map(({ hook }) => hook).join(", ")}: ${state}. ${details}`.trim(),
      hint: state === "missing" || state === "stale" ? "Run `fieldwork hooks install`." : undefined,
    };
  });
}

/** Never repaired: a private checkout may hold the only copy of some work. */
export function diagnoseCheckouts(repository: Repository): Diagnosis[] {
  return leftoverCheckouts(repository).map((folder) => ({
    status: "note",
    message: `A program left its files in ${join(folder, "checkout")}`,
    hint: `Copy what you need, then delete ${folder}`,
  }));
}

export async function diagnoseLeftovers(repository: Repository, roots: readonly string[]): Promise<Diagnosis> {
  const [refs, files] = await Promise.all([leftoverStaging(repository), leftoverFiles(repository, roots)]);
  if (refs.length + files.length === 0) return { status: "ok", message: "None." };
  return {
    status: "problem",
    message: `Processes that died left ${plural(refs.length, "staging ref")} and ${plural(files.length, "file")}.`,
    repair: {
      steps: [...refs.map(({ ref }) => `delete the ref ${ref}`), ...files.map((file) => `delete ${file}`)],
      async apply(): Promise<void> {
        await moveRefs(repository, refs);
        for (const file of files) rmSync(file, { force: true });
      },
    },
  };
}
