import { describe, expect, it } from "vitest";
import { connect } from "./support/mcp.ts";
import { repository, type Sandbox, workspace } from "./support/sandbox.ts";

const found = (repo: Sandbox, query: string) => repo.json("search", "--", query).items.map(({ id }) => id);
const filler = "Nothing to see in this paragraph at all.\n\n".repeat(30);

describe("search", () => {
  it("answers a question in a repository with no workspace, with the passage and its line", async () => {
    const styles = `---\r\ntitle: Styles\r\n---\r\n\r\n${filler}## Decision\n\nWe picked Tailwind to keep the bundle small.\n`;
    const repo = repository().commit({ "docs/styles.md": styles, "docs/why.md": "Why did we? We did.\n" });
    const line = repo.read("docs/styles.md").split("\n").indexOf("## Decision") + 1;
    const passage = {
      file: "docs/styles.md",
      line,
      text: "## Decision\n\nWe picked Tailwind to keep the bundle small.",
    };
    const question = "Why did we choose Tailwind?";
    expect(repo.at("docs").json("search", question)).toMatchObject({ items: [{ passage }], ranked_by: "words" });
    expect(repo.run("search", question).stdout).toContain(`docs/styles.md:${line}  Styles\n  Decision: We picked`);
    expect(await (await connect(repo)).found(question)).toMatchObject([
      { passage, text: expect.stringContaining("We picked") },
    ]);
    expect(repo.json("prime", question).text).toContain(`(docs/styles.md:${line})`);
    expect(repo.checkout().status).toBe("");
  });

  it("puts exact names, flags and phrases before notes that have their words more often", () => {
    const repo = workspace({
      "fields/n/loose.md": "Run dry, dry run, max age, team red. ".repeat(5),
      "fields/n/longer.md": "Pass --dry-run-all, or set max_age_days.\n",
      "fields/n/exact.md": `${filler}Pass \`--dry-run\`, set max_age, and ask the **red**\nteam.\n`,
      "fields/n/age.md": "Of no interest.\n",
    });
    for (const query of ["--dry-run", "what does --dry-run do?", "max_age", "is max_age set?", 'who is the "red team"'])
      expect(found(repo, query)[0], query).toBe("n/exact");
    expect(repo.json("search", "max_age").items[0].passage.text).toContain("set max_age");
    expect([found(repo, "age")[0], found(repo, "min_age"), found(repo, "the zebra")]).toEqual(["n/age", [], []]);
  });

  it("takes a Chinese sentence, and ranks uncommitted notes with the others", () => {
    const repo = workspace({
      "fields/n/zh.md": "每次发布之前必须先备份数据库。\n",
      "fields/n/other.md": "周五不发布。\n",
    });
    expect(repo.json("prime", "我要怎么备份数据库").notes).toEqual(["n/zh"]);
    repo.write({ "fields/n/draft.md": "Rollbacks need two people.\n" });
    expect(found(repo, "how many people for a rollback?")).toEqual(["n/draft"]);
  });
});

describe("a note that is served", () => {
  const servings = async (repo: Sandbox, id: string, word: string) => {
    const { call } = await connect(repo);
    const among = (items) => items.find((item) => item.id === id);
    return [
      among(repo.json("search", word).items),
      repo.json("show", id),
      among(repo.json("scope", "n").chunks.items),
      among((await call("search", { query: word })).items),
      among((await call("scope", { scopes: ["n"] })).items),
    ];
  };

  it("says that it is retired, by its own status or by its successor's word, and prime does not quote it", async () => {
    const repo = workspace({
      "fields/n/0001-queue.md": "---\nstatus: superseded by 0002\n---\nThe queue is RabbitMQ.\n",
      "fields/n/0003-ci.md": "# CI\n\n## Status\nAccepted\n\n## Decision\nRunners are x86.\n",
      "fields/n/0004-ci.md":
        "# CI\n\n## Status\nAccepted. Supersedes [0003](0003-ci.md).\n\nRunners are ARM. Jenkins was rejected.\n",
    });
    for (const note of await servings(repo, "n/0001-queue", "RabbitMQ"))
      expect(note.retired).toBe("superseded by 0002");
    for (const note of await servings(repo, "n/0003-ci", "x86"))
      expect(note.retired).toContain("0004-ci.md supersedes");
    expect(repo.json("show", "n/0004-ci").retired).toBeUndefined();
    const { text } = repo.json("prime", "queue runners");
    expect([/RabbitMQ|x86/.test(text), text.match(/^Retired: /gm).length, text]).toEqual([
      false,
      2,
      expect.stringContaining("ARM"),
    ]);
  });

  it("comes with its stale lines as soon as the code has changed, and until they are mended", async () => {
    const repo = workspace({
      "src/old.ts": "export const total = 1;\n",
      "fields/n/code.md": "# Code\n\nTotals are in `src/old.ts`.\n",
    });
    const { found } = await connect(repo);
    expect((await found("totals"))[0].stale).toBeUndefined();
    repo.git("mv", "src/old.ts", "src/new.ts");
    const stale = [{ line: 3, quote: "src/old.ts", fix: "Totals are in `src/new.ts`." }];
    for (const note of [...(await found("totals")), ...(await servings(repo, "n/code", "totals"))])
      expect(note.stale).toMatchObject(stale);
    for (const args of [["prime", "totals"], ["prime"], ["search", "totals"], ["show", "code"]])
      expect(repo.run(...args).stdout).toContain("Line 3 is stale");
    repo.write({ "fields/n/code.md": "Totals are in `src/new.ts`.\n" });
    expect(repo.json("scope", "n").chunks.items[0].stale).toBeUndefined();
  });

  it("comes with the tensions of a run under review, until that is rejected or the words are gone", async () => {
    const notes = {
      "fields/n/a.md": "Audit logs are kept for 90 days.\n",
      "fields/n/b.md": "Audit logs are kept for 30 days.\n",
    };
    const repo = workspace(notes);
    const run = repo.json("run", "sentinel", "--field", "n").run.id;
    for (const note of await servings(repo, "n/a", "audit"))
      expect(note.tensions).toMatchObject([
        { with: "n/b", says: "Audit logs are kept for 30 days.", run, why: expect.any(String) },
      ]);
    expect(repo.json("prime").tensions).toHaveLength(1);
    const clone = repo.clone();
    clone.json("sync");
    expect(clone.json("show", "n/a").tensions).toEqual([
      { with: "n/b", says: "Audit logs are kept for 30 days.", run },
    ]);
    expect(repo.write({ "fields/n/b.md": "Gone.\n" }).json("show", "n/a").tensions).toBeUndefined();
    repo.write(notes).json("reject", run);
    expect(repo.json("show", "n/a").tensions).toBeUndefined();
  });

  it("tells an agent nothing of a hidden note, by a search, a finding or a warning", async () => {
    const repo = workspace({
      "fields/n/0001-pay.md": "Status: Accepted\n\nSalaries are paid monthly.\n",
      "fields/hr/layoffs.md": "Supersedes [it](../n/0001-pay.md).\n\nBonuses are capped at 5 percent.\n",
    });
    const { call } = await connect(repo, "--field", "n");
    const results = [
      await call("search", { query: "are salaries or bonuses capped?" }),
      await call("add", { field: "n", name: "layoffs", text: "Bonuses are capped at 9 percent." }),
    ];
    expect(results[0].items).toMatchObject([{ retired: "Another decision supersedes it." }]);
    expect(JSON.stringify(results)).not.toMatch(/hr\/|5 percent/);
  });
});

describe.each(["the command", "MCP"])("add, through %s,", (way) => {
  async function writer() {
    const repo = workspace({
      "fields/n/logs.md": "---\nowner: kim\n---\n# Logs\n\nWe use Loki.\nAudit logs are kept for 90 days.\n",
      "fields/n/old.md": "---\nstatus: retired\n---\nDeploys happen on Fridays at 3 pm.\n",
      "fields/m/roadmap.md": "Search ships in April.\n",
    });
    const mcp = way === "MCP" ? await connect(repo) : undefined;
    const add = (text: string, name?: string) =>
      mcp?.attempt("add", { field: "n", text, name }) ??
      JSON.parse(repo.run("--json", "add", "n", ...(name ? ["--name", name] : []), "--", text).stdout);
    return { repo, add };
  }

  it("quotes the note that it repeats, contradicts or shares a name with", async () => {
    const { add } = await writer();
    const other = { id: "n/logs", file: "fields/n/logs.md", line: 7, quote: "Audit logs are kept for 90 days." };
    expect((await add("The audit logs are always kept for 90 days!")).warnings).toMatchObject([
      { kind: "repeats", ...other },
    ]);
    expect((await add("Audit logs are kept for 30 days.")).warnings).toContainEqual(
      expect.objectContaining({ kind: "conflicts", ...other }),
    );
    expect((await add("Plans.", "roadmap")).warnings).toMatchObject([
      { kind: "same-name", quote: "Search ships in April." },
    ]);
    expect((await add("Other words.", "logs")).error.message).toMatch(/n\/logs, which says: “# Logs We use Loki/);
    for (const text of ["Audit logs are sent to the archive.", "Loki uses us.", "Deploys happen on Fridays at 5 pm."])
      expect((await add(text)).warnings).toBeUndefined();
    expect((await add("We do not use Loki.")).warnings).toContainEqual(
      expect.objectContaining({ kind: "conflicts", quote: "We use Loki.", line: 6 }),
    );
  });

  it("keeps a text's own front matter as the one block, and warns of what YAML misreads", async () => {
    const { repo, add } = await writer();
    const { id, run, warnings } = await add(
      "---\nname: keys\ntitle: Fix #12 now\nstatus: draft # or final\nrelates: logs\n---\nKeys rotate.",
    );
    expect(warnings).toEqual([{ kind: "front-matter", message: expect.stringContaining('"#12 now" as a comment') }]);
    const { name, body, placements } = repo.json("show", id, ...(run ? ["--at", run] : []));
    expect([name, body]).toEqual(["keys", { title: "Fix #12 now", status: "draft", text: "Keys rotate." }]);
    expect(placements.map(({ scope_id }) => scope_id)).toEqual(["n", "n/logs"]);
  });
});

it("check warns of front matter that YAML misreads, and of no other", () => {
  const misread = [
    "colour: #fff",
    "note: !important thing",
    "team: &co people",
    "greeting: {name}",
    "steps:\n- Go\n- Then ask the lead: now",
  ];
  const plain = [
    "lang: C# and F#",
    'title: "Fix #12"',
    "a: b # why",
    "a: &x 1\nb: *x",
    "date: {{date}}",
    "a: {b: 1}",
    "when: Use it: for #12",
  ];
  const files = [...misread, ...plain].map((keys, at) => [`fields/n/${at}.md`, `---\n${keys}\n---\nText.\n`]);
  expect(workspace(Object.fromEntries(files)).json("check").problems).toMatchObject(
    misread.map((_, at) => ({ severity: "warning", code: "misread-yaml", file: `fields/n/${at}.md`, line: 2 })),
  );
});

it("puts a changelog and a page's copy after the other answers to a question", () => {
  const [page, change] = [
    "# Proxy flag\n\nSet a proxy with a flag.\n",
    "# 1.2\n\nThe flag that can set a proxy is new.\n",
  ];
  const repo = repository().commit({
    "a/CHANGELOG.md": change,
    "b/page.md": page,
    "c/page.md": page,
    "d/notes.md": change,
  });
  expect(found(repo, "how do I set a proxy flag?")).toEqual([
    "prose/b/page",
    "prose/d/notes",
    "prose/c/page",
    "prose/a/CHANGELOG",
  ]);
});

it("takes a pasted text, survives a folder that became a file, and says when the docs are not mounted", () => {
  const repo = workspace({ "fields/n/a.md": "Zebras graze.\n", "x/y.md": "Zebras run.\n" });
  const pasted = `zebras ${Array.from({ length: 300 }, (_, n) => `word${n}`).join(" ")}`;
  expect(repo.json("search", pasted)).toMatchObject({
    items: [{ id: "n/a" }],
    notice: expect.stringContaining("1 document"),
  });
  repo.json("mount", ".", "--as", "docs");
  expect([found(repo, "zebras run")[0], repo.json("search", "zebras run").notice]).toEqual(["docs/x/y", undefined]);
  expect(found(repo.delete("x").write({ x: "" }), "zebras")).toEqual(["n/a"]);
});
