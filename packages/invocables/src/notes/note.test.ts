import { expect, test } from "vitest";
import { findBindings } from "../binder/bindings.ts";
import { findQuestions } from "../questioner/questions.ts";
import { NO_MODELS, notes, tensionsIn } from "../testing/fields.ts";

test("passages are plain, and their quotes are verbatim", () => {
  const text =
    "# T\r\n\r\n- See-through [glass](a.md), e.g. Pyrex, is\r\n  *fine*. Use `a. B`.\r\n\r\n> One\r\n> two. Three.";
  const passages = notes(text)[0]?.passages ?? [];
  expect(passages.map((passage) => passage.text)).toEqual([
    "See-through glass, e.g. Pyrex, is fine.",
    "Use a. B.",
    "One two.",
    "Three.",
  ]);
  for (const { quote } of passages) expect(text.replaceAll("\r", "")).toContain(quote);
});

const RULE = "Logs are kept for\n90 days.";
const indented = (by: string): string => RULE.replace(/^/gm, by);

test.each([
  `> [!NOTE]\n${indented("> ")}`,
  `> [!warning]- Retention\n${indented("> ")}`,
  `:::note[Retention]\n${RULE}\n:::`,
  `!!! note "Retention"\n\n${indented("    ")}\n\n        Logs are code here.`,
  `=== "Linux"\n\n    ??? tip\n${indented("        ")}`,
  `<Tabs>\n  <TabItem value="a">\n${indented("    ")}\n  </TabItem>\n</Tabs>`,
  `{{< hint info >}}\n${RULE}\n{{< /hint >}}`,
  `{% hint style="info" %}\n${RULE}\n{% endhint %}`,
  `+++\ntitle = "x"\n+++\n${RULE}`,
  `<details><summary>More</summary>\n${RULE}\n</details>`,
  `<table>\n<tr><td>${RULE}</td></tr>\n</table>`,
  `${RULE}\n\n\`\`\`html\n<p>\nLogs are code here.\n</p>\n\`\`\`\n<!--\n<p>\nLogs are hidden here.\n-->\n<pre>\nLogs are code.\n</pre>`,
])("wrapped prose is read, and code is not: %j", (text) => {
  const passages = notes(text)[0]?.passages ?? [];
  expect(passages.map((passage) => passage.text)).toEqual(["Logs are kept for 90 days."]);
  expect(text).toContain(passages[0]?.quote);
});

test("a template's sentence is dropped", () => {
  const field = notes(..."Oak Elm Ash Fir".split(" ").map((tree) => `${tree} grows here. Ask the gardener first.`));
  expect(field.map(({ passages }) => passages.length)).toEqual([1, 1, 1, 1]);
});

test("a note is retired by what it says of itself, not of its subject", () => {
  const field = notes({ text: "Use tapes.", status: "deprecated" }, "This data is archived after a year.");
  expect(field.map(({ retired }) => retired)).toEqual([true, false]);
});

test("very long lines take no time", async () => {
  const started = performance.now();
  const field = notes(
    ...["a", "1", " ", "[", "*a", "1.", "not ", "<", "審"].map((unit) => `We must ${unit.repeat(200_000)}x`),
  );
  await Promise.all([tensionsIn, findBindings, findQuestions].map((find) => find(field, NO_MODELS)));
  expect(performance.now() - started).toBeLessThan(10_000);
});
