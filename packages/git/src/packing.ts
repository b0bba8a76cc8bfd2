import type { Repository } from "./repository.ts";
import { reached } from "./steps.ts";

/** How often a writer that stays open, such as that of `watch`, sees to packing. */
export const PACK_EVERY_MS = 600_000;

/**
 * Lets git pack the repository if it finds that due. `git commit` does the same when it ends, but a clone in which only
 * agents write never runs that, and each publication leaves a pack or loose objects behind. Git follows the user's
 * own `gc.*` settings, works in the background, and keeps recent objects even if nothing names them yet.
 */
export async function packIfDue({ git }: Repository): Promise<void> {
  reached("run.packing");
  try {
    const { stdout } = await git.attempt(["config", "--type=bool", "maintenance.auto"]);
    if (stdout.trim() !== "false") await git.attempt(["gc", "--auto", "--quiet"], { detached: true });
  } catch {
    // The work is safe as it is, and the next run tries again.
  }
}
