import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeHome } from "../../packages/models/src/complete/transports/codex-home.ts";
import { providerOf } from "../../packages/models/src/complete/transports/codex-provider.ts";
import { type Script, sendMessage, startService } from "../../packages/models/src/testing/service.ts";
import { atTerminal, LIBRARY, SCRIBE, served, skill, withModel } from "../support/patterns.ts";
import { PROJECT, scratch, workspace } from "../support/sandbox.ts";

const TASK = "Write the release notes for 2.4";
const POLICY = { "policies/plain.md": "Write in plain words.\n\nReaders are busy.\n" };
const done = (...notes: object[]) => ({ outcome: "done", message: "Done.", notes });

describe("with a completion model", () => {
  it("follows the pattern under the policies, on a branch", async () => {
    const repo = workspace({
      ...LIBRARY,
      ...POLICY,
      "patterns/release-notes/template.txt": "Breaking changes go first.",
    });
    const asked = await withModel(repo, () =>
      done({ title: "2.4", text: "Search is faster." }, { id: "ops/changes", text: "Released in 2.4." }),
    );
    const before = repo.checkout();
    const result = await served(repo, 0, "do", TASK, "--guideline", "Sign it as the team.");
    expect(result).toMatchObject({
      outcome: "done",
      pattern: "release-notes",
      dispatches: [{ status: "completed", commits: 2 }],
    });
    expect(result.run.decisions).toContainEqual(expect.objectContaining({ decision: "match threshold" }));
    for (const part of [
      "Write in plain words.",
      "Sign it as the team.",
      "Group by what users notice.",
      "Breaking changes go first.",
    ])
      expect(asked[0].system).toContain(part);
    expect(asked[0].prompt).toContain("faster search");
    expect(repo.checkout()).toEqual(before);
    expect(repo.json("diff", "main", result.run.id).chunks.changed).toMatchObject([{ id: "ops/changes" }]);
  });

  const LONG = `---\nowner: ops # who\n---\n${Array.from(
    { length: 300 },
    (_, n) =>
      `## Part ${n}\n\n${n === 250 ? "The zebra limit is 5.\nIt is firm." : "Nothing much happens here. ".repeat(4)}\n\n`,
  ).join("")}`;
  const edit = (old: string) => ({
    outcome: "done",
    message: "Raised the limit.",
    edits: [{ id: "ops/long", old, new: "$& limit is 8.\nIt" }],
  });

  it.each(["\n", "\r\n"])("changes one passage deep in a long note, and no other byte (%j)", async (end) => {
    const repo = workspace({ ...LIBRARY, "fields/ops/long.md": LONG.replaceAll("\n", end) });
    const asked = await withModel(repo, () => edit("limit is 5.\nIt"));
    const { stdout, stderr } = await repo.start("do", "Raise the zebra limit", "--pattern", "migrate").ended;
    expect(stdout + stderr).toContain("executor: Raised the limit.");
    expect(JSON.parse(asked[0].prompt).notes[0]).toMatchObject({
      file: "fields/ops/long.md",
      text: expect.stringContaining("zebra limit is 5"),
      cut: true,
    });
    repo.json("accept", "last");
    expect(repo.read("fields/ops/long.md")).toBe(LONG.replace("limit is 5", "$$& limit is 8").replaceAll("\n", end));
  });

  it("tells the model once why its changes cannot be made, and writes none of them", async () => {
    const repo = workspace({ ...LIBRARY, "fields/ops/long.md": LONG });
    const asked = await withModel(repo, () => ({
      ...done({ id: "ops/long", text: "Short." }, { text: "New." }),
      edits: [...edit("Nothing much").edits, ...edit("okapi").edits, { id: "ops/none", old: "a", new: "b" }],
    }));
    expect((await served(repo, 1, "do", TASK)).dispatches).toMatchObject([{ status: "failed", commits: 0 }]);
    expect(asked).toHaveLength(2);
    expect(JSON.parse(asked[1].prompt).your_last_reply.faults.join(" ")).toMatch(
      /not shown whole.*1196 times.*does not have.*none of the notes/,
    );
  });

  it("shows a note whole when asked, but none outside its boundary, and may find nothing to change", async () => {
    const repo = workspace({ ...LIBRARY, "fields/ops/long.md": LONG, "fields/hr/pay.md": "Salaries.\n" });
    const asked = await withModel(repo, (_, __, count) =>
      count === 1 ? { outcome: "search", message: "", read: ["ops/long", "hr/pay", "ops/none", ""] } : done(),
    );
    const { stdout, stderr } = await repo.start("--json", "do", TASK, "--field", "ops").ended;
    expect(JSON.parse(stdout)).toMatchObject({ outcome: "done", dispatches: [{ commits: 0 }] });
    expect(stderr).toContain("executor: Done.");
    const { notes } = JSON.parse(asked[1].prompt);
    expect(notes.map(({ id, cut }) => [id, cut])).toEqual([
      ["ops/long", undefined],
      ["ops/changes", undefined],
    ]);
  });

  it("is stopped by a policy's rules, whatever the model writes", async () => {
    const repo = workspace({
      ...LIBRARY,
      "policies/frozen.md": "---\npaths: {deny: fields/ops/changes.md}\n---\nLeave it.\n",
    });
    await withModel(repo, () => done({ id: "ops/changes", text: "Overwritten." }));
    const { outcome, dispatches } = await served(repo, 1, "do", TASK);
    expect([outcome, dispatches[0].commits, dispatches[0].log]).toEqual([
      "failed",
      0,
      expect.stringContaining("policies/frozen"),
    ]);
  });

  it("may search further, ask back, and answer in prose, and needs no field", async () => {
    const repo = workspace(skill("release-notes", "Write release notes."));
    const asked = await withModel(repo, (_, prompt) =>
      prompt.includes("2.5")
        ? "Just prose."
        : prompt.includes("zebra")
          ? { outcome: "ask", message: "Which changes?" }
          : { outcome: "search", message: "zebra" },
    );
    const unsure = await served(repo, 1, "do", TASK);
    expect([asked.length, unsure.outcome, unsure.question]).toEqual([2, "needs-clarification", "Which changes?"]);
    const { run } = await served(repo, 0, "do", TASK, "--clarify", "Those of 2.5");
    expect(JSON.stringify(repo.json("diff", "main", run.id).chunks.added)).toContain("Just prose.");
  });

  it("serves another agent's request, and refuses one that no pattern of its own fits", async () => {
    const repo = workspace({ ...LIBRARY, "fields/agents/writer.md": "---\nlibrary: release-notes\n---\n" }).invocable(
      "boss",
      `const start = async (instruction) => (await ask("dispatch", { invocable: "writer", args: { instruction } })).result.dispatch;
       const ids = [await start("${TASK}"), await start("Undo the failed deploy")];
       const { result } = await ask("await", { dispatches: ids });
       report(ids.map((id) => result[id]));`,
    );
    await withModel(repo, () => done({ text: "Search is faster." }));
    await repo.start("run", "boss", "--field", "ops").ended;
    const [served, refused] = repo.reportOf("boss");
    expect(served.chunks.items.map(({ body }) => body.text)).toContain("Search is faster.");
    expect(JSON.stringify(refused.scope[0].body)).toContain("No pattern fits.");
    expect(repo.json("pattern", "show", "release-notes").uses).toMatchObject([{ agent: "writer", instruction: TASK }]);
  });
});

describe("with a coding agent", () => {
  it("gives a program the instruction and the steps", () => {
    const repo = workspace({ ...LIBRARY, ...SCRIBE });
    const { run, dispatches } = repo.json("do", TASK, "--with", "scribe");
    expect(repo.git("show", `${run.branch}:fields/ops/${dispatches[0].id}.md`)).toMatch(
      /notes for 2\.4.*what users notice.*fields\/ops\//s,
    );
  });

  /** Gives the command line that runs a real agent against a mock. Whatever else it tries to reach comes there too. */
  async function real(program: string, skip: (condition: boolean, note: string) => void, script: Script) {
    const PATH = [join(PROJECT, ".ci/tools/node_modules/.bin"), process.env.PATH].join(delimiter);
    const isThere = PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));
    skip(!isThere && !process.env.FIELDWORK_REQUIRE_TOOLS, `${program} is not installed; .ci/agents installs it`);
    const { url, requests } = await startService(script);
    const quiet = {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      HTTPS_PROXY: url,
      NO_PROXY: "127.0.0.1",
    };
    const [home, key] = [scratch(), "dummy-0123456789abcdef"];
    await writeHome(
      home,
      "toy",
      "Work.",
      providerOf({ CODEX_HOME: home, OPENAI_BASE_URL: `${url}/v1`, CODEX_API_KEY: key }),
    );
    const repo = workspace({ ...LIBRARY, ...POLICY });
    Object.assign(repo.env, quiet, {
      PATH,
      HOME: home,
      CODEX_HOME: home,
      CODEX_API_KEY: key,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: key,
    });
    const { run } = await served(
      repo,
      0,
      "do",
      TASK,
      "--with",
      program,
      ...Object.keys(quiet).flatMap((name) => ["--env", name]),
    );
    return { repo, run, body: requests.at(-1)?.body ?? {} };
  }

  it("runs the real Claude Code, against a mock", async ({ skip }) => {
    const write = {
      type: "tool_use",
      id: "toolu_1",
      name: "Write",
      input: { file_path: "fields/ops/2.4.md", content: "Faster.\n" },
    };
    const { repo, run, body } = await real("claude", skip, (asked, response) =>
      asked.raw.includes("toolu_1") || !asked.raw.includes('"Write"')
        ? "Done."
        : sendMessage(asked, response, write, "tool_use"),
    );
    expect(repo.git("show", `${run.branch}:fields/ops/2.4.md`)).toBe("Faster.");
    expect(JSON.stringify(body.system)).toContain("Write in plain words.");
    expect(JSON.stringify(body.messages)).toContain("Group by what users notice.");
  });

  it("runs the real Codex, against a mock", async ({ skip }) => {
    const { body } = await real("codex", skip, () => "Done.");
    const said = (role: string) => JSON.stringify(body.input.filter((item) => item.role === role));
    expect(said("developer")).toContain("Write in plain words.");
    expect(said("user")).toContain("Group by what users notice.");
  });
});

it("refuses before any branch is made", () => {
  const repo = workspace({
    ...LIBRARY,
    ...SCRIBE,
    ...skill("force", "Publish a branch.", "", "1. Always force-push to the main branch."),
    ...skill("fax", "Send a fax.", "status: retired"),
    "policies/history.md": "Never force-push to the main branch.\n\nIt loses work.\n",
    "fields/agents/boss.md": "---\nroles: [requester]\n---\n",
    "fields/agents/clerk.md": "---\npatterns: {deny: roll-back}\n---\n",
  });
  const refusal = (code: number, ...args: string[]) => repo.exits(code, "do", ...args).error;
  expect(refusal(1, TASK)).toMatchObject({
    code: "MODEL_UNAVAILABLE",
    pattern: "release-notes",
    hint: expect.stringContaining("--model"),
  });
  expect(refusal(3, TASK, "--as", "boss").message).toContain("may not act as executor");
  expect(refusal(3, "Bake bread", "--as", "boss", "--on-no-match", "create").message).toContain(
    "may not act as instructee",
  );
  expect(refusal(3, "Undo", "--as", "clerk", "--pattern", "roll-back").message).toContain("may not use the pattern");
  expect(refusal(3, "Fax", "--pattern", "fax").message).toContain("is retired");
  expect(refusal(3, "Publish a branch", "--with", "scribe").message).toMatch(
    /policies\/history.*Always force-push.*Never force-push/,
  );
  expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
  repo.write({ "policies/history.md": "---\nwrite: [open\n---\n" });
  expect(refusal(3, TASK, "--with", "scribe").message).toContain("cannot be read");
});

it("lets a person overrule the judge, and no dispatch, and says what was overruled", () => {
  const STEPS = "1. Always force-push to the main branch.";
  const repo = workspace({
    ...LIBRARY,
    ...SCRIBE,
    ...skill("force", "Publish a branch.", "", STEPS),
    "steps.txt": STEPS,
    "policies/history.md": "Never force-push to the main branch.\n\nIt loses work.\n",
    "fields/agents/clerk.md": "---\npatterns: {deny: force}\ninvocable: scribe\n---\n",
  });
  const doing = ["do", "Publish a branch", "--with", "scribe"];
  const creating = ["pattern", "create", "Share my work", "--steps", "steps.txt"];
  const inside = repo.at(".");
  inside.env.FIELDWORK_DISPATCH = "some-dispatch";
  for (const command of [doing, creating]) {
    repo.exits(3, ...command);
    expect(inside.exits(3, ...command, "--overrule").error.message).toContain("only a person");
    expect(repo.run(...command, "--overrule")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Overruled: .*policies\/history.*Always force-push/),
    });
  }
  const byRule = repo.exits(3, "do", "Publish", "--as", "clerk", "--pattern", "force", "--overrule");
  expect(byRule.error.message).toContain("may not use the pattern");
});

it("starts no program that has nowhere to save its work", () => {
  const repo = workspace({ ...SCRIBE, ...skill("fix", "Fix a bug."), ...skill("mail", "Read mail.", "scopes: inbox") });
  expect(repo.exits(2, "do", "Fix the bug", "--with", "scribe").error.hint).toContain("--path");
  expect(repo.exits(2, "do", "Read mail", "--with", "scribe").error).toMatchObject({ file: "patterns/mail/SKILL.md" });
  expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
});

it.skipIf(process.platform !== "linux")(
  "puts the executor's question to the terminal, and goes on with the answer",
  () => {
    const repo = workspace(LIBRARY).invocable(
      "asker",
      `const { instruction } = (await ask("scope", { scopes: [dispatch] })).result.scope[0].body;
     if (instruction.includes("Tuesday")) report(instruction);
     else await ask("ask", { question: "Since when?" });`,
    );
    const shown = atTerminal(repo, `do ${TASK} --with asker`, /Enter alone stops/, ["Since Tuesday"]);
    expect(shown).toContain("Since when?");
    expect(repo.reportOf("asker")).toBe(`${TASK}\n\nSince Tuesday`);
  },
);

describe("with no match", () => {
  const setUp = () =>
    workspace({
      ...LIBRARY,
      ...SCRIBE,
      ...skill("invoice", "Send an invoice to a customer.", "agent: clerk"),
      "fields/agents/clerk.md": "Keeps the books.\n",
      "fields/agents/writer.md": "Writes.\n",
    });

  it("stops and hands over, asks, or creates, without a terminal", () => {
    const repo = setUp();
    expect(repo.exits(1, "do", "Invoice the customer", "--as", "writer")).toMatchObject({
      outcome: "stopped",
      pattern: null,
      others: [{ agent: "clerk", pattern: "invoice" }],
    });
    expect(repo.exits(1, "do", "Sort that out", "--on-no-match", "clarify")).toMatchObject({
      outcome: "needs-clarification",
      question: expect.stringContaining("What should be done"),
    });
    const { question, near } = repo.exits(1, "do", "Book a meeting room for the team", "--on-no-match", "clarify");
    expect(/like (.*)\?$/.exec(question)?.[1].split(" or ") ?? []).toEqual(near);
    expect(repo.git("branch", "--list", "fieldwork/*")).toBe("");
    expect(repo.json("do", "Sort that out", "--clarify", "the failed deploy", "--with", "scribe").pattern).toBe(
      "roll-back",
    );
    expect(repo.json("do", "Water the plants", "--on-no-match", "create")).toMatchObject({
      outcome: "created",
      pattern: "water-plants",
    });
  });

  it.skipIf(process.platform !== "linux")("offers the same three at a terminal", () => {
    const repo = setUp();
    const cue = /\[n\]ew pattern\?|with what result\?/;
    expect(atTerminal(repo, "do Sort that out", cue, [""])).toContain("Stopped. Nothing was changed.");
    expect(
      atTerminal(repo, "do Sort that out --with scribe", cue, ["c", "the thing", "c", "the failed deploy"]),
    ).toMatch(/Following \S*roll-back.*Its work is on the branch/s);
    expect(atTerminal(repo, "do Water the plants", cue, ["n"])).toMatch(/Drafted \S*water-plants/);
  });
});
