import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox, scratch, workspace } from "../support/sandbox.ts";

function setUp(files: Record<string, string | Uint8Array>, own = {}) {
  const [w, from] = [workspace(own), new Sandbox(scratch()).write(files)];
  return { w, from, bring: (...options: string[]) => w.json("import", from.dir, "--field", "n", ...options) };
}

test("a repeat changes nothing, and later brings in what changed at the source", () => {
  const { w, from, bring } = setUp({ "a.md": "A.\r\n", "sub/b.md": "B.\n" });
  expect(bring()).toMatchObject({ imported: 2, skipped: [] });
  expect(w.read("fields/n/a.md")).toBe("A.\r\n");
  expect(w.git("log", "-1", "--format=%B")).not.toContain(from.dir);
  expect(bring()).toMatchObject({ imported: 0, unchanged: 2, commit: null });
  from.write({ "a.md": "Newer.\n", "c.md": "C.\n" }).delete("sub");
  expect(bring()).toMatchObject({ imported: 2, skipped: [] });
  expect(w.ids("n", "--deep")).toEqual(["n/a", "n/c", "n/sub", "n/sub/b"]);
});

test("what was edited, moved or removed here stays so, unless it is to be overwritten", () => {
  const { w, from, bring } = setUp({ "a.md": "A.\n", "b.md": "B.\n", "c.md": "C.\n", "d.md": "D.\n" });
  bring();
  w.json("mv", "n/c", "moved");
  w.json("rm", "n/d");
  w.commit({ "fields/n/a.md": "Mine.\n" }).write({ "fields/n/b.md": "Unsaved.\n" });
  from.write({ "a.md": "Theirs.\n", "b.md": "Theirs.\n" });
  expect(bring().skipped.map(({ file }) => file)).toEqual(["a.md", "b.md", "c.md", "d.md"]);
  expect(w.read("fields/n/a.md") + w.read("fields/n/b.md")).toBe("Mine.\nUnsaved.\n");
  expect(bring("--overwrite")).toMatchObject({ imported: 4, commit: expect.any(String) });
});

test("a name that is taken is skipped, also when only its case or extension differs", () => {
  const { w, bring } = setUp(
    { "a.md": "1", "b.md": "2", "c.md": "3", "c.mdx": "4", "d.md": "5" },
    { "fields/n/a.md": "Mine.", "fields/n/B.md": "Mine." },
  );
  expect(
    bring()
      .skipped.map(({ file }) => file)
      .sort(),
  ).toEqual(["a.md", "b.md", "c.mdx"]);
  expect(w.ids("n").sort()).toEqual(["n/B", "n/a", "n/c", "n/d"]);
});

test("names that Windows cannot store are changed, and links follow", () => {
  const { w, bring } = setUp({ "why?.md": "Why.", "aux.md": "Aux.", "a.md": "[[why?|why]] [x](aux.md)" });
  bring();
  expect(w.ids("n")).toEqual(["n/a", "n/note-aux", "n/why-"]);
  expect(w.read("fields/n/a.md")).toBe("[[why-|why]] [x](note-aux.md)");
  expect(bring().unchanged).toBe(3);
});

test("keys that mean something else here are kept as data", () => {
  const source = "---\nid: taken\ninstance: prod-1\nspec: see the RFC\nrelates: b\n---\nText.\n";
  const { w, bring } = setUp({ "a.md": source, "b.md": "B." }, { "fields/o/x.md": "---\nid: taken\n---\n" });
  expect(bring()).toMatchObject({ imported: 2, adjusted: [{ file: "a.md" }] });
  const { body, placements } = w.json("show", "n/a");
  expect(body).toEqual({ id: "taken", instance: "prod-1", spec: "see the RFC", text: "Text." });
  expect(placements).toContainEqual({ chunk_id: "n/a", scope_id: "n/b", type: "relates" });
  expect(bring()).toMatchObject({ unchanged: 2, skipped: [] });
});

const filler = "Some words that fill the section. ".repeat(10);
const guide = (...titles: string[]) =>
  `---\nowner: dana\n---\n# Guide\n\nIntro.\n\n${titles.map((title) => `## ${title}\n\n${filler}\n\n`).join("")}`;

test("--split gives small wholes in order, whose links still resolve", () => {
  const links = "[o](other.md) [[setup]] [ref][r] ![](p.png)";
  const { w, bring } = setUp({
    "guide.md": `${guide(`Zebra\n\n${links}`, "Setup", "Apple")}[r]: sub/third.md\n`,
    "other.md": "[g](guide.md#apple) [[guide]]",
    "setup.md": "Short.",
    "sub/third.md": "Third.",
    "p.png": "png",
  });
  bring("--split");
  const { items } = w.json("scope", "n/guide").chunks;
  const parts = items.filter(({ id }) => id.startsWith("n/guide/"));
  expect(parts.map(({ id }) => id)).toEqual(["n/guide/zebra", "n/guide/setup-2", "n/guide/apple"]);
  expect(parts.filter(({ body }) => body.text.includes(filler))).toHaveLength(3);
  expect(w.json("show", "n/guide").body).toEqual({ owner: "dana", text: "# Guide\n\nIntro.\n" });
  const linked = parts[0].placements.filter(({ kind }) => kind === "link").map(({ scope_id }) => scope_id);
  expect(linked).toEqual(["n/other", "n/setup", "n/sub/third"]);
  expect(parts[0].body.text).toContain("![](../p.png)");
  expect(w.json("check").problems).toMatchObject([{ severity: "warning", message: expect.stringContaining("#apple") }]);
  expect(bring("--split")).toMatchObject({ imported: 0, skipped: [], commit: null });
});

test("a repeated split follows the source, but keeps a part that something is placed on", () => {
  const { w, from, bring } = setUp({ "guide.md": guide("One", "Two", "Three", "Four") });
  bring("--split");
  w.json("place", "n/guide/four", "core/material");
  from.write({ "guide.md": guide("Three", "New", "One") });
  bring("--split");
  expect(w.ids("n/guide")).toEqual(["three", "new", "one", "four"].map((name) => `n/guide/${name}`));
});

test("what this repository ignores is skipped, and the rest comes in", () => {
  const files = { "a.md": "[Data](data.zip)\n", "data.zip": "x", "b.local.md": "B.\n" };
  const { w, from, bring } = setUp(files, { ".gitignore": "*.zip\n*.local.md\n/fields/out\n" });
  const reason = "git ignores it in this repository";
  expect(bring()).toMatchObject({ imported: 1, skipped: ["b.local.md", "data.zip"].map((file) => ({ file, reason })) });
  expect(w.git("ls-files", "fields/n")).toBe("fields/n/a.md");
  w.exits(3, "import", from.dir, "--field", "out");
});

test("a hook that refuses the commit without a word is named as the cause", () => {
  const { w, from } = setUp({ "a.md": "A.\n" });
  chmodSync(w.write({ ".git/hooks/commit-msg": "#!/bin/sh\nexit 1\n" }).path(".git/hooks/commit-msg"), 0o755);
  expect(w.run("import", from.dir, "--field", "n").stderr).toContain("A hook refused");
});

test("what is past a limit or is no text is skipped, with the reason", () => {
  const { w, from, bring } = setUp({
    "big.md": "x".repeat(5 * 2 ** 20),
    "deep.md": `---\na: ${"[".repeat(50)}${"]".repeat(50)}\n---\n`,
    "latin.md": Buffer.from("café", "latin1"),
    "ok.md": "Fine.",
  });
  const { imported, skipped } = bring();
  expect(imported).toBe(1);
  expect(skipped.map(({ reason }) => reason).join()).toMatch(/larger than 4 MB.*not UTF-8.*nested deeper/);
  expect(w.run("import", "nowhere", "--field", "n").stderr).toContain("does not exist");
  w.exits(2, "import", from.dir, "--field", "runs");
});

test("time grows linearly, also when most files have bad keys", () => {
  const keys = ["id: same", "name: same", "instance: prod", "spec: [x]\nrelates: gone", "a: [b", "title: Fine"];
  const seconds = (count: number): number => {
    const files = Array.from({ length: count }, (_, n) => [
      n % 5 === 0 ? `d${n}/index.md` : `note-${n}.md`,
      `---\n${keys[n % keys.length]}\n---\nNote ${n}, after [[note-${n - 1}]].\n`,
    ]);
    const { bring } = setUp(Object.fromEntries(files));
    const start = performance.now();
    expect(bring().imported).toBe((count * 5) / 6);
    return (performance.now() - start) / 1000;
  };
  const [small, large] = [seconds(600), seconds(4800)];
  expect(large).toBeLessThan(16 * small);
});
