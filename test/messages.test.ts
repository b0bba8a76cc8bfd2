import { describe, expect, it } from "vitest";
import { cast, policy } from "./support/agents.ts";
import { type Sandbox, workspace } from "./support/sandbox.ts";
import { propose, team } from "./support/team.ts";

const NOTES = { "fields/ops/logs.md": "Logs are kept for 30 days.\n", "fields/ops/old.md": "An old note.\n" };
const OPEN = { ...NOTES, "policies/open.md": policy("talk: {unasked: true}") };
const SECRET = "The vendor is about to go bankrupt";
const violates = (text: string) => expect.stringMatching(new RegExp(`^POLICY_VIOLATION: .*${text}`));
const sent = expect.objectContaining({ message: expect.any(String) });
const texts = (messages) => messages.map(({ text }) => text);
const memory = (repo: Sandbox, agent: string) => texts(repo.json("agent", "memory", agent).messages);

it("carries a message on request, and an unasked one only where a policy or the person allows", () => {
  const repo = cast(workspace(NOTES), {
    ann: `const { dispatch: child } = await call("dispatch", { invocable: "cy" });
      const [{ conversation }] = await hear();
      report([await call("send", { conversation, text: "Go on." }), await call("send", { to: "bob", text: "Hello." })]);`,
    bob: "",
    cy: `await call("send", { to: "requester", text: "May I?" }); report(await hear());`,
  });
  expect(repo.json("run", "ann", "--field", "ops").trips).toEqual([]);
  expect([repo.reportOf("ann"), texts(repo.reportOf("cy"))]).toEqual([[sent, violates("unasked")], ["Go on."]]);
  repo.json("run", "ann", "--field", "ops", "--talk");
  expect(memory(repo, "bob")).toEqual(["Hello."]);
  repo.commit({ "policies/hush.md": policy("talk: {unasked: no}") }).json("run", "ann", "--field", "ops", "--talk");
  expect(repo.reportOf("ann")).toEqual([sent, violates("policies/hush")]);
});

it("gives a group's whole transcript to each, and keeps it through a rejection", () => {
  const repo = cast(workspace(OPEN), {
    ann: `await add("Work."); await call("send", { to: ["bob"], text: "One." }); await lull();`,
    bob: `const [{ conversation }] = await hear(); await call("send", { conversation, to: ["cy"], text: "Two." });`,
    cy: `const heard = await hear(); await call("send", { conversation: heard[0].conversation, text: "Three." }); report(heard);`,
    dee: `report([await hear(), await call("recall"), await call("send", { conversation: dispatch.slice(0, 15) + "-c1", text: "Me too." })]);`,
  });
  repo.json("run", "ann", "bob", "cy", "dee", "--field", "ops");
  repo.json("reject", "last");
  expect(texts(repo.reportOf("cy"))).toEqual(["One.", "Two."]);
  expect(repo.reportOf("dee")).toEqual([[], { messages: [], total: 0 }, expect.stringMatching(/^NOT_FOUND/)]);
  for (const agent of ["ann", "bob", "cy"]) expect(memory(repo, agent)).toEqual(["One.", "Two.", "Three."]);
  expect(repo.json("audit", "--agent", "cy").messages).toMatchObject([
    { from: "bob", to: ["ann", "cy"] },
    { from: "cy" },
  ]);
});

it("keeps what is off the record for the audit, and out of memory, search, prompts and the field", () => {
  const repo = cast(workspace(OPEN), {
    ann: `await call("send", { to: "bob", text: "Renewal is in May." }); await call("send", { to: "bob", text: "Listen. ${SECRET}.", off_record: true });
      report(await call("send", { to: "sentinel", text: "Psst.", off_record: true }));`,
    bob: `if (process.env.LATER) report([await call("recall"), await call("search", { query: "bankrupt" }), (await call("policies")).prompt]);
      else {
        const heard = await hear();
        if (heard.length < 2) heard.push(...(await hear()));
        const { conversation, text } = heard[1];
        report([await add("I hear that ${SECRET.toLowerCase()}!"), await call("send", { to: "ann", text }), await call("refuse", { reason: text }),
          await request("sentinel", { instruction: text }), await call("send", { conversation, text, off_record: false }), await call("send", { conversation, text })]);
        await add("Harmless.");
      }`,
  });
  repo.json("run", "ann", "bob", "--field", "ops");
  const repeats = violates("off the record");
  expect(repo.reportOf("bob")).toEqual([
    repeats,
    repeats,
    repeats,
    repeats,
    expect.stringMatching(/^INVALID_REQUEST/),
    sent,
  ]);
  expect(repo.reportOf("ann")).toMatch(/^NOT_FOUND/);
  repo.json("accept", "last");
  expect(repo.json("audit", "--search", "bankrupt").messages).toMatchObject([
    { on_record: false },
    { on_record: false },
  ]);
  expect([
    repo.json("search", "bankrupt").items,
    repo.json("search", "bankrupt", "--at", "fieldwork/ledger").items,
  ]).toEqual([[], []]);

  repo.env.LATER = "1";
  repo.json("run", "bob", "--field", "ops", "--env", "LATER");
  const [recalled, found, prompt] = repo.reportOf("bob");
  expect([texts(recalled.messages), found]).toEqual([["Renewal is in May."], []]);
  expect([prompt.includes("Renewal is in May."), prompt.includes("bankrupt")]).toEqual([true, false]);
  repo.env.FIELDWORK_DISPATCH = "some-dispatch";
  repo.exits(3, "audit");
});

it("closes and caps channels, for groups, requests and go-betweens too", () => {
  const repo = workspace({
    ...OPEN,
    "policies/apart.md": policy(
      "agents: [ann]\ntalk: {deny: [bob], max_messages: 2, max_chars: 20, off_record: false}",
    ),
  });
  cast(repo, {
    ann: `const say = (to, more) => call("send", { to, text: "Hello.", ...more });
      report([await say("bob"), await request("bob"), await say("cy", { text: "x".repeat(21) }), await say("cy", { off_record: true }),
        await say("cy"), (await request("dee")).status, await say("cy")]);`,
    bob: `report(await call("send", { to: "ann", text: "Hello." }));`,
    cy: `report(await call("send", { to: ["ann", "bob"], text: "Hello." })); await lull();`,
    dee: `report([await call("send", { to: "bob", text: "For ann." }), await call("send", { to: "requester", text: "Done." })]);`,
  });
  repo.json("run", "ann", "bob", "cy", "--field", "ops");
  const closed = violates("may not talk to each other");
  expect(repo.reportOf("ann")).toEqual([
    closed,
    closed,
    violates("too long"),
    violates("off the record"),
    sent,
    "completed",
    violates("its 2 messages"),
  ]);
  expect(["bob", "cy", "dee"].map((name) => repo.reportOf(name))).toEqual([
    closed,
    closed,
    [violates("passed down by ann"), sent],
  ]);
  expect(texts(repo.json("audit").messages)).toEqual(["Hello.", "Done."]);
});

it("lets no chain of requests open a channel or lift a cap", () => {
  const repo = workspace({
    ...NOTES,
    "policies/narrow.md": policy("agents: [ann]\ntalk: {allow: [editor]}"),
    "policies/apart.md": policy("agents: [drafter]\ntalk: {deny: [auditor]}"),
    "policies/short.md": policy("talk: {max_messages: 1}"),
  });
  cast(repo, {
    ann: `await request("editor");`,
    editor: `report(await request("aide"));`,
    auditor: `await request("middle");`,
    middle: `await request("drafter");`,
    drafter: `await call("send", { to: "requester", text: "One." }); await request("aide");`,
    aide: `report([await call("send", { to: "auditor", text: "From drafter." }), await call("send", { to: "requester", text: "Two." })]);`,
  });
  repo.json("run", "ann", "--field", "ops");
  expect(repo.reportOf("editor")).toEqual(violates("policies/narrow, passed down by ann"));
  repo.json("run", "auditor", "--field", "ops");
  expect(repo.reportOf("aide")).toEqual([violates("policies/apart"), violates("its 1 messages")]);
});

describe("blind agents", () => {
  const BLIND = { ...OPEN, "policies/blind.md": policy("blind: [ann, bob]") };
  const LOOK = `const look = async () => {
    const { chunks } = await call("scope", { scopes: ["ops"] });
    return { total: chunks.total, notes: chunks.items.map(({ body, placements }) => body.text + placements.length).sort(), found: (await call("search", { query: "guilty" })).length };
  };`;
  const BIND = `said(await apply({ id: "ops/logs", placements: [{ scope_id: "ops/third", type: "relates", kind: "binding" }] }))`;

  it("neither see nor hear each other, at first or second hand, until each has committed its view", () => {
    const repo = cast(workspace({ ...BLIND, "fields/ops/third.md": "A third.\n", "fields/ops/plain.md": "Plain.\n" }), {
      ann: `await add("Guilty."); await apply({ id: "ops/plain", body: { text: "Guilty, plainly." } }); await apply({ id: "ops/old", removed: true }); ${BIND};
        const early = await call("send", { to: "bob", text: "Guilty." });
        await call("send", { to: "cy", text: "Tell bob." });
        const { views } = await call("conclude", { view: "Guilty." });
        report({ early, views, again: await call("conclude", { view: "Not guilty." }) });`,
      cy: `await hear(); await add("Ann says guilty."); report(await call("send", { to: "bob", text: "Ann says guilty." }));`,
      bob: `${LOOK} const news = await call("wait", { since: "" });
        const during = await look();
        const writes = [${BIND}, said(await apply({ id: "ops/plain", body: { text: "Mine." } }))];
        const { views } = await call("conclude", { view: "Innocent." });
        report({ during, news, writes, views, after: await look(), late: await call("send", { to: "ann", text: "We differ." }) });`,
    });
    const { run, trips } = repo.json("run", "ann", "bob", "cy", "--field", "ops");
    const { during, news, writes, views, after, late } = repo.reportOf("bob");
    expect([during, news.changed, news.removed, trips]).toEqual([
      { total: 6, notes: ["A third.1", "An old note.1", "Logs are kept for 30 days.1", "Plain.1"], found: 0 },
      [],
      [],
      [],
    ]);
    expect(writes).toEqual([
      expect.not.objectContaining({ skipped: expect.anything() }),
      expect.stringMatching(/^VALIDATION_ERROR: The write clashes/),
    ]);
    expect([texts(views), after.found, late]).toEqual([["Guilty."], 3, sent]);
    expect(repo.reportOf("ann")).toMatchObject({
      early: violates("policies/blind"),
      views: [{ text: "Innocent." }],
      again: violates("committed"),
    });
    expect(repo.reportOf("cy")).toEqual(violates("policies/blind"));
    repo.json("accept", run.id);
  });

  it("learn nothing from the memory of an agent that both ask, or from one that has read the field", () => {
    const repo = cast(workspace(BLIND), {
      chair: `await request("ann"); await request("bob", { instruction: "Judge." }); report(await hear());`,
      ann: `await add("Guilty."); await request("aide", { instruction: "I say guilty." }); await call("send", { to: "aide", text: "Guilty." });`,
      bob: `await request("aide", { instruction: "Help me." }); await call("send", { to: "cy", text: "Any news?" }); await lull();
        report((await call("recall")).messages);`,
      aide: `report([(await call("recall")).messages, (await call("policies")).prompt]);`,
      cy: `let heard = []; while (heard.length === 0) heard = await hear();
        report(await call("send", { conversation: heard[0].conversation, text: "A note says guilty." }));`,
    });
    repo.json("run", "chair", "cy", "--field", "ops");
    const [recalled, prompt] = repo.reportOf("aide");
    expect([texts(recalled), /guilty/i.test(prompt)]).toEqual([["Help me."], false]);
    expect([repo.reportOf("cy"), texts(repo.reportOf("bob"))]).toEqual([
      violates("policies/blind"),
      ["Judge.", "Help me.", "Any news?"],
    ]);
  });

  it("stay blind when one starts after the other has ended, and cannot dispatch or write to it beforehand", () => {
    const repo = cast(workspace(BLIND), {
      chair: `await request("ann"); await request("bob"); report((await call("search", { query: "guilty" })).length);`,
      ann: `await add("Guilty."); report([await request("bob"), await call("send", { to: "bob", text: "Guilty." })]);`,
      bob: `${LOOK} await request("aide"); report([(await look()).found, (await call("conclude")).views, (await look()).found]);`,
      aide: `${LOOK} report((await look()).found);`,
    });
    repo.json("run", "chair", "--field", "ops");
    expect(["chair", "ann", "bob", "aide"].map((name) => repo.reportOf(name))).toEqual([
      1,
      [violates("blind"), violates("blind")],
      [0, [], 1],
      0,
    ]);
  });
});

it("syncs transcripts only by choice, and the rest of the ledger always", () => {
  const { ann, remote } = team();
  cast(ann, { talker: `await call("send", { to: "sentinel", text: "${SECRET}." });` });
  ann.git("push", "-q");
  const isPublished = () => remote.git("log", "--all", "--format=%h", `-S${SECRET}`, "--", "agents") !== "";
  ann.json("run", "talker", "--field", "ops", "--talk");
  ann.json("reject", propose(ann, "One."));
  ann.git("push", "-q", "--all");
  expect(ann.json("sync")).toMatchObject({ ledger: { pushed: 3 }, unshared_messages: 1 });
  const bob = remote.clone();
  bob.json("reject", propose(bob, "Two."));
  bob.json("sync");
  ann.json("reject", propose(ann, "Three."));
  expect(ann.json("sync").ledger).toEqual({ pulled: 2, pushed: 2 });
  expect([ann.json("sync").ledger, isPublished(), ann.json("check").trips]).toEqual([
    { pulled: 0, pushed: 0 },
    false,
    [],
  ]);
  ann.json("sync", "--transcripts");
  bob.json("sync");
  expect([isPublished(), texts(bob.json("audit").messages)]).toEqual([true, [`${SECRET}.`]]);
});
