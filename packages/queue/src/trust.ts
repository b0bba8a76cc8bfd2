import { posix } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { isRegular, type Repository, type TreeChange, treeChanges } from "@fieldwork/git";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import { namedFiles } from "@fieldwork/runtime/process/confine";
import type { Backend } from "@fieldwork/workspace/models/backend";
import type { Workspace } from "@fieldwork/workspace/workspace";
import type { Order } from "./order.ts";

/** What a worker's operator lets an order have. */
export interface WorkerPermissions {
  /** The branch of the remote whose invocables, wires, policies, agents and patterns count. */
  branch: string;
  backend: Backend;
  /** Coding agents that need no definition. */
  with: readonly string[];
  env: readonly string[];
  /** From the workspace. */
  paths: readonly string[];
  talk: boolean;
  timeoutMs: number;
}

/** The files that say what runs and what binds it. A folder's own text lies beside it, and some disks ignore case. */
const GOVERNING = /^(?:fieldwork\.yaml$|(?:policies|patterns|fields\/(?:invocables|wires|agents))(?:[/.]|$))/i;

/** A refusal due to this worker's settings. Another worker may accept the job. */
export class DeclinedError extends FieldworkError {
  constructor(message: string, hint: string) {
    super("POLICY_VIOLATION", message, { hint });
  }
}

/** Refuses an order that asks for more than the operator gave. The backends that cost nothing are always allowed. */
export function requireAllowed(
  { model, env = [], paths = [], talk, timeoutMs = 0 }: Order,
  allowed: WorkerPermissions,
): void {
  const { backend } = allowed;
  const isInside = (path: string): boolean =>
    !posix.isAbsolute(path) &&
    !path.includes("\\") &&
    allowed.paths.some((each) => !/^\.\.(?:\/|$)/.test(posix.relative(each, path)));
  const lacking = [
    ![backend, "lexical", "local"].includes(model) && `--model ${model}`,
    ...env.map((name) => !allowed.env.includes(name) && `--env ${name}`),
    ...paths.map((path) => !isInside(path) && `--path ${path}`),
    talk && !allowed.talk && "--talk",
    timeoutMs > allowed.timeoutMs && `--timeout ${Math.ceil(timeoutMs / 1000)}`,
  ].filter(Boolean);
  if (lacking.length === 0) return;
  throw new DeclinedError(
    `Its operator has not allowed ${lacking.join(", ")}.`,
    `Queue it without that${model === backend ? "" : ` (this worker's model is ${backend})`}, or have the workers started with it.`,
  );
}

/** The newest commit in `start` at which the branch itself once stood. The steps of a branch that it merged never were trusted. */
async function lastTrusted(repository: Repository, trusted: string, start: string): Promise<string | undefined> {
  const since = await repository.git.run(["rev-list", "--first-parent", trusted, `^${start}`, "--"]);
  return since ? repository.commitOf(`${since.split("\n").at(-1)}^`) : trusted;
}

/**
 * A run may start from any commit that differs from the trusted one in nothing that governs. Programs are loaded from
 * the trusted checkout, but for those that work in a private checkout of the start. The function returned vets those.
 */
export async function requireTrusted(
  { repository, store }: Workspace,
  start: string,
  allowed: WorkerPermissions,
): Promise<(invocable: Invocable) => Promise<void>> {
  const trusted = store.status.head ?? "";
  const { branch } = allowed;
  const differ = ({ path }: TreeChange): FieldworkError =>
    new DeclinedError(
      `${path} is not as it is on ${branch}, the branch that this worker trusts.`,
      `Get your change into ${branch} on the remote, or rebase on that, and queue the run again.`,
    );
  const differences = await treeChanges(repository, trusted, start);
  const governing = differences.find(({ path }) => GOVERNING.test(path));
  if (governing) throw differ(governing);

  return async ({ name, file, mode, executable }) => {
    if (!file && !allowed.with.includes(name))
      throw new DeclinedError(`It was not started with --with ${name}.`, "Have a worker started with that.");
    if (mode !== "files") return;
    // It could load any file there. Those that the trusted branch has changed since were trusted once.
    const own = await treeChanges(repository, await lastTrusted(repository, trusted, start), start);
    const named = namedFiles(repository, store, executable);
    const code =
      own.find(({ path, after }) => !store.layout.slotOf(path) || (after && !isRegular(after))) ??
      differences.find(({ path }) => named.includes(path));
    if (code) throw differ(code);
  };
}
