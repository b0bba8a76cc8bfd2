import { readFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import { FieldworkError } from "@fieldwork/core/errors";
import { digest } from "@fieldwork/core/fingerprint";
import type { Repository } from "@fieldwork/store/git/repository";
import type { State } from "@fieldwork/store/store";
import { namedFiles } from "../run/confine.ts";
import type { Invocable } from "../run/invocables.ts";

/** An invocable's definition, the files that it names, and the tracked code beside those, which they may import. */
async function identityOf(repository: Repository, state: State, invocable: Invocable): Promise<string> {
  const { executable, read, write, mode } = invocable;
  const named = namedFiles(repository, state, executable).filter((path) => !repository.toGit(path).startsWith(".."));
  const folders = repository.pathspecs(named.length > 0 ? named.map((path) => posix.dirname(path)) : ["."]);
  const tracked = await repository.git.fields(["ls-files", "-z", "--stage", "--", ...folders]);
  const code = tracked.filter((line) => !state.layout.slotOf(repository.fromGit(line.slice(line.indexOf("\t") + 1))));
  return digest(
    [executable, read, write, mode, code, named.map((path) => readFileSync(resolve(repository.root, path), "base64"))],
    32,
  );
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
  const agreed = new Set(await Promise.all(invocables.map((invocable) => identityOf(repository, state, invocable))));
  return async (invocable) => {
    if (agreed.has(await identityOf(repository, state, invocable))) return;
    throw new FieldworkError(
      "POLICY_VIOLATION",
      "its code has changed since `watch` began; start `watch` again to run the new code",
    );
  };
}
