import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROJECT, type Sandbox, workspace } from "./support/sandbox.ts";

const FIXTURES = join(PROJECT, "test/fixtures/awkward");

function samples(kind: string, folder: string, form = "NFC") {
  return Object.fromEntries(
    readdirSync(join(FIXTURES, kind)).map((name) => [
      `${folder}/${name.normalize(form)}`,
      readFileSync(join(FIXTURES, kind, name)),
    ]),
  );
}

function after(sandbox: Sandbox, ...command: string[]): Sandbox {
  sandbox.json(...command);
  return sandbox;
}

const WAYS = {
  "in place": (kind: string, form?: string) => workspace(samples(kind, "fields/n", form)),
  imported: (kind: string, form?: string) =>
    after(workspace(samples(kind, "in", form)), "import", "in", "--field", "n"),
  mounted: (kind: string, form?: string) => after(workspace(samples(kind, "in", form)), "mount", "in", "--as", "n"),
};

const related = ({ placements }) => placements.filter(({ type }) => type === "relates").map(({ scope_id }) => scope_id);

describe.each(Object.keys(WAYS))("%s", (way) => {
  test.each(["NFC", "NFD"])("awkward notes read rightly, with %s names", (form) => {
    const w: Sandbox = WAYS[way]("notes", form);
    const { items } = w.json("scope", "n").chunks;
    const chunk = (id: string) => items.find((item) => item.id === id);
    const whole = (name: string) => readFileSync(join(FIXTURES, "notes", `${name}.md`), "utf8").trimEnd();
    expect(items).toHaveLength(8);
    expect(chunk("n/bom-crlf").body).toEqual({
      title: "Release train",
      build: "0123",
      version: "1.10",
      due: "2027-02-03",
      text: "We ship every second Tuesday.",
    });
    expect(related(chunk("n/plain"))).toEqual(["n/Café décisions", "n/bom-crlf"]);
    for (const name of ["opens-with-rule", "js-front-matter"])
      expect(chunk(`n/${name}`).body).toEqual({ text: whole(name) });
    expect(chunk("n/empty-front-matter").body).toEqual({ text: expect.stringContaining("role: admin") });
    expect(chunk("n/empty").body).toEqual({});
    const listed = chunk(way === "mounted" ? "n/scalar-list" : "1234e56");
    expect(related(listed)).toEqual(["n/plain"]);
    expect(listed.body.id).toBe(way === "mounted" ? "1234e56" : undefined);
    for (const word of ["cafe", "火曜日"])
      expect(w.json("search", word).items.map(({ id }) => id)).toContain("n/Café décisions");
    expect(w.json("show", "n/Café décisions".normalize("NFD")).id).toBe("n/Café décisions");
    expect(w.json("check").problems).toMatchObject([{ severity: "warning", code: "unresolved-link", line: 6 }]);
  });
});

test.each(["in place", "mounted"])("broken files %s are errors with a place, and others still load", (way) => {
  const folder = way === "mounted" ? "in" : "fields/n";
  const w: Sandbox = WAYS[way]("broken").commit({ [`${folder}/fine.md`]: "Fine.\n" });
  expect(w.exits(1, "check").problems).toMatchObject([
    { severity: "error", file: `${folder}/conflict-markers.md`, line: 4 },
    { severity: "error", file: `${folder}/unclosed-list.md`, line: 3 },
  ]);
  expect(w.run("check").stdout).toContain(`${folder}/conflict-markers.md:4:1: error`);
  expect(w.ids("n")).toEqual(["n/fine"]);
  expect(w.git("status", "--porcelain")).toBe("");
});

test("broken files are left out of an import, with their lines", () => {
  const w = workspace({ ...samples("broken", "in"), "in/fine.md": "Fine.\n" });
  expect(w.json("import", "in", "--field", "n")).toMatchObject({
    imported: 1,
    skipped: [
      { file: "conflict-markers.md", line: 4 },
      { file: "unclosed-list.md", line: 3 },
    ],
  });
  expect(w.run("import", "in", "--field", "n").stdout).toContain("conflict-markers.md:4:1: ");
});

test("skills load in place, also with a colon in an unquoted line", () => {
  const w = workspace({
    ...samples("patterns/colon", "patterns/colon"),
    ...samples("patterns/folded", "patterns/folded"),
    "fields/n/typed.md": "---\nsummary: Note: a colon\n---\n",
  });
  expect(w.json("show", "patterns/colon").body.description).toBe("Use when: a deploy failed and must be rolled back");
  expect(w.json("show", "patterns/folded").body).toMatchObject({
    description: "Write release notes from merged pull requests.",
    "allowed-tools": "Read Grep",
  });
  expect(w.json("show", "typed").body.summary).toBe("Note: a colon");
});

test("a note on several branches is one note, while two files with one id are an error naming both", () => {
  const w = workspace({ "fields/n/a.md": "---\nid: one\n---\nFirst.\n" });
  for (const branch of ["b", "c"]) w.git("branch", branch);
  w.write({ "fields/n/a.md": "---\nid: one\n---\nEdited.\n" });
  expect(w.json("scope", "n").chunks.items).toMatchObject([{ id: "one", body: { text: "Edited." } }]);
  expect(w.json("check").problems).toEqual([]);
  w.write({ "fields/n/b.md": "---\nid: one\n---\nCopy.\n" });
  expect(w.exits(1, "check").problems[0].message).toMatch(/fields\/n\/a.md and fields\/n\/b.md/);
});

test("an update of a broken note is refused with the same place each time, and its bytes stay", () => {
  const w = workspace(samples("broken", "fields/n")).invocable(
    "editor",
    `const edit = () => apply({ id: "n/unclosed-list", body: { text: "New." } });
    report([(await edit()).error, (await edit()).error]);`,
  );
  const { run } = w.json("run", "editor", "--field", "n");
  const [first, second] = w.reportOf("editor");
  expect(JSON.stringify(first)).toMatch(/fields\/n\/unclosed-list.md(:|","line":)3/);
  expect(second).toEqual(first);
  expect(w.git("diff", "main", run.branch, "--", "fields/n")).toBe("");
});

test("an invocable's edit of one key changes that line alone", () => {
  const w = workspace(samples("notes", "fields/n")).invocable(
    "editor",
    `const { items } = (await ask("scope", { scopes: ["n"] })).result.chunks;
    for (const { id, body } of items.filter(({ id }) => /bom|empty-front/.test(id)))
      await apply({ id, body: { ...body, title: "Changed" } });`,
  );
  w.json("accept", w.json("run", "editor", "--field", "n").run.id);
  const original = (name: string) => readFileSync(join(FIXTURES, "notes", name), "utf8");
  expect(w.read("fields/n/bom-crlf.md")).toBe(original("bom-crlf.md").replace("Release train", "Changed"));
  expect(w.read("fields/n/empty-front-matter.md")).toBe(
    original("empty-front-matter.md").replace("---\n", "---\ntitle: Changed\n"),
  );
  expect(w.json("show", "n/empty-front-matter").body.role).toBeUndefined();
});

test("taking off a placement removes its line alone", () => {
  const source = "\uFEFF---\r\nbuild: 0123 # why\r\nrelates:\r\n- 'b' # first\r\n- c\r\nv: 1.10\r\n---\r\nText";
  const w = workspace({ "fields/n/a.md": source, "fields/n/b.md": "B.\n", "fields/n/c.md": "C.\n" });
  w.json("place", "a", "c", "--remove");
  expect(w.read("fields/n/a.md")).toBe(source.replace("- c\r\n", ""));
});
