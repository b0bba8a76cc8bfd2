import type { Repository } from "@fieldwork/git";

/** One ref of a push, with the commits that its new ones build on. With no base, everything in it is new. */
export interface Push {
  ref: string;
  commit: string;
  bases: string[];
}

/** Reads the lines that git gives to pre-push. A deleted ref, and one that brings no commit, need no check. */
export async function readPushes(repository: Repository, input: string): Promise<Push[]> {
  const defaults = [...(await repository.refs("refs/remotes/*/HEAD")).values()];
  const pushes: Push[] = [];
  // The local side is as the person typed it, and may hold spaces.
  for (const [, local = "", ref = "", remote = ""] of input.matchAll(/ (\S+) (\S+) (\S+)\r?$/gm)) {
    const [commit, known] = await Promise.all(
      [local, remote].map((id) => (/^0+$/.test(id) ? undefined : repository.commitOf(id))),
    );
    if (!commit) continue;
    // Commits of the default branch are not checked either, so a topic that merges it is not blamed for its problems.
    const old = known ? [known, ...defaults] : ["--remotes"];
    const listed = await repository.git.run(["rev-list", "--boundary", commit, "--not", ...old, "--"]);
    if (listed === "") continue;
    const edge = listed.split("\n").flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
    const bases =
      edge.length > 1 ? (await repository.git.run(["merge-base", "--independent", ...edge])).split("\n") : edge;
    pushes.push({ ref, commit, bases });
  }
  return pushes;
}
