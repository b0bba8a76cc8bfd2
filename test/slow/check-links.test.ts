import { expect, test } from "vitest";
import { type Sandbox, workspace } from "../support/sandbox.ts";

const HUB = "fields/n/hub.md";
const SOUND = {
  LICENSE: "MIT\n",
  "src/queue.ts": "export {};\n",
  "fields/n/img/map.png": "png",
  "fields/n/on call.md": "# On call\n\n## Steps\n",
  "fields/n/guide/README.md": "# Guide\n\n## Start\n",
  "fields/n/rota.md": "Dana goes first.\n",
  [HUB]: [
    "[terms](../../LICENSE) and [code](../../src/queue.ts)",
    "![map](img/map.png)",
    "[steps](on%20call.md#steps)",
    "[start](guide/#start)",
    "[rota](rota.md)",
  ].join("\n"),
};

const warnings = (box: Sandbox, ...args: string[]): string[] =>
  box.json("check", ...args).problems.map(({ file, line, severity, code }) => `${file}:${line} ${severity} ${code}`);
const inHub = (...lines: number[]): string[] => lines.map((line) => `${HUB}:${line} warning unresolved-link`);

test("a link to a file that is no note is sound, also where the whole repository is mounted", () => {
  const box = workspace({
    "fieldwork.yaml": "format: 1\nmounts: {docs: .}\n",
    "README.md": "[MIT](LICENSE), [the code](src)\n",
    ...SOUND,
  });
  expect(box.json("check").problems).toEqual([]);
  expect(box.run("doctor").stdout).toContain("0 errors in the notes");
});

test("each dead link, image and anchor is one warning with its column, in any note and in nothing else", () => {
  const box = workspace({ ...SOUND, "README.md": "[gone](gone.md)\n" }).write({
    "fields/n/2024-01-05.md": [
      'Map <img src="img/gone.png">',
      "See [this](on%20call.md#stepz) and [[ahead]].",
      "[code](../../src/gone.ts), [note](gone.md)",
      "`[code](gone.md)`",
    ].join("\n"),
  });
  expect(box.json("check").problems.map(({ line, column, message }) => [line, column, message])).toEqual([
    [1, 15, expect.stringContaining("img/gone.png")],
    [2, 12, expect.stringContaining("#stepz")],
    [2, 36, 'The link to "ahead" names no note.'],
    [3, 8, expect.stringContaining("src/gone.ts")],
    [3, 35, expect.stringContaining("n/gone.md")],
  ]);
});

test.each([
  ["deletes code", (box: Sandbox) => box.delete("src"), [1]],
  ["deletes an image", (box: Sandbox) => box.delete("fields/n/img"), [2]],
  ["retitles a heading", (box: Sandbox) => box.write({ "fields/n/on call.md": "# On call\n\n## Duties\n" }), [3]],
  ["retitles a folder's page", (box: Sandbox) => box.write({ "fields/n/guide/README.md": "# Guide\n\n## Go\n" }), [4]],
  ["deletes a note", (box: Sandbox) => box.delete("fields/n/rota.md"), [5]],
  ["writes a dead link", (box: Sandbox) => box.write({ [HUB]: `${SOUND[HUB]}\n[new](new.md)\n` }), [6]],
])("a change that %s is seen on disk, staged, in a range and at its commit", (_, change, lines) => {
  const box = change(workspace(SOUND));
  expect([warnings(box), warnings(box, "--staged")]).toEqual([inHub(...lines), []]);
  box.git("add", "-A");
  expect(warnings(box, "--staged")).toEqual(inHub(...lines));
  box.commit().git("revert", "--no-edit", "HEAD");
  expect(warnings(box, "--range", "HEAD~2..HEAD~")).toEqual(inHub(...lines));
  expect([warnings(box, "--at", "HEAD~"), warnings(box)]).toEqual([inHub(...lines), []]);
});

test("a link that was dead before is not the change's, and a moved note's links are", () => {
  const box = workspace({ ...SOUND, [HUB]: "An [old one](gone.md) is dead here.\n![map](img/map.png)\n" });
  box.write({ [HUB]: "An [old one](gone.md) is still dead here.\n![map](img/map.png)\n" }).git("add", "-A");
  expect(warnings(box, "--staged")).toEqual([]);
  box.commit().git("mv", HUB, "fields/n/guide/hub.md");
  expect(warnings(box, "--staged")).toEqual(["fields/n/guide/hub.md:2 warning unresolved-link"]);
});

test("many dead links among more sound ones are all reported", () => {
  const notes = Array.from({ length: 60 }, (_, n) => [`fields/n/${n}.md`, n < 10 ? "[a](gone.md)\n" : "[a](hub.md)\n"]);
  expect(warnings(workspace({ ...SOUND, ...Object.fromEntries(notes) }))).toHaveLength(10);
});

test("what git ignores and what is silenced gets no warning, in a workspace below the top too", () => {
  const box = workspace({
    ".gitignore": "build/\n",
    "team/fieldwork.yaml": "format: 1\ndrift: {ignore: [{files: [fields/n/quiet.md], kinds: [link]}]}\n",
    "team/fields/n/quiet.md": "[a](gone.md)\n",
    "team/fields/n/hub.md": "[a](../../../build/api.md)\n[b](gone.md) <!-- drift-ignore -->\n[c](gone.md)\n",
  });
  box.git("config", "grep.lineNumber", "true");
  expect(warnings(box.at("team"))).toEqual(inHub(3));
});
