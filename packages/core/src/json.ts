/** Parses JSON for a schema to check. Undefined if the text is not JSON, as after a torn write. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
