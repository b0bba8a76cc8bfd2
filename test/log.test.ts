import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { note, relation, repository, type Sandbox, workspace } from "./support/sandbox.ts";

const NOTES = {
  "fields/notes/alpha.md": "Deploys happen on Tuesdays, after the weekly review.\n",
  "fields/notes/beta.md": "Nobody deploys before lunch.\n",
  "fields/other/gamma.md": "Unrelated.\n",
};

const told = (box: Sandbox, ...args: string[]): string[] =>
  box
    .json("log", ...args)
    .entries.map(({ action, id, placement, from }) => [action, id, placement?.scope_id ?? from].join(" ").trim());

test("a chunk's history says who, when and why, and includes placements since removed", () => {
  const box = workspace(NOTES).withProposer();
  const run = box.propose("notes", relation("notes/beta", "notes/alpha", "tension"));
  box.json("accept", run);
  box.git("rm", "-q", "*.placement.yaml");
  box.commit({}, "Settle it\n\nLunch is early on Tuesdays.");
  box.commit({
    "fields/notes/alpha.md": "---\nowner: dana\n---\nDeploys are daily.\n",
    "fields/other/gamma.md": "X.\n",
  });

  const by = { person: "Tester", email: "tester@example.com" };
  expect(box.json("log", "alpha").entries).toMatchObject([
    { action: "edited", keys: ["owner", "text"], by, commit: box.git("rev-parse", "HEAD") },
    { action: "unplaced", by, why: "Settle it\n\nLunch is early on Tuesdays." },
    {
      action: "placed",
      placement: { kind: "tension" },
      by: { invocable: "proposer", dispatch: `${run}-proposer`, run },
      why: "notes/beta and notes/alpha belong together.",
    },
    { action: "added", id: "notes/alpha", time: expect.stringMatching(/^\d{4}-.*Z$/) },
  ]);
  expect(box.run("log", "alpha").stdout).toContain("linked    fields/notes/beta.md ─conflict→ fields/notes/alpha.md");
  expect(told(box, "alpha", "--at", "HEAD~2")).toHaveLength(2);
  expect(box.json("log", "alpha", "--limit", "1")).toMatchObject({ entries: [{ action: "edited" }], more: true });
  expect(box.json("log", "alpha", "--limit", "4").more).toBe(false);
});

test("a chunk is followed across renames, past a newcomer with its old name", () => {
  const box = workspace({ ...NOTES, "fields/notes/beta.md": "---\nrelates: [alpha]\n---\n" });
  box.json("mv", "notes/alpha", "other/delta");
  box.commit({ "fields/notes/alpha.md": "A newcomer.\n" });
  box.delete("fields/other/delta.md").commit({
    "fields/other/omega.md": "Deploys happen on Tuesdays, after the weekly review ends.\n",
    "fields/notes/beta.md": "---\nrelates: [other/omega]\n---\n",
  });
  expect(told(box, "omega")).toEqual([
    "moved other/omega other/delta",
    "edited other/omega",
    "moved other/delta notes/alpha",
    "added notes/alpha",
    "placed notes/beta notes/alpha",
  ]);
});

test("an edit under the old name on a parallel branch is kept", () => {
  const box = workspace(NOTES);
  box.git("branch", "topic");
  box.json("mv", "notes/alpha", "notes/delta");
  box.git("switch", "-q", "topic");
  box.env.GIT_COMMITTER_DATE = new Date(Date.now() + 60_000).toISOString();
  box
    .commit({ "fields/notes/alpha.md": `${NOTES["fields/notes/alpha.md"]}Mostly.\n` })
    .git("merge", "--no-edit", "main");
  expect(told(box, "delta")).toEqual(["edited notes/alpha", "moved notes/delta notes/alpha", "added notes/alpha"]);
});

test("a fixed id survives a move, and a removed chunk still has a history", () => {
  const box = workspace({ "fields/notes/a.md": "---\nid: rule-7\n---\nA.\n" });
  box.git("mv", "fields/notes/a.md", "fields/notes/b.md");
  box.commit().commit({ "fields/notes/b.md": "---\nid: 'rule-7'\n---\n\nA.\n" });
  const life = ["moved rule-7 fields/notes/a.md", "added rule-7"];
  expect(told(box, "rule-7")).toEqual(life);
  expect(told(box.delete("fields/notes/b.md").commit(), "rule-7")).toEqual(["removed rule-7", ...life]);
  expect(box.exits(2, "log", "notes/never").error.code).toBe("NOT_FOUND");
});

test("a field's history has its notes and findings, and no run record", () => {
  const box = workspace({ ...NOTES, "fieldwork.yaml": "format: 1\nmounts: {adr: docs}\n", "docs/one.md": "One.\n" });
  const run = box.withProposer().propose("adr", note("Why?", "adr"));
  box.json("accept", run);
  expect(told(box, "adr")).toEqual([
    expect.stringMatching(/^added /),
    expect.stringMatching(/^placed .* adr$/),
    "added adr/one",
  ]);
  expect(told(box, "other")).toEqual(["added other/gamma"]);
  expect(told(box).join()).not.toContain("runs/");
});

test("a run and a dispatch show their own work, even when their branches are gone", () => {
  const box = workspace(NOTES).withProposer();
  box.invocable("editor", `await apply({ id: "notes/beta", body: { text: "Edited." } });`);
  box.propose("notes", relation("notes/alpha", "notes/beta", "binding"));
  const { id } = box.json("run", "proposer", "editor", "--field", "notes").run;
  const both = ["edited notes/beta", "placed notes/alpha notes/beta"];
  expect(told(box, "last").sort()).toEqual(both);
  expect(told(box, `${id}-editor`)).toEqual(["edited notes/beta"]);
  expect(told(box, "beta")).toEqual(["added notes/beta"]);

  box.json("accept", id);
  box.git("branch", "-D", ...box.git("for-each-ref", "--format=%(refname:short)", "refs/heads/fieldwork").split("\n"));
  expect(told(box, id).sort()).toEqual(both);
});

test("notes that are not shown are not read", () => {
  const many = Array.from({ length: 500 }, (_, n) => [`fields/bulk/n${1000 + n}.md`, `Note ${n}.\n`]);
  const box = workspace({ ...NOTES, ...Object.fromEntries(many) });
  box.json("show", "alpha");
  const blob = box.git("rev-parse", "HEAD:fields/bulk/n1400.md");
  rmSync(box.path(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`));
  expect(told(box, "alpha")).toEqual(["added notes/alpha"]);
  expect(told(box, "bulk", "--limit", "3")).toHaveLength(3);
  expect(box.exits(1, "log", "bulk", "--limit", "500").error.code).toBe("GIT_FAILED");
});

test("a shallow clone credits nobody with what came before it", () => {
  const box = workspace(NOTES).commit({ "fields/notes/beta.md": "Second.\n" });
  const clone = box.commit({ "fields/notes/beta.md": "Third.\n" }).clone("--depth=2");
  expect(clone.json("log", "notes")).toMatchObject({ entries: [{ action: "edited" }], shallow: true });
});

test("a field's history has the placements that are kept outside it", () => {
  const outside = Array.from({ length: 6 }, (_, n) => [`fields/other/n${n}.md`, "---\nrelates: [beta]\n---\n"]);
  const box = workspace(NOTES).commit(Object.fromEntries(outside));
  expect(told(box, "notes").filter((line) => line.includes("other/"))).toEqual(
    outside.map((_, n) => `placed other/n${n} notes/beta`),
  );
});

test("before the first commit there is no history", () => {
  const box = repository().write({ "fieldwork.yaml": "format: 1\n", ...NOTES });
  expect([told(box), told(box, "alpha")]).toEqual([[], []]);
});
