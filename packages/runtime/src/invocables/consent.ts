import { readFile } from "node:fs/promises";
import { posix, resolve } from "node:path";
import { CONFIG_FILE, digest, FieldworkError, MARKDOWN_EXTENSION, sha256 } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { State } from "@fieldwork/store/store";
import { namedFiles } from "../process/confine.ts";
import { codeOf } from "./code.ts";
import type { Invocable } from "./invocable.ts";

export const isUnagreed = (error: unknown): boolean =>
  error instanceof FieldworkError && error.code === "POLICY_VIOLATION";

type Program = Pick<Invocable, "executable">;
type Site = Pick<State, "layout">;

function scriptsOf(repository: Repository, site: Site, { executable }: Program): string[] {
  return namedFiles(repository, site, executable).filter((path) => !repository.toGit(path).startsWith(".."));
}

/** The tracked code beside the files that a program names, which they may load in ways that no reader could follow. */
async function neighboursOf(repository: Repository, site: Site, program: Program): Promise<string[]> {
  const named = scriptsOf(repository, site, program);
  const folders = repository.pathspecs(named.length > 0 ? named.map((path) => posix.dirname(path)) : ["."]);
  const tracked = await repository.git.fields(["ls-files", "-z", "--recurse-submodules", "--", ...folders]);
  return tracked
    .map((path) => repository.fromGit(path))
    .filter((path) => path !== CONFIG_FILE && !MARKDOWN_EXTENSION.test(path) && !site.layout.slotOf(path));
}

/** What a consent to run a program unasked covers: its code as it is on disk, whatever git has staged. */
export async function consentedCode(
  repository: Repository,
  site: Site,
  program: Program,
  neighbours?: readonly string[],
): Promise<[path: string, hash: string][]> {
  const beside = neighbours ?? (await neighboursOf(repository, site, program));
  const code = codeOf(repository, program);
  for (const path of [...scriptsOf(repository, site, program), ...beside]) {
    const bytes = await readFile(resolve(repository.root, path)).catch(() => undefined);
    code[path] = bytes ? sha256(bytes) : "unreadable";
  }
  return Object.entries(code).sort(([a], [b]) => (a < b ? -1 : 1));
}

/**
 * Starting `watch` approves the programs as they are now. It restarts them without asking, so it must refuse code that
 * changed since, as after checking out a pull request.
 */
export async function consentTo(
  repository: Repository,
  state: State,
  invocables: readonly Invocable[],
): Promise<(invocable: Invocable) => Promise<void>> {
  const identityOf = async (invocable: Invocable, neighbours: readonly string[]): Promise<string> => {
    const { executable, read, write, mode } = invocable;
    return digest([executable, read, write, mode, await consentedCode(repository, state, invocable, neighbours)], 32);
  };
  const agreed = new Map<string, { neighbours: string[]; identity: string }>();
  for (const invocable of invocables) {
    // The list is fixed now: code that has not changed does not import a file that came later.
    const neighbours = await neighboursOf(repository, state, invocable);
    agreed.set(invocable.name, { neighbours, identity: await identityOf(invocable, neighbours) });
  }
  return async (invocable) => {
    const was = agreed.get(invocable.name);
    if (was && was.identity === (await identityOf(invocable, was.neighbours))) return;
    throw new FieldworkError(
      "POLICY_VIOLATION",
      "its code has changed since `watch` began; start `watch` again to run the new code",
    );
  };
}
