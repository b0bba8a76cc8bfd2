import { expect, test } from "vitest";
import { Access, authorise } from "./boundary.ts";
import { Field } from "./field.ts";
import { Overlay } from "./overlay.ts";
import { NO_RECORDS } from "./record.ts";
import { fullView, placedOnAll } from "./scope.ts";
import { idsOf, isEmpty, Transition } from "./transition.ts";

/** The file of a chunk that is an instance of these scopes. */
function chunk(id: string, scopes: string[] = [], body = {}, spec = undefined) {
  const placements = scopes.map((scope) => ({ scope, type: "instance", via: "reference", line: 1, column: 1 }));
  return [`${id}.md`, { record: { path: `${id}.md`, chunk: { id, location: id, spec }, placements }, body }];
}

const field = new Field(
  new Overlay(
    NO_RECORDS,
    new Map([
      chunk("ops"),
      chunk("hr"),
      chunk("ticket", [], {}, { required: ["owner"] }),
      chunk("backups", ["ops"], { text: "Nightly." }),
      chunk("outage", ["ops", "ticket"], { owner: "dana" }),
      chunk("pay", ["hr"]),
    ]),
  ),
);
const write = (...files) => new Transition(field, new Map(files));
const access = (read: string[], write: string[]) =>
  new Access(field, { own: new Set(), types: new Set(), read: [read], write: [write] });

test("a query gives the chunks on all of its scopes, less those that it leaves out", () => {
  const view = fullView(field, "");
  expect(placedOnAll(view, { scopes: ["ops", "ticket"] })).toEqual(["outage"]);
  expect(placedOnAll(view, { scopes: ["ops"], not: ["ticket"] })).toEqual(["backups"]);
});

test("a write's difference is what changes in meaning", () => {
  expect(isEmpty(write(chunk("backups", ["ops"], { text: "Nightly." })).difference)).toBe(true);
  expect(idsOf(write(chunk("backups", ["ops"], { text: "Weekly." })).difference)).toEqual(["backups"]);
});

test("the resulting state must keep its specs and its references", () => {
  expect(write(chunk("flood", ["ticket"], { owner: "kim" })).newErrors()).toEqual([]);
  expect(write(chunk("flood", ["ticket"])).newErrors()).toMatchObject([
    { message: expect.stringContaining('"owner"') },
  ]);
  expect(write(["hr.md", null]).newErrors()).toMatchObject([{ file: "pay.md" }]);
});

test("a boundary hides what lies outside it", () => {
  expect(["backups", "pay"].map(access(["ops"], []).canRead)).toEqual([true, false]);
});

test.each([
  ["an edit of what it may only read", chunk("pay", ["hr"], { text: "More." })],
  ["a new chunk there", chunk("hr/bonus", ["hr"])],
  ["a move into its own scope", chunk("pay", ["ops"])],
  ["a removal", ["pay.md", null]],
])("a boundary refuses %s", (_, file) => {
  const writer = access(["ops", "hr"], ["ops"]);
  expect(() => authorise(write(chunk("ops/logs", ["ops"])), writer)).not.toThrow();
  expect(() => authorise(write(file), writer)).toThrow(expect.objectContaining({ code: "BOUNDARY_VIOLATION" }));
});
