import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { namesIn } from "@fieldwork/git/disk";
import { isHeld, type Lock, tryLock } from "@fieldwork/git/lock";
import type { Repository } from "@fieldwork/git/repository";
import { GuardFiles } from "./guard-files.ts";

const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "unconfined");

/** Says, for as long as it is held, that whatever descends from this process belongs to a run. */
export function markUnconfined(repository: Repository, run: string): Lock {
  const file = join(folderOf(repository), `${process.pid}.${run}`);
  mkdirSync(folderOf(repository), { recursive: true });
  const lock = tryLock(file);
  return {
    release() {
      lock?.release();
      rmSync(file, { force: true });
    },
  };
}

/** Only the parent, where there is no `ps`. */
function ancestors(): string[] {
  const listed = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" }).stdout ?? "";
  const parents = new Map([...listed.matchAll(/(\d+) +(\d+)/g)].map(([, pid = "", parent = ""]) => [pid, parent]));
  const line = new Set([String(process.ppid)]);
  for (const pid of line) line.add(parents.get(pid) ?? pid);
  return [...line];
}

/** A coding agent's shell may drop the variable that gives a dispatch away, so its descent from a run counts too. */
export function requireNoDispatch(repository: Repository): void {
  const { FIELDWORK_DISPATCH: dispatch } = process.env;
  if (dispatch)
    throw new FieldworkError(
      "POLICY_VIOLATION",
      `This is being run by the dispatch ${dispatch}, and only a person can do it.`,
    );
  requireOutsideRuns(repository);
}

/** Coding agents name their session to the commands that they run. */
const SESSION_VARIABLES = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];

/** For what no agent does, even with its person's leave. It holds however the command line was put. */
export function requirePerson(repository: Repository): void {
  requireNoDispatch(repository);
  const sessions = SESSION_VARIABLES.flatMap((name) => process.env[name] || []);
  if (new GuardFiles(repository, "turns").entries().some(([, { session }]) => sessions.includes(session)))
    throw new FieldworkError("POLICY_VIOLATION", "This is being run by a coding agent, and only a person can do it.", {
      hint: "Run it in a terminal of your own.",
    });
}

/** Refuses if this process descends from a run of this repository. A confined one cannot reach the repository at all. */
export function requireOutsideRuns(repository: Repository, hint?: string): void {
  const folder = folderOf(repository);
  const marks = namesIn(folder);
  const above = marks.length > 0 ? ancestors() : [];
  for (const mark of marks) {
    const [pid = "", run] = mark.split(".");
    if (!above.includes(pid)) continue;
    // One that can be taken was left by an engine that died, and its number is now another process's.
    if (isHeld(join(folder, mark)))
      throw new FieldworkError(
        "POLICY_VIOLATION",
        `This is being run inside the run ${run}, and only a person can do it.`,
        { hint },
      );
  }
}
