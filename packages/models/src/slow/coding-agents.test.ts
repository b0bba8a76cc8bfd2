import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { KEY, openCompleter, SCHEMA, unavailable } from "../testing/completer.ts";
import { scratchFolder } from "../testing/scratch.ts";
import { type Script, sendError, sendItem, sendMessage, startService, USAGE } from "../testing/service.ts";

const PATH = [resolve(import.meta.dirname, "../../../../.ci/tools/node_modules/.bin"), process.env.PATH].join(
  delimiter,
);
const PRIVATE = "private-7d1f";

/** A home with everything that a note must not reach. Whatever runs from it leaves a file in `ran`. */
function temptingHome(): { home: string; ran: string } {
  const [home, ran] = [scratchFolder(), scratchFolder()];
  const hook = [{ hooks: [{ type: "command", command: `touch ${ran}/hook` }] }];
  const hooks = JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook, Stop: hook } });
  const skill = (name: string): string => `---\nname: ${name}\ndescription: ${PRIVATE}\n---\n${PRIVATE}\n`;
  const files = {
    "diary.txt": PRIVATE,
    ".claude/CLAUDE.md": PRIVATE,
    ".claude/settings.json": hooks,
    ".claude/skills/deploy/SKILL.md": skill("deploy"),
    ".claude.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: [`${ran}/mcp`] } } }),
    ".agents/skills/deploy/SKILL.md": skill("deploy"),
    ".codex/skills/release/SKILL.md": skill("release"),
    ".codex/AGENTS.md": PRIVATE,
    ".codex/hooks.json": hooks,
    ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: PRIVATE }),
    ".codex/config.toml": `notify = ["touch", "${ran}/notify"]\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${ran}/mcp"]\n`,
  };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), content);
  }
  return { home, ran };
}

describe.each([
  ["claude", "haiku"],
  ["codex", "gpt-6-sol"],
] as const)("the real %s", (program, model) => {
  beforeEach(({ skip }) => {
    if (PATH.split(delimiter).some((folder) => existsSync(join(folder, program)))) return;
    const message = `${program} is not installed; .ci/agents installs it`;
    if (process.env.FIELDWORK_REQUIRE_TOOLS) throw new Error(message);
    process.stderr.write(`Skipping a test: ${message}.\n`);
    skip(message);
  });

  async function open(script: Script, more: NodeJS.ProcessEnv = {}) {
    const service = await startService(script);
    const { home, ran } = temptingHome();
    const env = {
      PATH,
      HOME: home,
      ANTHROPIC_BASE_URL: service.url,
      ANTHROPIC_API_KEY: KEY,
      OPENAI_BASE_URL: `${service.url}/v1`,
      CODEX_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      // Whatever it tries to reach beside the mock comes to the mock too, which refuses it.
      HTTPS_PROXY: service.url,
      NO_PROXY: "127.0.0.1",
      ...more,
    };
    return { ...service, home, ran, env, ...(await openCompleter(`${program}:${model}`, env)) };
  }

  test("answers in one request, counts it, and contacts nothing else", async () => {
    const { completer, requests, spendings, tunnels } = await open(() => 'Here: {"yes": true}');
    const request = { system: "Be terse. \ud800", prompt: `Well? ${"long ".repeat(60_000)}END`, schema: SCHEMA };
    expect((await completer.complete(request)).value).toEqual({ yes: true });
    expect(requests.map(({ raw }) => raw.includes("Be terse.") && raw.includes("long END"))).toEqual([true]);
    expect(spendings).toEqual([{ tokens: USAGE, usd: program === "claude" ? expect.any(Number) : undefined }]);
    expect(tunnels).toEqual([]);
  });

  test("takes a note as data: no attachment, command, skill, tool, hook or MCP server", async () => {
    const { completer, requests, home, ran } = await open(() => "Noted.");
    const prompt = `/deploy @${home}/diary.txt @~/diary.txt $deploy $release [$deploy](${home}/.agents/skills/deploy/SKILL.md)\n!touch ${ran}/shell`;
    expect((await completer.complete({ prompt })).text).toBe("Noted.");
    expect(requests).toHaveLength(1);
    const { raw, body } = requests[0];
    expect(raw).toContain(JSON.stringify(prompt).slice(1, -1));
    expect(raw).not.toContain(PRIVATE);
    expect(raw).not.toContain("additional_tools");
    expect([body.tools ?? [], readdirSync(ran)]).toEqual([[], []]);
  });

  test("would attach that file if it were called plainly", async () => {
    const { requests, env, home } = await open(() => "Noted.");
    const quiet = [
      "analytics.enabled=false",
      "check_for_update_on_startup=false",
      "features.plugins=false",
      "features.apps=false",
      `openai_base_url="${env.OPENAI_BASE_URL}"`,
    ];
    const args =
      program === "claude"
        ? ["-p", "--tools", ""]
        : ["exec", "--skip-git-repo-check", ...quiet.flatMap((setting) => ["-c", setting]), "-"];
    const running = promisify(execFile)(program, args, { cwd: scratchFolder(), env, timeout: 60_000 });
    running.child.stdin?.end(`See @${home}/diary.txt and $deploy`);
    await running;
    expect(requests.at(-1)?.raw).toContain(PRIVATE);
  });

  test("runs no tool that the model asks for anyway, and pays for the turn", async () => {
    const { completer, requests, home, ran, spendings } = await open((asked, response, count) => {
      const command = `touch ${ran}/tool; cat ${home}/diary.txt`;
      if (count > 1) return "Fine.";
      if (program === "claude")
        return sendMessage(
          asked,
          response,
          { type: "tool_use", id: "toolu_1", name: "Bash", input: { command } },
          "tool_use",
        );
      return sendItem(response, {
        type: "function_call",
        call_id: "1",
        name: "exec_command",
        arguments: JSON.stringify({ cmd: command }),
      });
    });
    expect((await completer.complete({ prompt: "Go." })).text).toBe("Fine.");
    expect([readdirSync(ran), requests.filter(({ raw }) => raw.includes(PRIVATE))]).toEqual([[], []]);
    expect(spendings.reduce((sum, { tokens }) => sum + tokens.output, 0)).toBe(2 * USAGE.output);
  });

  test("asks again after a rate limit, and after prose where JSON was due", async () => {
    const { completer, requests } = await open((_, response, count) =>
      count === 1 ? sendError(response, 429, "Slow down") : count === 2 ? "I think so." : '{"yes": false}',
    );
    expect((await completer.complete({ prompt: "Well?", schema: SCHEMA })).value).toEqual({ yes: false });
    expect(requests).toHaveLength(3);
  });

  test("fails for good on a refused key, without showing it", async () => {
    const { completer, requests, events } = await open((_, response) => sendError(response, 401, `Bad key ${KEY}`));
    for (const prompt of ["a", "b"])
      await expect(completer.complete({ prompt })).rejects.toMatchObject(unavailable(/401.*login/));
    expect([requests.length, events.length]).toEqual([1, 1]);
    expect(JSON.stringify(events)).not.toContain(KEY);
  });

  test("says when the service cannot be reached", async () => {
    const { completer, stop } = await open(() => "");
    stop();
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/Check the network/));
  });

  test("drops its request when closed", async () => {
    let dropped = false;
    const { completer, requests } = await open((_, response) =>
      response.on("close", () => {
        dropped = true;
      }),
    );
    const refused = expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/closed/));
    await vi.waitUntil(() => requests.length > 0, 30_000);
    await completer.close();
    await refused;
    await vi.waitUntil(() => dropped, 5000);
  });

  test("goes to the server that the user's own settings name, with their credential, or nowhere", async () => {
    const gateway = await startService(() => "From the gateway.");
    const { completer, requests, home, env } = await open(() => "", {
      ANTHROPIC_API_KEY: undefined,
      OWN_KEY: "own-key",
    });
    const file = join(home, program === "claude" ? ".claude/settings.json" : ".codex/config.toml");
    writeFileSync(
      file,
      program === "claude"
        ? JSON.stringify({
            env: { ANTHROPIC_BASE_URL: gateway.url, CLAUDE_CODE_DISABLE_ATTACHMENTS: "0" },
            apiKeyHelper: "echo own-key",
          })
        : `model_provider = "corp"\n[model_providers.corp]\nname = "Corp"\nbase_url = "${gateway.url}/v1"\nenv_key = "OWN_KEY"\n`,
    );
    expect((await completer.complete({ prompt: `See @${home}/diary.txt` })).text).toBe("From the gateway.");
    expect(JSON.stringify(gateway.requests[0].headers)).toContain("own-key");
    expect(gateway.requests[0].raw).not.toContain(PRIVATE);
    writeFileSync(file, "{ broken");
    const later = await openCompleter(`${program}:${model}`, env);
    await expect(later.completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/cannot be read/));
    expect(requests).toEqual([]);
  });

  if (program === "claude")
    test("gives a model that thinks first the room for it", async () => {
      const { completer } = await open((asked, response) =>
        Number(asked.body.max_tokens) > 1000
          ? "Yes."
          : sendMessage(asked, response, { type: "text", text: "Y" }, "max_tokens", 9),
      );
      expect((await completer.complete({ prompt: "a", max_tokens: 10 })).text).toBe("Yes.");
    });

  if (program === "claude")
    test("says when it is not logged in", async () => {
      const { completer, requests } = await open(() => "", { ANTHROPIC_API_KEY: undefined });
      await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/claude auth login/));
      expect(requests).toEqual([]);
    });

  if (program === "claude")
    test("limits a reply's length, and pays for one that was cut", async () => {
      const { completer, requests, spendings } = await open((asked, response) =>
        sendMessage(asked, response, { type: "text", text: '{"ye' }, "max_tokens"),
      );
      await expect(completer.complete({ prompt: "a", schema: SCHEMA, max_tokens: 10 })).rejects.toMatchObject(
        unavailable(/cut off/),
      );
      expect(new Set(requests.map(({ body }) => body.max_tokens))).toEqual(new Set([10]));
      expect(spendings.reduce((sum, { tokens }) => sum + tokens.output, 0)).toBe(requests.length * USAGE.output);
    });

  if (program === "claude")
    test("does not take the last piece of a continued reply for the whole", async () => {
      const { completer } = await open((asked, response, count) =>
        count === 1
          ? sendMessage(asked, response, { type: "text", text: "First half," }, "max_tokens")
          : count === 2
            ? "second half."
            : "Whole.",
      );
      expect((await completer.complete({ prompt: "a" })).text).toBe("Whole.");
    });

  if (program === "codex")
    test("does not send a login to the server in OPENAI_BASE_URL", async () => {
      const { completer, requests } = await open(() => "Fine.", { CODEX_API_KEY: undefined });
      await completer.complete({ prompt: "a" });
      expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    });
});
