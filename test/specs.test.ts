import { expect, it } from "vitest";
import { workspace } from "./support/sandbox.ts";

const TICKETS = {
  "fields/tickets/_index.md": "---\nspec:\n  accepts: [bug, chore]\n  required: [owner]\n  unique: [number]\n---\n",
  "fields/types/bug.md": "---\nrelates: [tickets]\n---\nSomething is broken.\n",
  "fields/types/chore.md": "---\nrelates: [tickets]\n---\nSomething needs doing.\n",
  "fields/tickets/one.md": "---\ninstance: [bug]\nowner: web\nnumber: 1\n---\nThe page is blank.\n",
  "fields/tickets/archive/old.md": "A folder's spec does not bind its subfolders.\n",
};
const on = (scope_id: string, more = {}) => ({ scope_id, type: "instance", ...more });

/** Applies each chunk through the protocol, and gives each reply's error message, or "ok". */
function attempts(files: Record<string, string>, scopes: string[], chunks: object[]) {
  const repo = workspace(files).invocable(
    "writer",
    `const said = [];
    for (const chunk of ${JSON.stringify(chunks)}) {
      const { error } = await apply(...[chunk].flat());
      said.push(error ? error.code + ": " + error.message : "ok");
    }
    report(said);`,
  );
  const [field = "", ...more] = scopes;
  const { run } = repo.json("run", "writer", "--field", field, ...more.flatMap((scope) => ["--write", scope]));
  expect(repo.json("check", "--at", run.branch).problems).toEqual([]);
  return { repo, run, said: repo.reportOf("writer") };
}

it("judges every write by the state that it would leave", () => {
  const ticket = (body: object, ...types: string[]) => ({
    body,
    placements: [on("tickets"), ...types.map((type) => on(type))],
  });
  const cases: [object, RegExp][] = [
    [ticket({ owner: "a" }), /is none of them/],
    [ticket({ owner: "a" }, "types/bug", "types/chore"), /is types\/bug and types\/chore/],
    [ticket({}, "types/bug"), /requires the key "owner"/],
    [ticket({ owner: "a", number: 1 }, "types/bug"), /"number" to be unique/],
    [{ id: "tickets/one", body: { number: 1, text: "The owner is gone." } }, /requires the key "owner"/],
    [{ id: "tickets/one", placements: [on("types/bug", { removed: true })] }, /is none of them/],
    [{ id: "types/chore", removed: true }, /accepts "chore", but no note/],
    [{ id: "tickets", spec: { required: ["due"] } }, /requires the key "due", which tickets\/one lacks/],
    [{ id: "tickets", spec: { accepts: ["bug", "epic"] } }, /accepts "epic"/],
    [{ id: "tickets/one", placements: [on("tickets", { removed: true })] }, /fieldwork mv/],
    [{ ...ticket({ owner: "a", number: 2 }, "types/chore"), name: "twin" }, /^ok$/],
    [{ ...ticket({ owner: "a", number: 3 }, "types/bug"), name: "twin" }, /both named "twin"/],
    [[{ id: "half", ...ticket({ owner: "a" }, "types/bug") }, ticket({})], /^VALIDATION_ERROR/],
  ];
  const { repo, run, said } = attempts(
    TICKETS,
    ["tickets", "types"],
    cases.map(([chunk]) => chunk),
  );
  expect(said).toEqual(cases.map(([, message]) => expect.stringMatching(message)));
  expect(repo.json("diff", run.id).chunks.added.map(({ name }) => name)).toEqual(["twin"]);
});

it("propagates a contract one level down, and places a chunk on a session and a type at once", () => {
  const files = {
    "fields/talk/session.md": "---\nspec: {propagate: true, ordered: true, accepts: [prompt, reply]}\n---\n",
    "fields/talk/signed.md": "---\nspec: {propagate: true, required: [by]}\n---\n",
    "fields/talk/prompt.md": "---\nrelates: [session]\n---\n",
    "fields/talk/reply.md": "---\nrelates: [session]\n---\n",
    "fields/talk/monday.md": "---\ninstance: [session, signed]\n---\n",
  };
  const turn = (id: string, type: string, body: object = { by: "me" }) => ({
    id,
    body,
    placements: [on("talk/monday"), on(type)],
  });
  const { repo, run, said } = attempts(
    files,
    ["talk"],
    [
      turn("z", "talk/prompt"),
      [turn("y", "talk/reply"), turn("x", "talk/prompt")],
      turn("w", "talk/signed"),
      turn("v", "talk/reply", {}),
    ],
  );
  expect(said).toEqual(["ok", "ok", expect.stringContaining("exactly one of"), expect.stringContaining('"by"')]);
  const { items } = repo.json("scope", "monday", "--at", run.id).chunks;
  expect(items.map(({ id, placements }) => [id, placements.find(({ seq }) => seq).seq])).toEqual([
    ["z", 1],
    ["y", 2],
    ["x", 3],
  ]);
  expect(repo.ids("monday", "prompt", "--at", run.id)).toEqual(["z", "x"]);
});

it("orders hand-written members, breaks ties by id, and appends after them", () => {
  const repo = workspace({
    "fields/steps/_index.md": "---\nspec: {ordered: true}\n---\n",
    "fields/steps/d.md": "---\ninstance: [{scope: steps, seq: 2}]\n---\n",
    "fields/steps/c.md": "---\ninstance: [{scope: steps, seq: 2}]\n---\n",
    "fields/steps/e.md": "No position is written here.\n",
  });
  repo.json("add", "steps", "The last step.", "--name", "a");
  expect(repo.ids("steps")).toEqual(["steps/e", "steps/c", "steps/d", "steps/a"]);
});

it("reports a hand edit that breaks a spec with its file and line, and refuses to add to the damage", () => {
  const repo = workspace(TICKETS);
  expect(repo.json("check").problems).toEqual([]);
  repo.write({ "fields/tickets/two.md": "---\nowner: web\ninstance: [bug, story]\n---\n" });
  expect(repo.exits(1, "check").problems).toMatchObject([
    { severity: "error", code: "broken-placement", file: "fields/tickets/two.md", line: 3, column: 17 },
  ]);
  expect(repo.exits(3, "add", "tickets", "No owner.", "--instance", "bug").error.message).toContain('"owner"');
  expect(repo.json("add", "tickets", "Owned.", "--instance", "bug", "--set", "owner=web").commit).toMatch(
    /^[0-9a-f]{40}$/,
  );
});
