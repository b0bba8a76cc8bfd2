import { expect, it } from "vitest";
import { workspace } from "./support/sandbox.ts";

it("gives the same chunks whole, in pages and from the shell", () => {
  const notes = Array.from({ length: 620 }, (_, n) => [
    `fields/notes/n${n}.md`,
    `Note ${n}\u2028“über” \\ "head":"ab"\n`,
  ]);
  const repo = workspace(Object.fromEntries(notes)).invocable(
    "reader",
    `const items = async (page) => (await ask("scope", { scopes: ["notes"], ...page })).result.chunks.items;
    const pages = [];
    for (let offset = 0; offset <= 700; offset += 100) pages.push(...(await items({ offset, limit: 100 })));
    report({ whole: await items(), pages, found: (await ask("search", { query: "uber", limit: 999 })).result });`,
  );
  repo.json("run", "reader", "--field", "notes");
  const { whole, pages, found } = repo.reportOf("reader");
  expect(whole).toEqual(repo.json("scope", "notes", "--limit", "999").chunks.items);
  expect(pages).toEqual(whole);
  expect([whole.length, found.length]).toEqual([620, 620]);
});

it("never repeats an answer that a write has outdated", () => {
  const repo = workspace({
    "fields/notes/a.md": "Red.\n",
    "fields/notes/b.md": "See [[later]].\n",
    "fields/notes/group.md": "A group.\n",
  }).invocable(
    "writer",
    `const seen = [];
    const look = async () => {
      const [all, group] = [await ask("scope", { scopes: ["notes"] }), await ask("scope", { scopes: ["notes", "notes/group"] })];
      const [a, b] = all.result.chunks.items;
      const red = (await ask("search", { query: "red" })).result.length;
      seen.push([a.body.text, a.placements.length, b.placements.length, group.result.chunks.in_scope, red, all.result.chunks.total]);
    };
    await look();
    for (const chunk of [
      { id: "notes/a", placements: [{ scope_id: "notes/group", type: "instance" }] },
      { id: "notes/a", body: { text: "Green." } },
      { id: "notes/later", name: "later", body: { text: "Red." }, placements: [{ scope_id: "notes", type: "instance" }] },
      { id: "notes/a", placements: [{ scope_id: "notes/group", type: "instance", removed: true }] },
    ]) {
      await apply(chunk);
      await look();
    }
    report(seen);`,
  );
  repo.json("run", "writer", "--field", "notes");
  expect(repo.reportOf("writer")).toEqual([
    ["Red.", 1, 1, 0, 1, 5],
    ["Red.", 2, 1, 1, 1, 5],
    ["Green.", 2, 1, 1, 0, 5],
    ["Green.", 2, 2, 1, 1, 6],
    ["Green.", 1, 2, 0, 1, 6],
  ]);
});
