import { describe, expect, it } from "vitest";
import { diffText, headerOf, SIGNS } from "./hunks.ts";
import { type LinePart, markedLines, visible } from "./line-parts.ts";
import { wordChanges } from "./words.ts";

const written = (parts: LinePart[]) => parts.map(({ text, is }) => (is === "changed" ? `«${text}»` : text)).join("");
const rows = (before: string, after: string) =>
  diffText(before, after).hunks.flatMap((hunk) => [
    headerOf(hunk),
    ...hunk.lines.map(({ op, parts }) => SIGNS[op] + written(parts)),
  ]);
const numbered = (length: number, line = (n: number) => `line ${n}`) =>
  Array.from({ length }, (_, n) => `${line(n + 1)}\n`).join("");

describe("changed words", () => {
  it("are whole phrases", () => {
    expect(wordChanges("Keep 90 days, v1.5.", "Keep 12 months, v2.0.").map(({ text }) => text)).toEqual([
      ...["Keep ", "90 days", "12 months"],
      ...[", ", "v1.5", "v2.0", "."],
    ]);
  });

  it("leave out a line break that was a space only when asked to", () => {
    const changed = (ignoreWrapping: boolean) =>
      wordChanges("one two three", "one\ntwo three", { ignoreWrapping }).filter(({ op }) => op !== "keep").length;
    expect([changed(true), changed(false)]).toEqual([0, 2]);
  });

  it("are found across rewrapped lines, and not marked in lines that share little", () => {
    const { added } = markedLines(
      ["Logs are kept for 90 days in all regions."],
      ["Logs are kept for 30 days in", "all regions."],
    );
    expect(added.map(written)).toEqual(["Logs are kept for «30» days in", "all regions."]);
    expect(markedLines(["Ask the owner."], ["Never deploy."]).added.map(written)).toEqual(["Never deploy."]);
  });

  it("stay in sight at the end of a very long line", () => {
    const [line = ""] = rows(`${"word ".repeat(50_000)}yes\n`, `${"word ".repeat(50_000)}no\n`).slice(-1);
    expect(line).toMatch(/^\+(word ){24}\[… 249,\d+ unchanged characters …\] (word )+«no»$/);
  });
});

it("spells out what shows as nothing, and leaves emoji and scripts whole", () => {
  expect(visible("a\u202e\u200b\u200d\x1b\r\u{e0041}\ufdd3\t")).toBe(
    "a<U+202E><U+200B><U+200D><U+001B><U+000D><U+E0041><U+FDD3>\t",
  );
  for (const text of ["👩‍💻 ❤️‍🔥", "می\u200cروم"]) expect(visible(text)).toBe(text);
});

describe("hunks", () => {
  it("have three lines of context, and join where those meet", () => {
    const edited = (...at: number[]) =>
      rows(
        numbered(40),
        numbered(40, (n) => `line ${at.includes(n) ? "x" : n}`),
      );
    expect(edited(10, 17).filter((row) => row.startsWith("@@"))).toEqual(["@@ -7,14 +7,14 @@"]);
    expect(edited(10, 18).filter((row) => row.startsWith("@@"))).toEqual(["@@ -7,7 +7,7 @@", "@@ -15,7 +15,7 @@"]);
  });

  it("show a final newline that goes", () => {
    expect(rows("a\n", "a")).toEqual(["@@ -1,1 +1,1 @@", "-a", "+a (no newline at end of file)"]);
  });

  it("hold every change of any two texts, under the right numbers", () => {
    let seed = 1;
    const random = (below: number) => {
      seed = (seed * 48271) % 2147483647;
      return seed % below;
    };
    for (let round = 0; round < 300; round++) {
      const old = Array.from({ length: random(40) }, () => `w${random(8)}`);
      const now = old.flatMap((line) => [[], [line, `w${random(12)}`], [`w${random(12)}`]][random(15)] ?? line);
      const [before = "", after = ""] = [old, now].map((side) => side.map((line) => `${line}\n`).join(""));
      const lines = diffText(before, after).hunks.flatMap((hunk) => hunk.lines);
      for (const { before: a, after: b, parts } of lines)
        for (const text of [a && old[a - 1], b && now[b - 1]].filter(Boolean)) expect(written(parts)).toBe(text);
      const left = (side: string[], key: "before" | "after") =>
        side.filter((_, at) => !lines.some((line) => line.op !== "keep" && line[key] === at + 1));
      expect(left(old, "before")).toEqual(left(now, "after"));
    }
  });

  it("count what they have no room for, and show both sides of a rewrite", () => {
    const { added, removed, hunks, unshown } = diffText(
      numbered(20_000),
      numbered(20_000, (n) => `row ${n}`),
    );
    const shown = (op: string) => hunks.flatMap(({ lines }) => lines).filter((line) => line.op === op).length;
    expect([added, removed, shown("add"), shown("remove"), unshown]).toEqual([20_000, 20_000, 1500, 1500, 37_000]);
  });
});
