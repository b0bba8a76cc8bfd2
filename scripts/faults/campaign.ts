import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@fieldwork/core";
import { CASES, isCaseKind } from "./cases.ts";
import { Dice } from "./dice.ts";
import type { Site } from "./site.ts";
import { Tally } from "./tally.ts";
import { buildTemplate, copyOf } from "./template.ts";
import { Trial } from "./trial.ts";

export interface Plan {
  seed: string;
  /** Cases are added until so many kills have hit. With 0 it is the short campaign. */
  kills: number;
  /** Only these cases, such as `kills-7`. */
  only: string[];
  jobs: number;
  /** Whether this process has a mount namespace of its own. */
  canMount: boolean;
}

export interface Result {
  tally: Tally;
  failures: { name: string; error: string; story: string[]; kept: string }[];
  skipped: string[];
  unreached: string[];
}

const ROUNDS = 8;
/** One case of each other kind goes with so many cases of kills. */
const KILL_CASES = 24;

/** A case's number 0 is its short form. */
function* casesOf({ kills }: Plan, tally: Tally): Generator<string> {
  yield* Object.keys(CASES).map((kind) => `${kind}-0`);
  for (let number = 1; tally.kills < kills; number++) {
    yield `kills-${number}`;
    if (number % KILL_CASES === 1) yield* ["disk", "gc", "index", "locks", "race"].map((kind) => `${kind}-${number}`);
  }
}

async function playCase(name: string, plan: Plan, template: Site, root: string, result: Result): Promise<void> {
  const [, kind = "", number] = /^(.*)-(\d+)$/.exec(name) ?? [];
  if (!isCaseKind(kind)) throw new Error(`There is no case ${name}. Try ${Object.keys(CASES).join("-1, ")}-1.`);
  if (kind === "disk" && !plan.canMount) return void result.skipped.push(name);
  const [folder, dice] = [join(root, name), new Dice(`${plan.seed} ${name}`)];
  const disk = join(folder, "disk");
  mkdirSync(disk, { recursive: true });
  if (kind === "disk") execFileSync("mount", ["-t", "tmpfs", "-o", "size=8m", "faults", disk]);
  const isShort = number === "0";
  const site = await copyOf(template, join(disk, "my repo"), join(folder, "notes"), isShort || !dice.oneIn(3));
  const trial = new Trial(site, dice, result.tally);
  try {
    await trial.begin();
    await CASES[kind](trial, isShort ? 1 : ROUNDS);
    result.tally.count("acknowledged writes", site.acknowledged().length - template.acknowledged().length);
    result.tally.count("cases");
  } catch (error) {
    await trial.end();
    const kept = mkdtempSync(join(tmpdir(), `fieldwork-${name}-`));
    cpSync(site.dir, kept, { recursive: true });
    result.failures.push({ name, error: messageOf(error), story: trial.story, kept });
  }
  if (kind === "disk") execFileSync("umount", ["--lazy", disk]);
  rmSync(folder, { recursive: true, maxRetries: 5 });
}

export async function campaign(plan: Plan, onCase: (name: string, result: Result) => void): Promise<Result> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "fieldwork-faults-")));
  const result: Result = { tally: new Tally(), failures: [], skipped: [], unreached: [] };
  try {
    const template = await buildTemplate(root);
    const names = plan.only.length > 0 ? plan.only.values() : casesOf(plan, result.tally);
    const work = async (): Promise<void> => {
      // A product that fails before any kill would keep the count from ever being reached.
      for (let next = names.next(); !next.done && result.failures.length < 10; next = names.next()) {
        await playCase(next.value, plan, template, root, result);
        onCase(next.value, result);
      }
    };
    await Promise.all(Array.from({ length: plan.jobs }, work));
    return { ...result, unreached: plan.only.length > 0 ? [] : result.tally.unreached() };
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
