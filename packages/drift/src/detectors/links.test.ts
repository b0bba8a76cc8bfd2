import { expect, test } from "vitest";
import { detectIn, found, TIME_PASSES } from "../testing/story.ts";

test("follows a file through its moves, in every form of link", () => {
  const readme = [
    "[a](./guide.md#setup) ![b](logo.png)",
    "[c]: guide.md 'Guide' ",
    '<a href="guide.md">d</a> and [c]',
    "[[guide|e]]",
    "https://github.com/acme/shop/blob/main/guide.md.",
    "https://github.com/other/shop/blob/main/guide.md https://github.com/acme/shop/blob/v1/guide.md",
  ].join("\n");
  const start = { "README.md": readme, "guide.md": "# Setup\n", "logo.png": "" };
  const moves = [
    { "guide.md": { to: "a/guide.md" }, "logo.png": { to: "img/my logo.png" } },
    { "a/guide.md": { to: "b/manual.md" } },
  ];
  expect(found(start, ...moves)).toEqual([
    "README.md:1 ./guide.md#setup → [a](./b/manual.md#setup) ![b](img/my%20logo.png)",
    "README.md:1 logo.png → [a](./b/manual.md#setup) ![b](img/my%20logo.png)",
    "README.md:2 guide.md → [c]: b/manual.md 'Guide' ",
    'README.md:3 guide.md → <a href="b/manual.md">d</a> and [c]',
    "README.md:4 guide → [[manual|e]]",
    "README.md:5 https://github.com/acme/shop/blob/main/guide.md → https://github.com/acme/shop/blob/main/b/manual.md.",
  ]);
  expect(detectIn(start, moves).findings[0]).toMatchObject({ since: "c1", why: "guide.md has moved to b/manual.md." });
});

test("an escaped underscore in a destination is an underscore", () => {
  const page = '<a name="max_size"></a> [a](#max\\_size) [b](my\\_notes.md)\n\n[c](#min\\_size)\n';
  expect(found({ "a.md": page, "my_notes.md": "" })).toEqual(["a.md:3 #min\\_size"]);
});

test("a deleted file gets no fix, and a moved document gets its links back", () => {
  expect(found({ "a.md": "[x](b.md)\n", "b.md": "" }, { "b.md": null })).toEqual(["a.md:1 b.md"]);
  expect(found({ "a.md": "[x](b.md)\n", "b.md": "" }, { "a.md": { to: "sub/a.md" } })).toEqual([
    "sub/a.md:1 b.md → [x](../b.md)",
  ]);
});

test("mends a label that repeats the name, and keeps an agent's link from the top", () => {
  const start = { ".claude/rules.md": "[`db.ts`](src/db.ts)\n[/src/db.ts](../src/db.ts)\n", "src/db.ts": "" };
  expect(found(start, { "src/db.ts": { to: "lib/store.ts" } })).toEqual([
    ".claude/rules.md:1 src/db.ts → [`store.ts`](lib/store.ts)",
    ".claude/rules.md:2 ../src/db.ts → [/lib/store.ts](../lib/store.ts)",
  ]);
});

test("writes a README's fix from its own folder, unless it may be the one shown at the top", () => {
  const start = { "doc/README-fr.md": "[x](src/db.ts)\n", "src/db.ts": "" };
  const move = { "src/db.ts": { to: "lib/db.ts" } };
  expect(found({ ...start, "README.md": "# Shop\n" }, move)).toEqual([
    "doc/README-fr.md:1 src/db.ts → [x](../lib/db.ts)",
  ]);
  expect(found(start, move)).toEqual(["doc/README-fr.md:1 src/db.ts → [x](lib/db.ts)"]);
});

test("follows a heading that was retitled, or that moved to another page", () => {
  const start = { "a.md": "[x](b.md#first-steps)\n", "b.md": "# B\n\n## First steps\n\nText.\n" };
  expect(found(start, { "b.md": "# B\n\n## Set-up & use\n\nText.\n" })).toEqual([
    "a.md:1 b.md#first-steps → [x](b.md#set-up--use)",
  ]);
  expect(found(start, { "b.md": "# B\n", "c.md": "## First steps\n\nText.\n" })).toEqual([
    "a.md:1 b.md#first-steps → [x](c.md#first-steps)",
  ]);
  expect(found(start, { "b.md": "# B\n" })).toEqual(["a.md:1 b.md#first-steps"]);
});

test("another section in a heading's place is not its successor", () => {
  const start = { "a.md": "[x](b.md#windows)\n", "b.md": "## Windows\n\nUse the installer.\n" };
  expect(found(start, { "b.md": "## Logs\n\nLook in /var/log for errors.\n" })).toEqual(["a.md:1 b.md#windows"]);
});

test("mends a page's address as an address", () => {
  const start = {
    "mkdocs.yml": "",
    "docs/a.md": "[x](../setup/) [y](/first/)\n",
    "docs/setup.md": "",
    "docs/01-first.md": "",
  };
  const moves = { "docs/setup.md": { to: "docs/install.md" }, "docs/01-first.md": { to: "docs/01-start.md" } };
  expect(found(start, moves)[0]).toContain("→ [x](../install/) [y](/start/)");
});

test("spells a new anchor as the site's generator does", () => {
  const start = { "docs/a.md": "[x](b.md#old)\n", "docs/b.md": "## Old\n" };
  const retitle = { "docs/b.md": "## app.run & stop\n" };
  expect(found({ ...start, "mkdocs.yml": "" }, retitle)[0]).toContain("#apprun-stop");
  expect(found({ ...start, "docs/.vitepress/config.ts": "" }, retitle)[0]).toContain("#app-run-stop");
});

test.each([
  ["a file that is no note", { "a.md": "[x](LICENSE) [y](src/) [z](src/a.ts#L3)", LICENSE: "", "src/a.ts": "" }],
  ["code", { "a.md": "`[x](gone.md)`\n\n```\n[x](gone.md)\n```\n\n    [x](gone.md)\n" }],
  ["a wikilink written ahead", { "a.md": "[[Some day]]" }],
  ["what a build makes", { "a.md": "[x](out/api.md)", ".gitignore": "out/\n" }],
  [
    "anchors of every kind",
    {
      "a.md":
        '# A `b_c` *d*\n# Twice\n# Twice\n## E {#own}\n<a id="tag"></a>\n\nOld\n---\n[1](#a-b_c-d) [2](#twice-1) [3](#own) [4](#tag) [5](#old) [6](#top)',
    },
  ],
  ["a page's address on a site", { "mkdocs.yml": "", "docs/a.md": "[x](../b/) [y](/made/later/)", "docs/b.md": "" }],
  [
    "headings that a generator adds",
    { "mkdocs.yml": "", "docs/a.md": "[x](api.md#Client)", "docs/api.md": "::: shop.Client\n" },
  ],
  ["an image that DocC finds by its name", { "Shop.docc/a.md": "![x](cart.png)", "Shop.docc/Images/cart.png": "" }],
  ["a heading with a link around code", { "a.md": "## Use [`a.b`](https://x.org)\n[x](#use-ab)" }],
  ["a template", { "templates/a.md": "[x](spec.md)" }],
  ["a definition that nothing uses", { "a.md": "[x]: gone.md\n" }],
])("says nothing of %s", (_, files) => expect(found(files)).toEqual([]));

test("reads links in tables, callouts, admonitions, tabs and details", () => {
  const text =
    '| [a](1.md) |\n\n> [!NOTE]\n> [b](2.md)\n\n!!! note\n\n    [c](3.md)\n\n=== "Tab"\n\n    [d](4.md)\n\n<details>\n[e](5.md)\n</details>\n';
  expect(found({ "a.md": text }).map((each) => each.split(" ")[1])).toEqual(["1.md", "2.md", "3.md", "4.md", "5.md"]);
});

test("a site's address is broken only if its page went away with no redirect", () => {
  const start = { "_config.yml": "", "pages/a.md": "[x](/help/old/)", "pages/help/old.md": "# Old\n" };
  const move = { "pages/help/old.md": { to: "pages/help/new.md" } };
  expect(found(start, move, ...TIME_PASSES)).toEqual(["pages/a.md:1 /help/old/ → [x](/help/new/)"]);
  expect(found(start, move, { "pages/help/new.md": "---\nredirect_from:\n  - /help/old/\n---\n" })).toEqual([]);
});

test("keeps quiet where many links never worked by its rules", () => {
  const pages = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`notes/${at}.md`, `[x](shared-${at}.md)`]));
  expect(found(pages(3))).toHaveLength(3);
  expect(found(pages(9))).toEqual([]);
});
