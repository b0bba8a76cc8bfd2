import { expect, it, vi } from "vitest";
import { type Asked, sendError, startService } from "../../packages/models/src/testing/service.ts";
import { type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const QUESTION = "Why do releases fail?";
const FIELD = "thinking/why-do-releases-fail";
const WORDS = "amber birch cedar delta ember fjord grove heath".split(" ");

const dataIn = ({ body }: Asked) => JSON.parse(/<data>\n(.*)\n<\/data>/s.exec(body.messages.at(-1).content)[1]);
/** Takes the first type on offer. */
const thought = (asked: Asked, count: number) =>
  JSON.stringify({
    type: /The types:\\n- ([\w-]+):/.exec(asked.raw)[1],
    builds_on: [dataIn(asked).thoughts.length, 99],
    thought: `Consider [[${WORDS[count - 1]}]].`,
  });

async function setUp(script = (asked: Asked, _response, count: number): unknown => thought(asked, count)) {
  const { url, requests } = await startService(script);
  const repo = workspace({
    "fields/ops/fridays.md": "Releases fail on Fridays.\n",
    "fields/hr/pay.md": "Releases of pay fail.\n",
  });
  Object.assign(repo.env, {
    FIELDWORK_MODEL: "openai:toy",
    OPENAI_BASE_URL: `${url}/v1`,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: "1",
  });
  return { repo, requests };
}

/** The mock lives in this process, so the binary cannot be waited for synchronously. */
async function exits(repo: Sandbox, code: number, ...args: string[]) {
  const { status, stdout, stderr } = await repo.start("--json", ...args).ended;
  expect(status, stdout + stderr).toBe(code);
  return JSON.parse(stdout);
}

it("runs each cycle as a dispatch that places one thought dually, and answers the three queries", async () => {
  const { repo, requests } = await setUp();
  const before = repo.checkout();
  const { dispatches, thinking } = await exits(
    repo,
    0,
    "think",
    QUESTION,
    "--cycles",
    "3",
    "--parallel",
    "1",
    "--read",
    "ops",
  );
  expect(repo.checkout()).toEqual(before);
  expect(dispatches.map(({ invocable, commits }) => `${invocable} ${commits}`)).toEqual([
    "person 1",
    "thinker 1",
    "thinker 1",
    "thinker 1",
  ]);
  expect(thinking.thoughts).toMatchObject([
    { seq: 1, type: "gradient", text: "Consider amber.", follows: [], by: "openai:toy" },
    { seq: 2, type: "binding", follows: [1] },
    { seq: 3, type: "integration", follows: [2] },
  ]);
  expect(dataIn(requests[2])).toMatchObject({
    question: QUESTION,
    notes: [{ text: "Releases fail on Fridays." }],
    thoughts: { length: 2 },
  });
  expect(repo.json("review").summary).toBe("1 topic, 3 thoughts");
  repo.json("accept", "last");

  const other = (await exits(repo, 0, "think", "What is rest?", "--cycles", "1", "--field", "ops")).thinking;
  repo.json("accept", "last");
  const ids = (...args: string[]) =>
    repo.json("thoughts", ...args).fields.flatMap(({ thoughts }) => thoughts.map(({ id }) => id));
  const timeline = thinking.thoughts.map(({ id }) => id);
  const gradients = [other.thoughts[0].id, timeline[0]];
  expect([ids(FIELD), ids("--type", "gradient"), ids(FIELD, "--type", "gradient")]).toEqual([
    timeline,
    gradients,
    [timeline[0]],
  ]);
  expect([repo.ids(FIELD), repo.ids("core/gradient"), repo.ids(FIELD, "gradient")]).toEqual([
    timeline,
    gradients,
    [timeline[0]],
  ]);

  // The contract is the archetype's alone, and the same question goes on where it stopped.
  expect(repo.exits(3, "add", "ops", "No type.", "--instance", FIELD).error.message).toContain("exactly one of");
  repo.json("add", "ops", "Who knows?", "--instance", FIELD, "--instance", "void");
  const resumed = await exits(repo, 0, "think", QUESTION, "--cycles", "1");
  expect(resumed.thinking.thoughts.map(({ seq, type }) => `${seq} ${type}`).slice(3)).toEqual(["4 void", "5 gradient"]);
  expect(repo.json("check", "--at", "last").problems).toEqual([]);
});

it("reads the passages that bear on the question, and follows an earlier thought's lead", async () => {
  const { repo, requests } = await setUp();
  repo.commit({
    "fields/ops/long.md": `${"Nothing much happens here.\n\n".repeat(800)}Releases fail without a canary.\n`,
    "fields/ops/resin.md": "Amber is fossil resin.\n",
  });
  await exits(repo, 0, "think", QUESTION, "--cycles", "2", "--parallel", "1", "--read", "ops");
  const [first, second] = requests.map((asked) => JSON.stringify(dataIn(asked).notes));
  expect(first).toContain("without a canary");
  expect([first.includes("fossil"), second.includes("fossil")]).toEqual([false, true]);
});

it("has several cycles at work at once, and takes a person's thought while they are", async () => {
  let release = () => undefined;
  const held = new Promise((resolve) => {
    release = () => resolve(undefined);
  });
  // The first call goes alone, to learn what a call costs.
  const { repo, requests } = await setUp(async (asked, _, count) => {
    if (count > 1) await held;
    return thought(asked, count);
  });
  const running = exits(repo, 0, "think", QUESTION, "--cycles", "5", "--parallel", "3");
  await vi.waitFor(() => expect(requests).toHaveLength(4), { timeout: 60_000 });
  expect((await exits(repo, 2, "interject", "Hm.", "--type", "whim")).error.hint).toContain("trail-laying");
  expect(await exits(repo, 0, "interject", "Ask the couriers.", "--type", "void")).toMatchObject({
    seq: 2,
    field: FIELD,
  });
  expect(requests).toHaveLength(4);
  release();
  const { run, thinking } = await running;
  expect(thinking.thoughts.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(thinking.thoughts[1]).toMatchObject({ type: "void", by: "Tester" });
  expect(dataIn(requests[4]).thoughts[1]).toMatchObject({ by: "a person", text: "Ask the couriers." });
  repo.expectPlainMerges(run.branch);
  repo.json("accept", "last", "--without", "7");
  expect([repo.ids(FIELD).length, repo.json("check").problems]).toEqual([5, []]);
  expect(repo.exits(2, "interject", "Too late.").error).toMatchObject({
    message: expect.stringContaining("No `fieldwork think` is running"),
    hint: expect.stringContaining("`fieldwork interject --help`"),
  });
  repo.json("add", FIELD.split("/")[0], "Too late.", "--instance", FIELD, "--instance", "relay");
  expect(repo.run("thoughts", FIELD).stdout).toMatch(/relay +Too late\./);
});

it("lets a person choose among runs, and keeps what was thought before Ctrl-C", async () => {
  const { repo, requests } = await setUp(async (asked, _, count) => {
    if (dataIn(asked).thoughts.length > 0) await new Promise(() => undefined);
    return thought(asked, count);
  });
  const runs = [];
  for (const question of ["What is rest?", QUESTION]) {
    runs.push(repo.start("think", question, "--parallel", "1"));
    await vi.waitFor(() => expect(requests).toHaveLength(2 * runs.length), { timeout: 60_000 });
  }
  for (const to of [[], ["--to", "nope"]])
    expect(repo.exits(2, "interject", "Hm.", ...to).error.hint).toMatch(/^Choose one with --to: .*what-is-rest/);
  expect(repo.run("interject", "Ask the couriers.", "--to", "why-do-releases-fail").stdout).toContain(
    `Added your thought to ${FIELD} as number 2, in run `,
  );
  expect(repo.exits(4, "thoughts", "--at", "last").error.message).toContain("still thinking");

  for (const { child } of runs) process.kill(-child.pid, "SIGINT");
  const [, { status, stdout }] = await Promise.all(runs.map(({ ended }) => ended));
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/1 cycle \(thinker\) +completed +1 commit\n +1 cycle \(thinker\) +cancelled .*interrupted/),
  ]);
  expect(repo.run("runs").stdout).toContain("2 × person, thinker, thinker (cancelled)");
  expect(repo.json("review").findings.at(-1).why).toBe("Thought 2, relay: Ask the couriers.");
  repo.json("accept", "last");
  expect([repo.ids(FIELD).length, repo.json("check").problems]).toEqual([2, []]);
  expect(repo.json("rm", FIELD).removed).toHaveLength(3);
});

it("thinks with the types as a person has edited them", async () => {
  const { repo, requests } = await setUp();
  expect(
    repo
      .json("thought-types", "--write")
      .types.map(({ name }) => name)
      .join(" "),
  ).toBe("gradient binding integration competence rewriting threshold trail-laying relay void decay");
  const path = (name: string) => `fields/thought-types/${name}.md`;
  repo.commit({
    [path("doubt")]: "---\nrelates: [core/thinking-field]\n---\nNames a weak spot.\n",
    [path("void")]: repo.read(path("void")).replace("Leaves room", "Keeps silent"),
    [path("thinking-field")]:
      "---\nid: core/thinking-field\nspec: {propagate: true, ordered: true, accepts: [doubt, core/void]}\n---\n",
  });
  const { thinking } = await exits(repo, 0, "think", QUESTION, "--cycles", "2", "--parallel", "1");
  expect(thinking.thoughts.map(({ type }) => type)).toEqual(["doubt", "void"]);
  expect(requests[0].raw).toMatch(/doubt: Names a weak spot.*void: Keeps silent/);
  expect(requests[0].raw).not.toContain("gradient");
  expect(repo.json("check", "--at", "last").problems).toEqual([]);
});

it("places no repeat, and stops starting cycles when the model fails", async () => {
  const same = await setUp(() => '{"type": "void", "builds_on": [], "thought": "Nobody knows."}');
  const { stdout } = await same.repo.start("think", QUESTION, "--cycles", "2", "--parallel", "1").ended;
  expect([stdout.match(/Nobody knows/g), stdout]).toEqual([
    ["Nobody knows"],
    expect.stringContaining("1 cycle had nothing to add"),
  ]);

  const copy = await setUp(() => '{"type": "void", "builds_on": [], "thought": "Releases fail on Fridays."}');
  expect((await exits(copy.repo, 0, "think", QUESTION, "--cycles", "1", "--read", "ops")).thinking.thoughts).toEqual(
    [],
  );

  const { repo } = await setUp((_, response) => sendError(response, 401, "Incorrect key"));
  const { notices, thinking } = await exits(repo, 1, "think", QUESTION, "--parallel", "1");
  expect([thinking.thoughts, notices.join(" ")]).toEqual([
    [],
    expect.stringMatching(/OPENAI_API_KEY.*7 more cycles were not started/),
  ]);
});

it("refuses before it makes a branch: with no completion model, and on bad input", async () => {
  const { repo, requests } = await setUp();
  expect(repo.exits(1, "think", QUESTION, "--model", "local").error).toMatchObject({
    code: "MODEL_UNAVAILABLE",
    hint: expect.stringContaining("--model"),
  });
  for (const args of [
    [" "],
    ["x".repeat(4001)],
    [QUESTION, "--cycles", "0"],
    [QUESTION, "--parallel", "99"],
    [QUESTION, "--field", "nope"],
  ])
    repo.exits(2, "think", ...args);
  expect(repo.exits(3, "think", `Is ghp_${"a1B2c3D4e5F6".repeat(3)} safe?`).error.message).toContain("credential");
  repo.commit({ "fields/ops/_index.md": "---\nspec: {ordered: true}\n---\n" });
  expect(repo.exits(3, "think", QUESTION, "--field", "ops").error.hint).toContain("--read ops");
  expect([repo.git("branch", "--list", "fieldwork/*"), requests]).toEqual(["", []]);
});
