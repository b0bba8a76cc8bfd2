import { shellWord } from "@fieldwork/core";
import { type Choice, carryOut, choosePattern, clarified } from "@fieldwork/patterns/do";
import {
  argument,
  choice,
  count,
  type InputOf,
  list,
  Outcome,
  operation,
  option,
  type Person,
} from "../../operation.ts";
import { bold, dim, dueNotice, lines, paragraphs, renderMatch, table, wrapped } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { GRANTS } from "../options.ts";
import { indexingNotices } from "../progress.ts";
import { QUEUE, runnerFor } from "../queueing.ts";
import { runOutcome, timeoutOf, withProgress } from "../running.ts";
import { CREATION, create } from "./create.ts";

const input = {
  instruction: argument("<instruction...>"),
  field: option("--field <field>", "the field or folder to work in (default: those that the pattern names, or all)"),
  with: option("--with <executor>", "let claude, codex or a program of yours do it, instead of --model"),
  path: list("--path <path>", "a file or folder of code that a coding agent may change"),
  pattern: option("--pattern <name>", "use this pattern, and do not match"),
  onNoMatch: choice("--on-no-match <way>", "default: ask at a terminal, otherwise stop", ["stop", "clarify", "create"]),
  clarify: list("--clarify <answer>", "add this to the instruction, and match again"),
  timeout: count("--timeout <seconds>", "stop the work after this long"),
  ...GRANTS,
  ...CREATION,
  ...QUEUE,
};

type Flags = Omit<InputOf<typeof input>, "instruction">;

const WAYS: Record<string, Flags["onNoMatch"]> = { s: "stop", c: "clarify", n: "create" };

function execute(
  person: Person,
  pattern: string,
  instruction: string,
  flags: Flags,
  match?: Choice,
): Promise<{ outcome: Outcome; question?: string }> {
  const [best] = match?.candidates ?? [];
  if (best && !person.json)
    person.tell(wrapped("", `Following ${bold(pattern)} (${best.score.toFixed(2)}): ${best.why}`));
  return withProgress(person, async (workspace, starter, told) => {
    const options = { ...flags, ...starter, timeoutMs: timeoutOf(flags.timeout), match, runner: runnerFor(flags) };
    const result = await carryOut(workspace, pattern, instruction, options);
    const outcome = runOutcome(result, told);
    const reply = result.dispatches[0]?.reply;
    const question = reply?.kind === "question" ? reply.text : undefined;
    const unfailed = result.run.status === "running" ? "queued" : "done";
    const ending = question ? "needs-clarification" : reply ? "refused" : outcome.failed ? "failed" : unfailed;
    const json = { outcome: ending, question, candidates: match?.candidates, ...result };
    const text = (): string =>
      paragraphs(
        outcome.text(),
        question && 'Answer by repeating the command with --clarify "<answer>".',
        dueNotice(result.due),
      );
    return { outcome: new Outcome(json, text, outcome.failed), question };
  });
}

function renderOthers({ others }: Choice): string {
  return lines(
    ...others.map(
      ({ agent, pattern }) => `${agent} has a pattern for it, ${pattern}. Hand it over with --as ${shellWord(agent)}.`,
    ),
  );
}

/** Nothing was run. It says what whoever takes over needs, and how to go on. */
function unfinished(way: "stop" | "clarify", choice: Choice, shown: boolean): Outcome {
  const [nearest] = choice.near;
  const next = [
    { flag: '--clarify "<answer>"', does: "say more, and match again" },
    { flag: "--on-no-match create", does: "propose a new pattern" },
    ...(nearest ? [{ flag: `--pattern ${shellWord(nearest)}`, does: "use the nearest anyway" }] : []),
  ];
  const text = (): string =>
    paragraphs(
      !shown && renderMatch(choice),
      !shown && renderOthers(choice),
      way === "clarify" ? bold(choice.question ?? "") : "Stopped. Nothing was changed.",
      lines(
        "To go on, repeat the command with:",
        table(
          next.map(({ flag, does }) => [flag, does]),
          "  ",
        ),
      ),
    );
  return new Outcome({ outcome: way === "stop" ? "stopped" : "needs-clarification", ...choice, next }, text, true);
}

/** Settles a choice that found no pattern. It gives the answer to a question if there is one, and else how `do` ends. */
async function wayOn(person: Person, choice: Choice, flags: Flags): Promise<Outcome | string> {
  const asks = person.canAsk() && (flags.onNoMatch ?? "clarify") === "clarify";
  if (asks) person.tell(`${paragraphs(renderMatch(choice), renderOthers(choice))}\n`);
  const offer = "[S]top and hand over, [c]larify, or make a [n]ew pattern?";
  const way = flags.onNoMatch ?? WAYS[asks ? await person.choose(offer, "scn", "s") : "s"] ?? "stop";
  if (way === "create") return create(person, choice.instruction, flags);
  if (way === "stop" || !asks) return unfinished(way, choice, asks);
  return (await answerTo(person, choice.question)) || unfinished("stop", choice, true);
}

const answerTo = (person: Person, question = ""): Promise<string> =>
  person.ask(`${question} ${dim("(Enter alone stops)")}\n>`, (typed) => typed);

export default operation({
  example: 'do "Write the release notes for 2.4" --field releases --model claude:haiku',
  details:
    "Without --with, the model can make up to 40 edits and add up to 20 notes. New notes go under fields/, even for a mounted folder. To add a page to that folder itself, use --with. Claude Code and Codex get their own keys from your environment. Pass a cloud provider's credentials with --env. The exit code is 1 if no pattern fits and none is created.",
  input,
  async run({ instruction: words, ...flags }, person: Person) {
    const instruction = await textOrInput(words.join(" "));
    const answers = [...(flags.clarify ?? [])];
    let { pattern } = flags;
    let choice: Choice | undefined;
    while (pattern === undefined) {
      choice = await withProgress(person, (workspace, starter) =>
        choosePattern(workspace, instruction, answers, { ...flags, ...starter, onIndexing: indexingNotices(person) }),
      );
      pattern = choice.pattern ?? undefined;
      const next = pattern === undefined && (await wayOn(person, choice, flags));
      if (typeof next === "string") answers.push(next);
      else if (next) return next;
    }
    for (;;) {
      const { outcome, question } = await execute(person, pattern, clarified(instruction, answers), flags, choice);
      const answer = question && person.canAsk() && (await answerTo(person, question));
      if (!answer) return outcome;
      answers.push(answer);
    }
  },
});
