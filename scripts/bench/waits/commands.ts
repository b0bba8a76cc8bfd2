import { AGENTS_TURN } from "@fieldwork/mailbox/work";
import { fieldworkWith, launch } from "../launch.ts";
import { type Clone, GUIDE, PATTERN, question, task } from "./clone.ts";
import type { Keep } from "./waits.ts";

const COMMIT = /"commit":"\w+"/;

/** A person's change, from staging it to pushing its fixes. The times of git's commands include git's own work. */
export async function commands(clone: Clone, keep: Keep): Promise<void> {
  const git = async (...args: string[]): Promise<{ ms: number; stdout: string }> => {
    const { ms, stdout, stderr } = await launch(clone.root, ["git", ...args], { env: clone.env });
    return { ms, stdout: stdout + stderr };
  };
  const fixed = clone.breakLinks();
  clone.editCode();
  clone.git("add", "--update");
  keep("`drift --staged`", await clone.fieldwork("drift", "--staged"), fixed);
  keep("`git commit`", await git("commit", "-qm", "Move the rota"), GUIDE);
  const changed = await clone.fieldwork("drift");
  keep("`drift`, changed", changed, fixed);
  keep("`drift`, repeated", await clone.fieldwork("drift"), changed.stdout);

  clone.editCode();
  clone.commit();
  keep("`findings`", await clone.fieldwork("findings"), fixed);
  // Findings are settled one after the other, so most follow a commit.
  await clone.fieldwork("settle", `${GUIDE}:5`, "--fix");
  keep("`settle`", await clone.fieldwork("settle", `${GUIDE}:7`, "--fix"), COMMIT);
  keep("`drift --fix`", await clone.fieldwork("drift", "--fix"), /"status":"completed"/);
  keep("`review`", await clone.fieldwork("review", "last"), fixed);
  keep("`accept`", await clone.fieldwork("accept", "last", "--attended"), COMMIT);
  keep("`git push`", await git("push", "--porcelain", "beside", "HEAD"), /^Done$/m);

  await clone.embed();
  clone.editCode();
  keep("`search`, changed", await clone.fieldwork("search", question(), "--limit", "5"), GUIDE);
  keep("`search`, repeated", await clone.fieldwork("search", question(), "--limit", "5"), GUIDE);
  keep("`match`", await clone.fieldwork("match", task()), `"pattern":"${PATTERN}"`);
  clone.commit();
}

/** Both leave out the model's time: the first ends with its requests to the agent, and the second compares words. */
export async function readings(clone: Clone, keep: Keep): Promise<void> {
  const asking = fieldworkWith("drift", "--meaning", "--model", "agent");
  keep(
    "`drift --meaning`",
    await launch(clone.root, asking, { env: clone.env, exitCodes: [AGENTS_TURN] }),
    /"status":"waiting"/,
  );
  keep(
    "`run triad`",
    await clone.fieldwork("run", "triad", "--field", "prose", "--model", "lexical"),
    /"status":"completed"/,
  );
}
