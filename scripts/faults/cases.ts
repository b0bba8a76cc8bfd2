import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type ActName, WRITES } from "./acts.ts";
import type { Dice } from "./dice.ts";
import { age, damageIndex, leaveLocks, tearJournals } from "./harms.ts";
import type { Victim } from "./subject.ts";
import type { Moment, Strike, Trial } from "./trial.ts";

/** Moments, each with how often it comes. */
type Moments = Partial<Record<Moment, number>>;

const CLOSING: Moments = {
  "writer.checkpointed": 1,
  "writer.moved": 2,
  "run.gathered": 1,
  "chain.imported": 1,
  "git.locked-ledger": 1,
  "chain.published": 1,
  "writer.published": 1,
  "writer.unstaged": 1,
  "git.locked-run": 1,
  "git.locked-staging": 1,
  "git.locked-packed-refs": 1,
};
const RUNNING: Moments = {
  ...CLOSING,
  "journal.created": 1,
  "journal.written": WRITES,
  "journal.synced": WRITES,
  "writer.holding": 1,
  "run.packing": 1,
  "git.packing": 1,
};
const RECOVERING: Moments = { ...CLOSING, "recovery.read": 1, "journal.written": 1, "journal.synced": 1 };
const COMMITTING: Moments = {
  "change.declared": 1,
  "change.staged": 1,
  "change.committed": 1,
  "git.pre-commit": 1,
  "git.locked-branch": 1,
  "git.post-commit": 1,
};
const MERGING: Moments = {
  "change.declared": 1,
  "git.checking-out": 1,
  "git.pre-merge-commit": 1,
  "git.commit-msg": 1,
  "git.locked-branch": 1,
  "git.post-merge": 1,
  "change.merged": 1,
  "chain.imported": 1,
  "git.locked-ledger": 1,
  "chain.published": 1,
  "change.recorded": 1,
};
const MOMENTS: Record<Exclude<ActName, "read">, Moments> = {
  run: RUNNING,
  snapshot: RUNNING,
  mcp: RUNNING,
  watch: RUNNING,
  add: { ...COMMITTING, "change.file": 1 },
  mv: { ...COMMITTING, "change.file": 3 },
  merge: MERGING,
  replay: { ...COMMITTING, ...MERGING, "chain.imported": 2, "chain.published": 2 },
};
const RUNS = ["run", "run", "snapshot", "mcp", "watch"] as const;
const CHANGES = ["add", "mv", "merge", "replay"] as const;

function momentAmong(dice: Dice, moments: Moments): Omit<Strike, "blow"> {
  if (dice.oneIn(4)) return { at: "random", nth: dice.below(100) };
  const [at, times] = dice.pick(Object.entries(moments) as [Moment, number][]);
  return { at, nth: 1 + dice.below(times) };
}

/** Git can be killed alone only where it is at work. */
function killAmong(dice: Dice, moments: Moments): Strike {
  const moment = momentAmong(dice, moments);
  const alone: Victim[] = /^(?:git\.|random)/.test(moment.at) ? ["git"] : [];
  return { ...moment, blow: dice.pick(["engine", "all", ...alone]) };
}

function tear({ site, dice, tally, story }: Trial, isUnsynced: boolean): void {
  if (!tearJournals(site, dice, isUnsynced)) return;
  tally.count("torn journals");
  story.push("tear the journal");
}

const hasJournal = ({ site }: Trial): boolean =>
  readdirSync(site.path(".git/fieldwork/journals/workspace-")).some((name) => name.endsWith(".journal"));

/** A run loses its git, an invocable and its engine. Then its journal may be torn, and its recovery killed. */
async function killRun(trial: Trial): Promise<void> {
  const { dice } = trial;
  const act = dice.pick(RUNS);
  const early = (blow: Victim): Strike =>
    dice.oneIn(3)
      ? { at: "random", nth: dice.below(100), blow }
      : { at: "journal.synced", nth: 1 + dice.below(WRITES), blow };
  const lesser = [...(dice.oneIn(3) ? [] : [early("git")]), ...(dice.oneIn(2) ? [early("invocable")] : [])];
  const last = killAmong(dice, MOMENTS[act]);
  await trial.keepingIndex(async () => {
    await trial.play(act, ...lesser, ...(dice.oneIn(8) ? [] : [last]));
    if (dice.oneIn(2)) tear(trial, /at journal.written \d+ -> SIGKILL/.test(trial.story.at(-1) ?? ""));
    if (dice.oneIn(5)) await trial.quiet().then(() => trial.collect());
    for (let again = dice.below(4); again > 0 && hasJournal(trial); again--) {
      const strike = killAmong(dice, RECOVERING);
      await trial.quiet();
      await trial.play("read", strike);
    }
    await trial.recover();
  });
}

async function killChange(trial: Trial): Promise<void> {
  const { dice, site } = trial;
  const act = dice.pick(CHANGES);
  await trial.play(act, killAmong(dice, MOMENTS[act]));
  const undoing = [killAmong(dice, { "change.undoing": 1 }), killAmong(dice, { "index.written": 1 })];
  if (dice.oneIn(2) && site.has(".git/fieldwork/unfinished"))
    await trial.quiet().then(() => trial.play("read", ...undoing));
  await trial.recover(dice.oneIn(4) ? "add" : "read");
}

const all = (at: Moment, nth?: number): Strike => ({ at, nth, blow: "all" });

/** Each case plays some rounds in one repository. `size` is 1 in the short campaign. */
export const CASES = {
  /** Every named step of a run and of its recovery, once. */
  async "run-steps"(trial: Trial): Promise<void> {
    await trial.play("run", all("journal.created"));
    await trial.play("watch", all("journal.synced"));
    await trial.play("snapshot", { at: "writer.holding", blow: "engine" });
    await trial.quiet().then(() => trial.collect());
    await trial.recover();
    const lesser = (nth: number, blow: Victim): Strike => ({ at: "journal.synced", nth, blow });
    await trial.play(
      "run",
      lesser(2, "git"),
      lesser(5, "invocable"),
      { at: "git.locked-run", blow: "git" },
      all("run.packing"),
    );
    // A newer git packs refs only once there are 16 loose ones.
    for (let n = 0; n < 16; n++) await trial.site.git("update-ref", `refs/spare/${n}`, "HEAD");
    await trial.play("run", all("git.packing"));
    await trial.play("mcp", all("journal.written", 5));
    tear(trial, true);
    const recovery: Moment[] = [
      "recovery.read",
      "run.gathered",
      "git.locked-staging",
      "writer.checkpointed",
      "writer.moved",
    ];
    for (const at of [...recovery, "writer.published", "git.locked-packed-refs", "writer.unstaged"] as const)
      await trial.play("read", all(at));
    await trial.recover();
  },

  /** Every named step of a person's write and of `accept`, once. A killed command's successor is killed in its turn. */
  async "change-steps"(trial: Trial): Promise<void> {
    for (const at of ["change.declared", "change.staged", "git.pre-commit", "git.locked-branch"] as const)
      await trial.play("add", all(at));
    await trial.recover();
    await trial.play("mv", all("change.file", 3));
    await trial.play("read", all("change.undoing"));
    await trial.recover();
    await trial.play("add", { at: "git.post-commit", blow: "git" });
    await trial.play("read", all("index.written"));
    for (const at of ["git.checking-out", "git.pre-merge-commit", "git.commit-msg", "git.post-merge"] as const)
      await trial.play("merge", all(at));
    for (const at of ["chain.imported", "git.locked-ledger", "chain.published"] as const)
      await trial.play("read", all(at));
    await trial.recover();
    for (const at of ["change.committed", "change.merged"] as const) await trial.play("replay", all(at));
    await trial.recover();
    await trial.play("merge", all("change.recorded"));
    await trial.recover();
  },

  async kills(trial: Trial, size: number): Promise<void> {
    for (let round = 0; round < size; round++) await (trial.dice.oneIn(2) ? killRun(trial) : killChange(trial));
  },

  async disk(trial: Trial, size: number): Promise<void> {
    await trial.play("merge", { at: "change.declared", blow: "fill" });
    await trial.recover();
    for (let round = 0; round < size; round++) {
      const act = round === 0 ? "run" : trial.dice.pick([...RUNS, ...CHANGES]);
      const moment = round === 0 ? { at: "journal.synced" as const, nth: 3 } : momentAmong(trial.dice, MOMENTS[act]);
      await trial.play(act, { ...moment, blow: "fill" });
      await trial.recover();
    }
  },

  async gc(trial: Trial, size: number): Promise<void> {
    const { dice } = trial;
    const each = (...moments: Moment[]): Strike[] => moments.map((at) => ({ at, nth: 1, blow: "gc" }));
    const writing = [2, 3, 4, 5, 6].map((nth): Strike => ({ at: "journal.synced", nth, blow: "gc" }));
    await trial.play("run", ...writing, ...each("writer.checkpointed", "writer.published"));
    for (let round = 1; round < size; round++) {
      await trial.recover();
      const act = dice.pick([...RUNS, "replay"] as const);
      const anyTime = [1, 2, 3].map((): Strike => ({ at: "random", nth: dice.below(100), blow: "gc" }));
      const strikes = act === "replay" ? each("chain.imported", "change.staged") : dice.pick([anyTime, writing]);
      await trial.play(act, ...strikes);
    }
    await trial.recover();
  },

  /** The first command after the damage must answer as the last before it did. */
  async index(trial: Trial, size: number): Promise<void> {
    const { site, dice, story, tally } = trial;
    const questions = [
      ["scope", "notes", "--limit", "100"],
      ["search", "rule holds", "--limit", "100"],
    ];
    const answers = [await site.succeed(questions[0] ?? []), await site.succeed(questions[1] ?? [])];
    for (let round = 0; round < 5 * size; round++) {
      story.push(damageIndex(site, dice));
      tally.count("damaged indexes");
      if ((await site.succeed(questions[round % 2] ?? [])) !== answers[round % 2])
        throw new Error("The answer changed.");
    }
    await trial.recover("add");
  },

  async locks(trial: Trial, size: number): Promise<void> {
    const { site, tally } = trial;
    for (let round = 0; round < size; round++) {
      await trial.play("run", all("journal.synced", 4));
      await trial.quiet();
      const tidy = leaveLocks(site);
      await trial.play(round === 0 ? "merge" : trial.dice.pick(CHANGES));
      tidy();
      tally.count("sets of stale locks");
      await trial.check();
    }
    // An old lock whose git lives must be waited for.
    const holder = site.startGit("update-ref", "--stdin");
    holder.child.stdin?.write("start\nupdate refs/heads/main HEAD\nprepare\n");
    const lock = site.path(site.has(".git/reftable") ? ".git/reftable/tables.list.lock" : ".git/refs/heads/main.lock");
    while (!statSync(lock, { throwIfNoEntry: false })) await sleep(20);
    age(lock);
    const adding = trial.play("add");
    await Promise.race([adding, sleep(1500)]).finally(() =>
      holder.child.stdin?.end(site.has(lock.slice(site.dir.length)) ? "abort\n" : "stolen\n"),
    );
    await Promise.all([holder.catch(() => Promise.reject(new Error("The lock of a live git was removed."))), adding]);
    tally.count("live locks");
    await trial.check();
  },

  /** Sixteen writers at once. In the long campaign four of them are killed, and the rest must not notice. */
  async race(trial: Trial, size: number): Promise<void> {
    const writers = Object.entries({ add: 6, run: 4, mcp: 4, watch: 2 }).flatMap(([act, count]) =>
      Array.from({ length: count }, () => act as ActName),
    );
    const strikes = writers.map((act, at) =>
      size > 1 && at % 4 === 0 ? [all(act === "add" ? "git.pre-commit" : "journal.synced", act === "add" ? 1 : 3)] : [],
    );
    await Promise.all(writers.map((act, at) => trial.play(act, ...(strikes[at] ?? []))));
    trial.tally.count("races of 16 writers");
    await trial.recover();
  },
};

export type CaseKind = keyof typeof CASES;
export const isCaseKind = (name: string): name is CaseKind => name in CASES;
