import { digest, LIMITS } from "@fieldwork/core";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { currentDrift, type KnownFinding, lastDrift } from "./known-drift.ts";
import { type ProposedTensions, proposedTensions } from "./proposed-tensions.ts";

/** What is known against the notes, beyond what the working tree's own files say. */
export interface Doubts {
  drift: KnownFinding[];
  proposed: ProposedTensions[];
}

export const NO_DOUBTS: Doubts = { drift: [], proposed: [] };

/** With `drift: "last"`, the repository is not checked again, however it has changed. */
export async function readDoubts(
  workspace: Workspace,
  size: number,
  drift: "current" | "last" = "current",
): Promise<Doubts> {
  const { repository } = workspace;
  const refs = repository
    .refs("refs/heads/fieldwork", "refs/remotes/*/fieldwork/**", "refs/fieldwork")
    .then((found) => (found.size > 0 ? digest([...found], 32) : ""));
  const [findings, proposed] = await Promise.all([
    drift === "last" || size > LIMITS.embeddedNotes
      ? lastDrift(repository)
      : // A note must be served even where `drift` cannot run, which then says why.
        currentDrift(workspace, refs).catch(() => lastDrift(repository)),
    refs.then((stamp) => proposedTensions(workspace, stamp)),
  ]);
  return { drift: findings, proposed };
}
