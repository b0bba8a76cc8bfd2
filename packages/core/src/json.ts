/** The value that some text holds, for a schema to judge. Undefined if it is no JSON, as when a write was torn. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
