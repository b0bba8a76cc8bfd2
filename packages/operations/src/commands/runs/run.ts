import { argument, operation } from "../../operation.ts";
import type { Person } from "../../person.ts";
import { parts, QUEUE } from "../queueing.ts";
import { RUN, runToEnd } from "./run-to-end.ts";

export default operation({
  example: "run triad --field notes",
  input: { invocables: argument("<invocable...>"), ...RUN, ...QUEUE, parts },
  run: ({ invocables, ...flags }, person: Person) => runToEnd(person, invocables, flags),
});
