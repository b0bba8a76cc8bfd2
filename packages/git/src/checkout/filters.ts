import type { Repository } from "../repository.ts";

/**
 * Settings that make the user's filters start in the user's own checkout. Git starts them in the tree that it works on,
 * where `./clean.sh` or `python -m x` would run whatever a program has written there. LFS is left alone: it runs
 * nothing of the tree's, and it looks at the file that it is told of.
 */
export async function filtersInUserCheckout({
  git,
  top,
}: Repository): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
  const { stdout } = await git.attempt(["config", "-z", "--get-regexp", "^filter\\..*\\.(clean|smudge|process)$"]);
  const commands = new Map(
    [...stdout.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key, command = ""]) => [key, command]),
  );
  const args = [...commands]
    .filter(([, command]) => command !== "" && !/^git[- ]lfs /.test(command))
    .flatMap(([key, command]) => [
      "-c",
      `${key}=cd "$FIELDWORK_TOP" || exit; unset GIT_WORK_TREE GIT_INDEX_FILE; ${command}`,
    ]);
  return { args, env: { FIELDWORK_TOP: top } };
}
