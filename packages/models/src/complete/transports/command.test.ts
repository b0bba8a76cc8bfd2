import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { KEY, openCompleter, unavailable } from "../../testing/completer.ts";
import { scratchFolder } from "../../testing/scratch.ts";

/** A folder for the PATH whose `program` runs `script`, in which `report(value)` is for `reported()`. */
function standIn(program: string, script: string) {
  const PATH = scratchFolder();
  const file = join(PATH, "report.json");
  const prelude = `const fs = require("fs"); const report = (value) => fs.writeFileSync(${JSON.stringify(file)}, JSON.stringify(value));`;
  writeFileSync(join(PATH, program), `#!${process.execPath}\n${prelude}\n${script}`, { mode: 0o755 });
  const reported = () => vi.waitFor(() => JSON.parse(readFileSync(file, "utf8")), 20_000);
  return { env: { PATH, HOME: scratchFolder(), CODEX_API_KEY: KEY }, reported };
}

describe.each(["claude", "codex"] as const)("%s", (program) => {
  const backend = `${program}:toy` as const;

  test("gets the prompt on stdin, in an empty folder that is then removed", async () => {
    const { env, reported } = standIn(
      program,
      `report({ argv: process.argv.join(" "), stdin: fs.readFileSync(0, "utf8"), cwd: process.cwd(),
      files: fs.readdirSync("."), nested: process.env.FIELDWORK_NESTED });
      console.error("unknown option, with", process.env.CODEX_API_KEY); process.exitCode = 2;`,
    );
    const { completer } = await openCompleter(backend, env);
    await expect(completer.complete({ system: "The rules", prompt: "The note" })).rejects.toMatchObject(
      unavailable(/code 2.*unknown option, with \[redacted\].*Version/),
    );
    const { argv, cwd, ...seen } = await reported();
    expect(seen).toEqual({ stdin: expect.stringContaining("The note"), files: [], nested: "1" });
    expect(argv).not.toMatch(/The note|The rules|dummy/);
    expect(existsSync(cwd)).toBe(false);
  });

  test("says how to install it when it is missing", async () => {
    const { completer, events } = await openCompleter(backend, { PATH: scratchFolder(), CODEX_API_KEY: KEY });
    await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(
      unavailable(/not on the PATH.*npm install/),
    );
    expect(events).toHaveLength(1);
  });
});

test("closing kills the whole process group", async () => {
  const { env, reported } = standIn(
    "claude",
    `const beat = __filename + ".beat";
    const child = 'process.on("SIGTERM", () => {}); setInterval(() => fs.appendFileSync(process.argv[1], "."), 5)';
    require("child_process").spawn(process.execPath, ["-e", child, beat], { stdio: "ignore" });
    report(beat);`,
  );
  const { completer } = await openCompleter("claude:toy", env);
  const refused = expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/closed/));
  const beat = await reported();
  await vi.waitUntil(() => existsSync(beat), 20_000);
  await Promise.all([completer.close(), refused]);
  await new Promise((resolve) => setTimeout(resolve, 50));
  const beats = readFileSync(beat, "utf8");
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(readFileSync(beat, "utf8")).toBe(beats);
});

test("a flood of output is cut short", async () => {
  const { env } = standIn("claude", 'setInterval(() => console.log("x".repeat(4e6)), 10);');
  const { completer } = await openCompleter("claude:toy", env);
  await expect(completer.complete({ prompt: "a" })).rejects.toMatchObject(unavailable(/flooded/));
});

test("codex gets the user's login and nothing else of theirs, and is not started without one", async () => {
  const {
    env: { PATH, HOME },
    reported,
  } = standIn(
    "codex",
    `process.chdir(process.env.CODEX_HOME);
    report([fs.readdirSync(".").sort(), fs.readlinkSync("auth.json")]);`,
  );
  const ask = async () => (await openCompleter("codex:toy", { PATH, HOME })).completer.complete({ prompt: "a" });
  await expect(ask()).rejects.toMatchObject(unavailable(/not logged in.*codex login/));
  mkdirSync(join(HOME, ".codex"));
  for (const file of ["auth.json", "AGENTS.md"]) writeFileSync(join(HOME, ".codex", file), "{}");
  await expect(ask()).rejects.toMatchObject(unavailable(/no result/));
  expect(await reported()).toEqual([["auth.json", "catalog.json", "config.toml"], join(HOME, ".codex/auth.json")]);
});
