import fc from "fast-check";
import { expect, test } from "vitest";
import { replacedLines, replaceLine } from "./lines.ts";

test("replacing a line keeps every other byte, and reads back as that one edit", () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  fc.assert(
    fc.property(bytes, bytes, fc.constantFrom("\n", "\r\n"), (head, tail, end) => {
      const around = (line: string): Buffer => Buffer.concat([head, Buffer.from(`\n${line}${end}`), tail]);
      const edit = { line: head.filter((byte) => byte === 10).length + 2, from: "old café", to: "new 審" };
      expect(replaceLine(around(edit.from), edit)).toEqual(around(edit.to));
      expect(replacedLines(around(edit.from), around(edit.to))).toEqual([edit]);
    }),
  );
});

test("a change of line endings, or of the number of lines, is no replacement", () => {
  for (const after of ["a\r\nb\n", "a\nb", "a\nb\nc\n"])
    expect(replacedLines(Buffer.from("a\nb\n"), Buffer.from(after))).toBeUndefined();
});
