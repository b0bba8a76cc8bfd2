import { describe, expect, it } from "vitest";
import { conflictsAmong, passagesIn } from "../../packages/invocables/src/testing/reader.ts";
import { type Script, sendError, startService } from "../../packages/models/src/testing/service.ts";
import { policy } from "../support/agents.ts";
import { connect } from "../support/mcp.ts";
import { BIN, repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

/** A sentence, and how it would read if its opposite is right. */
type Side = [quote: string, mended?: string];

const OLD = "Audit logs are kept for 30 days.";
const MENDED = "Audit logs are kept for 90 days.";
const NEW = "We delete the audit trail after 90 days.";
const RETENTION: Side[] = [
  [OLD, MENDED],
  [NEW, "We delete the audit trail after 30 days."],
];
const WHY = "The audit logs last for two different times.";
const MEANING = ["drift", "--meaning", "--model", "agent"];

const page = (title: string, ...paragraphs: string[]): string => `# ${title}\n\n${paragraphs.join("\n\n")}\n`;

function withoutWeights(repo: Sandbox): Sandbox {
  Object.assign(repo.env, { HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1", FIELDWORK_MODEL_TIMEOUT: "60" });
  for (const name of ["CLAUDECODE", "CODEX_THREAD_ID", "CURSOR_AGENT"]) delete repo.env[name];
  return repo;
}

/** A repository with no workspace, and a commit for each set of files. */
const written = (...commits: Record<string, string>[]): Sandbox =>
  commits.reduce((repo, files) => repo.commit(files), withoutWeights(repository()));

/** The older page sorts last, so that no order but history's can name it. */
const handbook = (older = page("Logs", OLD), newer = page("Audits", NEW)): Sandbox =>
  written({ "docs/logs.md": older }, { "docs/audits.md": newer });

/** A model's reply, which reports each of these pairs that it is shown. */
const replyTo = (prompt: string, pairs: Side[][]) => ({
  conflicts: pairs.flatMap(([[a, mendedA = ""], [b, mendedB = ""]]) =>
    conflictsAmong(prompt, [[a, b]], WHY).map(({ first, second, ...rest }) => ({
      ...rest,
      first: { ...first, mended: mendedA },
      second: { ...second, mended: mendedB },
    })),
  ),
});

const requestsOf = ({ tasks }) => tasks.flatMap(({ requests }) => requests);
const answersTo = (batch, pairs: Side[][]) =>
  requestsOf(batch).map(({ id, prompt }) => ({ id, value: replyTo(prompt, pairs) }));

/** Runs a command that must ask the agent, and answers it once. */
function read(repo: Sandbox, pairs: Side[][] = [RETENTION], args = MEANING) {
  const batch = repo.exits(5, ...args);
  const answers = JSON.stringify({ answers: answersTo(batch, pairs) });
  const { status, stdout } = repo.exec(process.execPath, [BIN, "answer", "-", "--json"], answers);
  expect(status, stdout.slice(0, 2000)).toBeLessThan(2);
  return { ...JSON.parse(stdout), status, prompts: requestsOf(batch).map(({ prompt }) => prompt) };
}

const placesOf = ({ findings }): string[] => findings.map(({ file, line }) => `${file}:${line}`).sort();
const fixesOf = ({ findings }): string[] => findings.flatMap(({ fix }) => fix?.text ?? []);

describe("drift --meaning with no model", () => {
  const plain = (older = OLD) => handbook(page("Logs", older), page("Audits", MENDED));

  it("finds a plain conflict outside a workspace, names the older side, and changes nothing", () => {
    const repo = plain();
    const state = () => [repo.checkout(), repo.git("for-each-ref")];
    const before = state();
    expect(repo.json("drift").findings).toEqual([]);
    expect(repo.exits(1, "drift", "--meaning").findings).toMatchObject([
      {
        kind: "conflict",
        file: "docs/logs.md",
        line: 3,
        why: expect.stringContaining("docs/audits.md:3 is newer"),
        since: repo.git("rev-parse", "HEAD"),
        evidence: [{ quote: MENDED }, { quote: OLD }],
      },
    ]);
    expect(state()).toEqual(before);
    expect(repo.json("drift").findings).toEqual([]);
  });

  it("is silenced by a comment that names its kind, and by no other", () => {
    const repo = plain(`<!-- drift-ignore conflict -->\n${OLD}`);
    expect(repo.json("drift", "--meaning")).toMatchObject({ findings: [], quiet: 1 });
    repo.write({ "docs/logs.md": page("Logs", `<!-- drift-ignore link -->\n${OLD}`) });
    expect(placesOf(repo.exits(1, "drift", "--meaning"))).toEqual(["docs/logs.md:4"]);
  });
});

describe("drift --meaning with the agent", () => {
  it("shows the cost first, quotes both sides, and mends the older line", () => {
    const repo = handbook();
    const asking = repo.run(...MEANING);
    expect(asking.status).toBe(5);
    expect(asking.stderr).toMatch(/takes 1 cluster of passages, about [\d,]+ tokens/);
    const { status, findings } = read(repo);
    expect(status).toBe(1);
    expect(findings).toMatchObject([
      {
        file: "docs/logs.md",
        line: 3,
        why: `${WHY} The passage at docs/audits.md:3 is newer.`,
        evidence: [
          { file: "docs/audits.md", line: 3, quote: NEW },
          { file: "docs/logs.md", line: 3, quote: OLD },
        ],
        fix: { text: MENDED },
      },
    ]);
    expect(repo.run(...MEANING).stdout).toContain(`  - ${OLD}\n  + ${MENDED}\n    docs/audits.md:3: ${NEW}\n`);
  });

  it("offers no fix when one commit wrote both sides", () => {
    const repo = written({ "docs/logs.md": page("Logs", OLD), "docs/audits.md": page("Audits", NEW) });
    const report = read(repo);
    expect(report.findings).toMatchObject([{ why: expect.stringContaining("History does not say") }]);
    expect(fixesOf(report)).toEqual([]);
    const { stdout } = repo.run(...MEANING);
    for (const side of [OLD, NEW]) expect(stdout).toContain(side);
  });

  it("offers no fix that would change a link's label", () => {
    const report = read(handbook(page("Logs", OLD.replace("30 days", "[30 days](https://example.com/month)"))));
    expect([placesOf(report), fixesOf(report)]).toEqual([["docs/logs.md:3"], []]);
  });

  it("takes no fix from a passage that is itself stale", () => {
    const newest = "The audit trail is purged after 180 days.";
    const repo = handbook().commit({ "docs/purges.md": page("Purges", newest) });
    const later = NEW.replace("90", "180");
    const report = read(repo, [RETENTION, [[NEW, later], [newest]]]);
    expect([placesOf(report), fixesOf(report)]).toEqual([["docs/audits.md:3", "docs/logs.md:3"], [later]]);
  });

  it("mends two stale figures of one sentence, each with its reason", () => {
    const [old, leave, notice] = ["Leave is 20 days and notice is 2 weeks.", "Leave is 25 days.", "Notice is 4 weeks."];
    const repo = handbook(page("Terms", old), page("News", leave, notice));
    const { findings } = read(repo, [
      [[old, old.replace("20", "25")], [leave]],
      [[old, old.replace("2 weeks", "4 weeks")], [notice]],
    ]);
    expect(findings).toMatchObject([{ fix: { text: "Leave is 25 days and notice is 4 weeks." } }]);
    expect(findings[0].why.split(WHY.slice(0, -1))).toHaveLength(3);
  });

  it("shows the code that a passage names, which outweighs age, but no credential", () => {
    const [code, said] = ["export const maxRetries = 5;", "`maxRetries` allows 3 attempts."];
    const secrets = {
      apiKey: '"dummy-01"',
      smtpPass: '"dummy-23"',
      storeUrl: '"redis://me:dummy@db"',
      dbPassword: 4567,
      billing: `"sk_live_${"dummy".repeat(5)}"`,
    };
    const settings = Object.entries(secrets).map(([name, value]) => `export const ${name} = ${value};`);
    const repo = written(
      { "src/config.js": [code, ...settings].join("\n") },
      {
        "docs/client.md": page(
          "Client",
          said,
          "Set `apiKey`, `smtpPass`, `storeUrl` and `dbPassword`.",
          "## More",
          "Set `billing`.",
        ),
      },
    );
    const mended = said.replace("3", "5");
    const { findings, prompts } = read(repo, [[[said.replaceAll("`", ""), mended.replaceAll("`", "")], [code]]]);
    expect(prompts.join()).toContain(`Code in src/config.js: ${code}`);
    expect(prompts.join()).not.toMatch(/dummy|4567/);
    expect(findings).toMatchObject([
      {
        file: "docs/client.md",
        evidence: [{ file: "src/config.js", line: 1, quote: code }, {}],
        fix: { text: mended },
      },
    ]);
  });

  it("asks nothing the second time, and one request after an edit", () => {
    const team = (n: number) =>
      page(
        `Team ${n}`,
        ...Array.from({ length: 60 }, (_, at) => `## Desk ${at}\n\n${`Desk d${n}x${at} has a lamp. `.repeat(4)}`),
      );
    const repo = handbook().commit(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`docs/team-${n}.md`, team(n)])));
    repo.exits(5, ...MEANING);
    const batch = repo.exits(5, "answer", "--all");
    expect(requestsOf(batch).length).toBeGreaterThan(1);
    repo.exec(process.execPath, [BIN, "answer", "-"], JSON.stringify({ answers: answersTo(batch, [RETENTION]) }));
    const again = repo.run(...MEANING);
    expect([again.status, again.stderr]).toEqual([1, expect.not.stringContaining("cluster")]);

    repo.write({ "docs/team-3.md": `${team(3)}\n## Plants\n\nThe ferns are watered on Fridays.\n` });
    const edited = read(repo, []);
    expect(edited.prompts).toEqual([expect.stringContaining("ferns")]);
    expect(fixesOf(edited)).toEqual([MENDED]);
    repo.write({ "docs/logs.md": page("Logs", MENDED) });
    expect(read(repo)).toMatchObject({ status: 0, findings: [], prompts: { length: 1 } });
  });

  it("puts the fix on a branch, which can be accepted", () => {
    const repo = handbook();
    const before = repo.checkout();
    const { run, dispatches } = read(repo, [RETENTION], [...MEANING, "--fix"]);
    expect(dispatches).toMatchObject([{ invocable: "mender", status: "completed", commits: 1 }]);
    expect(repo.checkout()).toEqual(before);
    expect(repo.run("review", run.id).stdout).toContain("The audit logs last");
    expect(repo.json("accept", run.id).summary).toBe("1 fix");
    expect(repo.read("docs/logs.md")).toBe(page("Logs", MENDED));
  });

  it("is quiet about a fix that was rejected", () => {
    const repo = handbook();
    repo.json("reject", read(repo, [RETENTION], [...MEANING, "--fix"]).run.id);
    expect(repo.json(...MEANING)).toMatchObject({ findings: [], quiet: 1 });
    expect(repo.json(...MEANING, "--fix").run).toBeNull();
  });

  it("keeps to the conflicts that a staged change or a range wrote", () => {
    const [monday, friday] = ["Releases go out on Mondays.", "We only ever ship on Fridays."];
    const pairs: Side[][] = [RETENTION, [[monday], [friday]]];
    const repo = handbook().commit({ "docs/trains.md": page("Trains", monday) });
    repo.write({ "docs/shipping.md": page("Shipping", friday) }).git("add", ".");
    expect(placesOf(read(repo, pairs, [...MEANING, "--staged"]))).toEqual(["docs/trains.md:3"]);
    repo.commit();
    expect(placesOf(repo.exits(1, ...MEANING, "--range", "HEAD~..HEAD"))).toEqual(["docs/trains.md:3"]);
    expect(placesOf(repo.exits(1, ...MEANING))).toEqual(["docs/logs.md:3", "docs/trains.md:3"]);
  });

  it.each([
    ["wrapped lines", "# Logs\n\nRead this first. Audit logs are\nkept for 30 days. That is all.\n", 4],
    ["CRLF", "# Logs\r\n\r\nAudit logs are\r\nkept for 30 days.\r\n", 4],
    ["a BOM", `\uFEFF${OLD}\n`, 1],
    ["front matter", `---\ntitle: Logs\ntags: [ops]\n---\n\n${OLD}\n`, 6],
    ["TOML front matter", `+++\ntitle = "Logs"\n+++\n\n${OLD}\n`, 5],
    ["all of them", "\uFEFF---\r\ntitle: Logs\r\n---\r\n\r\n> Audit logs are\r\n> kept for 30 days.\r\n", 6],
  ])("finds and mends the right line with %s", (_, text, line) => {
    const repo = handbook(text);
    expect(placesOf(read(repo, [RETENTION], [...MEANING, "--apply"]))).toEqual([`docs/logs.md:${line}`]);
    expect(repo.read("docs/logs.md")).toBe(text.replace("30", "90"));
  });

  it("gives SARIF and GitHub's annotations", () => {
    const repo = handbook();
    const [{ results, tool }] = read(repo, [RETENTION], [...MEANING, "--format", "sarif"]).runs;
    const at = (uri: string) => ({ physicalLocation: { artifactLocation: { uri }, region: { startLine: 3 } } });
    expect(results).toMatchObject([
      {
        ruleId: "conflict",
        locations: [at("docs/logs.md")],
        relatedLocations: [at("docs/audits.md"), at("docs/logs.md")],
        fixes: [{ artifactChanges: [{ replacements: [{ insertedContent: { text: MENDED } }] }] }],
      },
    ]);
    expect(tool.driver.rules[results[0].ruleIndex].id).toBe("conflict");
    const { status, stdout } = repo.run(...MEANING, "--format", "github");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^::warning file=docs\/logs.md,line=3,col=1,/)]);
    expect(stdout).toContain(`%0Adocs/audits.md:3: ${NEW}%0Adocs/logs.md:3: ${OLD}%0AIt should read: ${MENDED}\n`);
  });
});

describe("drift --meaning with a service", () => {
  async function served(script: Script) {
    const { url, requests } = await startService(script);
    const repo = handbook();
    Object.assign(repo.env, { FIELDWORK_MODEL: "openai:toy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "dummy" });
    // The mock lives in this process, so the binary cannot be waited for synchronously.
    return { repo, requests, drift: (...args: string[]) => repo.start("drift", "--meaning", ...args).ended };
  }
  const reader: Script = ({ body }) => JSON.stringify(replyTo(body.messages.at(-1).content, [RETENTION]));

  it("says that it is down, and reads when it is back", async () => {
    let isDown = true;
    const { drift } = await served((asked, response, count) =>
      isDown ? sendError(response, 503, "Down for repairs", { "retry-after": "0" }) : reader(asked, response, count),
    );
    const { stdout, stderr } = await drift();
    expect(stdout).toContain("no answer on 1 cluster");
    expect(stderr).toContain("Down for repairs");
    isDown = false;
    const report = JSON.parse((await drift("--json")).stdout);
    expect([fixesOf(report), report.unread]).toEqual([[MENDED], []]);
  });

  it("says that the budget is spent, in every format, and sends nothing", async () => {
    const { repo, requests, drift } = await served(reader);
    repo.env.FIELDWORK_BUDGET_TOKENS = "100";
    for (const format of ["text", "sarif", "github"]) {
      const { stdout, stderr } = await drift("--format", format);
      expect(stdout).toContain("no answer on 1 cluster");
      expect(stderr).toContain("FIELDWORK_BUDGET_TOKENS");
    }
    expect(requests).toEqual([]);
  });
});

describe("the drift tool", () => {
  it("has the agent read for conflicts, in the files that it may read", async () => {
    const secret = "The payroll's audit logs are kept for 7 years.";
    const repo = withoutWeights(
      workspace({
        "fields/ops/logs.md": page("Logs", OLD),
        "fields/hr/pay.md": page("Pay", secret),
        "policies/pay.md": policy("agents: [tester]\nread: {deny: [hr]}"),
      }),
    ).commit({ "fields/ops/audits.md": page("Audits", NEW) });
    const pairs: Side[][] = [RETENTION, [[OLD], [secret]]];
    expect(read(repo, pairs).prompts.join()).toContain(secret);

    const { call } = await connect(repo);
    const batch = await call("drift", { meaning: true });
    const shown = requestsOf(batch).flatMap(({ prompt }) => passagesIn(prompt).map(({ quote }) => quote));
    expect(shown).toEqual(expect.arrayContaining([OLD, NEW]));
    const result = await call("answer", { answers: answersTo(batch, pairs) });
    expect(result.findings).toMatchObject([{ kind: "conflict", file: "fields/ops/logs.md", fix: { text: MENDED } }]);
    expect(JSON.stringify([batch, result])).not.toMatch(/payroll|hr\/pay/);
    expect((await call("drift", { meaning: true })).findings).toEqual(result.findings);
    expect((await call("drift")).findings).toEqual([]);
  });
});

describe("the sentinel's memory", () => {
  const notes = () =>
    withoutWeights(workspace({ "fields/ops/logs.md": page("Logs", OLD), "fields/ops/audits.md": page("Audits", NEW) }));

  it("spares the agent a second reading", () => {
    const repo = notes();
    const args = ["run", "sentinel", "--field", "ops", "--model", "agent"];
    const [first, second] = [read(repo, [RETENTION], args), repo.json(...args)];
    expect([first.run.usage.completions, second.run.usage.completions ?? 0]).toEqual([1, 0]);
    for (const { run } of [first, second]) expect(repo.git("log", "-p", run.branch)).toContain("The audit logs last");
  });

  it("is refused to a user's invocable, even under the sentinel's name", () => {
    const script = `report([await ask("cache", { key: "k", text: "Kept." }), await ask("cache", { key: "k" })]);`;
    const repo = notes().invocable("sentinel", script);
    repo.json("run", "sentinel", "--field", "ops");
    const refusal = { error: { code: "INVALID_REQUEST", message: expect.stringContaining("built-in") } };
    expect(repo.reportOf("sentinel")).toMatchObject([refusal, refusal]);
  });
});
