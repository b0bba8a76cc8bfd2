import { asFieldworkError, CONFIG_FILE } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import type { Config } from "@fieldwork/store/config";
import { BARE, Layout } from "@fieldwork/store/layout";
import { Store } from "@fieldwork/store/store";
import type { Diagnosis } from "./diagnosis.ts";
import {
  diagnoseBranchNames,
  diagnoseCheckouts,
  diagnoseHooks,
  diagnoseIdentity,
  diagnoseIndexLock,
  diagnoseLeftovers,
  diagnoseVersion,
} from "./git.ts";
import { diagnoseJournals, diagnoseLedger, diagnoseRuns, diagnoseSync } from "./runs.ts";
import {
  diagnoseChange,
  diagnoseConfinement,
  diagnoseField,
  diagnoseIndex,
  diagnoseModels,
  diagnoseMounts,
  readConfig,
} from "./workspace.ts";

type Named = Diagnosis & { check: string };

export interface Report {
  /** How things are now, after any repairs. `repairs` are the steps that `--fix` would take. */
  checks: (Omit<Named, "repair"> & { repairs?: string[] })[];
  repaired: string[];
}

/** It opens the workspace by itself, because `inWorkspace` repairs unasked and stops at a broken configuration. */
export async function doctor(cwd: string, { fix, model }: { fix?: boolean; model?: string }): Promise<Report> {
  const repository = await Repository.find(cwd);
  let found = await diagnose(repository, cwd, model);
  const repaired: string[] = [];
  if (fix && found.some(({ repair }) => repair)) {
    const failures: Named[] = [];
    for (const { check, repair } of found) {
      if (!repair) continue;
      const attempt = await guarded(check, async () => {
        await repair.apply();
        repaired.push(...repair.steps);
        return [];
      });
      failures.push(...attempt);
    }
    found = [...(await diagnose(repository, cwd, model)), ...failures];
  }
  return { checks: found.map(({ repair, ...rest }) => ({ ...rest, repairs: repair?.steps })), repaired };
}

type Found = Diagnosis | Diagnosis[];

/** A check that throws has found a problem, and the others still run. */
async function guarded(check: string, work: () => Found | Promise<Found>): Promise<Named[]> {
  try {
    return [await work()].flat().map((each) => ({ check, ...each }));
  } catch (cause) {
    const { message, context } = asFieldworkError(cause);
    const place = context.file && context.line ? `${context.file}:${context.line}:${context.column ?? 1}: ` : "";
    return [{ check, status: "problem", message: place + message, hint: context.hint }];
  }
}

async function diagnose(repository: Repository, cwd: string, model: string | undefined): Promise<Named[]> {
  let config: Config | undefined;
  const workspace = await guarded("workspace", async () => {
    const own = await readConfig(repository);
    config = own ?? BARE;
    const message = own ? repository.root : `No ${CONFIG_FILE}, so the repository's prose is the one field.`;
    return [{ status: "ok", message }, ...diagnoseMounts(repository, config)];
  });
  const index = await guarded("index", () => diagnoseIndex(repository));
  const journals = await guarded("runs", () => diagnoseJournals(repository));
  // Opening a damaged index would discard it, which is a repair.
  const obstacle = !config ? "the workspace" : index.some(({ status }) => status === "problem") && "the index";
  const contents = (): Promise<Diagnosis[]> => diagnoseContents(repository, cwd, model);
  const all = await Promise.all([
    guarded("git", () => diagnoseVersion(repository)),
    guarded("identity", () => diagnoseIdentity(repository)),
    guarded("branches", () => diagnoseBranchNames(repository)),
    guarded("index.lock", () => diagnoseIndexLock(repository)),
    workspace,
    guarded("checkout", () => diagnoseChange(repository)),
    index,
    guarded("field", () =>
      obstacle ? { status: "note", message: `Not checked until ${obstacle} is mended.` } : contents(),
    ),
    guarded("hooks", () => diagnoseHooks(repository)),
    guarded("leftovers", () => diagnoseLeftovers(repository, new Layout(config ?? {}).roots)),
    guarded("checkouts", () => diagnoseCheckouts(repository)),
    journals,
    guarded("runs", async () =>
      (await diagnoseRuns(repository)).filter(({ status }) => status !== "ok" || journals.length === 0),
    ),
    guarded("confinement", diagnoseConfinement),
    guarded("ledger", () => diagnoseLedger(repository)),
    guarded("sync", () => diagnoseSync(repository)),
  ]);
  return all.flat();
}

async function diagnoseContents(repository: Repository, cwd: string, model: string | undefined): Promise<Diagnosis[]> {
  const workspace = { repository, cwd, store: await Store.open(repository) };
  try {
    return [await diagnoseField(workspace), ...(await guarded("models", () => diagnoseModels(workspace, model)))];
  } finally {
    workspace.store.close();
  }
}
