import { join } from "node:path";
import { messageOf } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { headCommit, OPAQUE_FOLDER } from "@fieldwork/git/backup/checkout-state";
import { contextAt, respondToAll } from "@fieldwork/safety/inspection/inspect";
import { evaluateWires } from "@fieldwork/tripwires/calibration";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import type { Trip } from "@fieldwork/tripwires/trip";
import { policyBreach } from "@fieldwork/tripwires/wires/policy-breach";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { refusalsOf } from "./check-writes.ts";
import { type Checkouts, pathFrom } from "./checkouts.ts";
import type { CommandEffects } from "./command-effects.ts";
import { type GitEffects, runsMerged } from "./git-effects.ts";
import { describeWorkspaceFile } from "./settings-files.ts";

/** Installed packages contain certificates and sample keys, and the agent did not write those. */
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages)\//;

export interface Actor {
  agent: string;
  /** Its command line calls Fieldwork, whose own commands write patterns and settings. */
  callsUs: boolean;
  /** For each file that the agent was told to restore, the version to restore. `breachesIn` updates it. */
  owed: Record<string, string>;
}

/** One sentence for each change by a command that the agent's editing tools would have been denied. */
export async function breachesIn(
  checkouts: Checkouts,
  checkout: Repository,
  effects: CommandEffects,
  { brought, committed }: GitEffects,
  { agent, callsUs, owed }: Actor,
): Promise<string[]> {
  const top = checkout.within("");
  const sides = [effects.before, effects.after];
  const ignored = new Set(sides.flatMap(({ survey, tucked }) => [...survey.ignored, ...tucked.map(([name]) => name)]));
  const tracked = new Set(sides.flatMap(({ survey }) => survey.staged.map(([name]) => name)));
  const edits = effects.changes
    .filter(
      ({ kind, name, before, after }) =>
        kind === "file" && !brought.has(name) && ![before, after].includes(OPAQUE_FOLDER),
    )
    .filter(({ name }) => tracked.has(name) || !INSTALLED.test(name))
    .concat(committed)
    .map((change) => ({ ...change, file: join(checkout.top, change.name), path: checkout.fromGit(change.name) }))
    .filter(({ file, after = "" }) => !(owed[file] === after && delete owed[file]));
  // Allow lists apply to the project's files only, not to ignored build output.
  const targets = edits.map(({ name, path }) => ({ path, unbounded: ignored.has(name) }));
  const [refusals, runs] = await Promise.all([
    targets.length > 0 ? refusalsOf(checkouts, checkout, agent, targets, headCommit(effects.before.survey)) : undefined,
    runsMerged(top, effects, brought),
  ]);
  const where = checkout.top === checkouts.home.top ? "" : `In ${checkout.top}: `;
  const forbidden = edits.flatMap(({ name, path, file, before = "" }) => {
    // Coding agents and git write their own settings in ordinary work. Of those, only the safeguards count.
    const steers = callsUs || ignored.has(name) ? undefined : describeWorkspaceFile(checkout, path);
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
  const setting = { ...contextAt(repository, "live", head), subject: `a session of ${breach.agent}` };
  // The command may have broken the settings, and that must not keep the report from being made.
  const store = await inWorkspace(repository.root, async (workspace) => workspace.store).catch(() => undefined);
  const site = { repository, store };
  return (await respondToAll(site, await evaluateWires([policyBreach], evidence), evidence, setting))[0]?.trip;
}
