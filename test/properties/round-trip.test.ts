import { perform } from "@fieldwork/runtime/execute";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import fc from "fast-check";
import { expect, it } from "vitest";
import { runWith } from "../support/live-store.ts";
import { slowCases } from "../support/properties.ts";
import { PIECES } from "../support/readers.ts";
import { adopt, workspace } from "../support/sandbox.ts";

const text = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...PIECES, "null", "1e3", "0x1", "~"),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  ),
  maxLength: 6,
});
/** An id, a name or a kind is one line in NFC. */
const word = text.map(
  (text) =>
    text
      .replace(/[\p{Cc}\p{Cs}]/gu, "")
      .trim()
      .normalize() || "a",
);
const key = text.filter((key) => key !== "text" && key !== "__proto__");
const chunk = fc.record({
  name: word,
  body: fc
    .tuple(fc.dictionary(key, fc.oneof(text, fc.array(text, { maxLength: 2 })), { maxKeys: 2 }), text)
    .map(([keys, text]) => ({ ...keys, text })),
  detail: fc.record({
    kind: word,
    why: text,
    quotes: fc.array(text, { maxLength: 2 }),
    score: fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0),
  }),
});

it("gives back a chunk of any text as it was written: in its run, from its branch and from the index", async () => {
  const chunks = fc.uniqueArray(chunk, { selector: ({ name }) => name, minLength: 100, maxLength: 100 });
  await fc.assert(
    fc.asyncProperty(chunks, async (given) => {
      const sandbox = adopt(workspace({ "fields/ops/target.md": "One.\n" }));
      const chunks = given.map(({ name, body, detail }, at) => ({
        id: `ops/${at}-${name.replaceAll("/", "")}-`.normalize(),
        name,
        body,
        placements: [
          { scope_id: "ops", type: "instance" },
          { scope_id: "ops/target", type: "relates", ...detail },
        ],
      }));
      const expectAll = (find) => {
        for (const { placements, ...written } of chunks) {
          const { placements: placed, spec, ...read } = find(written.id);
          expect(read).toEqual(written);
          expect(placed).toEqual(expect.arrayContaining(placements.map((each) => ({ chunk_id: written.id, ...each }))));
        }
      };
      let items = [];
      const { branch } = await runWith(sandbox.dir, async (dispatch) => {
        await perform(dispatch, "apply", { declaration: { chunks } });
        ({ items } = JSON.parse(JSON.stringify(await perform(dispatch, "scope", { scopes: ["ops"] }))).chunks);
      });
      expectAll((id) => items.find((item) => item.id === id));
      const expectAt = (revision: string) =>
        inWorkspace(sandbox.dir, async ({ store }) => {
          const { field } = await store.at(sandbox.git("rev-parse", revision));
          expectAll((id) => field.chunk(id));
        });
      await expectAt(branch);
      sandbox.git("merge", "-q", branch);
      await expectAt("HEAD");
    }),
    slowCases(1),
  );
});
