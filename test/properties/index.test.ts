import { Field, fullView, intersect, NO_RECORDS, Overlay, validate } from "@fieldwork/core";
import { writeWorkingFiles } from "@fieldwork/git/checkout/files";
import { parseFile } from "@fieldwork/store/format/parse";
import { search } from "@fieldwork/store/index/search";
import { Store } from "@fieldwork/store/store";
import fc from "fast-check";
import { expect, it } from "vitest";
import { liveStore } from "../support/live-store.ts";
import { cases } from "../support/properties.ts";
import { adopt, workspace } from "../support/sandbox.ts";
import { change, REFERENCES, start, WORDS } from "../support/tiny-world.ts";

/** Enough other notes that a word's rarity counts towards a rank. */
const FILLER = Object.fromEntries(
  Array.from({ length: 16 }, (_, n) => [`docs/${n}.md`, `${WORDS[n % 7] ?? ""} ${"grey ".repeat(n)}\n`]),
);
const CONFIGS = ["format: 1\nmounts: {c: docs}\n", "format: 1\nmounts: {z: docs}\n"];
const QUERIES = [...WORDS, "red green", "green x", "grey blue"];

function scopes(field: Field) {
  const view = fullView(field, "");
  const asked = [[], ["a", "b"], ...REFERENCES.map((id) => [id])].filter((ids) => ids.every((id) => field.file(id)));
  return {
    scopes: asked.flatMap((scopes) => [
      intersect(view, { scopes, limit: 12 }),
      intersect(view, { scopes, deep: true, not: field.file("b") ? ["b"] : [], offset: 1, limit: 2 }),
    ]),
    problems: validate(field),
    found: QUERIES.map((query) => search(view, query, 99).sort()),
  };
}
const answers = (field: Field) => ({
  ...scopes(field),
  ranks: QUERIES.flatMap((query) => [2, 99].map((limit) => search(fullView(field, ""), query, limit))),
});

const round = fc.record({
  changes: fc.array(change, { minLength: 1, maxLength: 4 }),
  next: fc.constantFrom("commit", "commit", "commit", "leave", "amend", "go back", "mount"),
});

it("gives the same answers and ranks from an index that was updated as from one that was built anew", async () => {
  const sandbox = adopt(workspace({ ...FILLER, "fieldwork.yaml": CONFIGS[0] }));
  const base = sandbox.git("rev-parse", "HEAD");
  await fc.assert(
    fc.asyncProperty(start, fc.array(round, { minLength: 3, maxLength: 6 }), async (files, rounds) => {
      sandbox.git("clean", "-qfd");
      sandbox.git("reset", "-q", "--hard", base);
      let live = await liveStore(sandbox.dir);
      writeWorkingFiles(live.repository, new Map(files));
      sandbox.commit();
      const reopen = async () => {
        live.store.close();
        live = await liveStore(sandbox.dir);
      };
      await reopen();
      for (const { changes, next } of rounds) {
        for (const files of changes) {
          const entries = files.map(([path, text]) => [path, text && parseFile(live.store.layout, path, text)]);
          // Whatever it remembers of the state before a write must not outlive the write.
          answers(live.source.field);
          live.write({ files: new Map(files), entries: new Map(entries) });
        }
        const walked = answers(live.source.field);
        await reopen();
        expect(walked).toEqual(answers(live.opened.field));
        if (next === "leave") continue;
        if (next === "mount")
          sandbox.write({ "fieldwork.yaml": CONFIGS.find((text) => text !== sandbox.read("fieldwork.yaml")) });
        sandbox.git("add", "-A");
        sandbox.git("commit", "-qm", "Edit", "--allow-empty", ...(next === "amend" ? ["--amend"] : []));
        if (next === "go back") {
          await reopen();
          sandbox.git("reset", "-q", "--hard", "HEAD^");
        }
        await reopen();
      }

      const states = async () => [answers(live.opened.field), answers((await live.store.at(earlier)).field)];
      const earlier = sandbox.git("rev-parse", "HEAD^");
      const updated = await states();
      live.store.close();
      Store.discardIndex(live.repository);
      live = await liveStore(sandbox.dir);
      expect(updated).toEqual(await states());

      const paths = sandbox
        .git("ls-files", "--cached", "--others")
        .split("\n")
        .filter((path) => sandbox.exists(path));
      const entries = paths.map((path) => [path, parseFile(live.store.layout, path, sandbox.read(path))]);
      const unindexed = new Field(new Overlay(NO_RECORDS, new Map(entries.filter(([, entry]) => entry))));
      expect(scopes(live.opened.field)).toEqual(scopes(unindexed));
      live.store.close();
    }),
    cases(4),
  );
});
