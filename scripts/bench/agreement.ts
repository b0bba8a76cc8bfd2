/** A note's name, from its id in any layout or from a title that starts with it. */
const nameIn = (label: string): string => /(?:^|\/)(n\d+)(?: |$)/.exec(label)?.[1] ?? label;

/**
 * Throws unless an answer holds exactly the notes that the corpus was made to give, each of them once. Every tool is
 * held to that same list, so they agree with each other. With `least`, it may leave out all but that many.
 */
export function agree(
  who: string,
  answer: readonly string[],
  expected: readonly string[],
  least = expected.length,
): void {
  const missing = new Set(expected);
  const extra = answer.map(nameIn).filter((name) => !missing.delete(name));
  const few = (names: Iterable<string>): string => [...names].slice(0, 3).join(", ") || "none";
  if (extra.length > 0 || answer.length < least)
    throw new Error(
      `${who} gave ${answer.length} notes where ${expected.length} match. Missing: ${few(missing)}. Wrong or repeated: ${few(extra)}.`,
    );
}
