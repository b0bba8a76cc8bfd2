import { join } from "node:path";
import { note, repository, type Sandbox, scratch } from "./sandbox.ts";

export const LEDGER = "fieldwork/ledger";

/** A bare remote, and the clone of a person who has pushed a workspace to it. */
export function team(...initOptions: string[]): { remote: Sandbox; ann: Sandbox } {
  const ann = repository(...initOptions)
    .commit({ "fieldwork.yaml": "format: 1\n", "fields/ops/backups.md": "Backups are kept for 30 days.\n" })
    .withProposer();
  const dir = join(scratch(), "remote.git");
  ann.git("init", "-q", "--bare", ...initOptions, dir);
  ann.git("remote", "add", "origin", dir);
  ann.git("push", "-q", "-u", "origin", "main");
  const remote = ann.at(dir);
  remote.git("config", "uploadpack.allowFilter", "true");
  return { remote, ann };
}

export const propose = (clone: Sandbox, text: string): string => clone.propose("ops", note(text, "ops"));

/** Our branches, each with its commit. */
export const branches = (clone: Sandbox): string =>
  clone.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/fieldwork");

/** The same with the private ones, by their short names. */
export const allBranches = (clone: Sandbox): string =>
  clone
    .git(
      "for-each-ref",
      "--format=%(refname:short) %(objectname)",
      "refs/heads/fieldwork",
      "refs/fieldwork/[rdl]*/**",
      "refs/fieldwork/ledger",
    )
    .split("\n")
    .sort()
    .join("\n");

/** Commits to a branch by hand, and returns to main. */
export function commitOn(clone: Sandbox, branch: string, files: Record<string, string>): string {
  clone.git("switch", "-q", branch);
  const commit = clone.commit(files).git("rev-parse", "HEAD");
  clone.git("switch", "-q", "main");
  return commit;
}

/** Starts a run that writes one note and then waits to be stopped. */
export async function liveRun(clone: Sandbox): Promise<ReturnType<Sandbox["start"]>> {
  clone.invocable(
    "waiter",
    `await apply(${JSON.stringify(note("Half done.", "ops"))}); await new Promise((end) => process.stdin.on("end", end));`,
  );
  clone.git("push", "-q");
  const running = clone.start("run", "waiter", "--field", "ops");
  // The writer moves its refs one after another, so the dispatch's commit may show before the run does.
  const isPublished = () =>
    clone.git("log", "--branches=fieldwork/dispatch/*-waiter", "--format=%B").includes("Dispatch:") &&
    clone.json("runs").runs.some(({ outcome }) => outcome === "running");
  while (!isPublished()) await new Promise((resolve) => setTimeout(resolve, 100));
  return running;
}
