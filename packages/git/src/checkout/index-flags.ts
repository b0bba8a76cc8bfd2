import type { Repository } from "../repository.ts";
import { MANY_PATHS, runOnIndex } from "./commit.ts";

/** Git neither shows nor stages a change to a file that has one of these. */
const FLAGS = { "assume-unchanged": /[a-z]/, "skip-worktree": /s/i };

/** Each flagged file, with the letter that `git ls-files -v` gives it. */
export type Flagged = ReadonlyMap<string, string>;

export async function flaggedAmong(repository: Repository, paths: readonly string[]): Promise<Flagged> {
  const wanted = new Set(paths);
  const pathspecs = paths.length > MANY_PATHS ? [] : repository.pathspecs(paths);
  const lines = await repository.git.fields(["ls-files", "-z", "-v", "--", ...pathspecs]);
  return new Map(
    lines
      .filter((line) => /^[a-zS]/.test(line))
      .map((line) => [repository.fromGit(line.slice(2)), line.charAt(0)] as const)
      .filter(([path]) => wanted.has(path)),
  );
}

export async function setFlags(repository: Repository, files: Flagged, on: boolean): Promise<void> {
  for (const [flag, letters] of Object.entries(FLAGS)) {
    const input = [...files].flatMap(([path, tag]) => (letters.test(tag) ? `${repository.toGit(path)}\0` : []));
    if (input.length === 0) continue;
    await runOnIndex(repository, ["update-index", `--${on ? "" : "no-"}${flag}`, "-z", "--stdin"], {
      input: input.join(""),
    });
  }
}
