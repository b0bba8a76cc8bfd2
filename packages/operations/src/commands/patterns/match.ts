import { FieldworkError, shellWord } from "@fieldwork/core";
import { Matching } from "@fieldwork/patterns/match";
import { argument, count, flag, list, Outcome, operation, option, type Person } from "../../operation.ts";
import { afterInit, lines, paragraphs, renderMatch } from "../../render/index.ts";
import { textOrInput } from "../input.ts";
import { indexingNotices, withModel } from "../progress.ts";

export default operation({
  example: 'match "undo the last deploy"',
  details:
    'If nothing fits, the exit code is still 0, and --json gives "pattern": null. Write /name in the instruction to ask for a pattern by name. A skill with `disable-model-invocation: true` matches only when it is named. Pass - to read the instruction from standard input.',
  input: {
    text: argument("[text...]"),
    jsonl: flag("--jsonl", 'read {"text": …} lines, and answer each with a line'),
    as: option("--as <agent>", "look in this agent's library, under its policies"),
    field: option("--field <field>", "the field that the instruction is about"),
    path: list("--path <path>", "a file that the instruction is about"),
    limit: count("--limit <n>", "the number of candidates (default: 5)"),
  },
  async run({ text: words, ...flags }, person: Person) {
    if (words.length > 0 === Boolean(flags.jsonl))
      throw new FieldworkError("USAGE", "Give either an instruction or --jsonl.", {
        hint: 'fieldwork match "undo the last deploy". With - as the instruction, it is read from standard input.',
      });
    return withModel(person, async (choice) => {
      const matching = new Matching(person.cwd, { ...flags, ...choice, onIndexing: indexingNotices(person) });
      try {
        if (flags.jsonl) {
          await matching.follow();
          return await person.answerLines(["text"], (text) => matching.match(text));
        }
        const instruction = await textOrInput(words.join(" "));
        const json = await matching.match(instruction);
        const quoted = instruction.length > 80 || instruction.includes("\n") ? "<instruction>" : shellWord(instruction);
        const rest = `${quoted}${flags.as ? ` --as ${shellWord(flags.as)}` : ""}`;
        const chosen = json.near.length > 0 && `To use one of these: fieldwork do ${rest} --pattern <name>`;
        const next = `${chosen ? "Otherwise" : "Next"}: ${json.pattern ? "fieldwork do" : afterInit("fieldwork pattern create")} ${rest}`;
        return new Outcome(json, () => paragraphs(renderMatch(json), lines(chosen, next)));
      } finally {
        await matching.close();
      }
    });
  },
});
