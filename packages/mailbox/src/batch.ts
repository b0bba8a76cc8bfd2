import type { OpenRequest } from "./job.ts";

/** Requests that share their instructions. Without a `schema`, an answer is plain text. */
export interface Task {
  system: string;
  schema?: Record<string, unknown>;
  requests: { id: string; prompt: string }[];
}

/** What the text form puts around a request or a task, beyond what JSON does. */
const FRAME_CHARS = 60;

/** As many of the requests as fit in `room` characters, and at least one. */
export function batchOf(open: OpenRequest[], room: number): { tasks: Task[]; count: number } {
  const tasks = new Map<string, Task>();
  let [used, count] = [0, 0];
  for (const { id, prompt, system, schema } of open) {
    const key = JSON.stringify([system, schema]);
    const size = JSON.stringify({ id, prompt }).length + FRAME_CHARS + (tasks.has(key) ? 0 : key.length + FRAME_CHARS);
    if (count > 0 && used + size > room) continue;
    const task = tasks.get(key) ?? { system, schema, requests: [] };
    task.requests.push({ id, prompt });
    tasks.set(key, task);
    used += size;
    count++;
  }
  return { tasks: [...tasks.values()], count };
}
