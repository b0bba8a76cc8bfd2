import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIG_FILE, isCertain, plural, validate } from "@fieldwork/core";
import { isCheckoutBusy, type Repository } from "@fieldwork/git";
import { checkoutStatus, readWorkingFile } from "@fieldwork/git/checkout/files";
import { intentFile } from "@fieldwork/git/transaction/intent-files";
import { weightsPresence } from "@fieldwork/models/hub/presence";
import { findRuntime } from "@fieldwork/models/inference/runtime";
import { confinementFault } from "@fieldwork/runtime/process/confine";
import { type Config, parseConfig } from "@fieldwork/store/config";
import { RecordIndex } from "@fieldwork/store/index/record-index";
import { noWorkspace, Store } from "@fieldwork/store/store";
import { chooseBackend, weightsFolder } from "@fieldwork/workspace/models/backend";
import { type Workspace, withCheckoutLock } from "@fieldwork/workspace/workspace";
import type { Diagnosis } from "./diagnosis.ts";

const SHOWN_ERRORS = 5;

/** Undefined where there is no workspace. One whose file was deleted, or is no regular file, is broken. */
export async function readConfig(repository: Repository): Promise<Config | undefined> {
  const bytes = readWorkingFile(repository, CONFIG_FILE);
  if (bytes) return parseConfig(bytes, repository.prefix);
  const { dirty } = await checkoutStatus(repository, [CONFIG_FILE]);
  if (dirty.length > 0 || existsSync(resolve(repository.root, CONFIG_FILE))) throw noWorkspace();
  return undefined;
}

export function diagnoseMounts({ root }: Repository, { mounts }: Config): Diagnosis[] {
  return Object.entries(mounts)
    .filter(([, folder]) => !existsSync(resolve(root, folder)))
    .map(([field, folder]) => ({
      check: "mounts",
      status: "problem",
      message: `${folder}, mounted as ${field}, is missing.`,
      hint: `Restore it, or change or remove its line in ${CONFIG_FILE}.`,
    }));
}

export function diagnoseChange(repository: Repository): Diagnosis[] {
  if (!existsSync(intentFile(repository)) || isCheckoutBusy(repository)) return [];
  const repair = {
    steps: ["finish it if it was committed, and undo it if not"],
    apply: (): Promise<void> => withCheckoutLock(repository, async () => undefined),
  };
  return [{ status: "problem", message: "A change to your files was interrupted.", repair }];
}

export function diagnoseIndex(repository: Repository): Diagnosis {
  const file = Store.indexFile(repository);
  const damage = RecordIndex.damageIn(file);
  if (!damage) return { status: "ok", message: "Sound." };
  const repair = {
    steps: [`delete ${file}, which is rebuilt from git`],
    apply: (): void => Store.discardIndex(repository),
  };
  return { status: "problem", message: `It is damaged: ${damage}`, repair };
}

export async function diagnoseField({ store }: Workspace): Promise<Diagnosis> {
  const problems = validate((await store.working()).field).filter(isCertain);
  const errors = problems.filter(({ severity }) => severity === "error");
  const message = [
    `${plural(errors.length, "error")} in the notes.`,
    ...errors.slice(0, SHOWN_ERRORS).map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`),
  ].join("\n");
  const hint = errors.length > 0 ? "`fieldwork check` lists them, each with its fix." : undefined;
  return { status: errors.length > 0 ? "problem" : "ok", message, hint };
}

export function diagnoseConfinement(): Diagnosis {
  const fault = confinementFault();
  if (!fault) return { status: "ok", message: "Your own programs run in a sandbox (bubblewrap)." };
  const hint = process.platform === "linux" ? "Install the package bubblewrap." : undefined;
  return { status: "note", message: `Your own programs run with no sandbox: ${fault}.`, hint };
}

export function diagnoseModels(workspace: Workspace, asked: string | undefined): Diagnosis[] {
  if (chooseBackend(workspace, asked) !== "lexical") return [diagnoseWeights(workspace), diagnoseRuntime()];
  return [{ status: "ok", message: "The backend lexical needs no weights." }];
}

function diagnoseRuntime(): Diagnosis {
  const { name, folder } = findRuntime(process.env);
  if (folder) return { check: "runtime", status: "ok", message: `${name}, from ${folder}` };
  const hint = "The native runtime is several times faster. docs/guides/choose-a-model.md says how to install it.";
  return { check: "runtime", status: "ok", message: `${name}, which is built in.`, hint };
}

function diagnoseWeights(workspace: Workspace): Diagnosis {
  const own = weightsFolder(workspace);
  const { folder, missing } = weightsPresence(process.env, own);
  if (missing.length === 0) return { status: "ok", message: `The weights are in ${folder}` };
  const listed = missing.map(({ id, bytes }) => `${id} (${Math.ceil(bytes / 1e6)} MB)`).join(", ");
  const message = `Not in ${folder}: ${listed}.`;
  return own
    ? { status: "problem", message, hint: "Copy them there. Until then, runs fall back to lexical." }
    : { status: "note", message, hint: "The first run fetches them, or falls back to lexical when offline." };
}
