import { expect, test } from "vitest";
import { chunk, MemoryField } from "../testing/fields.ts";
import { conflictsAmong } from "../testing/reader.ts";
import { sentinel } from "./sentinel.ts";
import type { Part } from "./share.ts";

const THINGS = ["Audit logs", "Invoices", "Backups", "Badge records", "Call recordings", "Crash dumps"];
/** The two sides of each conflict lie in different parts. */
const CHUNKS = THINGS.flatMap((thing, at) => [
  chunk(`a${at}`, `${thing} are kept for ${10 + at} days.`),
  chunk(`${at % 2 ? "m" : "z"}${at}`, `${thing} are kept for ${90 + at} days.`),
]);
const PARTS: Part[] = [{ before: "m" }, { from: "m", before: "z" }, { from: "z" }];

async function marked(prepare: (field: MemoryField) => void, part?: Part) {
  const field = new MemoryField(CHUNKS);
  prepare(field);
  await sentinel(field.client, [], part);
  return field.placed("tension").map(({ chunk_id, scope_id }) => [chunk_id, scope_id].sort().join());
}

test.each<[string, (field: MemoryField) => void]>([
  ["no model", () => undefined],
  ["local models", (field) => (field.hasModels = true)],
])("with %s, the parts find each tension of the whole field once", async (_, prepare) => {
  const whole = await marked(prepare);
  const parts = await Promise.all(PARTS.map((part) => marked(prepare, part)));
  expect(whole.length).toBeGreaterThanOrEqual(THINGS.length);
  expect(parts.flat()).toEqual(expect.arrayContaining(whole));
  expect(new Set(parts.flat()).size).toBe(parts.flat().length);
  expect(parts.filter((found) => found.length > 0).length).toBeGreaterThan(1);
});

test("with a completion model, each cluster is read by one part", async () => {
  const pairs = THINGS.map((_, at) => CHUNKS.slice(2 * at, 2 * at + 2).map(({ body }) => body.text));
  const prepare = (field: MemoryField) => {
    field.script = ({ prompt }) => ({ conflicts: conflictsAmong(prompt, pairs) });
  };
  const parts = await Promise.all(PARTS.map((part) => marked(prepare, part)));
  expect(parts.flat()).toHaveLength(THINGS.length);
  expect(parts.flat()).toEqual(await marked(prepare));
});
