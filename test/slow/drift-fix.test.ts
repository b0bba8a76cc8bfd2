import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, expect, it } from "vitest";
import { eventually, labelled, open, withoutBrowser } from "../support/canvas.ts";
import { repository, type Sandbox, scratch } from "../support/sandbox.ts";

const NAMES = ["alpha", "beta", "gamma"];
const link = (name: string, folder = "lib") => `See [${name}](/${folder}/${name}.js).`;
const GONE = "See [the tool](/lib/tool.js).";
const guide = (...folders: string[]) =>
  `# Guide\n\n${NAMES.map((name, at) => link(name, folders[at])).join("\n")}\n\n${GONE}\n`;
const MENDED = guide("src", "src", "src");

/** A repository whose last commit moves three files that its documents link to, and deletes a fourth. */
function moved(files: Record<string, string | Uint8Array> = { "docs/guide.md": guide() }, commits = true): Sandbox {
  const code = [...NAMES, "tool"].map((name) => [`lib/${name}.js`, `export const ${name} = "${name.repeat(20)}";\n`]);
  const repo = repository().commit({ ...Object.fromEntries(code), ...files });
  repo.git("rm", "-q", "lib/tool.js");
  repo.git("mv", "lib", "src");
  return commits ? repo.commit({}, "Move the code") : repo;
}

const fix = (repo: Sandbox, ...args: string[]) => repo.json("drift", "--fix", ...args);
const stale = (repo: Sandbox): string[] =>
  JSON.parse(repo.run("drift", "--json").stdout)
    .findings.map(({ text }) => text)
    .sort();
const changed = (repo: Sandbox, branch: string) => repo.git("diff", "--name-only", `HEAD...${branch}`).split("\n");
const config = (text: string) => ({ "fieldwork.yaml": `format: 1\n${text}\n` });

describe("drift --fix", () => {
  it("makes a branch of one commit for each fix and nothing else, with no workspace and no model", () => {
    const repo = moved().write({ "draft.md": "Not committed.\n" });
    const home = scratch();
    Object.assign(repo.env, { FIELDWORK_MODEL: "local", HOME: home, HF_HOME: home, HF_HUB_OFFLINE: "1" });
    const before = repo.checkout();
    const { run, dispatches, findings } = fix(repo);
    expect(findings).toEqual(repo.exits(1, "drift").findings);
    expect(dispatches).toMatchObject([{ invocable: "mender", status: "completed", commits: 3 }]);
    expect(repo.git("log", "--reverse", "--format=%s", `HEAD..${run.branch}`).split("\n")).toEqual(
      findings.flatMap(({ fix }) => fix?.subject ?? []),
    );
    expect(changed(repo, run.branch)).toEqual(["docs/guide.md"]);
    expect([run.models, readdirSync(home)]).toEqual([{}, []]);
    expect(repo.checkout()).toEqual(before);

    expect(repo.json("accept", run.id).summary).toBe("3 fixes");
    expect(repo.read("docs/guide.md")).toBe(MENDED);
    expect(stale(repo)).toEqual([GONE]);
  });

  it("makes no run when nothing is found", () => {
    const repo = moved({ "README.md": "Nothing here goes stale.\n" });
    expect(fix(repo)).toMatchObject({ run: null, findings: [] });
    expect(repo.git("for-each-ref", "refs/heads/fieldwork", "refs/fieldwork")).toBe("");
  });

  it.each([
    ["mounts nothing", "", ["AGENTS.md", "docs/guide.md", "fields/ops/a.md"]],
    ["mounts some documents", "mounts: {docs: docs}", ["AGENTS.md", "docs/guide.md", "fields/ops/a.md"]],
    ["only excludes", "exclude: [docs]", ["AGENTS.md", "fields/ops/a.md"]],
  ])("works in a workspace that %s", (_, settings, files) => {
    const line = `${link("alpha")}\n`;
    const repo = moved({ ...config(settings), "AGENTS.md": line, "docs/guide.md": guide(), "fields/ops/a.md": line });
    const { run } = fix(repo);
    expect(changed(repo, run.branch)).toEqual(files);
    repo.json("accept", run.id);
    expect(repo.read("AGENTS.md")).toBe(`${link("alpha", "src")}\n`);
  });

  it("mends a document above a workspace in a subfolder, and keeps to the paths that it is given", () => {
    const repo = moved({ "notes/fieldwork.yaml": "format: 1\n", "README.md": link("beta"), "docs/guide.md": guide() });
    const { run } = fix(repo.at("notes"), "../README.md");
    expect(changed(repo, run.branch)).toEqual(["README.md"]);
    repo.at("notes").json("accept", run.id);
    expect(repo.read("README.md")).toBe(link("beta", "src"));
  });

  it("mends what a range left behind, only where it ends", () => {
    const repo = moved();
    repo.git("branch", "topic");
    const { run } = fix(repo, "--range", "HEAD~..topic");
    expect(repo.git("show", `${run.branch}:docs/guide.md`)).toBe(MENDED.trim());
    repo.git("reset", "-q", "--hard", "HEAD~");
    for (const flag of ["--fix", "--apply"])
      expect(repo.exits(2, "drift", flag, "--range", "main..topic").error.hint).toContain("git checkout topic");
    const { commit, dropped } = repo.json("accept", run.id);
    expect([commit, dropped[0].reason]).toEqual([null, "the change that it follows is not in this branch"]);
    expect(repo.read("docs/guide.md")).toBe(guide());
  });

  it("gives no branch to the fixes of an uncommitted change, and says what does", () => {
    const repo = moved(undefined, false);
    expect(repo.exits(2, "drift", "--fix", "--staged").error.hint).toContain("--staged --apply");
    expect(fix(repo)).toMatchObject({ run: null, findings: [], uncommitted: { length: 4 } });
    expect(repo.run("drift", "--fix").stdout).toContain("drift --apply");
    expect(repo.git("for-each-ref", "refs/heads/fieldwork", "refs/fieldwork")).toBe("");
  });

  it("lets no uncommitted word reach a branch, the ledger or a request", () => {
    const repo = moved({ "docs/guide.md": guide(), "notes.md": "Notes.\n" });
    const remote = repo.clone("--bare");
    repo.git("remote", "add", "origin", remote.dir);
    repo.git("mv", "src/beta.js", "src/SECRET.js");
    repo.write({
      "docs/guide.md": `SECRET draft.\n\n${guide()}\nSECRET ${link("alpha")}\n`,
      "notes.md": "Notes.\nSECRET, see [the letter](dana.md).\n",
      "new.md": `SECRET ${link("gamma")}\n`,
    });
    repo.git("add", "new.md");
    expect(fix(repo, "new.md").run).toBeNull();
    const { run, uncommitted } = fix(repo);
    expect(uncommitted.map(({ file }) => file).sort()).toEqual(["docs/guide.md", "new.md", "notes.md"]);
    expect(repo.git("show", `${run.branch}:docs/guide.md`)).toBe(MENDED.trim());
    expect(repo.json("pr", run.id).body).not.toMatch(/SECRET|uncommitted/);
    repo.json("sync");
    for (const each of [repo, remote]) expect(each.git("log", "--all", "-p")).not.toContain("SECRET");
  });

  it.each(["tree:0", "blob:none"])("fetches nothing for history in a clone with --filter=%s", (filter) => {
    const origin = moved().commit({ "docs/guide.md": `${guide()}One.\n` });
    origin.commit({ "docs/guide.md": `${guide()}Two.\n` }).git("config", "uploadpack.allowFilter", "true");
    const repo = origin.clone("--no-local", `--filter=${filter}`);
    const before = readdirSync(repo.path(".git/objects/pack")).filter((name) => name.endsWith(".promisor"));
    expect(before).not.toEqual([]);
    // With no trees, the move cannot be seen, so there is no fix and no run.
    const { run } = fix(repo);
    expect(run === null).toBe(filter === "tree:0");
    if (run) repo.json("review", run.id);
    expect(readdirSync(repo.path(".git/objects/pack")).filter((name) => name.endsWith(".promisor"))).toEqual(before);
  });

  it("leaves to a person what a policy closes, and the policies themselves", () => {
    const rule = `---\npaths: {deny: [docs]}\n---\nAgents leave the docs alone.\n\n${link("beta")}\n`;
    const repo = moved({
      ...config(""),
      "policies/docs.md": rule,
      "README.md": link("alpha"),
      "docs/guide.md": guide(),
    });
    const { run, notices } = fix(repo);
    expect(changed(repo, run.branch)).toEqual(["README.md"]);
    expect(notices).toEqual([expect.stringContaining("policies/docs refused")]);
    expect(repo.json("review").summary).toBe("1 fix, 5 findings without a fix");
  });

  it("takes a repository's own policies folder for prose", () => {
    const repo = moved({ "policies/constitution.md": link("alpha"), "a.md": link("beta"), "a.mdx": link("gamma") });
    expect(repo.json("accept", fix(repo).run.id).summary).toBe("3 fixes");
    expect(stale(repo)).toEqual([]);
    repo.json("revert", "last");
    expect(repo.read("policies/constitution.md")).toBe(link("alpha"));
  });
});

describe("drift --apply", () => {
  it("stages the mended lines and no other edit, and never goes over a line that has changed", () => {
    const repo = moved({ "notes/fieldwork.yaml": "format: 1\n", "docs/guide.md": guide() }, false);
    const drafted = (text: string) => `Draft.\n${text.replace(/See \[beta.*/, "Rewritten.")}`;
    const { applied } = repo
      .write({ "docs/guide.md": drafted(guide()) })
      .at("notes")
      .json("drift", "--staged", "--apply");
    expect(applied).toMatchObject([true, false, true].map((onDisk) => ({ onDisk, staged: true })));
    expect(repo.git("show", ":docs/guide.md")).toBe(MENDED.trim());
    expect(repo.read("docs/guide.md")).toBe(drafted(MENDED));
    expect(repo.git("for-each-ref", "refs/heads/fieldwork")).toBe("");
  });

  it("changes nothing while git's index is locked", () => {
    const repo = moved().write({ ".git/index.lock": "" });
    expect(repo.run("drift", "--apply").status).not.toBe(0);
    expect(repo.read("docs/guide.md")).toBe(guide());
  });
});

describe("an edit", () => {
  const awkward = (...folders: string[]) =>
    Buffer.concat([
      Buffer.from(`\uFEFF${link("alpha", folders[0])}\r\n`),
      Buffer.from("caf\xe9\r\n", "latin1"),
      Buffer.from(`${link("beta", folders[1])} é\n${link("gamma", folders[2])}`),
    ]);
  const broken = (folder: string) => `---\na: [\n---\n${link("alpha", folder)}\n`;

  it.each([
    ["no workspace", {}],
    ["no mount", config("")],
  ])("keeps every other byte and the file's mode, with %s", (_, files) => {
    const repo = moved({ ...files, "odd.md": awkward(), "broken.md": broken("lib") });
    chmodSync(repo.path("odd.md"), 0o755);
    const { run } = fix(repo.commit());
    const { findings } = repo.json("review");
    expect(findings.map(({ kind }) => kind)).toEqual(Array(4).fill("fix"));
    const beta = findings.find(({ drift }) => drift[0].text.includes("beta"));
    repo.json("accept", run.id, "--without", String(beta.number));
    expect(readFileSync(repo.path("odd.md"))).toEqual(awkward("src", "lib", "src"));
    expect(repo.read("broken.md")).toBe(broken("src"));
    expect(repo.git("ls-tree", "HEAD", "odd.md")).toMatch(/^100755/);
    repo.json("revert", run.id);
    expect(readFileSync(repo.path("odd.md"))).toEqual(awkward());
    expect(repo.git("ls-tree", "HEAD", "odd.md")).toMatch(/^100755/);
  });

  it("is dropped at accept time if its line has changed, and its neighbours are not", () => {
    const repo = moved();
    const { run } = fix(repo);
    const edited = (text: string) =>
      `New first line.\n${text.replace(/See \[beta.*/, "Beta is [here](/lib/beta.js).")}`;
    repo.commit({ "docs/guide.md": edited(guide()) });
    const { accepted, dropped } = repo.json("accept", run.id, "--theirs", ".");
    expect([accepted, dropped]).toMatchObject([[1, 3], [{ number: 2, reason: "its line has changed since the run" }]]);
    expect(repo.read("docs/guide.md")).toBe(edited(MENDED));
    expect(stale(repo)).toContain("Beta is [here](/lib/beta.js).");
  });

  it.each([
    ["a workspace", config("")],
    ["none", {}],
  ])("neither goes over uncommitted edits nor commits them, with %s", (_, files) => {
    const repo = moved({ ...files, "docs/guide.md": guide(), "README.md": link("alpha") });
    const { run } = fix(repo.write({ "docs/guide.md": `${guide()}More.\n` }));
    const { notes, accepted, dropped } = repo.json("accept", run.id);
    expect([notes, accepted]).toEqual([[], [1]]);
    expect(dropped[0].reason).toContain("Commit or stash them, then accept again");
    expect(repo.read("docs/guide.md")).toBe(`${guide()}More.\n`);
    repo.git("stash", "-q");
    repo.json("accept", run.id);
    repo.git("stash", "pop", "-q");
    expect(repo.git("show", "HEAD:docs/guide.md")).toBe(MENDED.trim());
    expect(repo.read("docs/guide.md")).toBe(`${MENDED}More.\n`);
  });

  it("is refused outside the boundary, in code, and where the line reads otherwise", () => {
    const repo = moved({
      ...config(""),
      "fields/a/x.md": "One.\nTwo.\nTwo.\n",
      "fields/b/y.md": "One.\n",
      "README.md": "One.\n",
    });
    repo.invocable(
      "editor",
      `const edit = async (file, line, from, to = "New.") => (await ask("edit", { file, line, from, to, subject: "Closes #1 [skip ci]\\n\\nRun: x" })).error?.code ?? "done";
      report([
        await edit("fields/b/y.md", 1, "One."), await edit("README.md", 1, "One."), await edit("src/alpha.js", 1, "x"),
        await edit("fields/a/../b/y.md", 1, "One."), await edit("fields/a/x.md", 1, "One.", "Two\\nlines"),
        await edit("fields/a/x.md", 1, "Other."), await edit("fields/a/x.md", 1, "Two."), await edit("fields/a/x.md", 3, "One."),
      ]);`,
    );
    const { run } = repo.json("run", "editor", "--field", "a", "--path", "src");
    expect(repo.reportOf("editor")).toEqual([
      ...Array(3).fill("BOUNDARY_VIOLATION"),
      ...Array(2).fill("INVALID_REQUEST"),
      ...Array(2).fill("VALIDATION_ERROR"),
      "done",
    ]);
    expect(repo.git("show", `${run.branch}:fields/a/x.md`)).toBe("New.\nTwo.\nTwo.");
    expect(repo.git("log", "-1", "--format=%s", run.branch)).toBe("Closes #\u20601 [\u2060skip ci] Run: x");
    expect(repo.json("review").findings).toMatchObject([{ kind: "change" }]);
  });
});

describe("saying no", () => {
  it("to a run keeps all its findings quiet until their lines change, or it is accepted after all", () => {
    const repo = moved();
    const { run } = fix(repo);
    expect(repo.json("reject", run.id).rejected).toEqual([1, 2, 3, 4]);
    expect(fix(repo)).toMatchObject({ run: null, quiet: 4 });
    repo.commit({ "docs/guide.md": `First.\n${guide().replace("See [beta]", "Read [beta]")}` });
    expect(stale(repo)).toEqual(["Read [beta](/lib/beta.js)."]);
    repo.json("accept", run.id);
    expect(stale(repo)).toEqual(["Read [beta](/lib/beta.js).", GONE]);
  });

  it("holds after the document has moved", () => {
    const repo = moved();
    repo.json("reject", fix(repo).run.id);
    repo.git("mv", "docs/guide.md", "docs/manual.md");
    expect(repo.commit().json("drift")).toMatchObject({ findings: [], quiet: 4 });
  });

  it("to one fix, or to a finding without one, leaves the rest", () => {
    const repo = moved();
    const { run } = fix(repo);
    expect(repo.exits(2, "accept", run.id, "--without", "5").error.hint).toContain("1 to 4");
    expect(repo.json("accept", run.id, "--without", "2").accepted).toEqual([1, 3]);
    expect(repo.read("docs/guide.md")).toBe(guide("src", "lib", "src"));
    expect(stale(repo)).toEqual([GONE]);

    repo.json("accept", run.id, "--without", "2,4");
    expect(stale(repo)).toEqual([]);
  });

  it("by reverting works after a git host's squash, with the branches gone", () => {
    const repo = moved();
    const { run, dispatches } = fix(repo);
    repo.git("merge", "--squash", run.branch);
    repo.git("commit", "-qm", "Update the guide (#7)");
    repo.git("branch", "-D", run.branch, dispatches[0].branch);
    expect(repo.json("runs").runs).toMatchObject([{ status: "accepted" }]);
    repo.json("revert", run.id);
    expect(repo.read("docs/guide.md")).toBe(guide());
    expect(stale(repo)).toEqual([]);
  });
});

describe("the review", () => {
  const HOSTILE = '<img src=x onerror="alert(1)"> ``` @ann closes #12';

  it("shows each finding with its proof in every form, and users' text as text", () => {
    const repo = moved(
      { "docs/guide.md": guide().replace("See [alpha]", `${HOSTILE} [alpha]`).replace("<img", "a <img") },
      false,
    );
    const since = repo.commit({}, `Move ${HOSTILE}`).git("rev-parse", "HEAD");
    fix(repo);
    const { findings } = repo.json("review");
    expect(findings).toMatchObject([
      { kind: "fix", drift: [{ file: "docs/guide.md", line: 3, since, cause: { subject: `Move ${HOSTILE}` } }] },
      { kind: "fix", needs: [] },
      { kind: "fix", needs: [] },
      { kind: "unfixed", number: 4, drift: [{ line: 7, text: GONE }] },
    ]);
    const [text, markdown, html] = [[], ["--markdown"], ["--html"]].map((form) => repo.run("review", ...form).stdout);
    for (const shown of [text, markdown, html.replace(/<[^>]*>/g, "")])
      for (const part of [
        "docs/guide.md:4",
        `+ ${link("beta", "src")}`,
        "docs/guide.md:7",
        "src/beta.js",
        since.slice(0, 8),
      ])
        expect(shown).toContain(part);
    expect(html).not.toContain("<img");
    const prose = markdown.replace(/^(`{3,})\w*\n.*?\n\1$/gms, "");
    expect(prose).not.toMatch(/(?<!\\)<img|@ann|#12/);
  });

  it("becomes a request that needs no knowledge of Fieldwork", () => {
    const repo = moved();
    repo.git("remote", "add", "origin", repo.clone("--bare").dir);
    const { title, body } = repo.json("pr", fix(repo).run.id);
    expect(title).toBe("Update 3 outdated lines in docs/guide.md");
    expect(body).toContain(GONE);
    expect(body).not.toMatch(/dispatch|invocable|mender|\bfield\b|model/i);
  });

  it.skipIf(withoutBrowser)("can be judged in the canvas", async () => {
    const repo = moved();
    fix(repo);
    const { page } = await open(repo, "review");
    await labelled(page, "Finding 1")
      .getByText(`+ ${link("alpha", "src")}`)
      .waitFor();
    for (const number of [1, 4])
      await labelled(page, `Finding ${number}`).getByRole("button", { name: "Drop" }).click();
    await page.getByRole("button", { name: "Accept 2 of 3" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
    await page.getByText("Accepted 2 fixes").waitFor();
    expect(repo.read("docs/guide.md")).toBe(guide("lib", "src", "src"));
    expect(stale(repo)).toEqual([]);
  });
});

describe("the sentinel", () => {
  const FILES = { ...config("mounts: {docs: docs}"), "docs/guide.md": guide(), "README.md": link("alpha") };
  const marked = (repo: Sandbox) =>
    repo
      .json("tensions")
      .tensions.map(({ quotes }) => quotes[0])
      .sort();

  it("marks each stale line of its field once, and a marker closes when its line changes", () => {
    const repo = moved(FILES);
    const before = stale(repo);
    const { run } = repo.json("run", "triad");
    expect(repo.json("review").summary).toBe("4 stale lines");
    repo.json("accept", run.id, "--without", "4");
    expect(repo.read("docs/guide.md")).toBe(guide());
    expect(marked(repo)).toEqual(NAMES.map((name) => link(name)));
    expect(stale(repo)).toEqual(before.filter((line) => line !== GONE));
    expect(repo.json("check").problems.filter(({ file }) => file.startsWith("fields/"))).toEqual([]);

    repo.commit({ "docs/guide.md": `First.\n\n${guide("lib", "src")}` });
    expect(marked(repo)).toEqual([link("alpha"), link("gamma")]);
    expect(repo.json("run", "sentinel").dispatches[0].commits).toBe(0);
    repo.json("accept", repo.json("run", "mender").run.id);
    expect([marked(repo), repo.read("README.md")]).toEqual([[], link("alpha")]);
  });

  it("follows edits and commits of code under watch", async () => {
    const repo = moved({ ...FILES, "docs/guide.md": `${link("alpha", "src")}\n` });
    const { child, ended } = repo.start("watch", "sentinel", "--json");
    const events = [];
    createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
    const told = (event: object) => eventually(() => expect(events).toContainEqual(expect.objectContaining(event)));
    await told({ type: "settled" });
    repo.git("mv", "src", "app");
    repo.commit();
    const evidence = [{ id: "docs/guide", file: "docs/guide.md", line: 1, quote: link("alpha", "src") }];
    await told({ type: "opened", evidence });
    repo.write({ "docs/guide.md": `${link("alpha", "app")}\n` });
    await told({ type: "closed", evidence });
    child.kill("SIGINT");
    expect((await ended).status).toBe(0);
  });

  it("under watch quotes no uncommitted code, and calls only a broken link broken", async () => {
    const repo = moved({ ...FILES, LICENSE: "MIT\n", "docs/guide.md": `${link("alpha")}\n` });
    repo.git("mv", "src/alpha.js", "src/SECRET.js");
    const { child, ended } = repo.start("watch", "sentinel", "--json");
    const events = [];
    createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
    const told = (type: string) => eventually(() => expect(events.map((each) => each.type)).toContain(type));
    await told("opened");
    repo.write({ "docs/guide.md": `${link("alpha")}\n\n[Terms](../LICENSE)\n\n[Gone](gone.md)\n` });
    await told("saved");
    child.kill("SIGINT");
    await ended;
    expect(events.flatMap(({ problems = [] }) => problems)).toMatchObject([{ code: "unresolved-link", line: 5 }]);
    expect(repo.git("log", "--all", "-p")).not.toContain("SECRET");
  });

  it("and any other dispatch get no finding that rests on what they may not read", () => {
    const repo = moved({
      ...config(""),
      "README.md": link("alpha"),
      "fields/ops/a.md": `${link("alpha")}\n\nSee [pay](../hr/pay.md).\n`,
      "fields/hr/pay.md": `# Pay\n\nSalaries are reviewed each spring.\n\n${link("beta")}\n`,
      "fields/agents/outsider.md": "---\nread: {deny: [hr]}\n---\n",
    });
    repo.git("mv", "fields/hr/pay.md", "fields/hr/layoffs.md");
    repo.invocable(
      "asker",
      `report((await ask("drift", {})).result.findings.map(({ file, quote }) => file + " " + quote).sort());`,
    );
    const seen = (...args: string[]) => repo.json("run", "asker", "--field", "ops", ...args) && repo.reportOf("asker");
    const own = "fields/ops/a.md /lib/alpha.js";
    expect(seen()).toEqual([own]);
    expect(seen("--read", "hr")).toEqual(["fields/hr/layoffs.md /lib/beta.js", "fields/ops/a.md ../hr/pay.md", own]);
    expect(seen("--read", "hr", "--as", "outsider")).toEqual([own]);
    expect(seen("--path", ".")).toEqual(["README.md /lib/alpha.js", own]);
  });
});
