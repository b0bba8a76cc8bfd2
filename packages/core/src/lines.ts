/**
 * Cuts the pieces of a text into lines. `readline` takes half as long again over a long line, sets no limit on one, and
 * from Node 24 on also breaks at characters that JSON allows in a string.
 */
export class Lines {
  /** What has come since the last line break. */
  rest = "";

  /** The lines that this piece completes. */
  add(piece: string): string[] {
    const lines = piece.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    return lines;
  }
}
