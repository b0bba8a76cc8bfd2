import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { BIN, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const FILES = {
  ".gitignore": "*.log\nfields/notes/local.md\n",
  "fields/notes/a.md": "A.\n",
  "fields/notes/b.md": "---\nrelates: [a]\n---\nB.\n",
  "fields/secret/pay.md": "Classified.\n",
  "src/app.js": "1;\n",
  "deploy.sh": "exit 0\n",
};
const exec = (repo: Sandbox, code: number, script: string, ...options: string[]) =>
  repo.exits(code, "exec", "--field", "notes", ...options, "--", "sh", "-ec", script);
const changed = (repo: Sandbox, revision: string) =>
  repo.git("diff", "--name-only", "--no-renames", "HEAD", revision).split("\n").filter(Boolean);

describe("a program in a private checkout", () => {
  it("cannot have git run a hook that it wrote, where the user keeps hooks in the repository", () => {
    const [repo, marker] = [workspace(FILES), join(scratch(), "ran")];
    repo.git("config", "core.hooksPath", "src");
    const script = `printf '#!/bin/sh\\ntouch "${marker}"\\n' > src/post-index-change; chmod +x src/post-index-change`;
    expect(exec(repo, 0, script, "--path", "src").dispatches).toMatchObject([{ commits: 1 }]);
    expect(existsSync(marker)).toBe(false);
  });

  it("cannot have git run a filter that it wrote, while the user's own still applies", () => {
    const files = { ...FILES, ".gitattributes": "*.txt filter=shout\n", "src/shout.sh": "tr a-z A-Z\n" };
    const [repo, marker] = [workspace(files), join(scratch(), "ran")];
    repo.git("config", "filter.shout.clean", "sh src/shout.sh");
    const script = `echo 'touch "${marker}"; cat' > src/shout.sh; echo quiet > src/a.txt`;
    const { run } = exec(repo, 0, script, "--path", "src");
    expect([existsSync(marker), repo.git("show", `${run.branch}:src/a.txt`)]).toEqual([false, "QUIET"]);
  });

  it("has what it saves committed, knowledge beside the code that it was granted", () => {
    const repo = workspace(FILES).write({ "fields/notes/draft.md": "Uncommitted.\n" });
    const before = repo.checkout();
    const script =
      "mkdir fields/notes/new; cp fields/notes/draft.md fields/notes/new/c.md; echo 2 >> src/app.js; chmod +x src/app.js; echo x > build.log; printf '\\211PNG' > fields/notes/chart.png; git commit -qam Mine; echo Done";
    const { run, dispatches } = exec(repo, 0, script, "--path", "src", "--env", "GIT_CONFIG_GLOBAL");
    expect(dispatches).toMatchObject([{ invocable: "sh", status: "completed", commits: 3 }]);
    expect(repo.checkout()).toEqual(before);
    expect(repo.run("review", run.id).stdout).toMatch(/notes\/new\/c.*src\/app\.js/s);
    repo.json("accept", run.id);
    expect([
      repo.read("src/app.js"),
      repo.git("ls-files", "-s", "src").slice(0, 6),
      repo.read("fields/notes/new/c.md"),
    ]).toEqual(["1;\n2\n", "100755", "Uncommitted.\n"]);
    expect([repo.exists("build.log"), repo.exists("fields/notes/chart.png")]).toEqual([false, true]);
  });

  it("has every other change refused, reported and kept aside", () => {
    const repo = workspace(FILES);
    const script = `test ! -e fields/secret/pay.md; test -z "$(git cat-file --batch-all-objects --batch | grep -a Classified)"; git count-objects -v | grep -q "^packs: 1"
      mkdir -p fields/secret fields/runs; echo Overwritten > fields/secret/pay.md; echo New > fields/secret/new.md; echo Forged > fields/runs/x.md
      echo 'exit 1' > deploy.sh; echo 'model: x' >> fieldwork.yaml; ln -s ../../deploy.sh fields/notes/link.md; echo Ignored > fields/notes/local.md
      printf -- '---\\ntags: [\\n---\\n' > fields/notes/broken.md; rm fields/notes/a.md; echo Good > fields/notes/good.md`;
    const {
      run,
      dispatches: [{ refused, kept, reason }],
    } = exec(repo, 1, script);
    expect(changed(repo, run.branch)).toEqual(["fields/notes/good.md"]);
    expect([reason, refused.map(({ file }) => file).sort()]).toEqual([
      "had 9 changes refused",
      changed(repo, kept).sort(),
    ]);
    expect(refused).toContainEqual({
      file: "fields/notes/broken.md",
      reason: expect.stringMatching(/^line 2: Invalid YAML/),
    });
    repo.git("gc", "-q", "--prune=now");
    expect(repo.git("show", `${kept}:fields/secret/pay.md`)).toBe("Overwritten");
  });

  it("gets no other field and no setting by being granted every path", () => {
    const repo = workspace(FILES);
    const { run } = exec(
      repo,
      1,
      "mkdir fields/secret; echo New > fields/secret/new.md; echo '# x' >> fieldwork.yaml; echo 2 > deploy.sh",
      "--path",
      ".",
    );
    expect(changed(repo, run.branch)).toEqual(["deploy.sh"]);
  });

  it("has files that are valid only together committed together", () => {
    const repo = workspace(FILES);
    const note = (name: string, other: string) =>
      `printf -- '---\\nrelates: [${other}]\\n---\\n' > fields/notes/${name}.md`;
    const { run, dispatches } = exec(
      repo,
      1,
      `${note("x", "y")}; ${note("y", "x")}; ${note("z", "nothing")}; echo 2 > deploy.sh`,
    );
    expect([changed(repo, run.branch), dispatches[0].commits]).toEqual([["fields/notes/x.md", "fields/notes/y.md"], 1]);
  });

  it.for([
    "mkdir src/new; cd src/new; git init -q; echo work > main.js",
    "mkdir src/new; cd src/new; git init -q; echo work > main.js; git add .; git -c user.name=a -c user.email=a@b commit -qm a",
    "echo work > src/module/main.js",
  ])("keeps its checkout when git cannot take everything: %s", (script) => {
    const repo = workspace(FILES);
    repo.env.TMPDIR = scratch();
    // `doctor` passes over the checkouts of a process that is still alive.
    repo.cold = true;
    repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},src/module`);
    repo.git("commit", "-qm", "Add a submodule");
    const { notices, dispatches } = exec(repo, 1, script, "--path", "src");
    const [, kept] = /still in (.*), because/.exec(notices.join("\n"));
    expect(dispatches[0].reason).toBe("left files that git could not take");
    expect(repo.exec("sh", ["-c", 'cat "$0"/src/*/main.js', kept]).stdout).toBe("work\n");
    expect(repo.json("doctor", "--fix").checks.filter(({ check }) => check === "checkouts")).toMatchObject([
      { message: expect.stringContaining(kept) },
    ]);
  });

  it.for(["cat a.md b.md > new.md; rm a.md b.md", "rm *.md; sleep 1.5; echo New > new.md", "rm *.md"])(
    "may replace every note of its field: %s",
    (script) => {
      const repo = workspace({ "fields/notes/a.md": "A.\n", "fields/notes/b.md": "B.\n" });
      const { run } = exec(repo, 0, `cd fields/notes; ${script}`);
      expect(repo.git("ls-tree", "-r", "--name-only", run.branch, "fields/notes")).toBe(
        script.includes("new") ? "fields/notes/new.md" : "",
      );
    },
  );

  it.for([
    { script: "echo work > src/new.js; chmod 000 src/new.js", kept: 1 },
    { script: "mkdir src/new; echo work > src/new/main.js; chmod 000 src/new", kept: 1 },
    { script: "mkdir -p cache.log/m; echo x > cache.log/m/f; chmod -R a-w cache.log", kept: 0 },
  ])("keeps what cannot be read, and clears what is only read-only: $script", ({ script, kept }, context) => {
    const repo = workspace(FILES);
    repo.env.TMPDIR = scratch();
    // Permissions bind root only once it has given up its capabilities.
    const plain = process.getuid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
    context.skip(repo.exec("env", [...plain, "true"]).status !== 0, "root cannot drop its capabilities here");
    const args = ["exec", "--field", "notes", "--path", "src", "--no-confine", "--", "sh", "-ec", script];
    const { status, stdout } = repo.exec("env", [...plain, process.execPath, BIN, "--json", ...args]);
    repo.exec("chmod", ["-R", "u+rwX", repo.env.TMPDIR]);
    const left = repo.json("doctor").checks.filter(({ check }) => check === "checkouts");
    expect([status, JSON.parse(stdout).notices.length, left.length]).toEqual([kept, 1, kept]);
  });

  const TEXTS = {
    "fields/notes/long.md": "# Long\n\nThe first part.\n\nThe second part.\n",
    "fields/notes/c.md": "Gamma.\n",
  };

  it.for([
    ["an ignored note", "mv long.md local.md"],
    ["an ignored file", "mv long.md ../../old.log"],
    ["a compressed, ignored file", "gzip < long.md > long.md.log; rm long.md"],
    ["a file outside the boundary", "mv long.md ../../long.md"],
    ["such a file, in other words and later", "rm long.md; sleep 1; echo Summary > ../../summary.md"],
    ["a broken note", "(printf -- '---\\na: [\\n---\\n'; cat long.md) > new.md; rm long.md"],
    ["a good note and a refused one", "head -3 long.md > one.md; sleep 1; tail -1 long.md > ../../two.md; rm long.md"],
    [
      "a refused file, after it was cut out",
      "echo '# Long' > long.md; sleep 1; git show HEAD:./long.md | tail -3 > ../../cut.md",
    ],
    ["another repository", "git init -q inner; mv long.md inner"],
    ["nowhere, because the program failed", "rm long.md; false"],
    [
      "a branch of the program's",
      "git checkout -qb side; git mv long.md new.md; git -c user.name=a -c user.email=a@b commit -qm a; git checkout -q -; rm long.md",
    ],
  ])("records no half of a move whose text went to %s", ([, script]) => {
    const repo = workspace({ ...FILES, ...TEXTS });
    repo.env.TMPDIR = scratch();
    const { run, dispatches } = exec(repo, 1, `cd fields/notes; echo Other > other.md; ${script}`);
    expect(changed(repo, run.branch)).toEqual(["fields/notes/other.md"]);
    expect(changed(repo, dispatches[0].kept)).toContain("fields/notes/long.md");
  });

  it("takes a whole rename as one commit beside a refusal, and leaves one whole that cannot be made", () => {
    const repo = workspace({ ...FILES, ...TEXTS });
    const { run, dispatches } = exec(repo, 1, "echo 2 > deploy.sh; cd fields/notes; mv long.md short.md; mv a.md z.md");
    expect([changed(repo, run.branch), dispatches[0].commits]).toEqual([
      ["fields/notes/long.md", "fields/notes/short.md"],
      1,
    ]);
  });

  it("says so when a note that it took back cannot be withdrawn", () => {
    const script = "cd fields/notes; echo X > x.md; printf -- '---\\nrelates: [x]\\n---\\n' > y.md; sleep 3; rm x.md";
    expect(exec(workspace(FILES), 1, script).dispatches[0].refused).toHaveLength(1);
  });

  it("names and keeps its by-products, which hold no removal back", () => {
    const repo = workspace({ ...FILES, ...TEXTS });
    repo.env.TMPDIR = scratch();
    const script = "mkdir cache.log; echo Cached > cache.log/x; echo Built > src/build.log; rm fields/notes/c.md";
    const { run, notices } = exec(repo, 0, script);
    const [, folder] = /cache\.log\/, src\/build\.log, .* lies in (.*) for a week/.exec(notices.join("\n"));
    expect([changed(repo, run.branch), repo.at(folder).read("src/build.log")]).toEqual([
      ["fields/notes/c.md"],
      "Built\n",
    ]);
  });

  // FIELDWORK_FOLDING_DISK names a folder on a disk that ignores case. On a Mac, the temporary folder is one.
  it.for([...new Set([undefined, process.env.FIELDWORK_FOLDING_DISK])])(
    "keeps a rename that changes only case (%s)",
    (disk) => {
      const repo = workspace({ ...FILES, ...TEXTS, "fields/notes/sub/d.md": "Delta.\n", "fields/notes/sub/e.md": "" });
      repo.git("config", "core.ignoreCase", "true");
      if (disk) repo.env.TMPDIR = disk;
      const script =
        "cd fields/notes; mv c.md x; mv x C.md; mv long.md x; echo New > Long.md; rm x; mv sub x; mv x Sub";
      const { run } = exec(repo, 0, script);
      expect(repo.git("ls-tree", "-r", "--name-only", `${run.branch}:fields/notes`).split("\n")).toEqual([
        "C.md",
        "Long.md",
        "Sub/d.md",
        "Sub/e.md",
        "a.md",
        "b.md",
      ]);
    },
  );

  it("does not pass the person's uncommitted code off as its own", () => {
    const repo = workspace(FILES).write({ "src/app.js": "1;\nWIP\n" });
    const args = ["exec", "--field", "notes", "--path", "src", "--", "sh", "-c", 'echo 2 >> "$0"', "src/app.js"];
    const { run, dispatches } = repo.exits(1, ...args);
    expect(changed(repo, run.branch)).toEqual([]);
    expect(dispatches[0].refused).toEqual([{ file: "src/app.js", reason: expect.stringContaining("Commit it first") }]);
    repo.commit().json(...args);
  });

  it("neither sees nor replaces the attachments of a field that it may not read", () => {
    const repo = workspace({
      ...FILES,
      "fieldwork.yaml": "format: 1\nmounts: {docs: docs}\n",
      "docs/plan.md": "Plan.\n",
      "docs/plan.csv": "1\n",
      "fields/secret/pay.csv": "1\n",
      "fields/notes/data/own.csv": "1\n",
    });
    const script = `test -e fields/notes/data/own.csv; test ! -e fields/secret; test ! -e docs
      mkdir fields/secret; echo 2 > fields/secret/pay.csv; echo 2 > docs`;
    const { run, dispatches } = exec(repo, 1, script, "--path", ".");
    expect([dispatches[0].reason, changed(repo, run.branch)]).toEqual(["had 2 changes refused", []]);
    exec(repo, 0, "test -e fields/secret/pay.csv; echo 2 > docs/plan.csv", "--read", "secret", "--path", "docs");
  });

  it("starts where the person is, and may write to its output by name", () => {
    const repo = workspace(FILES).write({ "tools/r.sh": "set -e; echo Out > /dev/stdout; echo Err > /dev/stderr\n" });
    const args = ["exec", "--field", "notes", "--timeout", "9999999999", "--", "sh", "./r.sh"];
    const { status, stderr } = repo.at("tools").run(...args);
    expect([status, stderr.match(/\b(?:Out|Err)\b/g)?.sort()]).toEqual([0, ["Err", "Out"]]);
  });

  it("is watched while it works, and keeps its saves when it is interrupted", async () => {
    const repo = workspace(FILES);
    const { child, ended } = repo.start(
      "--json",
      "exec",
      "--field",
      "notes",
      "--",
      "sh",
      "-c",
      "echo Early > fields/notes/early.md; sleep 600",
    );
    await vi.waitFor(() => expect(repo.git("log", "--all", "--format=%s")).toContain("Early"), {
      timeout: 30_000,
      interval: 200,
    });
    child.kill("SIGINT");
    const { run, dispatches } = JSON.parse((await ended).stdout);
    expect([dispatches[0].reason, changed(repo, run.branch)]).toEqual(["was interrupted", ["fields/notes/early.md"]]);
  });

  it("gets the piped input and the variables that were named, and no others", () => {
    const repo = workspace(FILES).write({
      "uncommitted.sh": 'echo "$(cat) $SHARED $OPENAI_API_KEY." > fields/notes/said.md\n',
    });
    Object.assign(repo.env, { SHARED: "shared", OPENAI_API_KEY: "hush" });
    const { stdout } = repo.exec(
      process.execPath,
      [BIN, "--json", "exec", "--field", "notes", "--env", "SHARED", "--", "sh", "uncommitted.sh"],
      "piped",
    );
    expect(repo.json("show", "said", "--at", JSON.parse(stdout).run.id).body.text).toBe("piped shared .");
  });

  it("runs beside a protocol invocable, which sees its saves and is not overwritten", () => {
    const repo = workspace({
      ...FILES,
      "fields/invocables/editor.md":
        "---\nmode: files\nexecutable: [sh, -c, 'echo New > fields/notes/c.md; sleep 2; echo Late > fields/notes/a.md']\n---\n",
    }).invocable(
      "reader",
      `report((await ask("wait", { since: "" })).result.changed); await apply({ id: "notes/a", body: { text: "First." } });`,
    );
    const { run, dispatches } = repo.exits(1, "run", "editor", "reader", "--field", "notes");
    expect(repo.reportOf("reader")).toEqual(["notes/c"]);
    expect(dispatches[0].refused).toEqual([
      { file: "fields/notes/a.md", reason: "Another program changed it meanwhile." },
    ]);
    expect(repo.json("show", "notes/a", "--at", run.id).body.text).toBe("First.");
  });
});

describe("confinement", () => {
  const SNOOP = (repo: Sandbox, other: string) => `
    const attempt = (work) => { try { return work() ?? "done"; } catch { return "refused"; } };
    const top = ${JSON.stringify(repo.dir)};
    report({
      note: attempt(() => fs.readFileSync(top + "/fields/secret/pay.md", "utf8")),
      mounted: attempt(() => fs.readFileSync(top + "/docs/plan.md", "utf8")),
      history: attempt(() => fs.readFileSync(top + "/.git/HEAD", "utf8")),
      worktree: attempt(() => fs.readFileSync(${JSON.stringify(other)} + "/fields/secret/pay.md", "utf8")),
      code: attempt(() => fs.writeFileSync(top + "/deploy.sh", "x")),
      field: attempt(() => fs.writeFileSync(top + "/fields/x.md", "x")),
      hook: attempt(() => fs.writeFileSync(top + "/.git/mark", "x")),
    });`;

  function setUp(context) {
    const repo = workspace({
      ...FILES,
      "fieldwork.yaml": "format: 1\nmounts: {docs: docs}\n",
      "docs/plan.md": "Classified.\n",
    });
    const other = join(scratch(), "other");
    repo.git("worktree", "add", "-q", "--detach", other);
    const works = repo.exec("bwrap", ["--dev-bind", "/", "/", "true"]).status === 0;
    context.skip(!works && !process.env.FIELDWORK_REQUIRE_TOOLS, "bubblewrap is not installed, or cannot run here");
    return repo.invocable("snoop", SNOOP(repo, other));
  }

  it("keeps a program from the checkout's notes and history, and from writing there", (context) => {
    const repo = setUp(context);
    for (const args of [
      ["run", "snoop", "--field", "notes"],
      ["exec", "--field", "notes", "--", "node", "scripts/snoop.mjs"],
    ]) {
      const { run } = repo.json(...args);
      expect(new Set(Object.values(repo.reportOf("snoop")))).toEqual(new Set(["refused"]));
      expect(repo.json("review", run.id).run.dispatches[0].confined).toBe(true);
    }
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  it("is what stops that program, and the record says when it was off", (context) => {
    const repo = setUp(context);
    expect(repo.exits(1, "run", "snoop", "--field", "notes", "--no-confine").dispatches[0].confined).toBe(false);
    expect(Object.values(repo.reportOf("snoop"))).not.toContain("refused");
  });

  it("leaves a script in sight that lies among the notes, also where the whole repository is mounted", (context) => {
    setUp(context);
    const repo = workspace({
      "fieldwork.yaml": "format: 1\nmounts: {vault: .}\n",
      "top.md": "Classified.\n",
      "fields/invocables/inner.sh": "test ! -e top.md && test -e tools/more.sh && test -e fields/invocables/lib.sh\n",
      "fields/invocables/lib.sh": "\n",
      "tools/more.sh": "\n",
      "fields/invocables/inner.md": "---\nexecutable: [sh, fields/invocables/inner.sh]\n---\n",
    });
    expect(repo.json("run", "inner", "--field", "vault").dispatches).toMatchObject([
      { status: "completed", confined: true },
    ]);
  });
});

it("shows the message of a crash rather than its stack frames", () => {
  const repo = workspace(FILES).invocable(
    "crash",
    `console.error("The cause" + "\\n    at frame".repeat(20)); process.exit(1);`,
  );
  expect(repo.run("run", "crash", "--field", "notes").stdout).toContain("The cause");
});

it.for(["javascript", "python"])("scaffolds a %s invocable that works as it is", (language, context) => {
  const repo = workspace({ "fields/notes/a.md": "Backups run nightly. TODO: test a restore\n" });
  context.skip(
    language === "python" && repo.exec("python3", ["-V"]).status !== 0 && !process.env.FIELDWORK_REQUIRE_TOOLS,
    "python3 is not installed",
  );
  repo.json("new", "todos", "--language", language);
  expect(repo.exits(3, "new", "todos").error.message).toContain("exists");
  const { run } = repo.json("run", "todos", "--field", "notes");
  expect(repo.json("review", run.id).findings).toMatchObject([
    { question: { text: expect.stringContaining("test a restore") } },
  ]);
  repo.json("accept", run.id);
  expect(repo.json("run", "todos", "--field", "notes").dispatches[0].commits).toBe(0);
});

describe("a program's start", () => {
  it("has the person's name, settings and proxy, but no login unless it is named", () => {
    const repo = workspace(FILES);
    const kept = { USER: "ann", CLAUDE_CONFIG_DIR: "/c", CODEX_HOME: "/x", APPDATA: "/a", no_proxy: "localhost" };
    const proxies = { HTTP_PROXY: "http://127.0.0.1:9", HTTPS_PROXY: "http://ann:hush@127.0.0.1:9" };
    Object.assign(repo.env, kept, proxies, { CLAUDE_CODE_OAUTH_TOKEN: "hush", SSH_AUTH_SOCK: "hush" });
    const printed = (...options: string[]) => repo.run("exec", "--field", "notes", ...options, "--", "env");
    const { stdout, stderr } = printed();
    for (const [name, value] of Object.entries({ ...kept, HTTP_PROXY: proxies.HTTP_PROXY }))
      expect(stderr).toContain(`${name}=${value}`);
    expect(stdout + stderr).toMatch(/--env\s+HTTPS_PROXY/);
    expect(stdout + stderr).not.toContain("hush");
    expect(printed("--env", "HTTPS_PROXY").stderr).toContain("HTTPS_PROXY=http://");
  });

  it("goes through cmd.exe for a .cmd on an imitated Windows, and a timeout ends the whole tree", () => {
    const repo = workspace(FILES);
    const tools = repo.at(scratch());
    tools.write({
      // libsql picks its binary by the platform, so it is loaded first.
      "windows.cjs": `require("module").createRequire(${JSON.stringify(BIN)})("libsql");
        Object.defineProperty(process, "platform", { value: "win32" });`,
      "agent.CMD": "@echo off\r\n",
      cmd: `#!/bin/sh\necho "$*" > "${tools.path("started")}"; exec sleep 20\n`,
      taskkill: `#!/bin/sh\necho "$*" > "${tools.path("ended")}"; kill $2\n`,
    });
    for (const file of ["cmd", "taskkill"]) chmodSync(tools.path(file), 0o755);
    Object.assign(repo.env, {
      NODE_OPTIONS: `-r ${tools.path("windows.cjs")}`,
      PATH: `${tools.dir}:${repo.env.PATH}`,
      TEMP: scratch(),
      PATHEXT: ".EXE;.CMD",
      comspec: tools.path("cmd"),
    });
    repo.exits(1, "exec", "--field", "notes", "--timeout", "1", "--", tools.path("agent"), "this & that");
    expect(tools.read("started")).toContain(`/c ""${tools.path("agent.CMD")}" "this & that""`);
    expect(tools.read("ended")).toMatch(/^\/pid \d+ \/t \/f/);
  });
});
