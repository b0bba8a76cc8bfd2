import { deepStrictEqual } from "node:assert";
import { type Field, FieldworkError, fullView, intersect, Transition } from "@fieldwork/core";
import { search } from "@fieldwork/store/index/search";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { planMove } from "@fieldwork/store/plan/move";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FieldModel } from "../support/field-model.ts";
import { liveStore } from "../support/live-store.ts";
import { cases } from "../support/properties.ts";
import { adopt, workspace } from "../support/sandbox.ts";
import { WORDS } from "../support/tiny-world.ts";

/** Each holds a note that stays, so that it is always a scope. Every folder has notes with the same few names. */
const FOLDERS = ["a", "b", "a/c"];
const word = fc.constantFrom(...WORDS);
const type = fc.constantFrom("instance", "relates");
const step = fc.record({
  op: fc.constantFrom(
    ...["add", "add", "add", "generate", "generate", "edit", "edit", "place", "place", "place", "place"],
    ...["unplace", "unplace", "remove", "move", "move", "commit", "reopen"],
  ),
  /** Which of the chunks that exist by then. */
  picks: fc.tuple(fc.nat(99), fc.nat(99), fc.nat(99)),
  folder: fc.constantFrom(...FOLDERS),
  name: fc.constantFrom("x", "y", "z"),
  body: fc.record(
    { text: fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(" ")), owner: word },
    { requiredKeys: ["text"], noNullPrototype: true },
  ),
  type,
  deep: fc.boolean(),
});

const pick = <T>(items: T[], at: number): T => items[at % items.length];

function expectAgreement(field: Field, model: FieldModel, { picks, deep, body }): void {
  const view = fullView(field, "");
  const ids = model.scope([], [], false);
  const [first, second, third] = picks.map((at) => pick(ids, at));
  const queries = [[[], []], [[first, second], []], [[first], [third]], ...ids.map((id) => [[id], []])];
  for (const [scopes, not] of queries) {
    const { chunks, connected } = intersect(view, { scopes, not, deep });
    const wanted = model.scope(scopes, not, deep);
    deepStrictEqual(
      {
        total: chunks.total,
        in_scope: chunks.in_scope,
        items: chunks.items.map(({ id, body, placements }) => [
          id,
          body,
          placements.map((p) => `${p.type} ${p.scope_id}`).sort(),
        ]),
        connected: Object.fromEntries(connected.map(({ id, shared }) => [id, shared])),
      },
      {
        total: ids.length,
        in_scope: wanted.length,
        items: wanted.map((id) => [id, model.chunks.get(id).body, model.placementsOf(id)]),
        connected: model.connected(wanted, scopes),
      },
    );
  }
  for (const query of [...WORDS, body.text])
    expect(search(view, query, 999).sort()).toEqual(model.search(query.split(" ")));
}

/** The same operation as a plan for the store and as a change of the model, or nothing where it does not apply. */
function operation(source, model: FieldModel, { op, picks, folder, name, body, type }, serial: number) {
  const ids = model.scope([], [], false);
  const [id, scope] = picks.map((at) => pick(ids, at));
  const [fresh, declare] = [`${folder}/${name}`, (chunk) => () => planDeclaration(source, [chunk]).draft];
  const placements = [{ scope_id: scope, type }];
  if (op === "add" && !ids.includes(fresh)) {
    const plan = declare({ path: `fields/${fresh}.md`, body, placements });
    return [plan, () => model.create(fresh, body, folder) && model.place(fresh, scope, type)];
  }
  if (op === "generate") {
    const made = `${folder}/g${serial}`;
    return [declare({ id: made, body, placements }), () => model.create(made, body) && model.place(made, scope, type)];
  }
  if (op === "edit") return [declare({ id, body }), () => model.edit(id, body)];
  if (op === "place" && id !== scope) return [declare({ id, placements }), () => model.place(id, scope, type)];
  if (op === "unplace" && model.placementsOf(id).length > 0) {
    const [type, scope_id] = pick(model.placementsOf(id), picks[1]).split(" ");
    return [declare({ id, placements: [{ scope_id, type, removed: true }] }), () => model.unplace(id, scope_id, type)];
  }
  if (op === "remove" && !id.endsWith("/stays")) return [declare({ id, removed: true }), () => model.remove(id)];
  if (op === "move" && /\/[xyz]$/.test(id) && !ids.includes(fresh)) {
    const moves = new Map([[`fields/${id}.md`, `fields/${fresh}.md`]]);
    return [() => planMove(source, moves, (path) => moves.get(path) ?? path, []), () => model.move(id, fresh, folder)];
  }
}

it("agrees with a model in memory after every operation, in the working tree and at every commit", async () => {
  const sandbox = adopt(workspace(Object.fromEntries(FOLDERS.map((folder) => [`fields/${folder}/stays.md`, "red\n"]))));
  const base = sandbox.git("rev-parse", "HEAD");
  const outcomes = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 60, size: "max" }), async (steps) => {
      sandbox.git("clean", "-qfd");
      sandbox.git("reset", "-q", "--hard", base);
      const model = new FieldModel();
      for (const folder of FOLDERS) {
        model.create(folder, {}, folder === "a/c" ? "a" : undefined);
        model.create(`${folder}/stays`, { text: "red" }, folder);
      }
      const history = new Map([[base, model.copy()]]);
      let live = await liveStore(sandbox.dir);
      try {
        for (const [serial, step] of steps.entries()) {
          if (step.op === "commit") history.set(sandbox.commit().git("rev-parse", "HEAD"), model.copy());
          if (step.op === "commit" || step.op === "reopen") {
            live.store.close();
            live = await liveStore(sandbox.dir);
            expectAgreement(live.opened.field, model, step);
          }
          const [plan, change] = operation(live.source, model, step, serial) ?? [];
          if (!plan) continue;
          const allowed = change();
          outcomes.add(`${step.op} ${allowed}`);
          if (allowed) {
            const draft = plan();
            const transition = new Transition(live.source.field, draft.entries);
            expect(transition.newErrors()).toEqual([]);
            live.write(draft, transition);
          } else expect(plan).toThrow(FieldworkError);
          expectAgreement(live.source.field, model, step);
        }
        for (const [commit, then] of history) expectAgreement((await live.store.at(commit)).field, then, steps[0]);
      } finally {
        live.store.close();
      }
    }),
    cases(8),
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(["move true", "remove true", "remove false", "unplace false"]));
});
