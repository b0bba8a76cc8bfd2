import type { Sandbox } from "./sandbox.ts";
import { commitTo, ledgerFiles } from "./trips.ts";

export const statusOf = (repo: Sandbox, id: string): string | undefined =>
  repo.json("runs").runs.find((run) => run.id === id)?.status;

/** The path of a run's record in the ledger. */
export const recordOf = (repo: Sandbox, id: string): string =>
  ledgerFiles(repo).find((path) => path.startsWith("fields/runs/") && path.includes(id)) ?? "";

export const recordText = (repo: Sandbox, id: string): string =>
  `${repo.git("show", `fieldwork/ledger:${recordOf(repo, id)}`)}\n`;

/** Changes a run's record in the ledger, as nobody should. */
export function editRecord(repo: Sandbox, id: string, edit: (text: string) => string): void {
  commitTo(repo, "fieldwork/ledger", { [recordOf(repo, id)]: edit(recordText(repo, id)) });
}

/** Squashes a branch into the current one, with a message that says nothing of the run. */
export function squash(repo: Sandbox, branch: string): string {
  repo.git("merge", "-q", "--squash", branch);
  repo.git("commit", "-qm", "Tidy the notes (#12)");
  return repo.git("rev-parse", "HEAD");
}

/** Deletes the branches of all runs, and has git forget whatever only they held. */
export function deleteBranches(repo: Sandbox): void {
  const places = [
    "heads/fieldwork/run",
    "heads/fieldwork/dispatch",
    "fieldwork/run",
    "fieldwork/dispatch",
    "fieldwork/archive",
  ].map((place) => `refs/${place}`);
  for (const ref of repo.git("for-each-ref", "--format=%(refname)", ...places).split("\n"))
    repo.git("update-ref", "-d", ref);
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "-q", "--prune=now");
}
