import { join } from "node:path";
import { expect, it } from "vitest";
import { PROJECT, repository, type Sandbox, scratch } from "./support/sandbox.ts";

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
    const { run, dispatches, model_notices } = triad(repo);
    context.skip(
      run.model !== model && !process.env.FIELDWORK_REQUIRE_MODELS,
      `The weights cannot be had: ${model_notices}`,
    );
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
