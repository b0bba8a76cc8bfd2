import { argument, operation, type Person } from "../../operation.ts";
import { parts, QUEUE } from "../queueing.ts";
import { RUN, runToEnd } from "./run-to-end.ts";

export default operation({
  example: "run triad --field notes",
  input: {
    invocables: argument(
      "<program...>",
      "sentinel finds conflicts, binder missing links, questioner open questions; triad is all three",
    ),
    ...RUN,
    ...QUEUE,
    parts,
  },
  run: ({ invocables, ...flags }, person: Person) => runToEnd(person, invocables, flags),
});
