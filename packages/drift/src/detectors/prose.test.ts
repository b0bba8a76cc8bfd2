import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { detectIn, found, TIME_PASSES } from "../testing/story.ts";

describe("copies", () => {
  const rules = (rule) =>
    `# Rules\n\n- Keep each change small enough to read in one sitting.\n- ${rule}\n- Ask a second person to read whatever touches payments.\n`;
  const start = {
    "AGENTS.md": rules("Agents may push to the release branch."),
    ".github/copilot-instructions.md": rules("Agents may push to the release branch."),
  };

  test("of which one changed in substance", () => {
    expect(
      found(start, { "AGENTS.md": rules("Agents may never push to the release branch.") }, ...TIME_PASSES),
    ).toEqual([
      ".github/copilot-instructions.md:4 - Agents may push to the release branch. → - Agents may never push to the release branch.",
    ]);
  });

  test("and not backwards, when the mending of the other is reverted", () => {
    const copy = ".github/copilot-instructions.md";
    const [two, three] = [rules("A release needs two approvals."), rules("A release needs three approvals.")];
    const history = [{ "AGENTS.md": three }, ...TIME_PASSES, { [copy]: three }, { [copy]: two }];
    expect(found({ "AGENTS.md": two, [copy]: two }, ...history).filter((each) => each.startsWith("AGENTS.md"))).toEqual(
      [],
    );
  });

  test("but not in wording, or in both", () => {
    expect(found(start, { "AGENTS.md": rules("Agents may push onto the release branch.") })).toEqual([]);
    const both = rules("Agents may never push to the release branch.");
    expect(found(start, { "AGENTS.md": both, ".github/copilot-instructions.md": both })).toEqual([]);
  });
});

describe("superseded decisions", () => {
  const older = { "adr/0001-queue.md": "# Queue\n\n## Status\n\nAccepted\n" };

  test.each([
    "# Bus\n\nStatus: Accepted\n\nSupersedes [the queue](0001-queue.md).\n",
    "# Bus\n\n## Status\n\nAccepted. Supersedes ADR-0001.\n",
    "---\nstatus: accepted\nsupersedes:\n  - 0001-queue\n---\n# Bus\n",
  ])("by %j", (newer) => {
    expect(detectIn(older, [{ "adr/0002-bus.md": newer }], true).findings).toMatchObject([
      { kind: "superseded", line: 5, since: "c1", fix: { text: "Superseded" } },
    ]);
  });

  test.each([
    "Status: Proposed\n\nSupersedes ADR-0001.\n",
    "Supersedes: none. Related: [the queue](0001-queue.md)\n",
    "Supersedes ADR-0001 for imports only.\n",
    "ADR-0007 supersedes ADR-0001.\n",
    "Status: Accepted\n\nThis partially supersedes ADR-0001.\n",
    "Status: Accepted\n\nIt replaces 1 of our queues.\n",
  ])("not by %j", (newer) => {
    expect(found({ ...older, "adr/0002-bus.md": newer })).toEqual([]);
  });
});

describe("records of the past", () => {
  const link = "See [x](gone.md).\n";

  test.each([
    ["CHANGELOG.md", link, "changelogs and release notes"],
    ["docs/Migration-Guide-V3.md", link, "migration guides"],
    ["docs/2025-03-01-launch.md", link, "dated plans, posts and minutes"],
    ["tasks/12.md", `---\nstatus: Done\n---\n${link}`, "closed tickets"],
    ["adr/1.md", `# One\n\n**Status:** Superseded by 2\n\n${link}`, "retired decisions"],
    ["vendor/lib/README.md", link, "vendored files"],
    ["docs/api.md", `<!-- This file is generated. Do not edit. -->\n${link}`, "generated files"],
    ["test/fixtures/a.md", link, "test data"],
  ])("%s is passed over, and the report says why", (path, text, why) => {
    expect(detectIn({ [path]: text, "live.md": link })).toMatchObject({
      findings: [{ file: "live.md" }],
      passedOver: [{ why, files: [path] }],
    });
  });

  test("a version's folder is one only beside a later version", () => {
    expect(found({ "api/v1/a.md": link })).toHaveLength(1);
    expect(found({ "api/v1/a.md": link, "api/v2/a.md": link })).toEqual(["api/v2/a.md:1 gone.md"]);
  });

  test("a skill about such records is not one", () => {
    expect(found({ ".claude/skills/write-a-changelog/SKILL.md": link })).toHaveLength(1);
  });

  test("a file that .gitattributes marks is passed over", () => {
    expect(found({ ".gitattributes": "api/** linguist-generated\n", "api/a.md": link, "b.md": link })).toEqual([
      "b.md:1 gone.md",
    ]);
  });

  test("a sentence in the past tense is left, and the next is not", () => {
    expect(
      found({
        "a.md":
          "It used to live in [x](one.md). It is used to check that [y](two.md) was built.\n\n## Changelog\n\n[z](three.md)\n",
      }),
    ).toEqual(["a.md:1 two.md"]);
  });
});

test("comments silence a line, a block, a kind or a file", () => {
  const count = (text) => found({ "a.md": text }).length;
  expect(count("[x](1.md) <!-- drift-ignore -->\n[y](2.md)\n")).toBe(1);
  expect(count("<!-- drift-ignore: made at release -->\n\n[x](1.md)\n[y](2.md)\n")).toBe(1);
  expect(count("{/* drift-ignore link */}\n[x](1.md)\n")).toBe(0);
  expect(count("<!-- drift-ignore path, name -->\n[x](1.md)\n")).toBe(1);
  expect(count("[x](1.md)\n[y](2.md)\n<!-- drift-ignore-file -->\n")).toBe(0);
  expect(count("Write `<!-- drift-ignore-file -->`.\n[x](1.md)\n")).toBe(1);
  const start = { "a.md": "<!-- drift-ignore -->\n```sh\ncd .\nsh tools/a.sh\n```\n", "tools/a.sh": "" };
  expect(detectIn(start, [{ "tools/a.sh": null }])).toMatchObject({ findings: [], quiet: 1 });
});

test("a change answers only for what it broke or wrote", () => {
  const start = { "a.md": "[old](never.md)\n[x](b.md)\n", "b.md": "" };
  const { findings } = detectIn(
    start,
    [{ "b.md": null, "a.md": "The [old](never.md)\n[x](b.md)\n[new](typo.md)\n" }],
    true,
  );
  expect(findings.map(({ quote }) => quote)).toEqual(["b.md", "typo.md"]);
});

test("a finding keeps its id when its line moves, and not when it changes", () => {
  const idOf = (text) => detectIn({ "a.md": text }).findings[0].id;
  expect(idOf("\n\n[x](1.md)\r\n")).toBe(idOf("[x](1.md)"));
  expect(idOf("Read [x](1.md)")).not.toBe(idOf("[x](1.md)"));
});

test("whatever the text, a finding quotes its own line, and a fix is one other line", () => {
  const piece = fc.constantFrom(
    "[x](b.md)",
    "[[b]]",
    "](",
    "#",
    "`",
    "```",
    "\n",
    "\r\n",
    "---\n",
    " ",
    "b.md",
    "oldName",
    "<!--",
    "-->",
    "%",
    "\\",
    "(",
    "├── ",
    "npm run ",
    "30",
    "é",
    "$&",
  );
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, text, text, (a, before, after) => {
      const start = { "a.md": a, "b.md": "", "c.md": before, "a.ts": "export function oldName() {\n" };
      const { findings } = detectIn(start, [
        { "b.md": { to: "d/e.md" }, "c.md": after, "a.ts": "export function newName() {\n" },
      ]);
      for (const { file, line, text: whole, quote, fix } of findings) {
        expect((file === "a.md" ? a : after).split(/\r\n?|\n/)[line - 1]).toBe(whole);
        expect(whole).toContain(quote);
        if (fix) expect([fix.text === whole, /[\r\n]/.test(fix.text)]).toEqual([false, false]);
      }
    }),
    { seed: 15, numRuns: 300 },
  );
});
