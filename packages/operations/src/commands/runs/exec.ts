import { argument, operation, type Person } from "../../operation.ts";
import { givenCommand } from "../running.ts";
import { RUN, runToEnd } from "./run-to-end.ts";

export default operation({
  example: 'exec --field adr --path src -- claude -p "Record why we use queues"',
  input: { command: argument("<command...>"), ...RUN },
  run: ({ command, ...flags }, person: Person) => runToEnd(person, givenCommand(command), flags),
});
