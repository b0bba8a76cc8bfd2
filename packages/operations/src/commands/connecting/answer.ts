import { argument, flag, Outcome, operation, option, type Person } from "../../operation.ts";

export default operation({
  example: "answer /tmp/answers.json",
  input: {
    file: argument("[file]"),
    job: option("--job <id>", "the job to go on with (default: that of the answers, or else the newest)"),
    all: flag("--all", "print every open request, however long that is"),
  },
  run: async (input, person: Person) => new Outcome(undefined, () => "", false, await person.answerRequests(input)),
});
