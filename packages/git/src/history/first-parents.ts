import * as fs from "node:fs";
import { readEach } from "../objects.ts";
import type { Repository } from "../repository.ts";

export interface ReadCommit {
  id: string;
  parents: string[];
  message: string;
}

/** Past this many commits, one git process is quicker than reading them one by one. */
const BULK = 200;

/**
 * A branch's own commits, newest first: its first parents back to `start`. Undefined if git lacks one of them.
 * isomorphic-git shares no code with the git that wrote them, so it reads them wherever it can. It cannot open
 * SHA-256 repositories, alternates or partial clones.
 */
export async function firstParents(
  repository: Repository,
  tip: string,
  start: string,
  expected: number,
): Promise<ReadCommit[] | undefined> {
  if (tip === start) return [];
  const inProcess = expected <= BULK ? await readInProcess(repository, tip, start).catch(() => undefined) : undefined;
  return inProcess ?? readInBulk(repository, tip, start);
}

async function readInProcess({ commonDir }: Repository, tip: string, start: string): Promise<ReadCommit[] | undefined> {
  const { readCommit } = await import("isomorphic-git");
  const [commits, cache]: [ReadCommit[], object] = [[], {}];
  for (let id: string | undefined = tip; id !== start; id = commits.at(-1)?.parents[0]) {
    if (id === undefined || commits.length > 2 * BULK) return undefined;
    const { commit } = await readCommit({ fs, gitdir: commonDir, oid: id, cache });
    commits.push({ id, parents: commit.parent, message: commit.message });
  }
  return commits;
}

async function readInBulk(repository: Repository, tip: string, start: string): Promise<ReadCommit[] | undefined> {
  const { status, stdout } = await repository.git.attempt([
    "rev-list",
    "--first-parent",
    "--parents",
    tip,
    `^${start}`,
  ]);
  if (status !== 0) return undefined;
  const rows = stdout.split("\n").flatMap((line) => (line ? [line.split(" ")] : []));
  const objects = await readEach(repository, rows, ([id = ""]) => id);
  return rows.map(([id = "", ...parents], at) => {
    const text = objects[at]?.toString() ?? "";
    return { id, parents, message: text.slice(text.indexOf("\n\n") + 2) };
  });
}
