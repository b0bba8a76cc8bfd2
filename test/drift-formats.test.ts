import { expect, test } from "vitest";
import { repository } from "./support/sandbox.ts";

const LINE = "😀 Read [setup.md](setup.md#first-steps), 100% of it.";

function stale(name = "README.md") {
  return repository()
    .commit({ [name]: `${LINE}\n\n${LINE}\n`, "setup.md": "# Setup\n\n## First steps\n" })
    .commit({ "setup.md": "# Setup\n\n## Getting started\n" });
}

test("SARIF marks the stale words, links to the evidence and holds the fix", () => {
  const box = stale("a #1.md");
  const { status, stdout } = box.run("drift", "--format", "sarif");
  const { version, runs } = JSON.parse(stdout);
  const [{ tool, results, columnKind }] = runs;
  expect([status, version, columnKind]).toEqual([1, "2.1.0", "utf16CodeUnits"]);
  const [{ ruleId, ruleIndex, locations, message, relatedLocations, fixes }] = results;
  expect([ruleId, tool.driver.rules[ruleIndex].id]).toEqual(["link", "link"]);
  const { artifactLocation, region } = locations[0].physicalLocation;
  expect([artifactLocation.uri, region.startLine, region.endLine]).toEqual(["a%20%231.md", 1, 1]);
  expect(LINE.slice(region.startColumn - 1, region.endColumn - 1)).toBe("setup.md#first-steps");
  expect(message.text).toContain("[setup.md:3](1)");
  expect(relatedLocations).toMatchObject([
    { id: 1, physicalLocation: { artifactLocation: { uri: "setup.md" }, region: { startLine: 3 } } },
  ]);
  expect(fixes[0].artifactChanges[0].replacements).toMatchObject([
    {
      deletedRegion: { startLine: 1, startColumn: 1, endColumn: LINE.length + 1 },
      insertedContent: { text: LINE.replace("first-steps", "getting-started") },
    },
  ]);
});

test("fingerprints tell equal lines apart, and outlast a move of the lines", () => {
  const box = stale();
  const prints = (): string[] =>
    JSON.parse(box.run("drift", "--format", "sarif").stdout).runs[0].results.map(
      ({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash,
    );
  const before = prints();
  expect(new Set(before).size).toBe(2);
  box.commit({ "README.md": `# Relay\n\n${box.read("README.md")}` });
  expect(prints()).toEqual(before);
});

test("a log with no results is still printed, so that old alerts close, and it says what was not read", () => {
  const { status, stdout } = repository().commit({ "[a]{0}.md": "\0" }).run("drift", "--format", "sarif");
  const [{ results, invocations }] = JSON.parse(stdout).runs;
  expect([status, results]).toEqual([0, []]);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toBe("\\[a\\]{{0}}.md is not UTF-8 text.");
});

test("an annotation covers the stale words, and not a label that reads the same", () => {
  const box = repository().commit({ "README.md": "[gone.md](gone.md)\n" });
  expect(box.run("drift", "--format", "github")).toMatchObject({
    status: 1,
    stdout:
      "::warning file=README.md,line=1,col=11,endColumn=17,title=Stale link::There is no gone.md.\n1 finding in 1 document.\n",
  });
});

test("no file name or line can end an annotation or start a command", () => {
  const box = stale("a,line=9::%0A\r\n::error::b.md").commit({ "##[error]c\n::error::d.md": "\0" });
  const [first, second, ...rest] = box
    .run("drift", "--format", "github")
    .stdout.trimEnd()
    .split(/[\r\n]/);
  expect(first).toMatch(/^::warning file=a%2Cline=9%3A%3A%250A%0D%0A%3A%3Aerror%3A%3Ab\.md,line=1,/);
  expect(second).toMatch(/^::warning .*,line=3,.*%0AIt should read: .*#getting-started\), 100%25 of it\.$/);
  expect(rest).toEqual(["::notice::##[error]c%0A::error::d.md is not UTF-8 text.", "2 findings in 2 documents."]);
});
