import { crc32 } from "node:zlib";
import { expect, it } from "vitest";
import { entriesIn } from "./journal.ts";

function line(note: string): string {
  const json = JSON.stringify({ note });
  return `${crc32(json).toString(16).padStart(8, "0")} ${json}\n`;
}

it.each([
  ["padding", "\0\0\0"],
  ["a torn entry", line("torn").slice(0, -1)],
  ["a damaged entry, even if whole ones follow", line("good").replace("good", "evil") + line("later")],
])("stops reading at %s", (_, tail) => {
  expect(entriesIn(Buffer.from(line("café") + tail))).toEqual({
    entries: [{ note: "café" }],
    length: Buffer.byteLength(line("café")),
  });
});
