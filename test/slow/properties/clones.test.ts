import { deepStrictEqual } from "node:assert";
import { Field, fullView, intersect, NO_RECORDS, Overlay, validate } from "@fieldwork/core";
import { accept } from "@fieldwork/review/accept";
import { reject } from "@fieldwork/review/reject";
import { perform } from "@fieldwork/runtime/execute";
import { sync } from "@fieldwork/sharing/sync";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import fc from "fast-check";
import { expect, it } from "vitest";
import { runWith } from "../../support/live-store.ts";
import { cases, slowCases } from "../../support/properties.ts";
import { adopt, note, relation } from "../../support/sandbox.ts";
import { branches, team } from "../../support/team.ts";
import { entries, layout } from "../../support/tiny-world.ts";

const NOTES = {
  "fields/ops/a.md": "One.\n",
  "fields/ops/b.md": "Two.\n",
  "fields/ops/c.md": "Three.\n",
  "fields/ops/steps.md": "---\nspec: {ordered: true}\n---\n",
};
const text = fc.constantFrom("Why?", "Since when?", "Who says?");
const ends = fc.shuffledSubarray(["ops/a", "ops/b", "ops/c"], { minLength: 2, maxLength: 2 });

/** What agents write. There is so little to choose from that clones often find the same, in other words. */
const finding = fc.oneof(
  fc.tuple(text, fc.constantFrom("ops", "ops/steps")).map(([text, scope]) => note(text, scope)),
  fc
    .tuple(text, fc.constantFrom("k", "l"), fc.constantFrom("ops", "ops/steps"))
    .map(([text, key, scope]) => ({ ...note(text, scope), key })),
  fc
    .tuple(ends, fc.constantFrom("tension", "binding", "cites"), text)
    .map(([[a, b], kind, why]) => relation(a, b, kind, { why })),
  ends.map(([id]) => ({ id, placements: [{ scope_id: "ops/steps", type: "instance" }] })),
);
const findings = fc.array(finding, { minLength: 1, maxLength: 5 });
const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
const three = <T>(arbitrary: fc.Arbitrary<T>) => fc.tuple(arbitrary, arbitrary, arbitrary);

const answers = (field: Field) => ({
  errors: validate(field).filter(({ severity }) => severity === "error"),
  scopes: [[], ["ops/steps"], ["ops/a"]].map((scopes) => intersect(fullView(field, ""), { scopes })),
});

it("gives one valid field with everybody's findings, in whatever order their files arrive", () => {
  const base = new Overlay(NO_RECORDS, entries(Object.entries(NOTES)));
  fc.assert(
    fc.property(three(findings), order, (work, order) => {
      const clones = work.map((chunks) => {
        const files = new Map<string, string | null>();
        const field = () => new Field(new Overlay(base, entries(files)));
        for (const chunk of chunks) {
          const source = { field: field(), layout, read: (path) => files.get(path) ?? NOTES[path] };
          for (const [path, content] of planDeclaration(source, [chunk]).draft.files) files.set(path, content);
        }
        return { files, field: field() };
      });
      const paths = clones.flatMap(({ files }) => [...files.keys()]);
      expect(new Set(paths).size, "Git would see a conflict").toBe(paths.length);

      const merged = (order: number[]) =>
        new Field(order.reduce((records, at) => new Overlay(records, entries(clones[at].files)), base));
      const field = merged(order);
      deepStrictEqual(answers(field), answers(merged([0, 1, 2])));
      expect(answers(field).errors).toEqual([]);
      for (const { id, placements } of clones.flatMap((clone) => answers(clone.field).scopes[0].chunks.items))
        for (const { scope_id, type, kind } of placements)
          expect(
            field.placementsOf(id).some((p) => p.scope_id === scope_id && p.type === type && p.kind === kind),
          ).toBe(true);
    }),
    cases(50),
  );
});

/** Makes a run of these findings, and judges it. */
async function work(dir: string, chunks: object[], accepts: boolean): Promise<void> {
  const { id } = await runWith(dir, async (dispatch) => {
    for (const chunk of chunks) await perform(dispatch, "apply", { declaration: { chunks: [chunk] } });
  });
  await inWorkspace(dir, (workspace) =>
    accepts ? accept(workspace, id, { attended: true }) : reject(workspace, id, "No."),
  );
}

it("brings three clones to the same files, branches and ledger, whoever merges and syncs first", async () => {
  const clone = fc.record({ chunks: findings, accepts: fc.constantFrom(true, true, false), merges: order });
  await fc.assert(
    fc.asyncProperty(three(clone), order, order, async (plans, ...rounds) => {
      const { remote, ann } = team();
      adopt(ann).commit(NOTES).git("push", "-q");
      const clones = [ann, remote.clone(), remote.clone()];
      for (const [at, { chunks, accepts }] of plans.entries()) {
        await work(clones[at].dir, chunks, accepts);
        clones[at].git("push", "-q", "origin", `main:clone-${at}`);
      }
      for (const at of rounds.flat()) await inWorkspace(clones[at].dir, (workspace) => sync(workspace, "origin", {}));
      for (const [at, { merges }] of plans.entries()) {
        clones[at].git("fetch", "-q");
        for (const other of merges) clones[at].git("merge", "-q", "--no-edit", `origin/clone-${other}`);
      }

      const states = [];
      for (const clone of clones) {
        const field = await inWorkspace(clone.dir, async ({ store }) => answers((await store.working()).field));
        states.push({ tree: clone.git("rev-parse", "HEAD^{tree}"), branches: branches(clone), field });
      }
      for (const state of states) expect(state).toEqual({ ...states[0], branches: branches(remote) });
      expect(states[0].field.errors).toEqual([]);
      expect(states[0].branches.match(/fieldwork\/run\//g)).toHaveLength(3);
      expect(remote.git("ls-tree", "-r", "--name-only", "fieldwork/ledger").match(/verdicts\//g)).toHaveLength(3);
    }),
    slowCases(1),
  );
});
