import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { posix, resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { digest } from "@fieldwork/core/fingerprint";
import type { Repository } from "@fieldwork/store/git/repository";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import type { State } from "@fieldwork/store/store";
import { namedFiles } from "../run/confine.ts";
import type { Invocable } from "../run/invocables.ts";

export const isUnagreed = (error: unknown): boolean =>
  error instanceof FieldworkError && error.code === "POLICY_VIOLATION";

function scriptsOf(repository: Repository, state: State, { executable }: Invocable): string[] {
  return namedFiles(repository, state, executable).filter((path) => !repository.toGit(path).startsWith(".."));
}

/** The tracked code beside the files that an invocable names, which they may import. */
async function neighboursOf(repository: Repository, state: State, invocable: Invocable): Promise<string[]> {
  const named = scriptsOf(repository, state, invocable);
  const folders = repository.pathspecs(named.length > 0 ? named.map((path) => posix.dirname(path)) : ["."]);
  const tracked = await repository.git.fields(["ls-files", "-z", "--recurse-submodules", "--", ...folders]);
  return tracked
    .map((path) => repository.fromGit(path))
    .filter((path) => path !== CONFIG_FILE && !state.layout.slotOf(path));
}

/** Its definition and its code as it is on disk, which is what would run, whatever git has staged. */
async function identityOf(
  repository: Repository,
  state: State,
  invocable: Invocable,
  neighbours: readonly string[],
): Promise<string> {
  const { executable, read, write, mode } = invocable;
  const code: [string, string][] = [];
  for (const path of new Set([...scriptsOf(repository, state, invocable), ...neighbours])) {
    const bytes = await readFile(resolve(repository.root, path)).catch(() => undefined);
    code.push([path, bytes ? createHash("sha256").update(bytes).digest("hex") : "unreadable"]);
  }
  return digest([executable, read, write, mode, code], 32);
}

/**
 * Starting `watch` is consent to the programs as they are at that moment. It starts them again unasked, so it must
 * not start what has come since, say with the checkout of somebody's pull request.
 */
export async function consentTo(
  repository: Repository,
  state: State,
  invocables: readonly Invocable[],
): Promise<(invocable: Invocable) => Promise<void>> {
  const agreed = new Map<string, { neighbours: string[]; identity: string }>();
  for (const invocable of invocables) {
    // The list is fixed now: code that has not changed does not import a file that came later.
    const neighbours = await neighboursOf(repository, state, invocable);
    agreed.set(invocable.name, { neighbours, identity: await identityOf(repository, state, invocable, neighbours) });
  }
  return async (invocable) => {
    const was = agreed.get(invocable.name);
    if (was && was.identity === (await identityOf(repository, state, invocable, was.neighbours))) return;
    throw new FieldworkError(
      "POLICY_VIOLATION",
      "its code has changed since `watch` began; start `watch` again to run the new code",
    );
  };
}
