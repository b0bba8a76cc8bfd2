import { plural } from "@fieldwork/core/plural";
import { type ThinkOptions, think } from "@fieldwork/thinking/think";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { type Context, type Outcome, print } from "../outcome.ts";
import { renderRun } from "../render/run.ts";
import { dim, lines } from "../render/terminal.ts";
import { renderQuestion, renderThought } from "../render/thoughts.ts";
import { BUNDLED, interruptibly } from "../running.ts";

type Flags = Pick<ThinkOptions, "field" | "read" | "cycles" | "parallel" | "model">;

export async function run(context: Context, question: string, flags: Flags): Promise<Outcome> {
  const say = (text: string): void => print(process.stdout, context.json ? "" : text);
  const json = await interruptibly((signal) =>
    inWorkspace(context.cwd, (workspace) =>
      think(workspace, question, {
        ...flags,
        ...BUNDLED,
        signal,
        onEvent: () => undefined,
        onStart: (timeline) =>
          say(lines(renderQuestion(timeline), dim('Join in from another terminal: fieldwork interject "<thought>"\n'))),
        onThought: (thought) => say(renderThought(thought)),
      }),
    ),
  );
  const text = (): string => {
    const cycles = json.dispatches.filter(({ invocable }) => invocable !== "person");
    const silent = cycles.filter(({ status, commits }) => status === "completed" && commits === 0).length;
    const repeats = silent > 0 ? [`${plural(silent, "cycle")} had nothing to add but a repeat.`] : [];
    // The cycles that ended alike make one row, and the first speaks for the others.
    const rows = [...new Set(cycles.map(({ status }) => status))].flatMap((status) => {
      const alike = cycles.filter((cycle) => cycle.status === status);
      const commits = alike.reduce((sum, cycle) => sum + cycle.commits, 0);
      return alike.slice(0, 1).map((cycle) => ({ ...cycle, agent: plural(alike.length, "cycle"), commits }));
    });
    const people = json.dispatches.filter((dispatch) => !cycles.includes(dispatch));
    const own = people.slice(0, 1).map((person) => ({ ...person, commits: people.length }));
    return `\n${renderRun({ ...json, dispatches: [...rows, ...own], notices: [...json.notices, ...repeats] })}`;
  };
  return { json, text, failed: json.run.status !== "completed" };
}
