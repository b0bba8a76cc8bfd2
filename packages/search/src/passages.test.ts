import { expect, it } from "vitest";
import { searchPassages } from "./passages.ts";

const cut = (text: string, data = {}) =>
  searchPassages({
    record: { path: "a.md", chunk: { id: "a", location: "a", name: "on-call" }, placements: [] },
    body: { text, ...data },
  });

it("cuts at headings, but not at a comment in code, and reads each passage under its headings", () => {
  const text = "# Backups\n\n## Restore\n\nRun [it](x.md):\n\n```sh\n# first\nrestore\n```\n\n## Keep\n\nA **month**.";
  expect(cut(text).map(({ line, reading }) => [line, reading])).toEqual([
    [3, "Backups > Restore: Run it : sh first restore"],
    [12, "Backups > Keep: A month ."],
  ]);
});

it("reads a page with no title under its name", () => {
  expect([cut("Kim.")[0]?.reading, cut("Kim.", { title: "Rota" })[0]?.reading]).toEqual([
    "on call: Kim.",
    "Rota: Kim.",
  ]);
});

it.each([
  ["paragraphs", "Some words of a paragraph.\n\n".repeat(400)],
  ["one line", "word ".repeat(5000)],
  ["a table", "| a | b |\n".repeat(1000)],
  ["no spaces", "😀数".repeat(3000)],
])("loses nothing of %s, and gives short passages that stand where they say", (_, text) => {
  const passages = cut(text);
  expect(
    passages
      .map((each) => each.text)
      .join("")
      .replace(/\s/g, ""),
  ).toBe(text.replace(/\s/g, ""));
  for (const { start, line, text: own } of passages) {
    expect([own.length <= 1800, own.isWellFormed(), text.startsWith(own, start)]).toEqual([true, true, true]);
    expect(text.slice(0, start).split("\n")).toHaveLength(line);
  }
});
