import { argument, flag, Outcome, operation, option, type Person } from "../../operation.ts";

export default operation({
  example: "answer /tmp/answers.json",
  details:
    'Send {"answers": [{"id": …, "value": …}]} in a file, or pass - for standard input. Use "text" instead of "value" if the task has no schema. An answer that does not fit is listed as rejected, and its request stays open. Exit code 5 means there is no result yet. By default, a run ends after 15 minutes without an answer. Its requests stay open for a day.',
  input: {
    file: argument("[file]"),
    job: option("--job <id>", "the job to go on with (default: that of the answers, or else the newest)"),
    all: flag("--all", "print every open request, however long that is"),
  },
  run: async (input, person: Person) => new Outcome(undefined, () => "", false, await person.answerRequests(input)),
});
