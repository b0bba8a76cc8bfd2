/**
 * Splits a stream of text into lines. `readline` is 50% slower on long lines, cannot limit their length, and from Node
 * 24 on also breaks at characters that JSON allows in a string.
 */
export class Lines {
  /** The text since the last line break. */
  rest = "";

  /** The lines that this piece completes. */
  add(piece: string): string[] {
    const lines = piece.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    return lines;
  }
}
