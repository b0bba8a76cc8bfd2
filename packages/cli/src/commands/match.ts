import { FieldworkError } from "@fieldwork/core/errors";
import { shellWord } from "@fieldwork/core/shell";
import { Matching, type MatchOptions } from "@fieldwork/patterns/match";
import { answerLines, textOrInput } from "../input.ts";
import type { Context, Outcome } from "../outcome.ts";
import { indexingNotices, renderMatch } from "../render/patterns.ts";
import { Progress } from "../render/progress.ts";
import { paragraphs } from "../render/terminal.ts";

export async function run(
  { cwd }: Context,
  words: string[],
  flags: MatchOptions & { jsonl?: boolean },
): Promise<Outcome> {
  if (words.length > 0 === Boolean(flags.jsonl))
    throw new FieldworkError("USAGE", "Give either an instruction or --jsonl.", {
      hint: 'fieldwork match "undo the last deploy". With - as the instruction, it is read from standard input.',
    });
  const progress = new Progress();
  const matching = new Matching(cwd, { ...flags, onEvent: progress.onEvent, onIndexing: indexingNotices() });
  try {
    if (flags.jsonl) {
      await matching.follow();
      return await answerLines(["text"], (text) => matching.match(text));
    }
    const instruction = await textOrInput(words.join(" "));
    const json = await matching.match(instruction);
    const quoted = instruction.length > 80 || instruction.includes("\n") ? "<instruction>" : shellWord(instruction);
    const next = `Next: fieldwork ${json.pattern ? "do" : "pattern create"} ${quoted}${flags.as ? ` --as ${shellWord(flags.as)}` : ""}`;
    return { json, text: () => paragraphs(renderMatch(json), next) };
  } finally {
    progress.close();
    await matching.close();
  }
}
