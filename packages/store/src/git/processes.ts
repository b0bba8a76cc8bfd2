import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Repository } from "./repository.ts";

export interface GitProcess {
  pid: number;
  /** Its arguments, without the program. */
  args: string[];
}

/** Stands for every git on a system whose processes cannot be listed. It never ends. */
const UNSEEN: GitProcess = { pid: 0, args: ["commit"] };

const isGit = (program: string): boolean => /(?:^|\/)git(?:-[\w-]+)?$/.test(program);

/** The git processes that may be at work in this repository. In doubt, one counts. */
export async function gitProcesses(repository: Repository): Promise<GitProcess[]> {
  try {
    if (process.platform !== "linux") return listedByPs();
    const homes = [repository.commonDir, repository.top, ...(await repository.checkouts())]
      .filter((folder) => existsSync(folder))
      .map((folder) => realpathSync(folder) + sep);
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? listedByProc(Number(name), homes) : []));
  } catch {
    return [UNSEEN];
  }
}

function listedByProc(pid: number, homes: readonly string[]): GitProcess[] {
  const read = (name: string): string[] => readFileSync(`/proc/${pid}/${name}`, "utf8").split("\0");
  let args: string[] | undefined;
  try {
    const [program = "", ...rest] = read("cmdline");
    if (!isGit(program)) return [];
    args = rest;
    // Git moves to the top of its checkout, and tells of a repository elsewhere by one of these.
    const cwd = readlinkSync(`/proc/${pid}/cwd`);
    const isPointed = [...args, ...read("environ")].some((word) => /^(?:--git-dir|GIT_DIR=)/.test(word));
    return isPointed || homes.some((home) => (resolve(cwd) + sep).startsWith(home)) ? [{ pid, args }] : [];
  } catch {
    // It has ended, or it is somebody else's and will not say where it works.
    return args && existsSync(`/proc/${pid}`) ? [{ pid, args }] : [];
  }
}

function listedByPs(): GitProcess[] {
  const lines = execFileSync("ps", ["-A", "-o", "pid=", "-o", "args="], { encoding: "utf8", stdio: "pipe" });
  return lines.split("\n").flatMap((line) => {
    const [pid, ...words] = line.trim().split(/\s+/);
    const program = words.findIndex(isGit);
    return program < 0 ? [] : { pid: Number(pid), args: words.slice(program + 1) };
  });
}
