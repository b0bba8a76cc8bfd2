import { join } from "node:path";
import { isHeld, namesIn, Repository } from "@fieldwork/git";
import { unmergedWork } from "./unmerged.ts";

const FROM_REMOTE = /^refs\/(?:remotes|fieldwork\/(?:fetched|synced))\//;

async function isSpent(folder: string): Promise<boolean> {
  const clone = await Repository.find(folder, "here");
  // Where the clone is damaged, git finds the repository around it.
  if (clone.top !== folder || (await clone.git.run(["--no-optional-locks", "status", "--porcelain"]))) return false;
  const own = new Map([...(await clone.refs())].filter(([ref]) => !FROM_REMOTE.test(ref)));
  return (await unmergedWork(clone, own, [])).length === 0;
}

/** Whether a folder of workers' clones can go: no worker runs, and the remote has all their work. In doubt it cannot. */
export async function areWorkersDone(home: string): Promise<boolean> {
  for (const name of namesIn(home)) {
    const path = join(home, name);
    if (name === ".gitignore") continue;
    if (/^\d+\.owner$/.test(name) ? isHeld(path) : !(await isSpent(path).catch(() => false))) return false;
  }
  return true;
}
