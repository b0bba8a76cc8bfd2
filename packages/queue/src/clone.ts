import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { Git, type Lock, type Remote, Repository, tryLock } from "@fieldwork/git";
import { WORKERS } from "@fieldwork/runtime/process/confine";

/**
 * Pins git to the clone. If that were damaged, git would find the operator's repository above it, and force a checkout
 * there.
 */
const PINNED = ["--git-dir=.git", "--work-tree=."];

/**
 * A worker's own clone, so that it touches neither the operator's checkout nor their branches. It lies inside their
 * workspace, where its invocables find installed packages, and has their git settings. The next worker takes it over.
 */
export async function claimClone(
  { root, top, prefix, commonDir, git: outer }: Repository,
  remote: Remote,
): Promise<{ repository: Repository; lock: Lock }> {
  const home = join(root, WORKERS);
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, ".gitignore"), "*\n");
  let [number, lock]: [number, Lock | undefined] = [0, undefined];
  while (!lock) lock = tryLock(join(home, `${++number}.owner`));
  const folder = join(home, String(number));
  const gitDir = join(folder, ".git");
  mkdirSync(gitDir, { recursive: true });
  // No other process uses this clone, so any lock of git's was left by a killed worker.
  for (const file of readdirSync(gitDir, { recursive: true, encoding: "utf8" }))
    if (file.endsWith(".lock")) rmSync(join(gitDir, file), { force: true });

  const git = new Git(folder);
  await git.run(["init", "--quiet", `--object-format=${await outer.run(["rev-parse", "--show-object-format"])}`]);
  await git.run([...PINNED, "config", "include.path", join(commonDir, "config")]);
  for (const url of await remote.urls())
    if (!isAbsolute(url) && existsSync(resolve(top, url)))
      await git.run([...PINNED, "config", `url.${resolve(top, url)}.insteadOf`, url]);
  return { repository: (await Repository.find(folder, "here")).within(prefix), lock };
}

/** Makes the clone's files exactly this commit's, but for those that git ignores. */
export async function checkOut({ git }: Repository, commit: string): Promise<void> {
  await git.run([...PINNED, "checkout", "--quiet", "--force", "--detach", commit]);
  await git.run([...PINNED, "clean", "--quiet", "--force", "-d"]);
}
