import { argument, operation, type Person } from "../../operation.ts";
import { givenCommand } from "../running.ts";
import { RUN, runToEnd } from "./run-to-end.ts";

export default operation({
  example: 'exec --field adr --path src -- claude -p "Record why we use queues"',
  details:
    "Each saved file becomes a commit; files that text moved between are kept or refused together. A removal that loses text is kept only if everything else succeeded. Symlinks and fieldwork.yaml are always refused. Ignored build products stay in a temporary folder for a week. If git cannot save some work, the private checkout is kept, and `doctor` lists it. An argument '$FIELDWORK_BRIEFING' becomes that file's path.",
  input: { command: argument("<command...>"), ...RUN },
  run: ({ command, ...flags }, person: Person) => runToEnd(person, givenCommand(command), flags),
});
