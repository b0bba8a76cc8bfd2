import { findQuote } from "@fieldwork/core";
import { expect, test } from "vitest";
import { ownLine } from "./edits.ts";

const [ITEM, SENTENCE] = [
  "- Ask first. Backups run nightly in Leeds. Then tell Dana.",
  "Backups run nightly in Leeds.",
];
const WRAPPED = "Nobody\nmay keep a key on a laptop, and keys are\nrotated often.";

test.each([
  [ITEM, SENTENCE, "Ask Dana for the weekly copy.", "- Ask first. Ask Dana for the weekly copy. Then tell Dana."],
  [
    ITEM,
    SENTENCE,
    "- Ask first. Backups run weekly. Then tell Dana.",
    "- Ask first. Backups run weekly. Then tell Dana.",
  ],
  [
    ITEM,
    SENTENCE,
    "- Ask Bo first. Backups run weekly. Then tell Dana.",
    "- Ask Bo first. Backups run weekly. Then tell Dana.",
  ],
  [`2. **Backups:** ${SENTENCE}`, SENTENCE, "**Backups:** Backups run weekly.", "2. **Backups:** Backups run weekly."],
  ["| Logs | kept a week | Bo |", "kept a week", "| Logs | kept a year | Al |", "| Logs | kept a year | Al |"],
  [WRAPPED, WRAPPED, "changed often.", "Nobody\nmay keep a key on a laptop, and keys are\nchanged often."],
  [ITEM, SENTENCE, "", "- Ask first. Then tell Dana."],
  [`- ${SENTENCE}`, SENTENCE, "", null],
  [WRAPPED, WRAPPED, "You may keep a key on a laptop.", "You may keep a key on a laptop."],
  [
    WRAPPED,
    WRAPPED,
    "may keep a key on a phone, and keys are",
    "Nobody\nmay keep a key on a phone, and keys are\nrotated often.",
  ],
  [WRAPPED, WRAPPED, "rotated yearly.", "Nobody\nmay keep a key on a laptop, and keys are\nrotated yearly."],
])("in %j, %j becomes %j", (text, quote, typed, expected) => {
  const { from, to } = ownLine({ file: "a.md", ...findQuote(text, quote) }, typed);
  expect(to && text.replace(from, to)).toBe(expected);
});
