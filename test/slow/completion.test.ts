import { expect, it } from "vitest";
import { type Script, sendError, startService } from "../../packages/models/src/testing/service.ts";
import { type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const KEY = "dummy-0123456789abcdef";
const ASKER = `const schema = { type: "object", properties: { yes: { type: "boolean" } }, required: ["yes"] };
const replies = [];
for (const prompt of ["One?", "Two?", "One?", "Three?"]) replies.push(await ask("complete", { prompt, schema, max_tokens: 20 }));
await apply({ body: { text: JSON.stringify(replies) }, placements: [{ scope_id: "ops", type: "instance" }] });
report({ replies, env: process.env, embedded: (await ask("embed", { texts: ["a"] })).result.model });`;

async function setUp(script: Script, config = "") {
  const service = await startService(script);
  const repo = workspace({ "fieldwork.yaml": `format: 1\n${config}\n`, "fields/ops/a.md": "Logs are kept.\n" });
  Object.assign(repo.invocable("asker", ASKER).env, {
    FIELDWORK_MODEL: "openai:toy",
    OPENAI_BASE_URL: `${service.url}/v1`,
    OPENAI_API_KEY: KEY,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: "1",
  });
  return { repo, requests: service.requests };
}

/** The mock lives in this process, so the binary cannot be waited for synchronously. */
async function ask(repo: Sandbox) {
  const { status, stdout, stderr } = await repo.start("--json", "run", "asker", "--field", "ops").ended;
  expect(status, stdout + stderr).toBe(0);
  const { replies, ...seen } = repo.reportOf("asker");
  const outcomes = replies.map(({ result, error }) => error?.code ?? result.value);
  return { ...JSON.parse(stdout), output: stdout + stderr, replies, outcomes, seen };
}

const YES = { yes: true };
const agree: Script = () => 'Certainly:\n```json\n{"yes": true}\n```';

it("completes for an invocable, records what it used, and pays nothing the second time", async () => {
  const { repo, requests } = await setUp(agree);
  const { run, outcomes, seen } = await ask(repo);
  expect(outcomes).toEqual([YES, YES, YES, YES]);
  expect(run).toMatchObject({
    model: "openai:toy",
    models: { complete: "openai:toy", embed: "lexical" },
    usage: { completions: 4, completions_cached: 1, input_tokens: 300, output_tokens: 30, cost_usd: null },
  });
  expect(JSON.stringify(seen.env)).not.toContain(KEY);
  expect(repo.run("review", run.id).stdout.replace(/\s+/g, " ")).toContain("300 tokens in and 30 out, cost unknown");
  expect((await ask(repo)).run.usage).toMatchObject({ completions_cached: 4, input_tokens: 0, cost_usd: 0 });
  expect(requests).toHaveLength(3);
});

it("stops at the workspace's budget, and still serves the cache", async () => {
  const { repo } = await setUp(agree, "budget: {tokens: 250}");
  repo.env.FIELDWORK_PRICE = "1000,2000";
  const { run, outcomes, replies } = await ask(repo);
  expect(outcomes).toEqual([YES, YES, YES, "BUDGET_EXCEEDED"]);
  expect(replies[3].error.message).toContain("`budget.tokens` in fieldwork.yaml");
  expect(run.usage.cost_usd).toBe(0.24);
});

it("lets the user raise the budget, and not the workspace", async () => {
  const { repo, requests } = await setUp(agree, "budget: {usd: 1000}");
  repo.env.FIELDWORK_PRICE = "100000,100000";
  const { replies } = await ask(repo);
  expect(replies[0].error.message).toMatch(/budget of \$2 .*FIELDWORK_BUDGET_USD/);
  expect(requests).toEqual([]);
  repo.git("config", "fieldwork.budgetUsd", "100");
  expect((await ask(repo)).outcomes).toEqual([YES, YES, YES, YES]);
});

it("does not let the workspace choose a completion backend or an address", async () => {
  const { repo, requests } = await setUp(agree, "model: openai:toy");
  repo.env.FIELDWORK_MODEL = "";
  expect(repo.exits(2, "run", "asker", "--field", "ops").error.hint).toContain("--model openai:toy");
  expect(requests).toEqual([]);
  repo.git("config", "fieldwork.model", "openai:toy");
  expect((await ask(repo)).run.model).toBe("openai:toy");
  repo.commit({ "fieldwork.yaml": "format: 1\nbase_url: http://127.0.0.1\n" });
  expect(repo.run("run", "asker", "--field", "ops").stderr).toContain("takes only");
});

it("refuses a mistyped backend or setting before it makes a branch", async () => {
  const { repo } = await setUp(agree);
  for (const model of ["openai:", "claude:--help"]) repo.exits(2, "run", "asker", "--field", "ops", "--model", model);
  repo.env.FIELDWORK_BUDGET_USD = "lots";
  expect(repo.exits(2, "run", "asker", "--field", "ops").error.message).toContain("FIELDWORK_BUDGET_USD");
  expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
});

it("says once that the key was refused, and keeps it out of the output and of git", async () => {
  const { repo, requests } = await setUp((_, response) => sendError(response, 401, `Incorrect key ${KEY}`));
  const { output, outcomes } = await ask(repo);
  expect(outcomes).toEqual(Array(4).fill("MODEL_UNAVAILABLE"));
  expect(requests).toHaveLength(1);
  const history = repo.git("log", "--all", "-p");
  expect(history).toContain("OPENAI_API_KEY");
  expect(output + history).not.toContain(KEY);
  const { stderr } = await repo.start("run", "asker", "--field", "ops").ended;
  expect(stderr.match(/Set OPENAI_API_KEY/g)).toHaveLength(1);
});

it("says so in its output and its record when no reply was of any use", async () => {
  const { repo } = await setUp(() => "I would rather not.");
  const { run, notices } = await ask(repo);
  expect([run.usage.completions_failed, notices]).toEqual([
    4,
    expect.arrayContaining([expect.stringContaining("openai:toy")]),
  ]);
  expect(repo.run("review", run.id).stdout.replace(/\s+/g, " ")).toContain("4 that failed");
});

it("names the setting when no completion backend was chosen", async () => {
  const { repo } = await setUp(agree);
  repo.env.FIELDWORK_MODEL = "lexical";
  expect((await ask(repo)).replies[0].error).toEqual({
    code: "MODEL_UNAVAILABLE",
    message: expect.stringContaining("--model"),
  });
});
