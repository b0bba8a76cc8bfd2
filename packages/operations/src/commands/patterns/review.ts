import { recordInWords } from "@fieldwork/governance/patterns/record";
import { appraise } from "@fieldwork/patterns/appraise";
import { argument, choice, operation, option, type Person, required } from "../../operation.ts";
import { lines, wrapped, yellow } from "../../render/index.ts";
import { withProgress } from "../running.ts";

export default operation({
  example: 'pattern review last --as editor --verdict good --why "Every change is covered."',
  details:
    "Each agent has one vote, and a tie decides nothing. A person's accept or reject outranks every agent's vote. The agent that did the work cannot review it. Nothing verifies the name given to --as, so a program that Fieldwork started may not run this command.",
  input: {
    run: argument("<run>"),
    as: required(option("--as <agent>", "the reviewer, who did not do the work")),
    verdict: choice("--verdict <verdict>", "without it, the model of --model judges", ["good", "bad"]),
    why: option("--why <text>", "the reason for the verdict"),
  },
  run: ({ run, ...options }, person: Person) =>
    withProgress(person, (workspace, starter) => appraise(workspace, run, { ...options, ...starter })),
  text: ({ agent, dispatch, verdict, why, overruled, pattern, record }) =>
    lines(
      wrapped("", `${agent} finds the work of ${dispatch} ${verdict}${why ? `: ${why}` : "."}`),
      overruled && yellow("A person has judged it too, and their word stands."),
      `The record of ${pattern}: ${recordInWords(record)}.`,
    ),
});
