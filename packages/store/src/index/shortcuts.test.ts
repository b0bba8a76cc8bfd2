import { Access, descendants, Field, fullView, Overlay, placedOnAll, Transition, Walk } from "@fieldwork/core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { change, start } from "../../../../test/support/tiny-world.ts";
import { parseFile } from "../format/parse.ts";
import { Layout } from "../layout.ts";
import { RecordIndex } from "./record-index.ts";

const layout = new Layout({});
const entries = (files: [string, string | null][]) =>
  new Map(files.map(([path, text]) => [path, text === null ? null : parseFile(layout, path, text)]));
const SCOPES = ["a", "b", "a/x", "a/y", "b/z", "fixed"];
const PAIRS = SCOPES.flatMap((one, at) => SCOPES.slice(at).map((other) => [one, other]));

/** Two files with one content key are one chunk, which has the placements of both. */
const copy = fc
  .tuple(fc.nat(2), fc.constantFrom(...SCOPES), fc.constantFrom("instance", "relates"))
  .map(([name, scope, type]): [string, string][] => [
    [`fields/b/_g/${name}.md`, `---\n{id: b/found, content_key: k, ${type}: ${scope}}\n---\n`],
  ]);

async function indexOf(files: [string, string | null][]) {
  const index = RecordIndex.open(":memory:");
  await index.update(async () => {
    const { changed, size } = new Overlay(index, entries(files));
    index.write(changed, { configText: "", config: { mounts: {} }, size });
  });
  return index;
}

const idsIn = (field: Field) => [...new Set(field.records.all().flatMap(({ chunk }) => chunk?.id ?? []))].sort();
const accessTo = (field: Field, [one, other]: string[], hidden?: string) =>
  new Access(field, {
    own: new Set(),
    types: new Set(),
    read: [[one, "b/z"], [other]],
    write: [],
    hides: hidden === undefined ? undefined : (reached) => reached.has(hidden),
  });

it("finds and counts by keys, after any writes, what a fresh look at every file does", async () => {
  const steps = fc.array(fc.oneof(change, copy), { minLength: 2, maxLength: 5 });
  let [found, counted] = [0, 0];
  await fc.assert(
    fc.asyncProperty(start, steps, async (files, changes) => {
      const index = await indexOf([...files, ...changes[0]]);
      const walk = new Walk(index);
      for (const step of changes.slice(1).map(entries)) {
        const [field, fresh] = [walk.field, new Field(walk.field.records)];
        const whole = idsIn(fresh).filter((id) => fresh.isWhole(id));
        const around = (state: Field) => SCOPES.map((id) => [state.chunk(id), state.placementsOn(id)]);
        expect(around(field)).toEqual(around(fresh));
        for (const scope of SCOPES) {
          const below = idsIn(fresh).filter((id) => id !== scope && fresh.lineage(id).has(scope));
          expect([...descendants(field, scope)].sort()).toEqual(below);
        }
        for (const scopes of PAIRS) {
          const isOn = (id: string) => (scope) => fresh.placementsOf(id).some(({ scope_id }) => scope_id === scope);
          const members = whole.filter((id) => scopes.every(isOn(id)));
          expect(placedOnAll(fullView(field, ""), { scopes }).sort()).toEqual(members);
          found += members.length;
          for (const hidden of [undefined, "a/y"]) {
            const readable = whole.filter(accessTo(fresh, scopes, hidden).canRead).length;
            expect(accessTo(field, scopes, hidden).countReadable()).toBe(readable);
            counted += readable;
          }
        }
        walk.follow(new Transition(field, step), step);
      }
      index.close();
    }),
    cases(200),
  );
  expect(Math.min(found, counted)).toBeGreaterThan(1000);
});

it.each(["\\ud800", "a\\0b"])("counts the members of a type called %s", async (name) => {
  const index = await indexOf([
    ["fields/a/type.md", `---\nname: "${name}"\n---\n`],
    ["fields/b/member.md", `---\ninstance: ["${name}"]\n---\n`],
  ]);
  expect(accessTo(new Field(index), ["a", "a"]).countReadable()).toBe(3);
});
