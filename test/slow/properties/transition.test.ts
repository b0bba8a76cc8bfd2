import { Field, holdersOf, lastPosition, NO_RECORDS, Overlay, Transition, validate, Walk } from "@fieldwork/core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { cases } from "../../support/properties.ts";
import { change, entries, reference, start } from "../../support/tiny-world.ts";

it("finds from a change alone the errors that a check of everything finds", () => {
  const errors = (problems) =>
    problems.filter(({ severity }) => severity === "error").map(({ file, message }) => `${file} ${message}`);
  let refused = 0;
  fc.assert(
    fc.property(start, change, (files, changes) => {
      const before = new Field(new Overlay(NO_RECORDS, entries(files)));
      const transition = new Transition(before, entries(changes));
      const known = new Set(errors(validate(before)));
      const all = errors(validate(transition.after)).filter((error) => !known.has(error));
      const found = errors(transition.newProblems());
      expect(all).toEqual(expect.arrayContaining(found));
      // A clash has two sides, of which the change need name only one, and a clash that was there may change sides.
      const isClash = (error: string) => /both|same value/.test(error);
      // Where one file goes and another comes, an error that concerned the first may have moved.
      const onlyIn = (a: Field, b: Field) =>
        changes.flatMap(([path]) => (b.records.get(path) ? [] : (a.records.get(path) ?? [])));
      const [[gone], [come]] = [onlyIn(before, transition.after), onlyIn(transition.after, before)];
      const concerning = (field: Field, { path, chunk }) =>
        validate(field).filter(
          ({ file, about }) => file === path || about?.includes(chunk?.id) || about?.includes(chunk?.parent),
        );
      const codes = gone && come ? concerning(before, gone).map(({ code }) => code) : [];
      const moved = come ? errors(concerning(transition.after, come).filter(({ code }) => codes.includes(code))) : [];
      expect(found).toEqual(expect.arrayContaining(all.filter((error) => !isClash(error) && !moved.includes(error))));
      if (![...known].some(isClash)) expect(found.some(isClash)).toBe(all.some(isClash));
      refused += Math.sign(found.length);
    }),
    cases(3000),
  );
  expect(refused).toBeGreaterThan(500);
});

it("knows the same of a scope's values and positions after many writes as from a fresh look", () => {
  const append = fc
    .tuple(fc.nat(3), reference, fc.nat(9), fc.nat(2))
    .map(([name, scope, seq, k]): [string, string][] => [
      [`fields/a/_g/${name}.md`, `---\n${JSON.stringify({ instance: { scope, seq }, k })}\n---\n`],
    ]);
  const answers = (field: Field) =>
    ["a", "b", "a/x", "fixed"].map((scope) => [
      lastPosition(field, scope),
      ...["1", "2"].map((value) => holdersOf(field, scope, "k", value)),
    ]);
  fc.assert(
    fc.property(start, fc.array(fc.oneof(change, append), { minLength: 3, maxLength: 6 }), (files, steps) => {
      const walk = new Walk(new Overlay(NO_RECORDS, entries(files)));
      answers(walk.field);
      for (const changes of steps.map(entries)) {
        const transition = new Transition(walk.field, changes);
        transition.newProblems();
        const fresh = answers(new Field(transition.after.records));
        expect(answers(transition.after)).toEqual(fresh);
        walk.follow(transition, changes);
        expect(answers(walk.field)).toEqual(fresh);
      }
    }),
    cases(1000),
  );
});
