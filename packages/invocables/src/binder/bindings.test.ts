import { expect, test } from "vitest";
import { notesOf } from "../notes/note.ts";
import { chunk, NO_MODELS, notes } from "../testing/fields.ts";
import { findBindings } from "./bindings.ts";

const BACKUP = "Database backups run every night and go to cold storage.";
const RESTORE = "To restore the database, fetch the latest backup from storage.";

test("binds related notes, quotes both and leaves a stranger out", async () => {
  const bindings = await findBindings(notes(BACKUP, RESTORE, "Lunch is served on the roof."), NO_MODELS);
  expect(bindings.map(({ quotes }) => quotes)).toEqual([[BACKUP, RESTORE]]);
  expect(bindings[0]?.why).toMatch(/“Database backups.*“To restore/);
});

test("skips a pair that is linked either way", async () => {
  expect(await findBindings(notesOf([chunk("a", BACKUP, ["b"]), chunk("b", RESTORE)]), NO_MODELS)).toEqual([]);
  expect(await findBindings(notesOf([chunk("a", BACKUP), chunk("b", RESTORE, ["a"])]), NO_MODELS)).toEqual([]);
});

test("binds by meaning alone, but not in a script that the model cannot read", async () => {
  const models = { ...NO_MODELS, embed: async (texts: string[]) => texts.map(() => Float32Array.of(1)) };
  expect(await findBindings(notes("Cars need fuel.", "Vehicles burn petrol."), models)).toHaveLength(1);
  expect(await findBindings(notes("Машинам нужно топливо.", "Обед подают на крыше."), models)).toEqual([]);
});

test("no note gets more than three bindings", async () => {
  const bindings = await findBindings(notes(...Array<string>(30).fill(BACKUP)), NO_MODELS);
  expect(bindings.filter(({ a }) => a.id === "n0")).toHaveLength(3);
  expect(bindings.length).toBeLessThanOrEqual(17);
});
