import { join } from "node:path";
import { expect, it } from "vitest";
import { PROJECT, repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const HANDBOOK = join(PROJECT, "fields/handbook");
const commitsOf = ({ dispatches }) => dispatches.reduce((sum, { commits }) => sum + commits, 0);
const triad = (repo: Sandbox) => repo.json("run", "triad", "--field", "team");

it.for(["local", "lexical"])(
  "finds what a folder of notes holds, once, with the %s model",
  { timeout: 600_000 },
  (model, context) => {
    const repo = repository();
    repo.env.FIELDWORK_MODEL = model;
    repo.json("init");
    repo.json("import", HANDBOOK, "--field", "team");
    const before = repo.checkout();
    const { run, dispatches, notices } = triad(repo);
    context.skip(run.model !== model && !process.env.FIELDWORK_REQUIRE_MODELS, `The weights cannot be had: ${notices}`);
    expect(run.model).toBe(model);
    for (const { branch, status, commits } of dispatches) {
      expect([status, commits > 0, repo.json("check", "--at", branch).problems]).toEqual(["completed", true, []]);
    }

    const { findings } = repo.json("review", run.id);
    expect([...new Set(findings.map(({ kind }) => kind))]).toEqual(["tension", "question", "answer", "binding"]);
    const squeezed = (text: string) => text.replace(/\s+/g, "");
    for (const { why, evidence } of findings.filter(({ kind }) => kind === "tension" || kind === "binding")) {
      expect(why).toMatch(/\w/);
      for (const { file, quote } of evidence) expect(squeezed(repo.read(file))).toContain(squeezed(quote));
    }
    expect(repo.checkout()).toEqual(before);

    repo.json("reject", run.id);
    expect(commitsOf(triad(repo))).toBe(0);
    repo.json("accept", run.id);
    expect(repo.json("tensions").tensions.length).toBeGreaterThanOrEqual(4);
    expect(commitsOf(triad(repo))).toBe(0);
    expect(repo.json("check").problems).toEqual([]);
    repo.git("fsck", "--strict");
  },
);

it("goes on as lexical when the weights cannot be had, and says so in its output and its record", () => {
  const repo = repository();
  Object.assign(repo.env, { FIELDWORK_MODEL: "", HF_HOME: scratch(), HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1" });
  repo.json("init");
  repo.json("import", HANDBOOK, "--field", "team");
  const { status, stderr } = repo.run("run", "triad", "--field", "team");
  expect([status, stderr]).toEqual([0, expect.stringMatching(/Using lexical.*HF_HUB_OFFLINE/)]);
  const { run, findings } = repo.json("review");
  expect([run.model, findings[0].kind]).toEqual(["lexical", "tension"]);
  expect(repo.exits(2, "run", "triad", "--field", "team", "--model", "oracle").error.hint).toContain("lexical");
});

const DECISION = "---\nowner: dana\n---\nWe decided to use Redis for the job queue.\n";

it.for([
  ["required: [owner]", "accept"],
  ["ordered: true", "reject"],
])("asks once, and not as a member, in a field with %s, then %s", ([spec, verdict = ""]) => {
  const repo = workspace({ "fields/team/_index.md": `---\nspec: {${spec}}\n---\n`, "fields/team/a.md": DECISION });
  const { run } = triad(repo);
  expect(repo.json("review", run.id).findings.map(({ kind }) => kind)).toEqual(["question"]);
  expect(repo.ids("team", "--at", run.branch)).toEqual(["team/a"]);
  repo.json(verdict, run.id);
  expect(commitsOf(triad(repo))).toBe(0);
});

it.for(["a ", "a\nb"])("works on a note named %j", (name) => {
  const repo = workspace({ [`fields/team/${name}.md`]: DECISION });
  repo.json("accept", triad(repo).run.id);
  expect(repo.ids(`team/${name}`)).toHaveLength(1);
});

it("shows a written answer with its question, in its own words", () => {
  const repo = workspace({ "fields/team/a.md": DECISION }).withProposer();
  const on = (...scopes: string[]) => scopes.map((scope_id) => ({ scope_id, type: "instance" }));
  const about = (scope_id: string, kind: string) => ({ scope_id, type: "relates", kind, quotes: ["Other words."] });
  const run = repo.propose(
    "team",
    { id: "team/q", body: { text: "Why?" }, placements: [...on("team", "core/question"), about("team/a", "question")] },
    {
      body: { text: "It is fast." },
      placements: [...on("team", "core/answer"), about("team/a", "source"), about("team/q", "answer")],
    },
  );
  const { stdout } = repo.run("review", run);
  expect(stdout).toMatch(/Answered questions.*It is fast\./s);
  expect(stdout).not.toMatch(/Open questions|Other changes/);
});

it("ends a client that does not catch a refusal with one line", () => {
  const repo = workspace({
    "fields/team/a.md": DECISION,
    "fields/invocables/rash.md": "---\nexecutable: [node, rash.mjs]\n---\n",
    "rash.mjs": `const { invocable } = await import(process.env.FIELDWORK_CLIENT);
      await invocable((client) => client.scope(["team/nope"]));`,
  });
  const [{ log }] = repo.exits(1, "run", "rash", "--field", "team").dispatches;
  expect(log.trim()).toBe("NOT_FOUND: There is no chunk team/nope.");
});
