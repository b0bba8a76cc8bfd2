import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agree } from "../scripts/bench/agreement.ts";
import { Corpus } from "../scripts/bench/corpus/notes.ts";
import { fieldworkCommands } from "../scripts/bench/fieldwork.ts";

test("every query of the benchmark returns 100 notes, at every size", () => {
  for (const size of [1000, 10_000, 100_000]) {
    const corpus = new Corpus(size, "nested");
    for (const round of [0, 7, 9999]) {
      const { word, expected } = corpus.search(round);
      const notes = expected.map((name) => corpus.note(Number(name.slice(1))));
      expect(notes.filter(({ text }) => text.includes(word))).toHaveLength(100);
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
  const cwd = mkdtempSync(join(tmpdir(), "fieldwork-bench-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const corpus = new Corpus(200, "flat");
  const [asked, other] = [corpus.search(0), corpus.search(1)];
  corpus.search = () => ({ word: asked.word, expected: other.expected });
  await expect(fieldworkCommands({ corpus, cwd, cache: cwd })).rejects.toThrow(
    "Fieldwork gave 100 notes where 100 match.",
  );
});
