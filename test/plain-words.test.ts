import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { familyOf } from "../packages/cli/src/help.ts";
import { wholeProgram } from "../packages/cli/src/program.ts";
import { PROJECT, repository, type Sandbox, workspace } from "./support/sandbox.ts";

const JARGON =
  /\b(?:chunks?|tensions?|placements?|bindings?|scopes?|dispatch(?:es)?|invocables?|boundary|canvas|snapshots?|completions?|stop-lines?|parked|discharged?)\b/i;

/** The lines that use one of the code's own terms, other than as something to type. */
const jargonIn = (text: string): string[] =>
  text
    .split("\n")
    .filter((line) => JARGON.test(line.replace(/`[^`]*`|fieldwork (?:trips )?\S+|fields\/invocables/g, "")));

const printed = (repo: Sandbox, line: string): string => {
  const { stdout, stderr } = repo.run(...line.split(" "));
  return stdout + stderr;
};

const BACKUPS = {
  "fields/ops/backups.md": "# Backups\n\nBackups are kept for 30 days.\n",
  "fields/ops/retention.md": "<!-- omit from toc -->\n# Retention\n\nBackups are kept for 90 days.\n",
};

test("the transcripts and the help are in plain words", async () => {
  const folder = join(PROJECT, "test/transcripts");
  const transcripts = readdirSync(folder).filter((name) => name.endsWith(".txt"));
  const help = familyOf(await wholeProgram()).flatMap(({ options, registeredArguments }) => [
    ...options.map(({ flags, description }) => `${flags.replace(/--\S+/, "")} ${description}`),
    ...registeredArguments.map((argument) => `${argument.name()} ${argument.description}`),
  ]);
  help.push(...familyOf(await wholeProgram()).map((command) => command.description()));
  expect(help.length).toBeGreaterThan(200);
  expect([...help, ...transcripts.map((name) => readFileSync(join(folder, name), "utf8"))].flatMap(jargonIn)).toEqual(
    [],
  );
  expect(jargonIn("2 chunks in ops\nSee `fieldwork scope ops`.")).toEqual(["2 chunks in ops"]);
});

test("everyday commands and their errors are in plain words", () => {
  const repo = workspace(BACKUPS);
  const session = [
    ...["run sentinel", "review --markdown", "diff last", "accept last", "show ops/backups", "search backups"],
    ...["prime backups", "place ops/backups ops/retention --kind binding", "log", "wires", "doctor"],
    ...["rm ops", "run nope", "review nope", "log nope", "think why"],
  ];
  expect(session.flatMap((line) => jargonIn(printed(repo, line)))).toEqual([]);
});

test("a path opens from the reader's folder, while JSON and a pull request keep theirs", () => {
  const files = Object.entries({ ...BACKUPS, "fieldwork.yaml": "format: 1\n", "fields/hr/a.md": "See [it](b.md).\n" });
  const repo = repository().commit(Object.fromEntries(files.map(([path, text]) => [`kb/${path}`, text])));
  const inOps = (line: string): string => printed(repo, `-C kb/fields/ops ${line}`);
  expect(inOps("drift")).toMatch(/^\.\.\/hr\/a\.md:1 /m);
  expect(inOps("check")).toMatch(/^\.\.\/hr\/a\.md:1:\d+: /m);
  expect(inOps("search 30")).toMatch(/^backups\.md:\d/m);
  expect(inOps("scope ops")).toMatch(/^retention\.md +Retention$/m);
  expect(inOps("log ops/backups")).toMatch(/added +backups\.md /);
  inOps("run sentinel --field ops");
  expect(inOps("review")).toMatch(/^ +retention\.md:4$/m);
  expect(inOps("review --markdown")).toContain("`fields/ops/retention.md:4`");
  expect(inOps("tensions --at last")).toMatch(/^ +backups\.md:3$/m);
  expect(inOps("findings")).toMatch(/^ +B retention\.md:4$/m);
  expect(inOps("drift --json")).toContain('"file":"kb/fields/hr/a.md"');
  expect(inOps("settle backups.md:3 --keep backups.md")).toMatch(/^ +retention\.md:4$/m);
});

test("the files that a command writes are named from the reader's folder", () => {
  const files = Object.entries({ ...BACKUPS, "fieldwork.yaml": "format: 1\n", "docs/a.md": "See [it](b.md).\n" });
  const repo = repository().commit(Object.fromEntries(files.map(([path, text]) => [`kb/${path}`, text])));
  const inOps = (line: string): string => printed(repo, `-C kb/fields/ops ${line}`);
  repo.at("kb").json("exec", "--field", "ops", "--", "sh", "-c", "echo New. > fields/ops/new.md");
  expect(inOps("review")).toMatch(/^ +added new\.md /m);
  expect(inOps("settle ../../docs/a.md:1 --both")).toMatch(/^Let \.\.\/\.\.\/docs\/a\.md:1 stand /);
  expect(inOps("mount ../../docs --as docs")).toContain("Mounted ../../docs as");
  expect(inOps("new todos")).toContain("Edit ../../scripts/invocables/todos.mjs,");
  expect(inOps("agent new editor")).toMatch(/^Added \.\.\/agents\/editor/);
  expect(inOps("policy init")).toContain("Wrote ../../policies/constitution.md");
  repo.write({ ".husky/pre-commit": "npm test\n" });
  expect(inOps("hooks install")).toContain("add to ../../../.husky/pre-commit:");
  repo.git("config", "core.hooksPath", ".husky/_");
  expect(inOps("hooks install")).toContain("Add to ../../../.husky/pre-push:");
  inOps("setup claude");
  expect(inOps("uninstall --dry-run")).toMatch(/ \.\.\/\.\.\/\.\.\/\.mcp\.json.* \.\.\/\.\.\/\.\.\/\.git\/fieldwork/s);
});

test("a table's columns line up once its paths are the reader's", () => {
  const repo = workspace({
    "fields/ops/a.md": "# First\n",
    "fields/ops/deep/b.md": "---\ninstance: [ops]\n---\n# Second\n",
  });
  expect(printed(repo, "-C fields/ops/deep scope ops")).toMatch(/^\.\.\/a\.md {3}First\n(?:.*\n)*b\.md {6}Second$/m);
});

test("a decision is said to be shared only where there is a remote", () => {
  const repo = repository().commit({ "README.md": "See [it](b.md).\n\nAnd [this](c.md).\n" });
  expect(printed(repo, "settle README.md:1 --both")).toBe("Let README.md:1 stand (no file changed)\n");
  expect(printed(repo.clone(), "settle README.md:3 --both")).toContain("`fieldwork sync` shares this decision");
});

test("a printed path, typed back, opens that file and not its namesake at the top", () => {
  const repo = repository().commit({ "README.md": "Top.\n", "guide/README.md": "Below.\n" });
  expect(printed(repo, "-C guide show README.md")).toContain("Below.");
  expect(printed(repo, "show README.md")).toContain("Top.");
});

test("a hint names a command that works with no workspace, and no needless one with it", () => {
  const repo = repository().commit({ "README.md": "# Courier\n" });
  for (const line of ["runs", "review"]) expect(printed(repo, line)).toContain("`fieldwork drift --fix`");
  const lists = ["pattern list", "policy show", "agent list"];
  for (const line of lists) expect(printed(repo, line)).toContain("`fieldwork init && fieldwork ");
  repo.json("init", "--no-policies");
  for (const line of lists) expect(printed(repo, line)).toMatch(/`fieldwork (?:pattern|policy|agent) /);
});

test("writing the types of thought says what it committed", () => {
  expect(printed(workspace(), "thought-types --write")).toMatch(/^Wrote the types .*\(commit \w+\)\n$/);
});

test("an import counts the files that nobody expects it to take", () => {
  const repo = workspace({
    "source/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy up.\n---\nTidy.\n",
    "source/a.png": "a",
    "source/b.png": "b",
  });
  for (const line of ["pattern import source", "import source --field notes"]) {
    const text = printed(repo, line);
    expect(text).toContain("skipped 2 other files");
    expect(text).not.toContain(".png");
  }
  expect(repo.json("pattern", "import", "source").skipped.map(({ file }) => file)).toEqual(["a.png", "b.png"]);
});

test("many stale lines bury neither a commit, the next step nor a passage", () => {
  const links = Array.from({ length: 12 }, (_, at) => `See [part ${at}](lib/tool.js).\n\n`).join("");
  const repo = repository().commit({
    "lib/tool.js": "export const tool = true;\n",
    "README.md": `# Parts\n\n${links}# Couriers\n\nCouriers ride bicycles.\n`,
  });
  repo.git("mv", "lib", "src");
  expect(printed(repo, "hooks run pre-commit")).toMatch(/and 2 more, which `fieldwork drift` lists.*12 stale lines/s);
  repo.commit({}, "Move the code");
  expect(printed(repo, "drift").match(/^README\.md:/gm)).toHaveLength(12);
  expect(printed(repo, "drift --fix")).toMatch(/and 2 more, which the review lists.*12 commits/s);
  expect(printed(repo, "search bicycles")).toMatch(/^README.*\n {2}Stale elsewhere in it: lines 3, 5, .*\n.*bicycles/);
});

test("a folder whose files have moved is not called deleted", () => {
  const repo = repository().commit({
    "lib/retry.js": "export const retry = (work) => work().catch(work);\n",
    "old/tool.js": "export const tool = true;\n",
    "README.md": "See [the code](lib/).\n\nSee [the tools](old/).\n",
  });
  repo.git("mv", "lib", "src");
  repo.git("mv", "src/retry.js", "src/retry.ts");
  repo.git("rm", "-rq", "old");
  const { findings } = repo.commit({}, "Move the code").exits(1, "drift");
  expect(findings.map(({ why }) => why)).toEqual(["lib is gone. Files from it are now in src.", "old was deleted."]);
});

test("a mount that is in the way is named with what it reads", () => {
  const mounting = (folder: string): string =>
    printed(
      workspace({ "docs/api/a.md": "Alpha.\n" }).commit({
        "fieldwork.yaml": `format: 1\nmounts:\n  prose: ${folder}\n`,
      }),
      "mount docs/api --as api",
    );
  expect(mounting(".")).toContain("the field prose, which reads the whole repository. Use");
  expect(mounting("docs")).toContain('the field prose, which reads "docs". Use');
});

test("an agent's roles are listed only where a policy limits them", () => {
  const repo = workspace({
    "fields/agents/editor.md": "You edit.\n",
    "fields/agents/boss.md": "---\nroles: [requester]\n---\nYou ask.\n",
  });
  expect(printed(repo, "policy show editor")).not.toContain("may act as");
  expect(printed(repo, "policy show boss")).toContain("It may act as requester.");
});
