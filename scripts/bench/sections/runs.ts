import { join } from "node:path";
import { defineJobs, runIn, runOf } from "../invocables.ts";
import { fieldworkWith, launch } from "../launch.ts";
import { sample } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

const ROUNDS = 3;
const CHANGES = 100;

/** The review cycle and what surrounds it: the commands that a deep history and many runs weigh on. */
export const runs: Section = async (bench) => {
  const { root, scratch, corpus, git } = bench;
  const command = (what: string, args: string[], most = ROUNDS, input?: object): Promise<number> =>
    sample(bench, what, () => launch(root, fieldworkWith(...args), { input: JSON.stringify(input) }), most);
  await defineJobs(bench, { idle: 0, propose: CHANGES / 2 });
  const proposed = async (): Promise<string> => runIn((await launch(root, runOf("propose"))).stdout).id;

  const run = await proposed();
  await sample(bench, "`run` of an empty invocable", () => launch(root, runOf("idle")), ROUNDS);
  await command(`\`review\` of a run of ${CHANGES} changes`, ["review", run]);
  await command("`diff` of that run", ["diff", run]);
  await command("`log` of that run", ["log", run]);
  await command("`accept`", ["accept", run, "--attended"], 1);
  await command("`revert`", ["revert", run], 1);
  await command("`reject`", ["reject", await proposed()], 1);
  const append = `fs.appendFileSync(${JSON.stringify(corpus.pathOf(1))}, "One more line.")`;
  await command(ROW.exec, ["exec", "--field", "notes", "--", process.execPath, "-e", append], 1);
  for (const name of ["runs", "trips", "wires", "thresholds", "doctor"]) await command(`\`${name}\``, [name]);
  await command("`policy show`", ["policy", "show"]);

  const hook = (what: string, event: object): Promise<number> =>
    command(what, ["hook", "claude"], ROUNDS, { session_id: "bench", cwd: root, ...event });
  await hook("An agent's hook, at the start of a session", { hook_event_name: "SessionStart" });
  const tool_input = { file_path: corpus.pathOf(1) };
  await hook("An agent's hook, before an edit", { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input });

  // The remote borrows this repository's objects, so that only Fieldwork's side of a push is timed at full size.
  const remote = join(scratch, "remote.git");
  git("clone", "-q", "--bare", "--shared", "--single-branch", root, remote);
  git("remote", "add", "origin", remote);
  try {
    git("fetch", "-q", "origin");
    await command(ROW.firstSync, ["sync"], 1);
    await command("`sync` with nothing new", ["sync"]);
    await command("`prune`", ["prune"], 1);
  } finally {
    git("remote", "remove", "origin");
  }
};
