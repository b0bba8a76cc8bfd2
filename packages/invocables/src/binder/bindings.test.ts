import { expect, test } from "vitest";
import { type Note, notesOf } from "../notes/note.ts";
import { noteIndex } from "../notes/note-index.ts";
import { chunk, NO_MODELS, notes, record } from "../testing/fields.ts";
import { findBindings } from "./bindings.ts";
import { explain } from "./explanation.ts";

const BACKUP = "Database backups run every night and go to cold storage.";
const RESTORE = "To restore the database, fetch the latest backup from storage.";

test("binds related notes and leaves a stranger out", async () => {
  const bindings = await findBindings(notes(BACKUP, RESTORE, "Lunch is served on the roof."), NO_MODELS);
  expect(bindings.map(({ a, b }) => [a.text, b.text])).toEqual([[BACKUP, RESTORE]]);
});

function explained(...texts: string[]): ReturnType<typeof explain> {
  const [a, b] = notes(...texts) as [Note, Note];
  return explain(a, b, noteIndex(1).update([a, b]));
}

test("the why names the subject as a phrase, and the quotes are the decisions", () => {
  const { why, quotes } = explained(
    record(
      "Delivery vans",
      "We will lease our delivery vans.",
      "We feel that we could buy the delivery vans outright.",
    ),
    record("Fuel", "All delivery vans will be electric.", "We feel that we could buy diesel outright."),
  );
  expect(why).toMatch(/^Two notes on delivery vans do not lead to each other: “We will lease.*“All delivery vans/);
  expect(quotes).toEqual(["We will lease our delivery vans.", "All delivery vans will be electric."]);
});

test("a quote mentions the subject that the why names", () => {
  const tapes =
    "Tapes must be kept for 35 days. They are boxed. The lid is taped. A box goes out when the courier calls.";
  const { why, quotes } = explained(tapes, "The courier must be paid. Receipts are filed.");
  expect([why, ...quotes]).toEqual(Array(3).fill(expect.stringContaining("courier")));
});

test("an option that was turned down is not quoted", () => {
  const weighed = "The first option is to rent delivery vans by the day. We have decided to own the delivery vans.";
  expect(explained(record("Fleet", weighed), "Rent delivery vans by the day.").quotes[0]).toMatch(/^We have decided/);
});

test("long notes that share only a turn of phrase are not bound", async () => {
  const padded = (animal: string): string =>
    [
      "Careful planning matters.",
      "Broad agreement helps.",
      "Honest feedback counts.",
      "Steady progress wins.",
      animal,
    ].join(" ");
  expect(await findBindings(notes(padded("Otters swim."), padded("Eagles soar.")), NO_MODELS)).toEqual([]);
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
