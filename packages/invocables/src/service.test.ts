import { FieldworkError } from "@fieldwork/client";
import { expect, test } from "vitest";
import { binder } from "./binder/binder.ts";
import { questioner } from "./questioner/questioner.ts";
import { sentinel } from "./sentinel/sentinel.ts";
import { chunk, FIELD, MemoryField } from "./testing/fields.ts";

const TRIAD = [
  ["binding", binder],
  ["question", questioner],
  ["tension", sentinel],
] as const;
const LONG = "Audit logs are kept for 90 days.\n\nWe chose tape for the archive.";
const CHUNKS = [
  chunk("short", "Audit logs are kept for 30 days."),
  chunk("long", LONG),
  chunk("lunch", "Lunch is served on the roof."),
];

test.each(TRIAD)("a %s that an edit withdrew is proposed again if it still holds", async (kind, archetype) => {
  const field = new MemoryField(CHUNKS);
  field.meanwhile = [
    () => field.edit("long", "Audit logs are kept for 60 days."),
    () => field.edit("long", LONG),
    () => field.edit("long", LONG),
    () => field.edit("lunch"),
  ];
  await archetype(field.client);
  const fresh = new MemoryField(CHUNKS.slice(0, 2));
  await archetype(fresh.client);
  const found = (each: MemoryField): string[] =>
    each
      .placed(kind)
      .map(({ why = "" }) => why)
      .sort();
  expect(found(field)).toEqual(found(fresh));
  expect(found(field)).not.toEqual([]);
});

test.each(TRIAD)("a wake-up for a %s asks only about what changed", async (_, archetype) => {
  const field = new MemoryField(CHUNKS);
  field.hasModels = true;
  const relate = (): unknown =>
    field.chunks.at(-1)?.placements.push({ chunk_id: "lunch", scope_id: "long", type: "relates", kind: "answer" });
  const asked: string[][] = [];
  field.meanwhile = [() => field.edit("lunch", "Lunch is served in the garden."), relate, () => undefined].map(
    (step) => () => [asked.push(field.requests.splice(0)), step()],
  );
  await archetype(field.client);
  expect(asked[1]?.filter((request) => !/lunch/i.test(request) || /Audit/.test(request))).toEqual([]);
  expect(asked[2]).toEqual(["scope lunch"]);
});

test.each(TRIAD)("a rejected %s is not sent again at every wake-up", async (_, archetype) => {
  const [first, field] = [new MemoryField(CHUNKS), new MemoryField(CHUNKS)];
  await archetype(first.client);
  for (const finding of first.written) field.rejected.add(finding);
  field.meanwhile = [() => field.edit("lunch", "Lunch is at noon.")];
  await archetype(field.client);
  expect(field.requests.filter((request) => request.startsWith("apply"))).toHaveLength(first.written.length);
});

test.each(TRIAD)("a note that vanishes under a %s does not end the service", async (kind, archetype) => {
  const field = new MemoryField(CHUNKS);
  field.beforeApply = () => field.edit("long");
  await archetype(field.client);
  expect(field.placed(kind).filter(({ chunk_id, scope_id }) => [chunk_id, scope_id].includes("long"))).toEqual([]);
});

test("a refusal of a finding whose notes still stand is not swallowed", async () => {
  const field = new MemoryField(CHUNKS);
  field.beforeApply = () => {
    throw new FieldworkError("VALIDATION_ERROR", "Not here.");
  };
  await expect(sentinel(field.client)).rejects.toThrow("Not here.");
});

test("a finding that a policy forbids is left out, and the others are written", async () => {
  const field = new MemoryField([
    ...CHUNKS,
    chunk("x", "Invoices are due in 9 days."),
    chunk("y", "Invoices are due in 5 days."),
  ]);
  field.beforeApply = () => {
    field.beforeApply = undefined;
    throw new FieldworkError("POLICY_VIOLATION", "Not here.");
  };
  await sentinel(field.client);
  expect(field.written).toHaveLength(1);
});

test("a folder brings its notes when it joins the field, and takes them when it leaves", async () => {
  const inside = chunk("inside", "Invoices are due in 14 days.");
  inside.placements = [{ chunk_id: "inside", scope_id: "folder", type: "instance" }];
  const field = new MemoryField([
    { ...chunk("folder", ""), placements: [] },
    inside,
    chunk("a", "Invoices are due in 30 days."),
  ]);
  const [folder] = field.chunks;
  field.meanwhile = [
    () => folder?.placements.push({ chunk_id: "folder", scope_id: FIELD, type: "instance" }),
    () => [folder?.placements.pop(), field.edit("a", "Invoices are due in 45 days.")],
  ];
  await sentinel(field.client);
  expect([field.written.length, field.placed("tension")]).toEqual([1, []]);
});
