import { existsSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { LIBRARY, SCRIBE, served, withModel } from "../support/patterns.ts";
import { note, scratch } from "../support/sandbox.ts";
import { commitTo, isCommitted, TOKEN } from "../support/trips.ts";
import { addedBy, site, startWorker, summariser, until } from "../support/workers.ts";

const says = (text: string) => `await apply(${JSON.stringify(note(text, "ops"))});`;
const WIRE = {
  "fields/wires/no-drafts.md": `---
executable: [node, scripts/no-drafts.mjs]
invariant: No note is a draft.
limits: It goes by one word.
incidents: {a draft: {fields/ops/x.md: DRAFT}}
controls: {a note: {fields/ops/x.md: Done}}
---\n`,
  "scripts/no-drafts.mjs": `import { json } from "node:stream/consumers";
for (const { path, after } of (await json(process.stdin)).files)
  if (after?.includes("DRAFT")) console.log(JSON.stringify({ message: "It is a draft.", file: path }));\n`,
};
const TASK = "Write the release notes for 2.4";

it("runs only the code and the policies of the branch that its operator trusts", async (context) => {
  const { ann, worker, queue } = await site(context, (own) =>
    own.write({ ...LIBRARY, ...SCRIBE }).invocable("say", says("Trusted.")),
  );
  const { clone } = await worker();
  const marker = join(scratch(), "ran");
  clone.git("config", "filter.tidy.smudge", "node scripts/say.mjs");
  const untrusted = `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(marker)}, "");`;
  const reasonOf = async (...args: string[]) =>
    (await served(ann, 1, ...args, "--field", "ops", "--yes", ...queue)).dispatches[0].reason;

  ann.git("switch", "-qc", "topic");
  ann.commit({ "scripts/say.mjs": untrusted, "scripts/scribe.mjs": untrusted, "fields/ops/new.md": "Only here.\n" });
  const { error } = await served(ann, 3, "run", "say", "--field", "ops", ...queue);
  expect(error.message).toContain("1 commit of yours that origin does not have");
  const { run } = await served(ann, 0, "run", "say", "--field", "ops", "--yes", ...queue);
  expect([run.base, addedBy(ann, run.id)]).toEqual([ann.git("rev-parse", "topic"), ["Trusted."]]);
  // Main takes the branch once it is harmless, which does not vouch for its earlier steps.
  ann.commit({ "scripts/z.txt": "", "scripts/.gitattributes": "z.txt filter=tidy\n" });
  ann.git("switch", "-q", "main");
  ann.git("merge", "-q", "-s", "ours", "topic");
  ann.git("push", "-q");
  ann.git("switch", "-q", "topic");
  expect(await reasonOf("run", "scribe")).toContain("scripts/.gitattributes is not as it is on main");
  ann.commit({ "fields/invocables/sentinel.md": "---\nexecutable: [node, scripts/say.mjs]\n---\n" });
  expect(await reasonOf("run", "triad")).toContain("fields/invocables/sentinel.md is not as it is on main");
  expect(existsSync(marker)).toBe(false);

  // Nor can a run go back to before a policy.
  ann.git("switch", "-q", "main");
  ann.commit({ "policies/frozen.md": "---\npaths: {deny: fields/ops/**}\n---\nLeave it.\n" }).git("push", "-q");
  ann.git("switch", "-q", "--detach", "main^");
  expect(await reasonOf("run", "say")).toContain("policies/frozen.md is not as it is on main");
});

it("carries out a pattern under the branch's wires, with no more than its operator allows", async (context) => {
  const { ann, remote, queue } = await site(context, (own) => own.commit({ ...LIBRARY, ...SCRIBE, ...WIRE }));
  const clone = remote.clone();
  await withModel(clone, () => ({
    outcome: "done",
    message: "Done.",
    notes: [{ title: "2.4", text: "Search is faster." }],
  }));
  await startWorker(clone, "--path", "src", ...queue);
  // Only the worker knows the scripted model's address and key.
  Object.assign(ann.env, { HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1" });
  const modelled = await served(ann, 0, "do", TASK, "--model", "openai:toy", ...queue);
  expect(modelled).toMatchObject({
    run: { model: "openai:toy", usage: { completions: 1 } },
    dispatches: [{ commits: 1 }],
  });

  const scribe = ["do", TASK, "--with", "scribe", "--field", "ops", ...queue];
  const done = await served(ann, 0, ...scribe, "--path", "src/notes");
  expect(done).toMatchObject({ outcome: "done", pattern: "release-notes", notices: [], dispatches: [{ commits: 1 }] });
  expect(addedBy(ann, done.run.id)[0]).toContain("Group by what users notice.");
  expect(ann.json("pattern", "show", "release-notes").uses).toHaveLength(2);

  const greedy = ["--path", "src/../scripts", "--env", "HOME", "--talk", "--timeout", "9999", "--model", "openai:dear"];
  expect((await served(ann, 1, "run", "scribe", "--field", "ops", ...greedy, ...queue)).dispatches[0].reason).toContain(
    "not allowed --model openai:dear, --env HOME, --path scripts, --talk, --timeout 9999.",
  );
  const { dispatches } = await served(ann, 1, "do", TASK, "--with", "codex", "--field", "ops", ...queue);
  expect(dispatches[0].reason).toContain("not started with --with codex");
  expect(ann.exits(2, ...scribe, "--no-confine").error.message).toContain("operator");

  const { trips } = await served(ann, 1, "do", `${TASK}, DRAFT`, "--with", "scribe", "--field", "ops", ...queue);
  expect(trips).toMatchObject([{ wire: "no-drafts" }]);
  expect(remote.git("ls-tree", "-r", "--name-only", "fieldwork/ledger")).toContain(trips[0].report);
});

it("leaves a part that it declines to a worker that may do it", async (context) => {
  const work = summariser();
  const { ann, worker, queue } = await site(context, work.add);
  const summarise = ["run", "summarise", "--field", "ops", "--parts", "2", "--talk"];
  work.hold(1);
  const willing = await worker("--talk");
  const waiting = served(ann, 0, ...summarise, ...queue);
  await until(() => work.attempts().length);
  const strict = await worker();
  await until(() => strict.told("notice").some(({ message }) => /left part 2 .* --talk/.test(message)));
  work.release(1);
  expect((await waiting).dispatches).toMatchObject(Array(2).fill({ status: "completed", worker: willing.id }));
});

it("pushes uncommitted notes only with consent, and takes nothing on trust from Redis or an order", async (context) => {
  const { ann, remote, worker, queue, redis } = await site(context, (own) => own.invocable("say", says("Trusted.")));
  const say = ["run", "say", "--field", "ops", ...queue];
  ann.commit({ "deploy.env": `TOKEN=${TOKEN}\n` }).commit({ "deploy.env": "TOKEN=\n" });
  expect(ann.exits(3, ...say, "--yes").error.message).toContain("line 1 of deploy.env holds a credential");
  expect(isCommitted(remote, TOKEN)).toBe(false);
  ann.git("reset", "-q", "--hard", "origin/main");
  ann.write({ "fields/ops/draft.md": "A private thought.\n" });
  expect(ann.exits(3, ...say).error.notes).toEqual(["fields/ops/draft.md"]);
  expect([isCommitted(remote, "private thought"), ann.json("runs").runs]).toEqual([false, []]);

  const { run } = ann.json(...say, "--yes", "--detach");
  const [branch, file] = [`fieldwork/queue/${run.id}/order`, "fieldwork-order.json"];
  const [good, order] = [remote.git("rev-parse", branch), JSON.parse(remote.git("show", `${branch}:${file}`))];
  commitTo(remote, branch, { [file]: JSON.stringify({ ...order, confine: false }) });
  const connection = new Redis(redis.url);
  onTestFinished(() => connection.disconnect());
  const [name] = (await connection.keys("bull:*:meta")).map((key) => key.split(":")[1]);
  const jobs = new Queue(name, { connection });
  await jobs.add("part", { run: run.id, part: 1, invocables: { executable: ["true"] } });
  await jobs.add("part", { run: "20200101-aaaaaa", part: 1 });
  const { told } = await worker();
  await until(() => told("unwanted").length);
  expect(told("notice").map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/order.json .* not valid.*confine/),
      expect.stringContaining("Dropped a job"),
    ]),
  );
  expect(told("started")).toEqual([]);
  expect(ann.exits(3, "collect", "--cancel").error.hint).toContain(`git push origin --delete ${branch}`);

  remote.git("update-ref", `refs/heads/${branch}`, good);
  await jobs.promoteJobs();
  await served(ann, 0, "collect", ...queue);
  expect(ann.json("accept", run.id)).toMatchObject({ mode: "replay", notes: [], accepted: [1] });
});

it("confines an invocable from the checkout around its worker, and a local one from the worker's clone", async (context) => {
  const { ann, queue } = await site(context, (own) =>
    own.invocable(
      "peek",
      `const files = [${JSON.stringify(own.dir)}, ${JSON.stringify(own.path(".fieldwork/workers/1"))}]
        .flatMap((top) => ["/fields/ops/backups.md", "/.git/config", "/scripts/peek.mjs"].map((file) => top + file));
      report(files.map((file) => fs.existsSync(file)));`,
    ),
  );
  await startWorker(ann, ...queue);
  for (const where of [queue, []]) {
    const { dispatches } = await served(ann, 0, "run", "peek", "--field", "ops", ...where);
    context.skip(!dispatches[0].confined && !process.env.FIELDWORK_REQUIRE_TOOLS, "bubblewrap cannot run here");
    expect(ann.reportOf("peek")).toEqual([false, false, true, false, false, true]);
  }
});
