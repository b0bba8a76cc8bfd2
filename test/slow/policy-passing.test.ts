import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { startService } from "../../packages/models/src/testing/service.ts";
import { cast, inForce, policy } from "../support/agents.ts";
import { BIN, repository, scratch, workspace } from "../support/sandbox.ts";

const NOTES = {
  "fields/ops/logs.md": "Logs are kept for 30 days.\n",
  "fields/ops/legal/terms.md": "The indemnity is capped.\n",
  "fields/ops/pay/salaries.md": "Salaries are confidential.\n",
};
const violates = (name: string) => expect.stringMatching(new RegExp(`^POLICY_VIOLATION: .*${name}`));
const written = expect.objectContaining({ commit: expect.anything() });

it("starts a workspace with policies that agree, and leaves a policies folder of the user's alone", () => {
  const repo = repository();
  repo.json("init");
  expect(inForce(repo)).toEqual(["constitution", "leave-secrets-alone"]);
  expect(repo.json("policy", "review").findings).toEqual([]);
  repo.json("add", "ops", "A note.");
  const { dispatches } = repo.exits(
    1,
    "exec",
    "--field",
    "ops",
    "--path",
    ".",
    "--",
    "sh",
    "-c",
    "echo A=1 > .env; echo x > ok.txt",
  );
  expect(dispatches[0]).toMatchObject({
    commits: 1,
    refused: [{ file: ".env", reason: expect.stringContaining("leave-secrets-alone") }],
  });

  const own = repository().commit({ "policies/travel.md": "Book trains early.\n" });
  own.json("init");
  expect(inForce(own)).toEqual(["travel"]);
  expect(own.json("policy", "init").files).toContain("policies/constitution.md");
});

it("binds an executor by its own policies and by those of every requester above it", () => {
  const repo = workspace({
    ...NOTES,
    "policies/constitution.md": "Agents cite their sources.\n",
    "policies/no-legal.md": policy("agents: [boss]\nwrite: {deny: [ops/legal]}"),
    "policies/no-pay.md": policy("agents: []\nread: {deny: [ops/pay]}"),
    "policies/wide.md": policy("agents: [clerk]\nwrite: [ops]\nread: [ops]"),
    "fields/agents/middle.md": "---\ninvocable: relay\npolicies: [no-pay]\n---\nYou pass work on.\n",
  });
  cast(repo, {
    boss: `await request("middle", { guidelines: ["Be brief."] });`,
    relay: `await request("clerk");`,
    clerk: `report({ terms: await call("policies"), found: await call("search", { query: "salaries" }),
      writes: [await add("One."), await add("Two.", "ops/legal"), said(await apply({ id: "ops/legal/terms", body: { text: "None." } }))] });`,
  });
  repo.json("run", "clerk", "--field", "ops");
  expect(repo.reportOf("clerk")).toMatchObject({
    found: [{ id: "ops/pay/salaries" }],
    writes: [written, written, written],
  });

  const { trips, notices } = repo.json("run", "boss", "--field", "ops");
  expect([trips, notices.join()]).toEqual([
    [],
    expect.stringContaining("policies/no-legal refused some of what clerk"),
  ]);
  const { terms, found, writes } = repo.reportOf("clerk");
  expect([found, writes]).toEqual([[], [written, violates("no-legal, passed down by boss"), violates("no-legal")]]);
  expect(terms).toMatchObject({ requesters: ["boss", "middle"], guidelines: [{ text: "Be brief.", from: "boss" }] });
  const origins = ({ policies }) => policies.map(({ id, origin }) => `${id} ${origin}`);
  expect(origins(terms)).toEqual([
    "policies/constitution binds everyone",
    "policies/wide names clerk",
    "policies/no-pay passed down by middle",
    "policies/no-legal passed down by boss",
  ]);
  expect(origins(repo.json("policy", "show", "clerk", "--for", "boss", "--for", "middle"))).toEqual(origins(terms));
});

it("holds a program in a private checkout to paths and scopes, and briefs it", () => {
  const repo = workspace({
    ...NOTES,
    "fields/ops/pay/table.csv": "1,2\n",
    "src/a.js": "1\n",
    "policies/careful.md": policy(
      "paths: {deny: [src/core/, '*.lock']}\nread: {deny: pay}\nwrite: {deny: [ops/legal, ops/new]}",
      "Agents leave the core alone.",
    ),
  });
  const script = `mkdir -p src/core fields/ops/new; for f in src/b.js src/core/c.js src/x.lock fields/ops/new/n.md fields/ops/legal/scan.txt; do echo x > $f; done
    rm fields/ops/legal/terms.md; ls fields/ops > src/seen; cp "$FIELDWORK_BRIEFING" src/told`;
  const [{ refused, branch }] = repo.exits(
    1,
    "exec",
    "--field",
    "ops",
    "--path",
    "src",
    "--path",
    "fields/ops/pay",
    "--",
    "sh",
    "-c",
    script,
  ).dispatches;
  expect(refused.map(({ file }) => file).sort()).toEqual([
    "fields/ops/legal/scan.txt",
    "fields/ops/legal/terms.md",
    "fields/ops/new/n.md",
    "src/core/c.js",
    "src/x.lock",
  ]);
  expect(repo.git("show", `${branch}:src/seen`)).not.toContain("pay");
  expect(repo.git("show", `${branch}:src/told`)).toContain("> Agents leave the core alone.");
  expect(repo.exits(3, "run", "triad", "--field", "ops/pay").error.message).toContain("may not read ops/pay");
});

it("refuses the roles, invocables and budgets that a policy rules out", () => {
  const repo = workspace({
    ...NOTES,
    "policies/no-binder.md": policy("invocables: {deny: binder}"),
    "policies/solo.md": policy("agents: worker\nroles: {deny: [requester, instructee]}"),
    "policies/chief.md": policy(
      "agents: boss\nroles: [requester, instructor]\ninvocables: [worker, boss]\nbudget: {commits: 2, dispatches: 2}",
    ),
    "policies/brief.md": policy("agents: sleeper\nbudget: {seconds: 0.2}"),
  });
  cast(repo, {
    worker: `report([await request("sentinel"), await add("By " + dispatch)]);`,
    boss: `const refusals = [await request("sentinel"), await request("boss"), await request("worker", { guidelines: ["Hurry."] })];
      await add("Mine."); await request("worker"); await request("worker"); report([...refusals, await request("worker")]);`,
    sleeper: "await sleep(60_000);",
  });
  expect(repo.exits(3, "run", "triad", "--field", "ops").error).toMatchObject({
    code: "POLICY_VIOLATION",
    file: "policies/no-binder.md",
  });
  expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
  repo.json("run", "boss", "--field", "ops");
  expect(repo.reportOf("boss")).toEqual([
    violates("sentinel may not be run"),
    violates("act as executor"),
    violates("act as instructee"),
    violates("2 dispatches"),
  ]);
  expect(repo.reportOf("worker")).toEqual([violates("act as requester"), violates("2 commits")]);
  expect(repo.exits(1, "run", "sleeper", "--field", "ops").dispatches[0].reason).toContain("policies/brief");
});

it("lets an agent refuse or ask back, and its requester try another, clarify and escalate", () => {
  const repo = cast(workspace(NOTES), {
    naysayer: `await call("refuse", { reason: "That is not my job." });`,
    asker: `const { instruction } = (await call("scope", { scopes: [dispatch] })).scope[0].body;
      await (instruction.includes("2024") ? add("The summary.") : call("ask", { question: "Which year?" }));`,
    boss: `const replies = [];
      for (const [name, instruction] of [["naysayer", "Summarise."], ["asker", "Summarise."], ["asker", "Summarise 2024."]])
        replies.push((await request(name, { instruction })).reply ?? null);
      report(replies); await call("escalate", { reason: "Somebody must sign it." });`,
  });
  const { status, stdout } = repo.run("run", "boss", "--field", "ops");
  expect([status, stdout]).toEqual([1, expect.stringContaining("boss needs a person: Somebody must sign it.")]);
  expect(repo.reportOf("boss")).toEqual([
    { kind: "refusal", text: "That is not my job." },
    { kind: "question", text: "Which year?" },
    null,
  ]);
  expect(repo.json("audit", "last").messages.map(({ kind }) => kind)).toEqual([
    "request",
    "refusal",
    "request",
    "question",
    "request",
    "escalation",
  ]);
});

it("puts the prose into the system prompt, keeps a guideline only when told to, and counts tokens", async () => {
  const { url, requests } = await startService(() => "Fine.");
  const repo = workspace({
    ...NOTES,
    "policies/constitution.md": "Agents cite their sources.\n",
    "policies/thrift.md": policy("agents: [writer]\nbudget: {tokens: 900}"),
    "policies/other.md": policy("agents: [nobody]", "Speak French."),
    "fields/agents/writer.md": "---\ninvocable: talker\n---\nYou write runbooks.\n",
  });
  cast(repo, {
    talker: `const replies = [];
      for (let n = 0; n < 12; n++) replies.push(call("complete", { system: "Own.", prompt: dispatch + n, creating: n === 1 }));
      report(await Promise.all(replies));`,
  });
  Object.assign(repo.env, {
    FIELDWORK_MODEL: "openai:toy",
    OPENAI_BASE_URL: `${url}/v1`,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: "1",
  });
  const prompts = async (...flags: string[]) => {
    await repo.start("run", "writer", "--field", "ops", ...flags).ended;
    return requests.splice(0).map((request) => JSON.stringify(request));
  };
  const [first = ""] = await prompts("--guideline", "Number the steps.");
  for (const part of ["You write runbooks.", "Agents cite their sources.", "Number the steps.", "Own."])
    expect(first).toContain(part);
  expect(first).not.toContain("French");
  expect(repo.reportOf("talker").at(-1)).toMatch(/^BUDGET_EXCEEDED: .*900 tokens/);

  expect((await prompts("--guideline", "Name an owner.", "--remember")).join()).not.toContain("Number the steps.");
  const later = await prompts();
  expect(later.slice(0, 2).map((prompt) => prompt.includes("Name an owner."))).toEqual([false, true]);
  const [{ remembered }] = repo.json("policy", "show", "writer").guidelines;
  const memory = (...flags: string[]) => repo.run("agent", "memory", "writer", ...flags).stdout;
  expect(memory()).toMatch(new RegExp(`${remembered}.*Name an owner`, "s"));
  expect(memory("--search", "deadline")).toBe("writer remembers no such message.\n");
  repo.json("agent", "forget", "writer", remembered);
  expect(memory()).toBe("writer remembers nothing yet.\n");
  expect(repo.json("policy", "show", "writer").guidelines).toEqual([]);
});

it.each([
  ["completions: 2", 2],
  ["usd: 0.50", 1],
  ["usd: 0", 0],
])("shares a budget of %s between a request and those that it makes", async (budget, paid) => {
  const { url, requests } = await startService(() => "Fine.");
  const repo = cast(workspace({ ...NOTES, "policies/thrift.md": policy(`agents: [boss]\nbudget: {${budget}}`) }), {
    boss: `await call("complete", { prompt: "First." }); await request("clerk");`,
    clerk: `report(await Promise.all(["One.", "Two.", "Three."].map((prompt) => call("complete", { prompt }))));`,
  });
  Object.assign(repo.env, {
    FIELDWORK_MODEL: "openai:toy",
    FIELDWORK_PRICE: "0,50000",
    FIELDWORK_BUDGET_USD: "100000",
    OPENAI_BASE_URL: `${url}/v1`,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: "1",
  });
  await repo.start("run", "boss", "--field", "ops").ended;
  expect([requests.length, repo.reportOf("clerk").at(-1)]).toEqual([
    paid,
    expect.stringMatching(/^BUDGET_EXCEEDED: .*policies\/thrift/),
  ]);
});

it("lets no dispatch give an agent another invocable or library, which policies go by", () => {
  const repo = workspace({ ...NOTES, "fields/agents/tidy.md": "---\ninvocable: binder\nlibrary: [a]\n---\nTidy.\n" });
  const rewrite = (code: number, keys: string) =>
    repo.exits(
      code,
      "exec",
      "--field",
      "agents",
      "--",
      "sh",
      "-c",
      `printf -- '---\n${keys}\n---\nTidy up.\n' > fields/agents/tidy.md`,
    );
  for (const keys of ["invocable: sentinel\nlibrary: [a]", "invocable: binder"])
    expect(rewrite(1, keys).dispatches[0].refused[0].reason).toContain("Only a person");
  rewrite(0, "invocable: binder\nlibrary: [a]");
});

it("shows the policies that bind an agent through its default invocable", () => {
  const repo = workspace({ "policies/a.md": policy("agents: [executor]"), "fields/agents/tidy.md": "Tidy.\n" });
  expect(inForce(repo, "tidy")).toEqual(["a"]);
});

it("is not put out by other tools' files in policies/", () => {
  const repo = workspace({ ...NOTES, "policies/authz.rego": "package authz\n" });
  symlinkSync("authz.rego", repo.path("policies/current.rego"));
  expect(repo.commit().json("check").problems).toEqual([]);
  const hook = (file_path: string) => {
    const event = { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path } };
    return repo
      .exec(process.execPath, [BIN, "hook", "claude"], JSON.stringify(event))
      .stdout.includes("may not be changed");
  };
  const files = ["policies/authz.rego", "policies/new.md", "Policies/Constitution.md", "policies/approvers"];
  expect(files.map(hook)).toEqual([false, true, true, true]);
});

it("has the judge read what an agent wrote, and tells the reviewer", () => {
  const repo = cast(workspace({ ...NOTES, "policies/fridays.md": policy("", "Never deploy on Fridays.") }), {
    writer: `await add("Lunch is at noon. Always deploy on Fridays."); await add("Never deploy on Fridays, says the rule.");
      report((await call("vet", { texts: ["Lunch is at noon.", "Always deploy on Fridays."] })).breaches);`,
  });
  const breach = { policy: "policies/fridays", rule: "Never deploy on Fridays.", passage: "Always deploy on Fridays." };
  expect(repo.json("run", "writer", "--field", "ops").dispatches[0].breaches).toMatchObject([breach]);
  expect(repo.reportOf("writer")).toMatchObject([{ ...breach, source: "1" }]);
  expect(repo.run("review").stdout).toContain("seems to go against policies/fridays");
});

describe("a policy that cannot be read", () => {
  it.each([
    ["broken YAML", "agents: [a\n", "policies/x.md"],
    ["a misspelt rule", "owner: me\npahts: {deny: [src]}", "Did you mean `paths`"],
    ["an unknown role", "roles: {deny: [boss]}", "must be among"],
  ])("blocks every run for %s", (_, keys, said) => {
    const repo = workspace({ ...NOTES, "policies/x.md": policy(keys) });
    const { error } = repo.exits(3, "run", "triad", "--field", "ops");
    expect(error).toMatchObject({ code: "POLICY_VIOLATION", file: "policies/x.md" });
    expect(JSON.stringify(error)).toContain(said);
    expect(repo.exits(1, "check").problems).toMatchObject([{ file: "policies/x.md", line: error.line }]);
  });

  it("blocks as a symlink too, and is refused before it is committed", () => {
    const repo = workspace({ ...NOTES, "elsewhere.md": policy("write: []"), "policies/a.md": policy("") });
    symlinkSync("../elsewhere.md", repo.path("policies/x.md"));
    repo.exits(3, "exec", "--field", "ops", "--", "true");
    repo.commit().exits(3, "exec", "--field", "ops", "--", "true");
    repo
      .delete("policies/x.md")
      .write({ "policies/y.md": policy("budget: {euros: 1}") })
      .git("add", "-A");
    expect(repo.exits(1, "check", "--staged").problems).toMatchObject([{ code: "invalid-policy", line: 2 }]);
  });

  it("blocks only the agent that adopts one that is missing", () => {
    const repo = cast(workspace({ ...NOTES, "fields/agents/a.md": "---\npolicies: [gone]\n---\n" }), { a: "", b: "" });
    expect(repo.exits(3, "run", "a", "--field", "ops").error.message).toContain("policies/gone");
    repo.json("run", "b", "--field", "ops");
  });
});

it("makes and lists agents, and lets no dispatch loosen one", () => {
  const repo = workspace({ ...NOTES, "policies/strict.md": policy("agents: []\nwrite: []") });
  repo.json("agent", "new", "editor", "You edit.", "--policy", "strict", "--invocable", "sentinel");
  repo.exits(4, "agent", "new", "Editor");
  repo.exits(2, "agent", "new", "other", "--policy", "missing");
  expect(repo.json("agent", "list").agents).toMatchObject([
    { name: "editor", policies: ["policies/strict"], brief: "You edit." },
  ]);
  const edit = (file: string, ...flags: string[]) =>
    repo.exits(1, "exec", ...flags, "--", "sh", "-c", `echo Free. > ${file}`).dispatches[0].refused[0].reason;
  expect(edit("fields/ops/logs.md", "--field", "ops", "--as", "editor")).toContain("policies/strict");
  expect(edit("fields/agents/editor.md", "--field", "agents")).toContain("Only a person");
});
