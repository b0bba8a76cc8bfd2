import { join } from "node:path";
import { messageOf } from "@fieldwork/core/errors";
import { headCommit, OPAQUE_FOLDER } from "@fieldwork/git/backup/checkout-state";
import type { Repository } from "@fieldwork/git/repository";
import { respondToAll, settingAt } from "@fieldwork/safety/inspect";
import type { Trip } from "@fieldwork/safety/trip";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import { policyBreach } from "@fieldwork/tripwires/wires/policy-breach";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Effects } from "./call.ts";
import { type Checkouts, pathFrom } from "./checkouts.ts";
import { gitWorkIn, runsMerged } from "./git-work.ts";
import { steersWorkspace } from "./steering.ts";
import { refusalsOf } from "./writes.ts";

/** Packages come with certificates and sample keys. Installing or removing one is not the agent's writing. */
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages)\//;

export interface Actor {
  agent: string;
  /** Its command line calls Fieldwork, whose own commands write patterns and settings. */
  callsUs: boolean;
  /** By file, the version that it was told to put back. This is kept up to date. */
  owed: Record<string, string>;
}

/** What a command did that the agent's editing tools would have been refused, each in a sentence. */
export async function breachesIn(
  checkouts: Checkouts,
  checkout: Repository,
  effects: Effects,
  { agent, callsUs, owed }: Actor,
): Promise<string[]> {
  const { brought, committed } = await gitWorkIn(checkout, effects);
  const ignored = new Set([effects.before, effects.after].flatMap(({ survey }) => survey.ignored));
  const tucked = new Set([effects.before, effects.after].flatMap(({ tucked }) => tucked.map(([name]) => name)));
  const tracked = new Set([effects.before, effects.after].flatMap(({ survey }) => survey.staged.map(([name]) => name)));
  const edits = effects.changes
    .filter(
      ({ kind, name, before, after }) =>
        kind === "file" && !brought.has(name) && ![before, after].includes(OPAQUE_FOLDER),
    )
    .filter(({ name }) => tracked.has(name) || !INSTALLED.test(name))
    .concat(committed)
    .map((change) => ({ ...change, file: join(checkout.top, change.name), path: checkout.fromGit(change.name) }))
    .filter(({ file, after = "" }) => !(owed[file] === after && delete owed[file]));
  // A list of what is allowed speaks of the project's files, and not of what a build leaves beside them.
  const targets = edits.map(({ name, path }) => ({ path, unbounded: ignored.has(name) || tucked.has(name) }));
  const [refusals, runs] = await Promise.all([
    targets.length > 0 ? refusalsOf(checkouts, checkout, agent, targets, headCommit(effects.before.survey)) : undefined,
    runsMerged(checkout, effects, brought),
  ]);
  const where = checkout.top === checkouts.home.top ? "" : `In ${checkout.top}: `;
  const forbidden = edits.flatMap(({ name, path, file, before = "" }) => {
    // Coding agents and git write their own settings in ordinary work. Of those, only the safeguards count.
    const steers = callsUs || ignored.has(name) || tucked.has(name) ? undefined : steersWorkspace(checkout, path);
    const why = refusals?.has(path) ? messageOf(refusals.get(path)) : steers && `${path} ${steers}.`;
    if (!why) return [];
    owed[file] ??= before;
    return where + (why.startsWith(path) ? why : `${path} may not be changed: ${why}`);
  });
  return [
    ...effects.disarmed
      .map((file) => pathFrom(checkout.top, file))
      .filter((path) => !brought.has(path))
      .map((path) => `${where}Fieldwork's part of ${path} was removed or switched off.`),
    ...runs.map((run) => `Work of the run ${run} was merged, which only a person does.`),
    ...new Set(forbidden),
  ];
}

export async function reportBreach(
  repository: Repository,
  breach: EvidencePart<"breaches">[number],
): Promise<Trip | undefined> {
  const evidence = { breaches: [breach] };
  const head = await repository.commitOf("HEAD");
  const setting = { ...settingAt(repository, "live", head), subject: `a session of ${breach.agent}` };
  // The command may have broken the settings, and that must not keep the report from being made.
  const store = await inWorkspace(repository.root, async (workspace) => workspace.store).catch(() => undefined);
  const site = { repository, store };
  return (await respondToAll(site, await evaluateWires([policyBreach], evidence), evidence, setting))[0]?.trip;
}
