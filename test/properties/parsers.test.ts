import { FieldworkError } from "@fieldwork/core";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cases, slowCases } from "../support/properties.ts";
import { PIECES, READERS } from "../support/readers.ts";

const pieces = (maxLength: number) => fc.array(fc.constantFrom(...PIECES), { maxLength }).map((all) => all.join(""));

function attempt(read: (text: string) => unknown, text: string): void {
  try {
    read(text);
  } catch (error) {
    if (!(error instanceof FieldworkError) || error.code === "INTERNAL") throw error;
  }
}

/**
 * Processor time does not depend on the machine's load. Linear work on such a text takes under a second, and
 * quadratic work takes many.
 */
function expectLinear(read, before: string, unit: string, after: string, length = 80_000): void {
  const start = process.cpuUsage();
  attempt(read, before + unit.repeat(length / (unit.length || 1)) + after);
  expect(process.cpuUsage(start).user).toBeLessThan(4_000_000);
}

describe.each(Object.entries(READERS))("the reader of %s", (_, [sample, read]) => {
  const place = fc.nat(sample.length);

  it("gives an answer or a refusal of ours for any damage to a text that it takes", () => {
    read(sample);
    const damage = fc.array(fc.tuple(place, fc.nat(12), pieces(4)), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(damage, (edits) =>
        attempt(
          read,
          edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
        ),
      ),
      cases(50),
    );
  });

  it("takes linear time over anything repeated in it", () => {
    fc.assert(
      fc.property(place, pieces(2), (at, unit) => expectLinear(read, sample.slice(0, at), unit, sample.slice(at))),
      slowCases(1),
    );
  });
});

it("keeps the keys of a skill that are indented with tabs", () => {
  const [content] = READERS.skill[1]("---\nname: a\ndescription: B.\nmetadata:\n\tkeywords: c\n---\n");
  expect(content).toContain("keywords: c\n  a: b");
});

it.each([
  ["note", "---\n", "\n", "a: b\n---\n"],
  ["placement", "chunk: a\nscope: b\ntype: relates\nscore: ", "1", "x"],
  ["policy", "---\nbudget:\n  usd: ", "1", "x\n---\n"],
  ["flexiarg", "@flexiarg a\n", "a b\n", ""],
  ["skill", "---\nname: a\nkey: - a", "\n", "b\n---\n"],
  ["shell command", "cat > min.js <<EOF\n", "a(b);", "\nEOF"],
])("takes linear time where the reader of %s could backtrack", (name, before, unit, after) =>
  expectLinear(READERS[name][1], before, unit, after, 200_000),
);
