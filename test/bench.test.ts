import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agree } from "../scripts/bench/agreement.ts";
import { Corpus } from "../scripts/bench/corpus/notes.ts";
import { makeWorkspace } from "../scripts/bench/corpus/workspace.ts";
import { Figures } from "../scripts/bench/figures.ts";
import { ROW } from "../scripts/bench/rows.ts";
import { commands } from "../scripts/bench/sections/commands.ts";
import { targetTable } from "../scripts/bench/targets.ts";

test("every query of the benchmark returns 100 notes, at every size", () => {
  for (const size of [1000, 10_000, 100_000]) {
    const corpus = new Corpus(size, "nested");
    for (const round of [0, 7, 9999]) {
      const [{ area, kind, expected }, search] = [corpus.intersection(round), corpus.search(round)];
      const notes = (names) => names.map((name) => corpus.note(Number(name.slice(1))));
      expect(notes(expected).filter((note) => note.area === area && note.kind === kind)).toHaveLength(100);
      expect(notes(search.expected).filter(({ text }) => text.includes(search.word))).toHaveLength(100);
    }
  }
});

test("an answer agrees only if it holds the same notes, once each", () => {
  agree("A tool", ["notes/team1/topic0/n2", "n1 A title"], ["n1", "n2"]);
  expect(() => agree("A tool", ["n1", "n3"], ["n1", "n2"])).toThrow("Missing: n2. Wrong or repeated: n3.");
  expect(() => agree("A tool", ["n1", "n1"], ["n1", "n2"])).toThrow("Wrong or repeated: n1.");
  expect(() => agree("A tool", ["n1"], ["n1", "n2"])).toThrow("gave 1 notes where 2 match");
  expect(() => agree("A tool", ["n3"], ["n1", "n2"], 1)).toThrow("Wrong or repeated: n3.");
});

test("the benchmark stops at a command that gives the right number of the wrong notes", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "fieldwork-bench-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const [corpus, root] = [new Corpus(100, "flat"), join(scratch, "workspace")];
  await makeWorkspace(corpus, root);
  for (const n of [0, 1]) {
    const file = join(root, corpus.pathOf(n));
    writeFileSync(file, readFileSync(file, "utf8").replace(`area${n}`, `area${1 - n}`));
  }
  await expect(commands({ corpus, root, scratch, report: () => undefined })).rejects.toThrow(
    "Fieldwork gave 10 notes where 10 match. Missing: n0. Wrong or repeated: n1.",
  );
});

test("a target is met, missed or not measured", () => {
  const figures = new Figures();
  const add = (section, size, what, value, unit) =>
    figures.replace(section, { size, layout: "flat" }, [{ section, size, layout: "flat", what, value, unit }]);
  add("git", 10_000, ROW.writes, 20, "a second");
  add("protocol", 10_000, ROW.writes, 800, "a second");
  add("protocol", 100_000, ROW.writes, 400, "a second");
  add("commands", 10_000, ROW.search, 100, "ms");
  add("backlog.md", 10_000, ROW.search, "over 30 s", "ms");
  const table = targetTable(figures);
  expect(table).toContain("| Protocol writes, one at a time | 30 times git | 40.0 (flat) | Met |");
  expect(table).toContain("writes, one at a time | At most 1.5 times | 2.0 (flat) | **Missed** |");
  expect(table).toContain("| `search` | 40 times backlog.md | over 300 (flat) | Met |");
  expect(table).toContain("| `search` | 3 times mulch |  | Not measured |");
});
