import { shellWord } from "@fieldwork/core/shell";
import { type Choice, carryOut, choosePattern, clarified } from "@fieldwork/patterns/do";
import { textOrInput } from "../input.ts";
import { type Context, type Outcome, print } from "../outcome.ts";
import { ask, canAsk, choose } from "../prompt.ts";
import { runnerFor } from "../queueing.ts";
import { dueNotice, indexingNotices, renderMatch } from "../render/patterns.ts";
import { bold, dim, lines, paragraphs, table, wrapped } from "../render/terminal.ts";
import { type RunFlags, runOutcome, timeoutOf, withProgress } from "../running.ts";
import { type CreateFlags, create } from "./pattern-create.ts";

type Way = "stop" | "clarify" | "create";

type Flags = CreateFlags &
  Omit<RunFlags, "field"> & { field?: string; with?: string; pattern?: string; onNoMatch?: Way; clarify?: string[] };

const WAYS: Record<string, Way> = { s: "stop", c: "clarify", n: "create" };

function execute(
  context: Context,
  pattern: string,
  instruction: string,
  flags: Flags,
  match?: Choice,
): Promise<Outcome & { question?: string }> {
  const [best] = match?.candidates ?? [];
  if (best && !context.json)
    print(process.stderr, wrapped("", `Following ${bold(pattern)} (${best.score.toFixed(2)}): ${best.why}`));
  return withProgress(context, async (workspace, starter, told) => {
    const options = {
      ...flags,
      ...starter,
      guidelines: flags.guideline,
      timeoutMs: timeoutOf(flags),
      match,
      runner: runnerFor(flags),
    };
    const result = await carryOut(workspace, pattern, instruction, options);
    const outcome = runOutcome(result, told);
    const reply = result.dispatches[0]?.reply;
    const question = reply?.kind === "question" ? reply.text : undefined;
    const unfailed = result.run.status === "running" ? "queued" : "done";
    const ending = question ? "needs-clarification" : reply ? "refused" : outcome.failed ? "failed" : unfailed;
    return {
      ...outcome,
      question,
      json: { outcome: ending, question, candidates: match?.candidates, ...result },
      text: () =>
        paragraphs(
          outcome.text(),
          question && 'Answer by repeating the command with --clarify "<answer>".',
          dueNotice(result.due),
        ),
    };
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
  const [nearest] = choice.candidates;
  const next = [
    { flag: '--clarify "<answer>"', does: "say more, and match again" },
    { flag: "--on-no-match create", does: "propose a new pattern" },
    ...(nearest && nearest.score >= choice.threshold / 2
      ? [{ flag: `--pattern ${shellWord(nearest.name)}`, does: "use the nearest anyway" }]
      : []),
  ];
  const text = (): string =>
    paragraphs(
      !shown && renderMatch(choice),
      !shown && renderOthers(choice),
      way === "clarify"
        ? bold(choice.question ?? "")
        : "Stopped, and nothing was changed: the task is yours, or another agent's.",
      lines(
        "To go on, repeat the command with:",
        table(
          next.map(({ flag, does }) => [flag, does]),
          "  ",
        ),
      ),
    );
  return { json: { outcome: way === "stop" ? "stopped" : "needs-clarification", ...choice, next }, text, failed: true };
}

/** Settles a choice that found no pattern. It gives the answer to a question if there is one, and else how `do` ends. */
async function wayOn(context: Context, choice: Choice, flags: Flags): Promise<Outcome | string> {
  const asks = canAsk(context) && (flags.onNoMatch ?? "clarify") === "clarify";
  if (asks) print(process.stderr, `${paragraphs(renderMatch(choice), renderOthers(choice))}\n`);
  const offer = "[S]top and hand over, [c]larify, or make a [n]ew pattern?";
  const way = flags.onNoMatch ?? WAYS[asks ? await choose(offer, "scn", "s") : "s"] ?? "stop";
  if (way === "create") return create(context, choice.instruction, flags);
  if (way === "stop" || !asks) return unfinished(way, choice, asks);
  return (await answerTo(choice.question)) || unfinished("stop", choice, true);
}

const answerTo = (question = ""): Promise<string> =>
  ask(`${question} ${dim("(Enter alone stops)")}\n>`, (typed) => typed);

export async function run(context: Context, words: string[], flags: Flags): Promise<Outcome> {
  const instruction = await textOrInput(words.join(" "));
  const answers = [...(flags.clarify ?? [])];
  let { pattern } = flags;
  let choice: Choice | undefined;
  while (pattern === undefined) {
    choice = await withProgress(context, (workspace, starter) =>
      choosePattern(workspace, instruction, answers, { ...flags, ...starter, onIndexing: indexingNotices() }),
    );
    pattern = choice.pattern ?? undefined;
    const next = pattern === undefined && (await wayOn(context, choice, flags));
    if (typeof next === "string") answers.push(next);
    else if (next) return next;
  }
  for (;;) {
    const outcome = await execute(context, pattern, clarified(instruction, answers), flags, choice);
    const answer = outcome.question && canAsk(context) && (await answerTo(outcome.question));
    if (!answer) return outcome;
    answers.push(answer);
  }
}
