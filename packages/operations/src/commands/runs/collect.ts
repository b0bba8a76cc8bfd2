import { collect } from "@fieldwork/queue/collect";
import { argument, flag, operation, option, type Person } from "../../operation.ts";
import { notAUrl, remote, wait } from "../queueing.ts";
import { runOutcome, withProgress } from "../running.ts";

export default operation({
  example: "collect last --queue redis://localhost:6379",
  details:
    "It works in any clone. With a queue, it waits for the run to finish. Without one, it exits with 1 if the run is unfinished. A run with a cancelled part also exits with 1, since that work is missing.",
  input: {
    run: argument("[run]"),
    queue: option("--queue [url]", "wait for the workers at this Redis (default: FIELDWORK_QUEUE)", {
      complaint: notAUrl,
    }),
    cancel: flag("--cancel", "end it now, with the parts that are done"),
    wait,
    remote,
  },
  run: ({ run, ...flags }, person: Person) =>
    withProgress(person, async (workspace, starter, told) =>
      runOutcome(await collect(workspace, run, { ...flags, ...starter }), told),
    ),
});
