import { firstOf, shellWord } from "@fieldwork/core";
import { journalledRuns, leftoverCheckouts, type Repository, readLog, trailerOf } from "@fieldwork/git";
import { Backup } from "@fieldwork/git/backup/backup";
import { checkedOutBranches, commitsOnlyIn } from "@fieldwork/git/refs/refs";
import { RUN_ID } from "@fieldwork/ledger/names";
import { isSnapshot } from "@fieldwork/ledger/snapshots";
import type { RunSummary } from "@fieldwork/review/runs";

/** Something that uninstalling would destroy, and how the person can keep it or let it go. */
export interface Unmerged {
  what: string;
  hint: string;
}

/** Our own records, and copies of what a remote has. Any other ref of ours may hold the only copy of somebody's work. */
const BOOKKEEPING = /\/ledger$|^refs\/fieldwork\/(?:witness|running|staging|frozen|fetched|synced|replaced)\//;
const RUN_BRANCH = /\/(?:run|dispatch)\/[^/]+$/;
const JUDGED = ["accepted", "rejected", "reverted"];

/** A verdict outlives a reset of the merge that it made. A rebase keeps the trailer, and a squash quotes it. */
async function mentionsRun(repository: Repository, tips: readonly string[], run: string): Promise<boolean> {
  const search = ["rev-list", "--max-count=1", "--fixed-strings", `--grep=Run: ${run}`, "--stdin"];
  return (await repository.git.run(search, { input: tips.map((tip) => `${tip}\n`).join("") })) !== "";
}

/** The work that only `ours` hold. What a verdict covers does not count, nor what any other ref has too. */
export async function unmergedWork(
  repository: Repository,
  ours: ReadonlyMap<string, string>,
  runs: readonly RunSummary[],
): Promise<Unmerged[]> {
  const [all, checkedOut] = await Promise.all([repository.refs(), checkedOutBranches(repository)]);
  const theirs = [...all].flatMap(([ref, id]) => (ours.has(ref) ? [] : id));
  const onlyOurs = new Set(await commitsOnlyIn(repository, ours.values(), theirs));
  const found: Unmerged[] = [
    ...[...journalledRuns(repository)].map((id) => ({ what: `Run ${id} is still running.`, hint: "Stop it first." })),
    ...Backup.names(repository).flatMap((name) => {
      const { lost, folder } = Backup.open(repository, name);
      const hint = `\`fieldwork restore ${name}\`, or \`rm -r ${shellWord(folder)}\`.`;
      return lost.length > 0 ? { what: `A backup holds the only copy of ${firstOf(lost)}.`, hint } : [];
    }),
    ...leftoverCheckouts(repository).map((folder) => ({
      what: `A program left its files in ${folder}.`,
      hint: `Copy what you need, then \`rm -r ${shellWord(folder)}\`.`,
    })),
  ];
  for (const [ref, tip] of ours) {
    const name = ref.replace(/^refs\/heads\//, "");
    if (checkedOut.has(name)) found.push({ what: `${name} is checked out.`, hint: "Switch to another branch." });
    if (!onlyOurs.has(tip) || BOOKKEEPING.test(ref)) continue;
    const id = RUN_ID.exec(ref)?.[0];
    const run = runs.find((each) => each.id === id);
    const keep = `Keep it with \`git branch <name> ${name}\`, or drop it with \`git update-ref -d ${ref}\`.`;
    const judge = `\`fieldwork accept ${id}\` or \`fieldwork reject ${id}\`.`;
    const isSettled = run && (JUDGED.includes(run.status) || (run.status === "empty" && RUN_BRANCH.test(ref)));
    if (run?.status === "accepted" && !run.here && !(await mentionsRun(repository, theirs, run.id))) {
      found.push({ what: `Run ${id} was accepted, but none of your branches has that merge any more.`, hint: judge });
    } else if (!isSettled) {
      found.push(
        run && RUN_BRANCH.test(ref)
          ? { what: `Run ${id} awaits your verdict.`, hint: judge }
          : { what: `${name} holds work that no branch of yours has.`, hint: keep },
      );
    } else if (RUN_BRANCH.test(ref)) {
      const outside = [run.base, ...theirs].flatMap((commit) => (commit ? `^${commit}` : []));
      const log = await readLog(repository, ["--no-merges", "--ignore-missing", "--"], [tip, ...outside]);
      const byHand = log.find((commit) => !trailerOf(commit, "Run") && !isSnapshot(commit));
      if (byHand) found.push({ what: `${name} has a commit by ${byHand.author.name} that is not merged.`, hint: keep });
    }
  }
  return [...new Map(found.map((each) => [each.what, each])).values()];
}
