import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StepName } from "@fieldwork/git";
import { ACTS, type ActName, dropDrafts } from "./acts.ts";
import type { Dice } from "./dice.ts";
import { type GateName, gateEnv, isGate } from "./gate.ts";
import { fillDisk, freeDisk } from "./harms.ts";
import { differences, usersFiles, usersState, violations } from "./invariants.ts";
import type { Site } from "./site.ts";
import type { Subject, Victim } from "./subject.ts";
import type { Tally } from "./tally.ts";

export type Moment = StepName | GateName | "random";

export interface Strike {
  at: Moment;
  /** Which time that a step is reached, from 1. At random, how many hundredths into the command. */
  nth?: number;
  blow: Victim | "gc" | "fill";
}

/** How long each act last took undisturbed, which is what a random moment is drawn from. */
const durations = new Map<ActName, number>();

/** One repository, the faults that are dealt to it and the checks after each. */
export class Trial {
  readonly site: Site;
  readonly dice: Dice;
  readonly tally: Tally;
  /** What has been done so far, for the report of a failure. */
  readonly story: string[] = [];
  #user: string[] = [];
  #subjects: Subject[] = [];
  #gates: string[] = [];

  constructor(site: Site, dice: Dice, tally: Tally) {
    this.site = site;
    this.dice = dice;
    this.tally = tally;
  }

  async begin(): Promise<void> {
    this.#user = await usersState(this.site);
  }

  /** Runs one act under these strikes. It must succeed unless one of them gives it a reason not to. */
  async play(name: ActName, ...strikes: Strike[]): Promise<Subject> {
    const { site } = this;
    const { args, env, follow } = await ACTS[name](site);
    const gate = strikes.map(({ at }) => at).find(isGate);
    const place = join(site.notes, site.fresh("gate"));
    const [gated, shut] = [gate && gateEnv(join(site.tools, "gates"), gate, place), join(place, "shut")];
    const began = performance.now();
    const subject = site.start(args, { ...env, ...gated }, strikes.length > 0);
    this.#subjects.push(subject);
    this.#gates.push(shut);
    const line = this.story.push(`fieldwork ${args.slice(0, 3).join(" ")}`) - 1;

    let mayFail = false;
    const deal = async (strike: Strike): Promise<boolean> => {
      const outcome = await this.#deal(name, subject, strike);
      if (outcome) this.story[line] += `; ${strike.blow} at ${strike.at} ${strike.nth ?? 1}`;
      mayFail ||= outcome === "harmful";
      return outcome !== undefined;
    };
    const reached: string[] = [];
    let stepping = Promise.resolve();
    const onStep = async (step: string): Promise<void> => {
      reached.push(step);
      const count = reached.filter((each) => each === step).length;
      for (const strike of strikes) if (strike.at === step && (strike.nth ?? 1) === count) await deal(strike);
    };
    subject.onStep = (step) => (stepping = onStep(step));
    const timed = strikes.map(async (strike) => {
      if (strike.at === "random") {
        const due = sleep(((durations.get(name) ?? 500) * (strike.nth ?? 50)) / 100, undefined, { ref: false });
        await Promise.race([due, subject.ended]);
        while (!subject.isOver && !(await deal(strike))) await sleep(30);
      } else if (strike.at === gate && (await subject.until(() => existsSync(shut)))) {
        await deal(strike);
        // A git that outlives its engine keeps its locks, and stays where it is until the next command has begun.
        if (strike.blow !== "engine") rmSync(shut);
      }
    });
    await Promise.all([follow?.(subject), subject.ended, ...timed]);
    await stepping;

    const { exitCode, signalCode } = subject.child;
    const said = `${subject.refusals.join("\n")}${subject.stdout.slice(-600)}${subject.stderr}`;
    if (signalCode === null) durations.set(name, performance.now() - began);
    this.story[line] += ` -> ${signalCode ?? exitCode}${exitCode ? ` ${said.slice(0, 300).trim()}` : ""}`;
    if (subject.hasHung) throw new Error(`It hung: ${said}`);
    if (/^ +at .*:\d+/m.test(subject.stderr) || /ABRT|SEGV|BUS/.test(signalCode ?? ""))
      throw new Error(`It crashed: ${said}`);
    if (!mayFail && (exitCode !== 0 || subject.refusals.length > 0)) throw new Error(`It failed: ${said}`);
    return subject;
  }

  /** Undefined if there was nothing to hit. The command has to carry on past a `harmless` blow. */
  async #deal(act: ActName, subject: Subject, { at, blow }: Strike): Promise<"harmful" | "harmless" | undefined> {
    if (blow === "fill") {
      fillDisk(this.site, 4096 * this.dice.pick([0, 0, 1, 2, 4, 8, 16, 70]));
      this.tally.count("full disks");
      return "harmful";
    }
    if (blow === "gc") {
      await this.collect();
      // What git has just made of the user's uncommitted notes has no ref yet, as in a `git commit`.
      return act === "snapshot" || act === "watch" ? "harmful" : "harmless";
    }
    const hit = subject.kill(blow);
    if (hit.length === 0) return undefined;
    if (blow === "engine" || blow === "all") {
      await subject.ended;
      // It was on its way out already.
      if (subject.child.signalCode !== "SIGKILL") return "harmful";
    }
    this.tally.kill(blow, act, at);
    return blow === "git" && act === "run" && at === "journal.synced" && hit.length === 1 ? "harmless" : "harmful";
  }

  /** Git may give up when refs or objects change under it, which is no fault. */
  async collect(): Promise<void> {
    await this.site.git("gc", "-q", "--prune=now").then(
      () => this.tally.count("runs of git gc --prune=now"),
      () => undefined,
    );
  }

  /** Lets whatever outlived a kill run to its end. */
  async quiet(): Promise<void> {
    for (const shut of this.#gates.splice(0)) rmSync(shut, { force: true });
    for (const subject of this.#subjects.splice(0)) await subject.orphansEnded();
  }

  /** Runs the next command and checks every invariant. One that writes does not wait for the orphans of the last. */
  async recover(next: "read" | "add" = "read"): Promise<void> {
    const { site } = this;
    freeDisk(site);
    const files = this.#user.filter((line) => line.startsWith("src/"));
    this.#require(differences(files, usersFiles(site)));
    if (next === "read") await this.quiet();
    const orphaned = this.#gates.splice(0);
    const release = sleep(next === "add" ? 400 : 0).then(() => orphaned.map((shut) => rmSync(shut, { force: true })));
    await Promise.all([this.play(next), release]);
    await this.check();
  }

  async check(): Promise<void> {
    await this.quiet();
    this.#require(await violations(this.site, this.#user));
    this.tally.count("checks of all invariants");
    await dropDrafts(this.site);
  }

  /** Does something that must leave git's index as it is, byte for byte. */
  async keepingIndex(work: () => Promise<void>): Promise<void> {
    const before = readFileSync(this.site.path(".git/index"));
    await work();
    if (!before.equals(readFileSync(this.site.path(".git/index")))) throw new Error("The user's index was rewritten.");
  }

  /** Leaves no process behind, whatever has happened. */
  async end(): Promise<void> {
    for (const subject of this.#subjects) subject.kill("all");
    await this.quiet();
  }

  #require(broken: readonly string[]): void {
    if (broken.length > 0) throw new Error(broken.join("\n"));
  }
}
