import { deepStrictEqual } from "node:assert";
import { Field, NO_RECORDS, Overlay, placementKey } from "@fieldwork/core";
import { transitionBetween } from "@fieldwork/store/compare";
import { shapeDifference } from "@fieldwork/workspace/diff/shape";
import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../support/properties.ts";
import { entries, file, layout, notePath, start } from "../support/tiny-world.ts";

const textWithout = (op: string, changes) =>
  changes.flatMap((change) => (change.op === op ? [] : change.text)).join("");

/** Everything that a state says, read chunk by chunk with no thought of what changed. */
function contentsOf(field: Field) {
  const ids = field.records.all().flatMap(({ chunk }) => chunk?.id ?? []);
  const chunks = ids.flatMap((id) => field.chunk(id) ?? []);
  return {
    chunks: new Map(chunks.map(({ id, spec, body }) => [id, { spec, body }])),
    placements: new Map(ids.flatMap((id) => field.placementsOf(id)).map((each) => [placementKey(each), each])),
  };
}

/** Applies a diff as `--json` prints it. Like `patch`, it fails where the base is not what the diff says it was. */
function patched(base: ReturnType<typeof contentsOf>, diff) {
  const { chunks, placements } = structuredClone(base);
  const moved = (id: string) => diff.chunks.renamed.find(({ from }) => from === id)?.to ?? id;
  for (const { id } of diff.chunks.removed) expect(chunks.delete(id)).toBe(true);
  for (const placement of diff.placements.removed) expect(placements.delete(placementKey(placement))).toBe(true);
  const result = { chunks: new Map([...chunks].map(([id, chunk]) => [moved(id), chunk])), placements: new Map() };
  // What was placed on a chunk that has only a new id follows it.
  for (const placement of placements.values()) {
    const followed = { ...placement, chunk_id: moved(placement.chunk_id), scope_id: moved(placement.scope_id) };
    result.placements.set(placementKey(followed), followed);
  }
  for (const { id, spec, body } of diff.chunks.added) {
    expect(result.chunks.has(id)).toBe(false);
    result.chunks.set(id, { spec, body });
  }
  for (const { id, spec, keys, text } of diff.chunks.changed) {
    const chunk = result.chunks.get(id);
    if (spec) chunk.spec = spec.after;
    for (const { key, before, after } of keys) {
      expect(chunk.body[key]).toEqual(before);
      if (after === undefined) delete chunk.body[key];
      else chunk.body[key] = after;
    }
    if (!text) continue;
    expect(textWithout("add", text)).toBe(chunk.body.text ?? "");
    chunk.body.text = textWithout("remove", text);
    if (chunk.body.text === "") delete chunk.body.text;
  }
  for (const placement of [...diff.placements.added, ...diff.placements.changed.map(({ after }) => after)])
    result.placements.set(placementKey(placement), placement);
  return result;
}

it("gives the target when a diff is applied to its base", () => {
  const edit = fc.oneof(file, fc.record({ move: fc.nat(), to: notePath }));
  const edits = fc.array(edit, { maxLength: 3 });
  let renames = 0;
  fc.assert(
    fc.property(start, edits, edits, (files, ...sides) => {
      const indexed = new Overlay(NO_RECORDS, entries(files));
      const [base, target] = sides.map((side) => {
        const changes = side.flatMap((each) => {
          if (!("move" in each)) return [each];
          const [from, text] = files[each.move % files.length];
          return from.endsWith(".md")
            ? [
                [from, null],
                [each.to, text],
              ]
            : [];
        });
        const records = new Overlay(indexed, entries(changes));
        return { field: new Field(records), records, layout, head: undefined };
      });
      // A file that cannot be read is listed beside a diff, and has no part in it.
      const isBroken = ({ chunk }) => chunk?.origin === "broken";
      fc.pre(![base, target].some(({ records }) => records.all().some(isBroken)));
      const diff = JSON.parse(JSON.stringify(shapeDifference(transitionBetween(base, target).difference)));
      renames += diff.chunks.renamed.length;
      deepStrictEqual(patched(contentsOf(base.field), diff), contentsOf(target.field));
    }),
    cases(300),
  );
  expect(renames).toBeGreaterThan(10);
});

it("holds both texts in a diff by word, the old one apart from rewrapping", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "be", "é", "東", "😀", " ", "  ", "\n", "\r\n", ".", "*"),
    maxLength: 20,
  });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const [was, is] = [before, after].map((text) => ({ id: "a", spec: {}, body: { text }, placements: [] }));
      const none = { added: [], removed: [], changed: [] };
      const diff = shapeDifference({ chunks: { ...none, changed: [{ before: was, after: is }] }, placements: none });
      const changes = diff.chunks.changed[0]?.text;
      fc.pre(changes !== undefined);
      expect(textWithout("remove", changes)).toBe(after);
      expect(textWithout("add", changes).replace(/\s+/g, " ")).toBe(before.replace(/\s+/g, " "));
    }),
    cases(300),
  );
});
