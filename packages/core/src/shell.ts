const BARE = String.raw`[\p{L}\p{N}_./:-]+`;

/** Matches what `shellWord` writes, in a regular expression with the `u` flag. */
export const SHELL_WORD = String.raw`(?:${BARE}|'[^']*'(?:\\''[^']*')*)`;

export const singleQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
export const singleUnquoted = (word: string): string => word.slice(1, -1).replaceAll("'\\''", "'");

/** A word as it must be typed in a POSIX shell. */
export const shellWord = (word: string): string =>
  new RegExp(`^${BARE}$`, "u").test(word) ? word : singleQuoted(word);
