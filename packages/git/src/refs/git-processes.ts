import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Repository } from "../repository.ts";

export interface GitProcess {
  pid: number;
  /** Its arguments, without the program. Windows does not tell them. */
  args: string[];
}

/** A stand-in for any git when processes cannot be listed. It never exits, so no lock is taken for stale. */
const UNSEEN: GitProcess = { pid: 0, args: ["commit"] };

/** Even Linux may lack /proc, in a chroot or a sandbox, where it is an empty folder. */
export const hasProc = (): boolean => existsSync("/proc/self/stat");

const isGit = (program: string): boolean => /(?:^|\/)git(?:-[\w-]+)?(?:\.exe)?$/.test(program);

/**
 * The git processes that may be at work in this repository. A process whose folder cannot be read counts if `user` owns
 * it.
 */
export async function gitProcesses(repository: Repository, user: number | undefined): Promise<GitProcess[]> {
  try {
    if (!hasProc()) return await gitsAnywhere();
    const homes = [repository.commonDir, repository.top, ...(await repository.checkouts())]
      .filter((folder) => existsSync(folder))
      .map((folder) => realpathSync(folder) + sep);
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? listedByProc(Number(name), homes, user) : []));
  } catch {
    return [UNSEEN];
  }
}

function listedByProc(pid: number, homes: readonly string[], user: number | undefined): GitProcess[] {
  const read = (name: string): string[] => readFileSync(`/proc/${pid}/${name}`, "utf8").split("\0");
  let args: string[] | undefined;
  try {
    const [program = "", ...rest] = read("cmdline");
    if (!isGit(program)) return [];
    args = rest;
    // In a container, the same folder has another path.
    const { dev, ino } = statSync(`/proc/${pid}/cwd`);
    if (homes.map((home) => statSync(home)).some((home) => home.dev === dev && home.ino === ino))
      return [{ pid, args }];
    // Git moves to the top of its checkout, and tells of a repository elsewhere by one of these.
    const cwd = readlinkSync(`/proc/${pid}/cwd`);
    const words = [...args, ...read("environ")];
    const named = words.flatMap((word, at) =>
      words[at - 1] === "--git-dir" ? word : (/^(?:--git-dir|GIT_DIR)=(.*)/s.exec(word)?.[1] ?? []),
    );
    const places = [cwd, ...named].map((place) => resolve(cwd, place)).filter((place) => existsSync(place));
    return places.some((place) => homes.some((home) => (realpathSync(place) + sep).startsWith(home)))
      ? [{ pid, args }]
      : [];
  } catch {
    return args && statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === user ? [{ pid, args }] : [];
  }
}

/** Without /proc nothing says where a process works, so every git counts. */
export async function gitsAnywhere(): Promise<GitProcess[]> {
  const listed = await (await import("ps-list")).default().catch(() => []);
  if (!listed.some(({ pid }) => pid === process.pid)) return [UNSEEN];
  return listed
    .filter(({ name }) => isGit(name))
    .map(({ pid, cmd = "" }) => {
      // The program's path may hold spaces.
      const words = cmd.split(" ");
      return { pid, args: words.slice(words.findIndex(isGit) + 1) };
    });
}
