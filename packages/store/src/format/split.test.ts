import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { splitDocument } from "./split.ts";

const prose = (words: number): string => "word ".repeat(words).trim();
const BLOCKS = [
  "# A",
  "## A",
  "## B",
  "### C",
  "#### con",
  "##",
  "T\n===",
  "```\n# code\n```",
  "> # quoted",
  "",
  prose(90),
  prose(500),
];

test("the pieces join to the whole text, and have names of their own", () => {
  const runs = { all: 0, split: 0 };
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...BLOCKS), { minLength: 4, maxLength: 30, size: "max" }), (blocks) => {
      const text = blocks.join("\n\n");
      const split = splitDocument(`${text}\n`, new Set(["b"]));
      runs.all++;
      if (!split) return;
      runs.split++;
      const { lead, parts } = split;
      expect([...(lead === undefined ? [] : [lead]), ...parts.map((part) => part.text)].join("\n")).toBe(text);
      expect(new Set(["b", "con", ...parts.map(({ name }) => name)]).size).toBe(parts.length + 2);
      expect(parts.filter((part) => part.text.startsWith("# code"))).toEqual([]);
    }),
    cases(500),
  );
  // A text may be too short or have too few headings, but most are cut.
  expect(runs.split).toBeGreaterThan(runs.all / 3);
});

test("a long text is cut at each of its sections", () => {
  const section = fc.constantFrom(prose(90), `${prose(90)}\n\n\`\`\`\n## code\n\`\`\``);
  fc.assert(
    fc.property(fc.array(section, { minLength: 2 }), (bodies) => {
      const sections = bodies.map((body, at) => `## S${at}\n\n${body}`);
      expect(splitDocument(sections.join("\n"))?.parts).toEqual(sections.map((text, at) => ({ name: `s${at}`, text })));
    }),
    cases(50),
  );
});

test("a short document stays whole", () => {
  expect(splitDocument("# A\n\nOne.\n\n# B\n\nTwo.\n")).toBeUndefined();
});

test("time grows linearly with the number of headings", () => {
  const start = process.cpuUsage();
  expect(splitDocument("## Same\n\nSome more text.\n\n".repeat(40_000))?.parts).toHaveLength(40_000);
  expect(process.cpuUsage(start).user / 1e6).toBeLessThan(4);
});

test("a heading over a word or two stays with what comes before it", () => {
  const split = splitDocument(`# T\n\n## Status\n\nAccepted\n\n## A\n\n${prose(200)}\n\n## B\n\n${prose(9)}`);
  expect(split).toMatchObject({ lead: "# T\n\n## Status\n\nAccepted\n", parts: [{ name: "a" }, { name: "b" }] });
});
