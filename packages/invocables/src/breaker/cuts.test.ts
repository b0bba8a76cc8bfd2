import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { piecesOf } from "./cuts.ts";

const scrap = fc.oneof(
  fc.constantFrom(
    "\n",
    "\n\n",
    "\r\n",
    "# Title\n",
    "## Part\n",
    "```\n",
    "- item\n",
    "> ",
    ". ",
    "😀".repeat(90),
    " ".repeat(70),
  ),
  fc.string({ unit: "binary", maxLength: 60 }),
  fc.lorem({ maxCount: 30 }),
);

it("loses nothing, keeps to the size, and never cuts a character in two", () => {
  const holds = fc.property(fc.array(scrap, { maxLength: 60, size: "max" }), (scraps) => {
    const text = scraps.join("");
    const pieces = piecesOf(text, 200);
    expect(pieces.join("")).toBe(text);
    for (const piece of pieces) expect([piece.length <= 200, /\p{Cs}/u.test(piece)]).toEqual([true, false]);
  });
  fc.assert(holds, cases(300));
});

it("cuts at headings before paragraphs, and not at a comment in code", () => {
  const prose = "A sentence of some length goes here. ".repeat(3);
  const sections = [
    `## One\n\n${prose}\n\n${prose}\n\n`,
    `## Two\n\n\`\`\`sh\n${"ls\n".repeat(30)}\n# no heading\n${"ls\n".repeat(30)}\`\`\`\n\n`,
    `## Three\n\n${prose}\n`,
  ];
  expect(piecesOf(sections.join(""), 260)).toEqual(sections);
});
