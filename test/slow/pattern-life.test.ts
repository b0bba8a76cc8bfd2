import { expect, it, vi } from "vitest";
import { LIBRARY, SCRIBE, served, skill, withModel } from "../support/patterns.ts";
import { repository, type Sandbox, workspace } from "../support/sandbox.ts";

const AGENTS = { "fields/agents/writer.md": "---\ninvocable: scribe\n---\n", "fields/agents/editor.md": "Edits.\n" };
const use = (repo: Sandbox, pattern: string, text = "Go on"): string =>
  repo.json("do", text, "--pattern", pattern, "--as", "writer").run.id;
const recordOf = (repo: Sandbox, name: string) => repo.json("pattern", "show", name).record;

it("walks through: no match, create, review, accept, reuse, graduate, approve", async () => {
  const repo = repository();
  repo.json("init");
  repo.json("pattern", "import", "--starter");
  repo.json("add", "security", "The signing key was last changed in March.");
  const RULE = "Keep the old key valid until its successor is in use.";
  const asked = await withModel(repo, (system, _, count) =>
    system.includes("You write a pattern")
      ? {
          name: "rotate-a-key",
          description: "Rotate a signing key or API key.",
          steps: "1. Tell its owner.\n2. Issue the new key beside the old one.",
        }
      : system.includes("keep succeeding")
        ? { rule: RULE }
        : { outcome: "done", message: "Planned.", notes: [{ text: `Rotation plan ${count}.` }] },
  );
  const run = (code: number, ...args: string[]) => served(repo, code, ...args);

  expect(await run(1, "do", "Rotate the signing key")).toMatchObject({ outcome: "stopped", pattern: null });
  const created = await run(0, "do", "Rotate the signing key", "--on-no-match", "create");
  expect(repo.run("review", created.run.id).stdout).toContain("Issue the new key beside the old one.");
  await run(0, "accept", created.run.id);

  for (const what of ["billing", "search", "mail", "maps", "login"]) {
    expect((await run(3, "pattern", "graduate", "rotate-a-key")).error.message).toMatch(
      /cannot become a policy yet: (no use has been judged|it succeeded in \d of \d judged uses?)\. It takes 5 successes out of 5/,
    );
    const used = await run(0, "do", `Rotate the API key for ${what}`);
    expect(used.pattern).toBe("rotate-a-key");
    await run(0, "accept", used.run.id);
  }
  expect(recordOf(repo, "rotate-a-key")).toMatchObject({ successes: 5, failures: 0, interval: [0.649, 1] });

  const [proposal] = (await run(0, "pattern", "evaluate")).proposals;
  expect(proposal).toMatchObject({ kind: "graduation", patterns: ["rotate-a-key"], statement: RULE, findings: [] });
  expect((await run(0, "pattern", "evaluate")).proposals).toEqual([]);
  expect(repo.run("policy", "show").stdout).not.toContain(RULE);
  await run(0, "policy", "approve", proposal.run.id);
  await run(0, "do", "Rotate the API key for chat");
  expect(asked.at(-1)?.system).toContain(RULE);
  const told = asked.map(({ system }) => system).join("\n");
  expect(told).toMatch(/only words or phrases that other tasks would not use.*must say when it applies/s);
  expect(repo.json("check").problems).toEqual([]);
}, 240_000);

it("learns from a use that a person accepted, by whatever means, and unlearns it on a revert", () => {
  const repo = workspace({ ...LIBRARY, ...SCRIBE, ...AGENTS });
  const run = use(repo, "roll-back", "Pull the plug on Tuesday's build");
  const match = () => repo.json("match", "pull the plug on this build");
  repo.json("pattern", "review", run, "--as", "editor", "--verdict", "good");
  expect(match().pattern).toBeNull();
  repo.git("merge", "-q", "--no-ff", "-m", "Merge", `fieldwork/run/${run}`);
  expect(match()).toMatchObject({
    pattern: "roll-back",
    candidates: { 0: { why: expect.stringContaining("the accepted use “Pull the plug") } },
  });
  repo.json("revert", run);
  expect([match().pattern, recordOf(repo, "roll-back").failures]).toEqual([null, 1]);
});

it("counts another agent's review once, a person's above it, and the executor's never", async () => {
  const repo = workspace({ ...LIBRARY, ...SCRIBE, ...AGENTS });
  const run = use(repo, "minutes", "Sum up Monday");
  expect(recordOf(repo, "minutes")).toMatchObject({ uses: 1, unjudged: 1, rate: null, interval: [0, 1] });
  expect(repo.exits(3, "pattern", "review", run, "--as", "writer", "--verdict", "good").error.message).toContain(
    "own work never counts",
  );
  expect(repo.exits(1, "pattern", "review", run, "--as", "editor").error.code).toBe("MODEL_UNAVAILABLE");
  repo.json("pattern", "review", run, "--as", "editor", "--verdict", "good");
  const asked = await withModel(repo, () => ({ verdict: "good", why: "It is all there." }));
  expect(await served(repo, 0, "pattern", "review", run, "--as", "editor")).toMatchObject({
    why: "It is all there.",
    record: { successes: 1 },
  });
  expect(asked[0].system).toContain("You are editor");
  expect(asked[0].prompt).toContain("> +Sum up Monday");
  repo.json("reject", run);
  expect(recordOf(repo, "minutes")).toMatchObject({ successes: 0, failures: 1 });
});

it("takes no verdict from inside a dispatch, under any name", () => {
  const repo = workspace({ ...LIBRARY, ...SCRIBE, ...AGENTS });
  const run = use(repo, "minutes");
  const inside = repo.at(".");
  inside.env.FIELDWORK_DISPATCH = `${run}-writer`;
  for (const command of [
    ["pattern", "review", run, "--as", "editor", "--verdict", "good"],
    ["accept", run],
    ["reject", run],
  ])
    expect(inside.exits(3, ...command).error.message).toContain("only a person");
  expect(recordOf(repo, "minutes")).toMatchObject({ uses: 1, unjudged: 1 });
});

it("proposes what keeps failing for retirement, and starts the record anew when the steps change", () => {
  const repo = workspace({ ...LIBRARY, ...SCRIBE, ...AGENTS });
  for (const due of [0, 0, 1]) {
    repo.json("reject", use(repo, "minutes"));
    expect(repo.json("pattern", "evaluate", "--dry-run").due).toHaveLength(due);
  }
  const file = "patterns/minutes/SKILL.md";
  const before = repo.read(file);
  expect(recordOf(repo.write({ [file]: `${before}2. Check the names.\n` }), "minutes").uses).toBe(0);
  repo.write({ [file]: before });
  const [{ kind, run }] = repo.json("pattern", "evaluate").proposals;
  expect([kind, repo.json("match", "Summarise the meeting").pattern]).toEqual(["retirement", "minutes"]);
  repo.json("accept", run.id);
  expect(repo.json("match", "Summarise the meeting").pattern).toBeNull();
});

it("graduates a group whose members are each too little used", () => {
  const repo = workspace({
    ...LIBRARY,
    ...SCRIBE,
    ...AGENTS,
    ...skill("weed", "Weed.", "group: garden"),
    ...skill("mow", "Mow.", "group: garden"),
  });
  for (const name of ["weed", "weed", "weed", "mow", "mow"])
    repo.json("pattern", "review", use(repo, name), "--as", "editor", "--verdict", "good");
  expect(repo.json("pattern", "list").due).toMatchObject([
    { kind: "graduation", group: "garden", patterns: ["mow", "weed"] },
  ]);
  repo.exits(3, "pattern", "graduate", "weed");
  const { run, file } = repo.json("pattern", "graduate", "garden");
  expect(repo.git("show", `${run.branch}:${file}`)).toMatch(
    /patterns\/mow.*Follow the pattern mow or weed.*which succeeded in 5 of 5 judged uses\./s,
  );
  expect(repo.exists(file)).toBe(false);
});

it("proposes under `watch` what falls due, once", async () => {
  const repo = workspace({ ...LIBRARY, ...SCRIBE, ...AGENTS });
  const runs = [1, 2, 3].map((n) => use(repo, "roll-back", `Go on ${n}`));
  const { child, ended } = repo.start("watch", "sentinel");
  let said = "";
  child.stdout?.on("data", (data) => {
    said += data;
  });
  await vi.waitUntil(() => said.includes("Watching"), 60_000);
  for (const run of runs) repo.json("reject", run);
  await vi.waitUntil(() => said.includes("Proposed"), 60_000);
  child.kill("SIGINT");
  expect((await ended).stdout.match(/Proposed.*/g)).toEqual([expect.stringContaining("to retire roll-back")]);
  expect(repo.json("pattern", "evaluate").proposals).toEqual([]);
});
