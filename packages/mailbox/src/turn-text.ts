import type { Task } from "./batch.ts";
import type { Batch } from "./turn.ts";

/** An id is a hash of its prompt, so no prompt can hold the line that ends it. */
function taskText({ system, schema, requests }: Task, at: number): string[] {
  return [
    `=== Task ${at + 1}\nsystem: ${system}`,
    ...(schema ? [`schema: ${JSON.stringify(schema)}`] : []),
    ...requests.map(({ id, prompt }) => `--- request ${id}\n${prompt}\n--- end of ${id}`),
  ];
}

/** A batch without `--json`. What to do comes first, where a cut output still has it. */
export function batchText({ job, command, next, rejected = [], remaining, other_jobs = [], tasks }: Batch): string {
  const count = tasks.flatMap(({ requests }) => requests).length;
  return [
    job && `Job ${job}: ${command}`,
    ...rejected.map(({ id, fault }) => `The answer ${id} was not taken: ${fault}`),
    next,
    count > 0 && `Requests: ${count} below, and ${remaining} more to come.`,
    ...other_jobs.map((other) => `Also open, with --job ${other.job}: ${other.command}`),
    ...tasks.flatMap(taskText),
  ]
    .filter(Boolean)
    .join("\n\n");
}
