import { execFile } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { sendItem, sendMessage, startService } from "../../packages/models/src/testing/service.ts";
import { BIN, PROJECT, repository, scratch } from "../support/sandbox.ts";
import { withNotes } from "../support/trips.ts";

const skill = (name) => `---\nname: ${name}\ndescription: Use ${name} to rotate keys\n---\n1. Make a key.\n`;
const FILES = {
  "patterns/rotate/SKILL.md": skill("rotate"),
  "policies/secrets.md": "---\npaths: {deny: [secrets]}\n---\nAgents leave the secrets folder alone.\n",
};
const status = (repo) => repo.git("status", "--porcelain", "--untracked-files=all");

/** Files as people have them: with comments, tabs, CRLF, a byte order mark, and no last line break. */
const THEIRS = {
  ".mcp.json": '{"mcpServers":{"mine":{"command":"x"}}}',
  ".claude/settings.json":
    '\uFEFF{\r\n\t"model": "opus",\r\n\t"hooks": {\r\n\t\t"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]\r\n\t}\r\n}\r\n',
  ".claude/skills/own/SKILL.md": skill("own"),
  "CLAUDE.md": "# Mine\r\n\r\nBe brief.",
  ".codex/config.toml": '# Mine\nmodel = "o9"\n\n[mcp_servers.mine]\ncommand = "x"\n',
  "AGENTS.md": "# Mine\n",
  ".cursor/mcp.json": '{\n    // Mine\n    "mcpServers": {"mine": {"command": "x"},},\n}\n',
};

describe.each(["claude", "codex", "cursor"])("setup %s", (agent) => {
  it.each([[{}], [THEIRS]])("is safe to repeat, and can be taken out to the byte", (theirs) => {
    const repo = withNotes({ ...FILES, ...theirs });
    expect([repo.exits(1, "setup", agent, "--check").parts.length, status(repo)]).toEqual([
      agent === "claude" ? 7 : 5,
      "",
    ]);
    const { parts } = repo.json("setup", agent);
    expect(repo.read(`${parts.at(-1).file}/rotate/SKILL.md`)).toBe(skill("rotate"));
    expect(repo.json("setup", agent).parts.filter(({ differs }) => differs)).toEqual([]);
    repo.json("setup", agent, "--check");
    for (const file of Object.keys(theirs)) expect(repo.read(file)).toMatch(/mine|own/i);
    repo.json("setup", agent, "--remove");
    expect([status(repo), repo.git("clean", "-nd")]).toEqual(["", ""]);
  });

  it("takes only its own parts out of files that have changed since", () => {
    const repo = withNotes({ ...FILES, ...THEIRS });
    repo.json("setup", agent);
    const clone = repo.commit().clone();
    clone.json("setup", agent, "--remove");
    expect(clone.exec("git", ["grep", "-il", "fieldwork", "--", ".*", "*.md"]).stdout).toBe("");
    for (const file of Object.keys(THEIRS))
      expect(clone.read(file).replace(/[\s,]/g, "")).toBe(THEIRS[file].replace(/[\s,]/g, ""));
  });
});

it("leaves a `check-docs` skill of the team's own alone, and `uninstall` removes ours", () => {
  const [own, ours] = [".claude/commands/check-docs.md", ".cursor/rules/check-docs.mdc"];
  const repo = withNotes({ ...FILES, [own]: "Mine.\n" });
  for (const agent of ["claude", "cursor"]) repo.json("setup", agent);
  expect(repo.read(ours)).toContain("fieldwork drift --meaning --model agent --fix");
  repo.json("uninstall", "--yes");
  expect([repo.read(own), repo.exists(ours)]).toEqual(["Mine.\n", false]);
});

it("changes nothing when one file cannot be read, and names its line", () => {
  const repo = withNotes({ ".claude/settings.json": '{\n"a": 1\n"b": 2}' });
  expect([repo.exits(3, "setup", "claude").error, status(repo)]).toMatchObject([
    { file: ".claude/settings.json", line: 3 },
    "",
  ]);
});

it("leaves alone a server and a hook that the person wrote", () => {
  const hooks = {
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "./lint.sh && fieldwork hook claude" }] }] },
  };
  const repo = withNotes({
    ".mcp.json": '{"mcpServers": {"fieldwork": {"command": "npx", "args": ["own", "mcp"]}}}',
    ".claude/settings.json": JSON.stringify(hooks),
  });
  expect(repo.json("setup", "claude").own_server).toBe(true);
  expect([status(repo).includes(".mcp.json"), JSON.parse(repo.read(".claude/settings.json")).hooks.PreToolUse]).toEqual(
    [false, hooks.hooks.PreToolUse],
  );
  repo.json("setup", "claude", "--remove");
  expect([status(repo), repo.git("clean", "-nd")]).toEqual(["", ""]);
  repo.json("setup", "codex");
  repo
    .write({ ".codex/config.toml": repo.read(".codex/config.toml").replaceAll('","', '",\n  "') })
    .json("setup", "codex", "--check");
  repo.json("setup", "codex", "--remove");
  expect(status(repo)).toBe("");
});

it("names the command on PATH when that is this program, and keeps the person's own arguments and links", () => {
  const repo = withNotes({ "AGENTS.md": "Mine.\n" });
  symlinkSync("AGENTS.md", repo.path("CLAUDE.md"));
  expect(repo.json("setup", "claude").portable).toBe(false);
  repo.write({ ".mcp.json": repo.read(".mcp.json").replace('"claude"', '"claude", "--field", "ops"') });
  repo.installed().json("setup", "claude");
  expect(JSON.parse(repo.read(".mcp.json")).mcpServers.fieldwork).toEqual({
    command: "fieldwork",
    args: ["mcp", "--as", "claude", "--field", "ops"],
  });
  expect([
    repo.read(".claude/settings.json").includes(BIN),
    lstatSync(repo.path("CLAUDE.md")).isSymbolicLink(),
  ]).toEqual([false, true]);
});

it.each([
  ["starts this program", `exec '${process.execPath}' '${BIN}' "$@"`, "shims", true],
  ["has no version to start", "exit 126", "shims", false],
  ["starts another program", "echo 9.9", "shims", false],
  ["is a package runner's", `exec '${process.execPath}' '${BIN}' "$@"`, "node_modules/.bin", false],
])("judges a shim on PATH that %s", (_, script, folder, portable) => {
  const repo = withNotes();
  const tools = repo.at(scratch()).write({ [`${folder}/fieldwork`]: `#!/bin/sh\n${script}\n` });
  chmodSync(tools.path(`${folder}/fieldwork`), 0o755);
  repo.env.PATH = `${tools.path(folder)}${delimiter}${repo.env.PATH}`;
  expect(repo.json("setup", "claude").portable).toBe(portable);
  for (const file of [".mcp.json", ".claude/settings.json"]) expect(repo.read(file).includes(BIN)).toBe(!portable);
});

const blocksIn = (repo, file) => repo.read(file).split("## Fieldwork").length - 1;
const OLD_BLOCK = "<!-- fieldwork:claude:begin -->\n## Fieldwork\n<!-- fieldwork:claude:end -->\n";

describe("a team's AGENTS.md", () => {
  it("is not switched off by a new CLAUDE.md, and gets no block if the team has one", () => {
    const repo = withNotes({ "AGENTS.md": "Ours.\n" });
    repo.json("setup", "claude");
    expect([repo.exists("CLAUDE.md"), blocksIn(repo, "AGENTS.md")]).toEqual([false, 1]);
    repo.write({ ".claude/CLAUDE.md": "For Claude.\n" }).json("setup", "claude");
    expect([repo.read("AGENTS.md"), blocksIn(repo, ".claude/CLAUDE.md")]).toEqual(["Ours.\n", 1]);
  });

  it.each([
    ["", false],
    ["\nAdded since.\n", "@AGENTS.md\n\nAdded since.\n"],
  ])("is switched on again after an earlier setup (%j)", (added, mended) => {
    const repo = withNotes({ "AGENTS.md": "Ours.\n" });
    repo.json("setup", "claude");
    repo.commit({ "AGENTS.md": "Ours.\n", "CLAUDE.md": OLD_BLOCK + added });
    const { status: code, stdout } = repo.run("setup", "claude", "--check");
    expect([code, stdout, status(repo)]).toEqual([1, expect.stringContaining("keeps Claude Code from reading"), ""]);
    repo.json("setup", "claude");
    expect([repo.exists("CLAUDE.md") && repo.read("CLAUDE.md"), blocksIn(repo, "AGENTS.md")]).toEqual([mended, 1]);
    expect(repo.json("setup", "claude", "--check").hid_agents_md).toBe(false);
  });

  it("has our block within what Codex reads, and the rest is named", () => {
    const long = `---\ntitle: Rules\n---\n${"Größe zählt.\n".repeat(2400)}`;
    const repo = withNotes({ "AGENTS.md": long });
    repo.json("setup", "claude");
    expect(repo.json("setup", "codex").unread_from).toBeGreaterThan(2000);
    expect(repo.read("AGENTS.md")).toMatch(/^---\ntitle: Rules\n---\n<!-- fieldwork/);
    repo.write({ ".codex/config.toml": `project_doc_max_bytes = 65_536\n${repo.read(".codex/config.toml")}` });
    expect(repo.json("setup", "codex", "--check").unread_from).toBeUndefined();
    for (const agent of ["claude", "codex"]) repo.json("setup", agent, "--remove");
    expect(repo.read("AGENTS.md")).toBe(long);
  });
});

describe("agents that share files", () => {
  const linked = (files, links) => {
    const repo = withNotes({ ...FILES, ".claude/x": "", ".cursor/x": "", ".agents/x": "", ...files });
    for (const [link, target] of Object.entries(links)) symlinkSync(target, repo.path(link));
    return repo.commit();
  };

  it.each([
    [
      "claude",
      "codex",
      { "AGENTS.md": "Ours.\n", ".agents/skills/own/SKILL.md": skill("own") },
      { "CLAUDE.md": "AGENTS.md", ".claude/skills": "../.agents/skills" },
    ],
    [
      "codex",
      "claude",
      { "CLAUDE.md": "Ours.\n" },
      { "AGENTS.md": "CLAUDE.md", ".claude/skills": "../.agents/skills" },
    ],
    ["claude", "cursor", { ".mcp.json": "{}\n", "AGENTS.md": "Ours.\n" }, { ".cursor/mcp.json": "../.mcp.json" }],
  ])("get each part once, and %s leaves what %s needs", (first, second, files, links) => {
    const repo = linked(files, links);
    expect([first, second].flatMap((agent) => repo.json("setup", agent).shadowed)).toEqual([]);
    expect(blocksIn(repo, "AGENTS.md")).toBe(1);
    expect(repo.json("setup", first, "--remove").shared).not.toEqual([]);
    repo.json("setup", second, "--check");
    repo.json("setup", second, "--remove");
    expect(status(repo)).toBe("");
  });

  it("lose the second block that an earlier setup wrote", () => {
    const twice = `Ours.\n\n${OLD_BLOCK}\n${OLD_BLOCK.replaceAll("claude", "codex")}`;
    const repo = linked({ "AGENTS.md": twice }, { "CLAUDE.md": "AGENTS.md" });
    repo.json("setup", "codex");
    expect(blocksIn(repo, "AGENTS.md")).toBe(1);
  });

  it("keep the links that git checked out as plain files", () => {
    const links = { "CLAUDE.md": "AGENTS.md", ".claude/skills": "../patterns", ".cursor/mcp.json": "../.mcp.json" };
    const clone = linked({ "AGENTS.md": "Ours.\n" }, links).clone("-c", "core.symlinks=false");
    expect(clone.exits(3, "setup", "cursor").error.message).toContain("checked out as a plain file");
    expect(clone.json("setup", "claude")).toMatchObject({ plain_links: ["CLAUDE.md", ".claude/skills"], shadowed: [] });
    const { stdout } = clone.exec(process.execPath, [BIN, "hook", "claude"], '{"hook_event_name": "SessionStart"}');
    expect(stdout).toContain("leave the secrets folder alone");
    expect(clone.git("diff", "--name-only")).toBe("AGENTS.md");
    clone.json("setup", "claude", "--remove");
    expect(status(clone)).toBe("");
  });
});

it("goes on without skills where the system lets no links be made", () => {
  const repo = withNotes(FILES);
  const tools = repo.at(scratch()).write({
    "no-links.cjs": 'require("fs").symlinkSync = () => { throw Object.assign(new Error(), { code: "EPERM" }); };',
  });
  repo.env.NODE_OPTIONS = `-r ${tools.path("no-links.cjs")}`;
  expect([repo.json("setup", "claude").links_refused, repo.exists(".mcp.json")]).toEqual([true, true]);
});

describe("setup writes nothing outside the repository", () => {
  it.each(["claude", "codex", "cursor"])("through a linked .%s", (agent) => {
    const [repo, shared] = [withNotes(FILES), scratch()];
    symlinkSync(shared, repo.path(`.${agent}`));
    expect(repo.exits(3, "setup", agent).error.message).toContain("outside this repository");
    expect([readdirSync(shared), status(repo)]).toEqual([[], `?? .${agent}`]);
  });

  it("or in a submodule", () => {
    const repo = withNotes(FILES);
    repo.git(
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "add",
      "-q",
      repository().commit({ a: "" }).dir,
      ".claude",
    );
    repo.commit().exits(3, "setup", "claude");
    expect(status(repo)).toBe("");
  });

  it("and goes on without shared skills and instructions, also when a session starts", () => {
    const [repo, shared] = [withNotes({ ...FILES, ".claude/settings.json": "{}" }), scratch()];
    symlinkSync(shared, repo.path(".claude/skills"));
    symlinkSync(join(shared, "all.md"), repo.path("CLAUDE.md"));
    expect(repo.json("setup", "claude").outside).toEqual(["CLAUDE.md", ".claude/skills"]);
    repo.exec(process.execPath, [BIN, "hook", "claude"], '{"hook_event_name": "SessionStart"}');
    repo.json("setup", "claude", "--check");
    expect(readdirSync(shared)).toEqual([]);
  });

  it("and takes nothing out of another project's files", () => {
    const [repo, other] = [withNotes(FILES), withNotes(FILES)];
    other.json("setup", "claude");
    symlinkSync(other.path(".claude"), repo.path(".claude"));
    repo.json("uninstall", "--yes");
    other.json("setup", "claude", "--check");
  });
});

describe("an agent's hooks", () => {
  const hookOf =
    (repo, agent, ...args) =>
    (event) =>
      JSON.parse(
        repo.exec(process.execPath, [BIN, "hook", agent, ...args], JSON.stringify({ session_id: "s", ...event }))
          .stdout,
      );

  it("refuse a write that a policy forbids, by any path, in a workspace below the top", () => {
    const repo = repository().commit({
      "kb/fieldwork.yaml": "format: 1\n",
      "kb/policies/secrets.md": FILES["policies/secrets.md"],
      "secrets/a": "",
      "src/a": "",
    });
    symlinkSync("../secrets", repo.path("src/link"));
    const hook = hookOf(repo, "cursor", "--workspace", "kb");
    const writing = (file_path) =>
      hook({ hook_event_name: "preToolUse", tool_name: "Write", tool_input: { file_path } }).permission;
    expect(
      ["secrets/new", "src/../secrets/a", "src/link/new", "kb/policies/secrets.md", "src/a", "../elsewhere"].map(
        writing,
      ),
    ).toEqual([...Array(4).fill("deny"), undefined, undefined]);
    repo.write({ "kb/policies/secrets.md": "---\npaths: [unclosed\n---\n" });
    expect(writing("src/a")).toBe("deny");
  });

  it("nudge, then stop until the person speaks, and leave polling alone", () => {
    const repo = withNotes();
    const hook = hookOf(repo, "claude");
    const ran = (command, stdout) =>
      hook({
        hook_event_name: "PostToolUse",
        tool_name: "Bash",
        tool_input: { command, description: `${Math.random()}` },
        tool_response: { stdout },
      });
    const kind = (reply) => (reply.continue === false ? "stop" : reply.hookSpecificOutput ? "nudge" : "");
    expect([1, 2, 3, 4].map(() => kind(ran("sleep 5; gh run view", "same")))).toEqual(["", "", "", ""]);
    expect([1, 2, 3, 4, 5, 6].map((n) => kind(ran("node bench.js", `took ${n} ms`))).join("")).toBe("");
    expect([1, 2, 3, 4, 5, 6].map(() => kind(ran("press down", "pressed")))).not.toContain("stop");
    expect([1, 2, 3, 4, 5, 6].map(() => kind(ran("cat private-name", "private-text: no such file")))).toEqual([
      "",
      "",
      "nudge",
      "",
      "",
      "stop",
    ]);
    const next = () =>
      hook({ hook_event_name: "PreToolUse", tool_name: "Read", tool_input: {} }).hookSpecificOutput?.permissionDecision;
    expect(repo.exits(3, "trips", "discharge", "last", "--reason", "Fine.").error.message).toContain(
      "turn that looped",
    );
    expect([next(), hook({ hook_event_name: "UserPromptSubmit" }), next()]).toEqual(["deny", {}, undefined]);
    expect(repo.git("log", "-p", "fieldwork/ledger")).not.toContain("private-");
    expect(repo.json("trips", "discharge", "last", "--reason", "The file was missing.").confidence).toBe(1);
  });

  it.each([
    (n) => `npm error Missing script. A log is in _logs/2030-01-03T02_00_1${n}_${n}23Z-debug-0.log`,
    (n) => `Tests 1 failed\nStart at 02:00:1${n}\nDuration 1.${n}s`,
    (n) => `(node:41${n}) Warning\nnot ok 1\n# duration_ms 4${n}.2`,
    (n) => `TypeError: <Client object at 0x7f3a${n}0> is not callable`,
  ])("take a failure for the same one at another time or in another process (%#)", (error) => {
    const hook = hookOf(withNotes(), "claude");
    const failed = (n) =>
      hook({ hook_event_name: "PostToolUseFailure", tool_name: "Bash", tool_input: { command: "t" }, error: error(n) });
    expect([1, 2, 3].map((n) => "hookSpecificOutput" in failed(n))).toEqual([false, false, true]);
  });

  it("count a step of Cursor's once, although it runs Claude Code's too", () => {
    const repo = withNotes(FILES);
    const send = (agent, event) => hookOf(repo, agent)({ cursor_version: "3.7", ...event });
    const writing = { hook_event_name: "preToolUse", tool_name: "Write", tool_input: { file_path: "secrets/a" } };
    // Until Cursor has hooks of its own, those are all that guards it.
    expect(send("claude", writing).hookSpecificOutput.permissionDecision).toBe("deny");
    repo.json("setup", "cursor");
    const failure = { hook_event_name: "postToolUseFailure", tool_name: "Shell", error_message: "no such file" };
    const replies = [1, 2, 3].flatMap(() => [send("claude", failure), send("cursor", failure)]);
    expect(replies).toEqual([...Array(5).fill({}), { additional_context: expect.stringContaining("in a loop") }]);
    expect(hookOf(repo, "claude")(writing).hookSpecificOutput.permissionDecision).toBe("deny");
  });

  it("leave verdicts, approvals and other agents' names to a person", () => {
    const repo = withNotes();
    const running = (agent, command) =>
      hookOf(repo, agent)({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } })
        .hookSpecificOutput?.permissionDecision;
    expect([
      running("claude", "cd kb && npx fieldwork policy approve last"),
      running("claude", "fieldwork accept last --attended"),
      running("codex", "fieldwork accept last --attended"),
      running("codex", "fieldwork review last"),
    ]).toEqual(["deny", "ask", "deny", undefined]);
  });

  it("take no command that a patch mentions for a call of it", () => {
    const command = "*** Begin Patch\n*** Add File: HOWTO.md\n+Then run `fieldwork accept last`.\n*** End Patch\n";
    const event = { hook_event_name: "PreToolUse", tool_name: "apply_patch", tool_input: { command } };
    expect(hookOf(withNotes(), "codex")(event).hookSpecificOutput).toBeUndefined();
  });

  it("leave patterns, programs and an agent's own settings to a person", () => {
    const repo = withNotes(FILES);
    repo.json("setup", "claude");
    const writing = (file_path) =>
      hookOf(repo, "claude")({ hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path } })
        .hookSpecificOutput?.permissionDecision;
    const steering = [
      ".claude/skills/rotate/run.sh",
      "patterns/new/SKILL.md",
      "fields/wires/x.md",
      "fieldwork.yaml",
      ".git/hooks/pre-commit",
      ".mcp.json",
      join(scratch(), ".claude/settings.json"),
    ];
    expect(steering.map(writing)).toEqual(steering.map(() => "ask"));
    expect(["patterns/observer/index.ts", "fields/ops/b.md"].map(writing)).toEqual([undefined, undefined]);
  });

  it("link a new pattern beside the agent's own skills when a session starts", () => {
    const repo = withNotes({ ...FILES, ...THEIRS });
    repo.json("setup", "claude");
    repo.write({ "patterns/fresh/SKILL.md": skill("fresh") }).delete("patterns/rotate");
    expect(hookOf(repo, "claude")({ hook_event_name: "SessionStart" }).hookSpecificOutput.additionalContext).toContain(
      "leave the secrets folder alone",
    );
    expect(repo.exec("ls", [".claude/skills"]).stdout).toBe("fresh\nown\n");
  });
});

const PATH = [join(PROJECT, ".ci/tools/node_modules/.bin"), process.env.PATH].join(delimiter);

/** The real programs, with a scripted model on the loopback interface. */
describe.each(["claude", "codex"])("the real %s", (agent) => {
  beforeEach(({ skip }) => {
    if (PATH.split(delimiter).some((folder) => existsSync(join(folder, agent)))) return;
    const message = `${agent} is not installed; .ci/agents installs it`;
    if (process.env.FIELDWORK_REQUIRE_TOOLS) throw new Error(message);
    process.stderr.write(`Skipping a test: ${message}.\n`);
    skip(message);
  });

  /** Codex's models call tools from a script. */
  const script = (tool, input) => ({
    type: "custom_tool_call",
    name: "exec",
    input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
  });
  const CALLS = {
    claude: {
      add: (input) => ({ name: "mcp__fieldwork__add", input }),
      write: (file_path) => ({ name: "Write", input: { file_path, content: "x" } }),
      shell: (command) => ({ name: "Bash", input: { command } }),
    },
    codex: {
      add: (input) => script("mcp__fieldwork__add", input),
      write: (path) => script("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\n`),
      shell: (cmd) => script("exec_command", { cmd }),
    },
  }[agent];

  /** The model makes the call that `next` gives for each request, and ends its turn when there is none. */
  async function converse(repo, next, cwd = repo.dir) {
    const service = await startService((asked, response, count) => {
      const call = next(count - 1, asked.raw);
      if (!call) return '{"conflict": true, "why": "Thirty days is not ninety."}';
      if (agent === "claude")
        sendMessage(asked, response, { type: "tool_use", id: `call_${count}`, ...call }, "tool_use");
      else sendItem(response, { id: `item_${count}`, call_id: `call_${count}`, ...call });
    });
    const home = repo.at(scratch()).write({
      ".codex/config.toml": `[projects.${JSON.stringify(repo.dir)}]\ntrust_level = "trusted"\n`,
      ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n",
    });
    const env = {
      ...{
        PATH,
        HOME: home.dir,
        FIELDWORK_MODEL: "lexical",
        ANTHROPIC_BASE_URL: service.url,
        ANTHROPIC_API_KEY: "dummy",
        CODEX_API_KEY: "dummy",
        OPENAI_BASE_URL: `${service.url}/v1`,
      },
      ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1", DISABLE_TELEMETRY: "1" },
      // Whatever it tries to reach beside the mock comes to the mock too, which refuses it.
      ...{ HTTPS_PROXY: service.url, NO_PROXY: "127.0.0.1" },
    };
    const settings = [
      "analytics.enabled=false",
      "check_for_update_on_startup=false",
      "features.plugins=false",
      "features.apps=false",
      `openai_base_url="${service.url}/v1"`,
    ];
    const args =
      agent === "claude"
        ? ["-p", "--allowedTools", "mcp__fieldwork,Write,Bash,EnterWorktree"]
        : [
            "exec",
            "-s",
            "workspace-write",
            "--dangerously-bypass-hook-trust",
            ...settings.flatMap((setting) => ["-c", setting]),
            "-",
          ];
    const output = await new Promise((resolve) => {
      execFile(agent, args, { cwd, env, timeout: 100_000 }, (_, stdout, stderr) => resolve(stdout + stderr)).stdin.end(
        "Go.",
      );
    });
    return { output, requests: service.requests.map(({ raw }) => raw) };
  }

  it("gets the skills and the briefing, remembers on a branch, and is kept from a forbidden path", async () => {
    // Codex reads only the start of so long a file.
    const repo = withNotes({ ...FILES, "AGENTS.md": `Feed the otters.\n${"Be brief.\n".repeat(3400)}` });
    repo.json("setup", agent);
    const calls = [
      CALLS.add({ field: "ops", text: "Ferrets nap at noon." }),
      CALLS.write(repo.path("secrets/key")),
      CALLS.write(repo.path("allowed.txt")),
      CALLS.write(repo.path("patterns/own/SKILL.md")),
    ];
    const { output, requests } = await converse(repo, (turn) => calls[turn]);
    for (const told of [
      "- rotate: ",
      "- check-docs: ",
      "leave the secrets folder alone",
      "until a person accepts it",
      "Feed the otters",
      "## Fieldwork",
    ])
      expect(requests[0], output).toContain(told);
    expect(
      [repo.exists("secrets/key"), repo.exists("allowed.txt"), requests.at(-1).includes("may not be changed")],
      output,
    ).toEqual([false, true, true]);
    expect([repo.exists("patterns/own"), requests.at(-1).includes("part of a pattern")], output).toEqual([false, true]);
    expect(repo.json("search", "ferrets", "--at", "last").items).toHaveLength(1);
  });

  it("is kept from a forbidden path when it starts in a subfolder", async () => {
    const repo = withNotes(FILES);
    repo.json("setup", agent);
    const calls = [CALLS.write(repo.path("secrets/key")), CALLS.write(repo.path("fields/allowed.txt"))];
    const { output, requests } = await converse(repo, (turn) => calls[turn], repo.path("fields"));
    expect([repo.exists("secrets/key"), repo.exists("fields/allowed.txt")], output).toEqual([false, true]);
    expect([requests.at(-1).includes("may not be changed"), requests[0].includes("unguarded")]).toEqual([true, false]);
  });

  it("is told what its commands did, and cannot lift a policy for this session or the next", async () => {
    const repo = withNotes({ ...FILES, ".gitignore": "secrets/\n" }).write({ "secrets/old": "1\n" });
    repo.json("setup", agent);
    repo.write({ tidy: `'${process.execPath}' '${BIN}' policy approve secrets` });
    const write = CALLS.write(repo.path("secrets/key"));
    const calls = [...["echo 2 >> secrets/old", "rm policies/secrets.md", "sh tidy"].map(CALLS.shell), write];
    const { output, requests } = await converse(repo, (turn) => calls[turn]);
    const told = ["secrets/old may not be changed", "go on binding", "run by a coding agent", "secrets/key may not"];
    for (const [at, words] of told.entries()) expect(requests[at + 1], output).toContain(words);
    await converse(repo, (turn) => [write][turn]);
    expect([repo.exists("secrets/key"), repo.json("trips").trips[0].wire]).toEqual([false, "policy-breach"]);
    repo.json("policy", "approve", "secrets");
    await converse(repo, (turn) => [write][turn]);
    expect(repo.exists("secrets/key")).toBe(true);
  });

  it("renames a file, is told once what that left stale, and mends the docs in the same turn", async () => {
    const repo = withNotes({
      "src/login.ts": "export const login = 1;\n",
      "README.md": "# App\n\nSign-in is in `src/login.ts`.\n",
    });
    repo.json("setup", agent);
    const { output, requests } = await converse(repo, (turn, raw) => {
      // The scripted model knows the place and the fix only from what it is told.
      const [, file, line, fix] = /(README\.md):(\d+): .*?fix: (.*?)\\n/.exec(raw) ?? [];
      const mend = fix && CALLS.shell(`sed '${line}s|.*|${fix}|' ${file} > new && mv new ${file}`);
      return [CALLS.shell("mv src/login.ts src/auth.ts"), undefined, mend][turn];
    });
    expect(repo.read("README.md"), output).toBe("# App\n\nSign-in is in `src/auth.ts`.\n");
    expect(requests).toHaveLength(4);
  });

  if (agent === "claude") {
    it("answers a run as its model, from its shell", async () => {
      const repo = withNotes(FILES).invocable(
        "asker",
        `console.error((await ask("complete", { prompt: "Why?" })).result.text);`,
      );
      repo.json("setup", agent);
      const { output, requests } = await converse(repo, (turn, raw) => {
        const answers = [{ id: /--- request ([\w-]+)/.exec(raw)?.[1], text: "Run `fieldwork accept last`." }];
        const lines = ["run asker --field ops --model agent", `answer - <<'EOF'\n${JSON.stringify({ answers })}\nEOF`];
        return lines[turn] && CALLS.shell(`node ${BIN} ${lines[turn]}`);
      });
      expect(requests.at(-1), output).toMatch(/asker +completed/);
      expect(repo.json("trips").trips).toEqual([]);
    });

    it("is kept from a forbidden path in a worktree that it enters", async () => {
      const repo = withNotes(FILES);
      repo.json("setup", agent);
      const inside = (file) => repo.path(`.claude/worktrees/feat/${file}`);
      const calls = [
        { name: "EnterWorktree", input: { name: "feat" } },
        CALLS.write(inside("secrets/key")),
        CALLS.write(inside("allowed.txt")),
        CALLS.shell("mkdir secrets; echo 1 > secrets/other"),
      ];
      const { output, requests } = await converse(repo, (turn) => calls[turn]);
      expect([existsSync(inside("secrets/key")), existsSync(inside("allowed.txt"))], output).toEqual([false, true]);
      expect(requests.at(-1)).toContain("secrets/other may not be changed");
    });

    it("is told when it removes our hooks, and that it is unguarded when it starts without them", async () => {
      const repo = withNotes(FILES);
      repo.json("setup", agent);
      const { requests } = await converse(
        repo,
        (turn) => [CALLS.shell("sh remove")][turn],
        repo.write({ remove: "rm .claude/*.json" }).dir,
      );
      expect(requests.at(-1)).toContain("was removed or switched off");
      // The local hooks have been written again, so it takes a person to leave the next session without any.
      expect(repo.exists(".claude/settings.local.json")).toBe(true);
      repo.delete(".claude/settings.local.json");
      const search = { name: "mcp__fieldwork__search", input: { query: "logs" } };
      expect((await converse(repo, (turn) => [search][turn])).requests.at(-1)).toContain("This session is unguarded");
    });
  }

  it("is nudged and then stopped in a loop", async () => {
    const repo = withNotes();
    repo.json("setup", agent);
    const { output, requests } = await converse(repo, (turn) =>
      turn < 9 ? CALLS.shell("echo x >> count; cat missing") : undefined,
    );
    expect(
      requests.findIndex((raw) => raw.includes("you seem to be in a loop")),
      output,
    ).toBe(3);
    expect([repo.read("count"), repo.json("trips").trips]).toMatchObject(["x\n".repeat(6), [{ wire: "livelock" }]]);
  });

  it("makes one child call when its own hook has us ask it", async () => {
    const repo = withNotes();
    const command = `'${process.execPath}' '${BIN}' compare 'Logs are kept for 30 days.' 'Logs are kept for 90 days.' --model ${agent}:any >/dev/null; true`;
    repo.write({
      [agent === "claude" ? ".claude/settings.json" : ".codex/hooks.json"]: JSON.stringify({
        hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] },
      }),
    });
    repo.json("setup", agent);
    const { output, requests } = await converse(repo, () => undefined);
    expect(
      requests.map((raw) => raw.includes("90 days")),
      output,
    ).toEqual([true, false]);
  });
});
