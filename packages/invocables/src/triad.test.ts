import { expect, test } from "vitest";
import { binder } from "./binder/binder.ts";
import { questioner } from "./questioner/questioner.ts";
import { sentinel } from "./sentinel/sentinel.ts";
import { chunk, FIELD, MemoryField } from "./testing/fields.ts";

const CHUNKS = [
  chunk("short", "> Audit logs are kept\n> for **30 days**."),
  chunk("long", "Audit logs are kept for 90 days."),
  chunk("queue", "We will use Redis for the job queue."),
  chunk("outage", "We use Redis for the job queue because polling locked the database."),
  chunk("empty", ""),
  ..."ant bee cat dog eel fox gnu hen jay owl pig ram"
    .split(" ")
    .map((name) => chunk(name, `We use the ${name} for the ${name}walk.`)),
];

async function run(field: MemoryField, order = [sentinel, binder, questioner]): Promise<string[]> {
  const before = field.written.length;
  for (const archetype of order) await archetype(field.client);
  return field.written.slice(before).sort();
}

test("a run finds each kind, and quotes the notes verbatim", async () => {
  const field = new MemoryField(CHUNKS);
  await run(field);
  const textOf = (id: string): string | undefined => field.chunks.find((c) => c.id === id)?.body.text;
  for (const kind of ["binding", "tension", "question", "answer"]) {
    expect(field.placed(kind)).not.toEqual([]);
    for (const { chunk_id, scope_id, quotes = [] } of field.placed(kind)) {
      expect(textOf(chunk_id)).toContain(quotes[0]);
      expect(textOf(scope_id)).toContain(quotes[1]);
    }
  }
});

test("after an accepted run another adds nothing, though a cap held findings back", async () => {
  const field = new MemoryField(CHUNKS);
  await run(field);
  expect(field.placed("question")).toHaveLength(8);
  expect(await run(field)).toEqual([]);
});

test("after a rejected run another adds nothing", async () => {
  const field = new MemoryField(CHUNKS);
  for (const finding of await run(new MemoryField(CHUNKS))) {
    // The engine takes a rejected tension for a verdict on its pair's binding too.
    field.rejected.add(finding).add(finding.replace(/^tension/, "binding"));
  }
  expect(await run(field)).toEqual([]);
});

test("the order of siblings and of chunks changes nothing", async () => {
  const late = new MemoryField(CHUNKS.toReversed());
  expect(await run(late, [questioner, sentinel, binder])).toEqual(await run(new MemoryField(CHUNKS)));
});

test("a pair in tension is not bound", async () => {
  const pair = (kinds: string[]): string[] => kinds.filter((finding) => /long.short/.test(finding));
  expect(pair(await run(new MemoryField(CHUNKS), [binder]))).toEqual([expect.stringMatching(/^binding/)]);
  expect(pair(await run(new MemoryField(CHUNKS)))).toEqual([expect.stringMatching(/^tension/)]);
});

test("a note that arrives during a run is read", async () => {
  const field = new MemoryField([chunk("a", "Invoices are due in 30 days.")]);
  field.meanwhile = [() => field.edit("b", "Invoices are due in 14 days.")];
  expect(await run(field, [sentinel])).toHaveLength(1);
});

test("a tension is placed anew only when its quote was edited away", async () => {
  const field = new MemoryField(CHUNKS);
  await run(field);
  const body = field.chunks.find(({ id }) => id === "long")?.body ?? {};
  body.text += " Ask the auditor.";
  expect(await run(field, [sentinel])).toEqual([]);
  body.text = "Audit logs are kept for 60 days.";
  await run(field, [sentinel]);
  expect(field.placed("tension").map(({ quotes }) => quotes?.[0])).toEqual([body.text]);
});

test("two notes can have several tensions", async () => {
  const page = (id: string, days: number, size: number): ReturnType<typeof chunk> =>
    chunk(id, `Access keys expire after ${days} days.\n\nUploads are limited to ${size} MB.`);
  const field = new MemoryField([page("a", 30, 5), page("b", 90, 50)]);
  await run(field, [sentinel]);
  expect(field.placed("tension").map(({ quotes }) => quotes?.[1])).toEqual([
    "Access keys expire after 90 days.",
    "Uploads are limited to 50 MB.",
  ]);
  expect(await run(field, [sentinel])).toEqual([]);
});

test("a chunk that merely relates to the field is no note of it", async () => {
  const outsider = chunk("b", "Invoices are due in 14 days.");
  outsider.placements = [{ chunk_id: "b", scope_id: FIELD, type: "relates" }];
  expect(await run(new MemoryField([chunk("a", "Invoices are due in 30 days."), outsider]))).toEqual([]);
});

test("a raised threshold yields fewer bindings, and is read again at each reading", async () => {
  const twins = "ant bee cat dog eel fox"
    .split(" ")
    .flatMap((name) =>
      ["eats", "sleeps"].map((verb) => chunk(name + verb, `The ${name} ${verb} in the ${name}house.`)),
    );
  const field = new MemoryField(twins);
  field.thresholds.set("binding", 0.55);
  let whileRaised = 0;
  field.meanwhile = [
    () => {
      whileRaised = field.placed("binding").length;
      field.thresholds.clear();
    },
  ];
  await run(field, [binder]);
  expect(whileRaised).toBeGreaterThan(0);
  expect(whileRaised).toBeLessThan(field.placed("binding").length);
});
