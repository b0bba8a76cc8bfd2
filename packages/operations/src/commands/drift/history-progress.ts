import type { Person } from "../../person.ts";

/** Shows how much of the history has been read. */
export function readingHistory<T>(
  person: Person,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  return person.withStatus((show) => work((done, total) => show(`Reading history: ${done} of ${total} commits`)));
}
