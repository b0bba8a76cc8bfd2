import { readdirSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, it } from "vitest";
import { connect } from "../support/mcp.ts";
import { LIBRARY, skill } from "../support/patterns.ts";
import { BIN, type Sandbox, workspace } from "../support/sandbox.ts";

function matchAll(repo: Sandbox, texts: string[], ...flags: string[]) {
  const input = texts.map((text) => `${JSON.stringify({ text })}\n`).join("");
  const { stdout } = repo.exec(process.execPath, [BIN, "match", "--jsonl", ...flags], input);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const picks = (repo: Sandbox, texts: string[], ...flags: string[]) =>
  matchAll(repo, texts, ...flags).map(({ pattern }) => pattern);

it("picks with a reason, and says when nothing fits", () => {
  const repo = workspace(LIBRARY);
  const { pattern, candidates } = repo.json("match", "Draft the release notes for 2.4");
  expect([pattern, candidates.length, candidates[0].why]).toEqual(["release-notes", 5, "shares release, notes"]);
  expect(repo.json("match", "Bake a sourdough loaf")).toMatchObject({ pattern: null, candidates: { length: 5 } });
  expect(repo.run("match", "Bake a sourdough loaf").stdout).toContain("No pattern fits.");
  expect(workspace().json("match", "anything")).toMatchObject({ pattern: null, candidates: [] });
  expect(repo.exits(2, "match", " ").error.message).toBe("The instruction is empty.");
});

it.for(["lexical", "local"])("with %s, takes one shared word for no match in a small library", (model, { skip }) => {
  const repo = workspace();
  repo.json("pattern", "import", "--starter");
  const cases = {
    "Book a table": null,
    "Write a newspaper column": null,
    "Record a podcast": null,
    "Rename a column": "migrate-a-schema",
    "Changelog for Friday": "write-release-notes",
  };
  const twelve = matchAll(repo, Object.keys(cases), "--model", model);
  skip(twelve[0].model !== model && !process.env.FIELDWORK_REQUIRE_MODELS, "The weights cannot be had.");
  expect(twelve.map(({ pattern }) => pattern)).toEqual(Object.values(cases));
  expect(twelve[0].candidates[0]).toMatchObject({ name: "migrate-a-schema", why: expect.stringMatching(/only table/) });
  for (const name of readdirSync(repo.path("patterns")))
    if (!/schema|release-notes|decision/.test(name)) repo.delete(`patterns/${name}`);
  expect(picks(repo, Object.keys(cases), "--model", model)).toEqual(Object.values(cases));
});

it("picks a skill that its author keeps from models only when it is named", () => {
  const ship = "---\ndescription: Ship the app to production.\ndisable-model-invocation: true\n---\nPush it.\n";
  const repo = workspace({ ...LIBRARY, "patterns/ship/SKILL.md": ship });
  const [described, named] = matchAll(repo, ["Ship the app to production", "/ship the app"]);
  expect([described.pattern, named.pattern]).toEqual([null, "ship"]);
  expect(described.candidates[0].why).toContain("used only when named, as /ship");
});

it("offers a person the near patterns, and no unrelated one", () => {
  const repo = workspace(LIBRARY);
  expect(repo.json("match", "Tidy the schema")).toMatchObject({ pattern: null, near: ["migrate"] });
  const { stdout } = repo.run("match", "Tidy the schema");
  expect(stdout).toMatch(/Choose one of these if it fits\..*Change a database schema safely.*--pattern <name>/s);
  expect(stdout).not.toContain("onboard");
  expect(repo.run("match", "Bake a sourdough loaf").stdout).not.toContain("Choose");
});

it("offers an agent the near patterns with a way to their steps, but none that is kept from models", async () => {
  const ship = "---\ndescription: Ship the app to production.\ndisable-model-invocation: true\n---\nPush it.\n";
  const { call } = await connect(workspace({ ...LIBRARY, "patterns/ship/SKILL.md": ship }));
  const unsure = await call("match", { text: "Tidy the schema" });
  expect(unsure).toMatchObject({
    pattern: null,
    candidates: { length: 5 },
    near: [{ name: "migrate", description: "Change a database schema safely." }],
    next: expect.stringContaining("Choose one"),
  });
  const read = await call("scope", JSON.parse(/\{.*\}/.exec(unsure.near[0].read)?.[0] ?? ""));
  expect(JSON.stringify(read)).toContain("1. Do it carefully.");

  const sure = await call("match", { text: "Write release notes about the failed deploy" });
  expect(sure).toMatchObject({ pattern: "release-notes", near: [{ name: "roll-back" }] });
  const barred = await call("match", { text: "Ship the app to production" });
  expect([barred.candidates[0].name, barred.near]).toEqual(["ship", []]);
});

it("names the policy that forbids the pattern that would fit", () => {
  const repo = workspace({ ...LIBRARY, "policies/calm.md": "---\npatterns: {deny: roll-*}\n---\nGo forward.\n" });
  expect(matchAll(repo, ["Undo the failed deploy", "Bake bread"]).map(({ forbidden }) => forbidden)).toEqual([
    { pattern: "roll-back", policy: "policies/calm" },
    undefined,
  ]);
  repo.write({ "policies/calm.md": '---\npatterns: {deny: "*"}\n---\nGo forward.\n' });
  expect(repo.run("do", "Bake bread").stdout).toMatch(/none to choose from\.\n.*policies\/calm forbids/s);
});

it("goes by globs, scopes and a pattern's name too", () => {
  const repo = workspace({
    ...LIBRARY,
    ...skill("a-triage", "Triage the incoming tickets.", "scopes: ops"),
    ...skill("b-triage", "Triage the incoming tickets.", "scopes: sales"),
    ...skill("lint", "Tidy code.", 'globs: "*.ts, !legacy/**"'),
    "fields/sales/lead.md": "A lead.\n",
  });
  const [bare, withFile, named] = matchAll(repo, [
    "Change the indexing",
    "Change the indexing in db/001.sql",
    "/minutes for today",
  ]);
  expect([bare.pattern, withFile.pattern, named.pattern]).toEqual([null, "migrate", "minutes"]);
  expect(withFile.candidates[0].why).toContain("db/001.sql fits its glob **/*.sql");
  expect(picks(repo, ["Change the indexing"], "--path", "db/001.sql")).toEqual(["migrate"]);
  expect(picks(repo, ["Edit src/a.ts", "Edit legacy/a.ts"])).toEqual(["lint", null]);
  expect(["ops", "sales"].flatMap((field) => picks(repo, ["Triage tickets"], "--field", field))).toEqual([
    "a-triage",
    "b-triage",
  ]);
});

it("keeps to an agent's library and policies, and leaves out drafts, retired and broken patterns", () => {
  const repo = workspace({
    ...LIBRARY,
    ...skill("invoice", "Send an invoice to a customer.", "agent: clerk"),
    ...skill("fax", "Send a fax.", "status: retired"),
    ...skill("paint", "Paint the fence.", "", "TODO: replace this line with the steps."),
    "patterns/broken/SKILL.md": "---\ndescription: [open\n---\n",
    "fields/ops/fake.md": "---\ninstance: patterns\ndescription: Paint the fence.\n---\n",
    "fields/agents/clerk.md": "---\npatterns: {deny: roll-back}\n---\n",
    "fields/agents/writer.md": "---\nlibrary: [release-*]\n---\n",
  });
  const texts = ["Invoice the customer", "Undo the failed deploy", "Write release notes", "Paint the fence"];
  expect(picks(repo, texts)).toEqual(["invoice", "roll-back", "release-notes", null]);
  expect(picks(repo, texts, "--as", "clerk")).toEqual(["invoice", null, "release-notes", null]);
  expect(picks(repo, texts, "--as", "writer")).toEqual([null, null, "release-notes", null]);
  const { candidates, unreadable } = repo.json("match", "Send a fax", "--limit", "20");
  expect(candidates.map(({ name }) => name)).not.toContain("fax");
  expect(unreadable).toMatchObject([{ file: "patterns/broken/SKILL.md" }]);
  expect(repo.json("pattern", "list", "--agent", "writer").patterns).toMatchObject([{ name: "release-notes" }]);
});

it("answers each line as it comes, stays in step past a bad one, and sees a pattern as soon as it is saved", async () => {
  const repo = workspace(LIBRARY);
  const { child, ended } = repo.start("match", "--jsonl");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = async (line: string) => {
    child.stdin.write(`${line}\r\n\r\n`);
    return JSON.parse((await replies.next()).value);
  };
  const question = '{"text": "Water the tomato plants"}';
  expect((await send(`\uFEFF${question}`)).pattern).toBeNull();
  expect((await send("{nope")).error).toMatchObject({ message: "The line is not JSON.", line: 2 });
  repo.write(skill("garden", "Water the plants."));
  expect((await send(question)).pattern).toBe("garden");
  repo.write(skill("garden", "Mow the lawn."));
  expect((await send(question)).pattern).toBeNull();
  child.stdin.end();
  expect((await ended).status).toBe(1);
});

it("asks for more while a trip is open", () => {
  const repo = workspace(LIBRARY);
  const text = "Review the cause of yesterday's slow mail queue in the Berlin office, on the third floor";
  const before = repo.json("match", text);
  expect(before).toMatchObject({ pattern: "postmortem", decision: { mode: "nominal" } });
  repo.write({ "fields/ops/key.md": `${"ghp"}_${"aB3dE6gH9".repeat(4)}\n` }).git("add", ".");
  expect(repo.exits(1, "check", "--staged").trips).toHaveLength(1);
  const after = repo.json("match", text);
  expect(after).toMatchObject({ pattern: null, candidates: before.candidates, decision: { mode: "lowered" } });
  expect(after.threshold).toBeGreaterThan(before.threshold);
});

const LONG = `Hi all, I hope you had a good weekend. ${"The office was quiet and the coffee machine is still being serviced. ".repeat(30)}

Yesterday afternoon the checkout service was unreachable for forty minutes. It is back now.

Could you put together a blameless account of that incident, so that we learn from it?

Lunch is at noon on Thursday. Thanks a lot.`;

it("with the local model, finds the starting patterns from other words, also in a long message", (context) => {
  const repo = workspace();
  repo.env.FIELDWORK_MODEL = "local";
  expect(repo.json("pattern", "import", "--starter").patterns).not.toContain("add-a-command");
  const cases = {
    "The app segfaults when I click save, can you debug it?": "fix-a-bug",
    "Two of our documents say opposite things about refunds": "resolve-a-tension",
    "We picked Postgres over Mongo; write down the rationale": "record-a-decision",
    "Look over my PR before I merge": "review-a-change",
    [LONG]: "write-a-postmortem",
    "Book a table for two at an Italian restaurant": null,
    "What is the boiling point of ethanol?": null,
  };
  const answers = matchAll(repo, Object.keys(cases));
  context.skip(answers[0].model !== "local" && !process.env.FIELDWORK_REQUIRE_MODELS, "The weights cannot be had.");
  expect(answers.map(({ pattern }) => pattern)).toEqual(Object.values(cases));

  const kept = readdirSync(repo.path(".git/fieldwork")).find((name) => name.endsWith(".vectors"));
  expect(kept).toBeDefined();
  writeFileSync(repo.path(`.git/fieldwork/${kept}`), Buffer.alloc(64, 7), { flag: "r+" });
  expect(matchAll(repo, Object.keys(cases))).toEqual(answers);

  repo.write(
    skill("changelog", "Produce a changelog or release notes out of the merged PRs, to announce a new version."),
  );
  expect(repo.exits(1, "pattern", "duplicates").duplicates).toMatchObject([
    { patterns: ["changelog", "write-release-notes"] },
  ]);
});
