import { readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { repository, Sandbox, scratch, workspace } from "../support/sandbox.ts";

/** Each collection's files, and the notes that some of them link to. */
const COLLECTIONS = {
  "an Obsidian vault": {
    files: {
      ".obsidian/app.json": "{}",
      ".trash/Old.md": "[[gone]]",
      "Home.md": [
        "[[Big Plan|the plan]], [[people/Dana#Role]], [[Log#^a1b2]], [[#Top]], [[DJ]], [[v1.2]], [[big plan.md]].",
        "![[Embedded]] ![[chart.png|300]] ![[paper.pdf#page=2]] `[[code]]`[^1]",
        "| a |\n|---|\n| [[Table\\|cell]] |",
        "[^1]: Ibid",
      ].join("\n\n"),
      "projects/Big Plan.md": "---\nid: 20240101\nname: Plan\ntags:\n  - x\n---\n[[Notes]] [log](../Log.md)",
      "projects/Notes.md": "---\nid: 20240101\nname: Plan\n---\nProject notes.",
      "people/Dana.md": "---\naliases: [DJ]\n---\n## Role\n[[Notes]]",
      "people/Notes.md": "People notes.",
      "templates/Daily.md": "---\ndate: {{date}}\ntitle: {{title}} log\n---\n",
      "Log.md": "A line. ^a1b2",
      "v1.2.md": "A release.",
      "Embedded.md": "Shown inline.",
      "Table.md": "In a cell.",
      "assets/chart.png": "png",
      "assets/paper.pdf": "pdf",
    },
    links: {
      Home: ["Embedded", "Log", "Table", "people/Dana", "projects/Big Plan", "v1.2"],
      "projects/Big Plan": ["Log", "projects/Notes"],
      "people/Dana": ["people/Notes"],
    },
  },
  "a Foam vault": {
    files: {
      ".foam/templates/new.md": "# $TITLE",
      "readme.md":
        '[[inbox]] [[work/todo]] [[/home/todo]]\n\n[//begin]: # "Links"\n[inbox]: inbox.md "Inbox"\n[//end]: # "Links"',
      "inbox.md": "[[./work/todo]]",
      "work/todo.md": "[[../inbox]]",
      "home/todo.md": "Chores.",
    },
    links: { readme: ["home/todo", "inbox", "work/todo"], inbox: ["work/todo"], "work/todo": ["inbox"] },
  },
  "an ADR folder": {
    files: {
      "README.md": "* [1](0001-record.md)\n* [2](./0002-use%20dns.md#status)",
      "0001-record.md": "# 1. Record\n\nSuperseded by [2][two]. ![](zones.png)\n\n[two]: <0002-use dns.md>",
      "0002-use dns.md":
        "---\nspec: https://example.com/rfc\n---\n# 2. DNS\n\n## Status\n\n[site](https://example.com/a.md)",
      "zones.png": "png",
    },
    links: { README: ["0001-record", "0002-use dns"], "0001-record": ["0002-use dns"], "0002-use dns": [] },
  },
  "a docs site": {
    files: {
      "_index.md": "---\ntitle: Docs\n---\nWelcome.",
      "guide/_index.md": "[setup](setup) [api](/api/)",
      "guide/setup.mdx": "import X from './x'\n\n<X />\n\n[faq](/faq#a) [post](../_posts/2024-01-01-hi.md)",
      "api/index.md": "[guide](../guide/) [page]({{site.baseurl}}/x) [old](old.html)",
      "faq.markdown": "## A\n\n[setup](/guide/setup.mdx)",
      "_posts/2024-01-01-hi.md": "[faq](../faq.markdown)",
    },
    links: {
      guide: ["api", "guide/setup"],
      "guide/setup": ["_posts/2024-01-01-hi", "faq"],
      "api/index": ["guide"],
      faq: ["guide/setup"],
    },
  },
};

const WAYS = {
  mounted: ["src", "mount", "src", "--as", "v"],
  "mounted at the root": [".", "mount", ".", "--as", "v"],
  imported: ["src", "import", "src", "--field", "v"],
};

const under = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

describe.each(Object.entries(COLLECTIONS))("%s", (_, { files, links }) => {
  test.each(Object.entries(WAYS))("works as it is, %s", (way, [folder, ...command]) => {
    const w = workspace(under(folder, files));
    w.json(...command);
    expect(w.json("check").problems).toEqual([]);
    const { items } = w.json("scope", "v", "--deep").chunks;
    const idOf = (name: string) => `v/${way === "imported" ? name.replace(/^_/, "") : name}`;
    for (const [name, targets] of Object.entries<string[]>(links)) {
      const linked = items.find(({ id }) => id === idOf(name)).placements.filter(({ kind }) => kind === "link");
      expect(linked.map(({ scope_id }) => scope_id).sort(), name).toEqual(targets.map(idOf).sort());
    }
    expect(w.git("diff", "--name-only", "HEAD~", "--", ".", ":!fields", ":!fieldwork.yaml")).toBe("");
  });
});

const VAULT = under("src", COLLECTIONS["an Obsidian vault"].files);

test("in a mount, id and name are plain data, as is a template's placeholder", () => {
  const w = workspace(VAULT);
  expect(w.json("mount", "src", "--as", "v").chunks).toBe(10);
  expect(w.json("show", "Big Plan").body).toMatchObject({ id: 20240101, name: "Plan" });
  expect(w.json("show", "Daily").body).toEqual({ date: "{{date}}", title: "{{title}} log" });
  expect(w.exits(2, "show", "Notes").error.message).toContain("v/people/Notes or v/projects/Notes");
});

test("an import brings the attachments that notes use", () => {
  const w = workspace({ ...VAULT, "src/assets/unused.png": "png" });
  const { attachments, skipped } = w.json("import", "src", "--field", "v");
  expect(attachments).toBe(2);
  expect(skipped).toContainEqual({ file: "assets/unused.png", reason: "not markdown" });
  expect(w.git("ls-files", "fields/v/assets")).toBe("fields/v/assets/chart.png\nfields/v/assets/paper.pdf");
});

test("a move in a mounted site keeps each link's form", () => {
  const w = workspace({ "docs/a.md": "[1](/b#x) [2](./b.md) [3](/docs/b.md) [4](b/)\n", "docs/b.md": "B.\n" });
  w.json("mount", "docs", "--as", "v");
  w.json("mv", "v/b", "v/new/c");
  expect(w.read("docs/a.md")).toBe("[1](/new/c#x) [2](./new/c.md) [3](/docs/new/c.md) [4](new/c/)\n");
});

test("a workspace in a subfolder mounts a folder beside it", () => {
  const w = repository()
    .commit({ "kb/fieldwork.yaml": "format: 1\n", "adr/a.md": "[b](b.md)\n", "adr/b.md": "B.\n" })
    .at("kb");
  w.json("mount", "../adr", "--as", "adr");
  w.json("mv", "adr/b", "c");
  expect(w.read("../adr/a.md")).toBe("[b](c.md)\n");
  expect(w.git("status", "--porcelain")).toBe("");
});

test("mount refuses overlaps, taken and reserved names, and ignored or outside folders", () => {
  const w = workspace({
    "a/b/x.md": "X",
    "c/x.md": "X",
    "fields/ops/x.md": "X",
    ".gitignore": "tmp\n",
    "tmp/x.md": "X",
  });
  w.json("mount", "a", "--as", "a");
  const before = w.checkout().head;
  for (const [folder, name] of [
    ["a/b", "b"],
    ["c", "a"],
    ["c", "ops"],
    ["c", "OPS"],
    ["c", "core"],
    ["tmp", "t"],
    ["..", "up"],
    ["fields/ops", "o"],
  ])
    w.exits(3, "mount", folder, "--as", name);
  expect(w.checkout()).toMatchObject({ head: before, status: "" });
});

test.each(["committed", "untracked"])("%s symlinks lead no read or write out of the workspace", (state) => {
  const outside = new Sandbox(scratch()).write({ "secret.md": "Outside words.\n", "pic.png": "png" });
  const w = workspace({ "fields/n/a.md": "A.\n", "in/b.md": "![](pic.png)\n" });
  for (const link of ["fields/n/file.md", "in/file.md"]) symlinkSync(outside.path("secret.md"), w.path(link));
  for (const link of ["fields/n/dir", "fields/n/_generated", "fields/out", "in/dir", "docs"])
    symlinkSync(outside.dir, w.path(link));
  symlinkSync(outside.path("pic.png"), w.path("in/pic.png"));
  symlinkSync(outside.path("new.md"), w.path("fields/n/dangling.md"));
  if (state === "committed") w.commit();

  expect(w.json("import", "in", "--field", "i")).toMatchObject({ imported: 1, attachments: 0 });
  expect(w.json("search", "outside").items).toEqual([]);
  for (const command of [
    ["add", "out", "Text."],
    ["add", "n/dir", "Text."],
    ["add", "n", "Text.", "--name", "file"],
    ["add", "n", "Text.", "--name", "dangling"],
    ["mv", "n/a", "out/a"],
    ["place", "n/a", "core/material"],
    ["import", "in", "--field", "out"],
    ["mount", "docs", "--as", "docs"],
  ])
    w.exits(3, ...command);
  expect(readdirSync(outside.dir).sort()).toEqual(["pic.png", "secret.md"]);
  expect(outside.read("secret.md")).toBe("Outside words.\n");
});
