import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { namesIn, processExists } from "@fieldwork/git";
import { hasProc } from "@fieldwork/git/refs/git-processes";

/** Less processor time than this, in hundredths of a second, is a runtime's own housekeeping. */
const WORK_TICKS = 10;

/** `ticks` is processor time, in hundredths of a second. */
export type ProcessTable = { pid: number; parent: number; group: number; ticks: number }[];

/** The processor time of a program and of all that it has started, by process. */
export type Usage = Map<number, number>;

/** The fields of /proc/<pid>/stat that follow the program's name, which may itself hold spaces. */
function statOf(pid: number | string): string[] | undefined {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "latin1");
    return text.slice(text.lastIndexOf(")") + 2).split(" ");
  } catch {
    // It has ended.
    return undefined;
  }
}

/** Empty where there is no `ps`. A time of start must read the same to every caller. */
const ps = (...args: string[]): string =>
  spawnSync("ps", args, { encoding: "utf8", timeout: 5000, env: { ...process.env, LC_ALL: "C", TZ: "UTC" } }).stdout ??
  "";

/** Reads `pid ppid pgid time` lines. Only a time with hundredths, as macOS prints it, is fine enough to show light work. */
export const tableFromPs = (listing: string): ProcessTable =>
  [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+):(\d\d\.\d\d) *$/gm)].map(
    ([, pid, parent, group, minutes, seconds]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      ticks: Math.round(6000 * Number(minutes) + 100 * Number(seconds)),
    }),
  );

/** Empty where the system does not tell. */
export function processTable(): ProcessTable {
  if (!hasProc()) return tableFromPs(ps("-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "time="));
  return namesIn("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? statOf(name) : undefined;
    if (!stat) return [];
    // Its own time, and that of the children that it has waited for.
    const ticks = stat.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
    return { pid: Number(name), parent: Number(stat[1]), group: Number(stat[2]), ticks };
  });
}

/** An agent runs its commands in process groups of their own, so descent counts as well. Undefined if it is not listed. */
export function usageOf(table: ProcessTable, leader: number): Usage | undefined {
  const usage: Usage = new Map(table.filter(({ group }) => group === leader).map(({ pid, ticks }) => [pid, ticks]));
  for (const known of usage.keys())
    for (const { pid, parent, ticks } of table) if (parent === known) usage.set(pid, ticks);
  return usage.size > 0 ? usage : undefined;
}

/** A process that began or ended is work too: `ps` does not show the time of those that are gone. */
export function hasWorked(before: Usage, after: Usage): boolean {
  const used = [...after].reduce((sum, [pid, ticks]) => sum + ticks - (before.get(pid) ?? -Infinity), 0);
  return after.size !== before.size || used >= WORK_TICKS;
}

/** With its time of start, a process cannot be mistaken for a later one that has its number. */
export interface ProcessName {
  pid: number;
  born?: string;
}

/** Undefined for one that has ended, whether or not its parent has heard of that. */
function birthOf(pid: number): string | undefined {
  if (!hasProc()) return /^ *[^Z\s]\S* +(.*\S)/.exec(ps("-o", "stat=", "-o", "lstart=", "-p", String(pid)))?.[1];
  const stat = statOf(pid);
  return stat?.[0] === "Z" ? undefined : stat?.[19];
}

export const nameOf = (pid: number): ProcessName => ({ pid, born: birthOf(pid) });

export function isAlive({ pid, born }: ProcessName): boolean {
  return born === undefined ? processExists(pid) : birthOf(pid) === born;
}
