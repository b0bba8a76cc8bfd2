import { plural } from "@fieldwork/core";
import { think } from "@fieldwork/thinking/think";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { installed } from "../../installation.ts";
import { argument, count, list, operation, option, type Person, withDefault } from "../../operation.ts";
import { dim, lines, renderQuestion, renderRun, renderThought } from "../../render/index.ts";

export default operation({
  example: 'think "Why do our Friday releases fail?" --field handbook --model claude:haiku',
  details:
    "Each cycle writes at most one thought. It stops early if three cycles in a row fail. The limits are 200 cycles, 16 at once, and 4,000 characters for the question. To delete an accepted question and its thoughts, pass its id to `fieldwork rm`.",
  input: {
    question: argument("<question>"),
    field: option("--field <field>", "the field that keeps the question, and whose notes are read (default: thinking)"),
    read: list("--read <field>", "another field or folder whose notes may be read"),
    cycles: withDefault(count("--cycles <n>", "how many thoughts to ask for"), 10),
    parallel: withDefault(count("--parallel <n>", "how many cycles work at once"), 3),
  },
  run({ question, ...flags }, person: Person) {
    const say = (text: string): void => person.print(person.json ? "" : text);
    return person.interruptibly((signal) =>
      inWorkspace(person.cwd, (workspace) =>
        think(workspace, question, {
          ...flags,
          ...installed(),
          model: person.model,
          signal,
          onEvent: () => undefined,
          onStart: (timeline) =>
            say(
              lines(renderQuestion(timeline), dim('Join in from another terminal: fieldwork interject "<thought>"\n')),
            ),
          onThought: (thought) => say(renderThought(thought)),
        }),
      ),
    );
  },
  text(result) {
    const cycles = result.dispatches.filter(({ invocable }) => invocable !== "person");
    const silent = cycles.filter(({ status, commits }) => status === "completed" && commits === 0).length;
    const repeats = silent > 0 ? [`${plural(silent, "cycle")} had nothing to add but a repeat.`] : [];
    // The cycles that ended alike make one row, and the first speaks for the others.
    const rows = [...new Set(cycles.map(({ status }) => status))].flatMap((status) => {
      const alike = cycles.filter((cycle) => cycle.status === status);
      const commits = alike.reduce((sum, cycle) => sum + cycle.commits, 0);
      return alike.slice(0, 1).map((cycle) => ({ ...cycle, agent: plural(alike.length, "cycle"), commits }));
    });
    const people = result.dispatches.filter((dispatch) => !cycles.includes(dispatch));
    const own = people.slice(0, 1).map((person) => ({ ...person, commits: people.length }));
    return `\n${renderRun({ ...result, dispatches: [...rows, ...own], notices: [...result.notices, ...repeats] })}`;
  },
  failed: ({ run }) => run.status !== "completed",
});
