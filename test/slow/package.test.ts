import { spawn } from "node:child_process";
import { cpSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { PROJECT, repository, Sandbox, scratch } from "../support/sandbox.ts";
import { site } from "../support/workers.ts";

/** The project as a clone would have it, with nothing installed or built. */
function freshCopy(): Sandbox {
  const copy = new Sandbox(join(scratch(), "fieldwork"));
  const files = new Sandbox(PROJECT)
    .git("-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0");
  for (const file of files)
    if (file && lstatSync(join(PROJECT, file), { throwIfNoEntry: false })) cpSync(join(PROJECT, file), copy.path(file));
  copy.env = Object.fromEntries(
    Object.entries(copy.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig|cafile))/.test(name)),
  );
  copy.env.PATH = copy.env.PATH?.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":");
  Object.assign(copy.env, {
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
    npm_config_prefer_offline: "true",
  });
  copy.git("init", "-q");
  return copy.commit();
}

function npm(where: Sandbox, ...args: string[]): string {
  const { status, stdout, stderr } = where.exec("npm", args);
  expect(status, `npm ${args.join(" ")}: ${stdout}${stderr}`).toBe(0);
  return stdout;
}

function expectWorking(prefix: string): void {
  const sizes = readdirSync(prefix, { recursive: true, encoding: "utf8" }).map(
    (file) => lstatSync(join(prefix, file)).size,
  );
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(100e6);
  const repo = repository();
  Object.assign(repo.env, { FIELDWORK_MODEL: "local", FIELDWORK_RUNTIME: "" });
  const fieldwork = (...args: string[]) =>
    JSON.parse(repo.exec(join(prefix, "bin/fieldwork"), ["--json", ...args]).stdout);
  fieldwork("init");
  fieldwork("import", join(PROJECT, "fields/handbook"), "--field", "team");
  const { run } = fieldwork("run", "triad", "--field", "team");
  if (process.env.FIELDWORK_REQUIRE_MODELS) expect(run).toMatchObject({ model: "local", runtime: "wasm" });
  expect(fieldwork("accept", run.id).summary).toMatch(/^\d+ conflicts/);
}

it("starts from a fresh clone with no hub, and works when installed from its tarball", {
  timeout: 600_000,
}, async (context) => {
  const copy = freshCopy();
  Object.assign(copy.env, { FIELDWORK_MODEL: "", HF_HOME: scratch(), HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "1" });
  expect(npm(copy, "start")).toMatch(/\$ fieldwork drift\n.*5 findings.*\$ fieldwork review last\n.*test:fast/s);
  expect(npm(copy, "run", "example")).toMatch(/Model: lexical.*Conflicts.*Open questions.*Links/s);
  expect(copy.git("status", "--porcelain")).toBe("");

  const prefix = scratch();
  npm(copy, "install", "--global", "--prefix", prefix, copy.path(npm(copy, "pack", "--silent").trim()));
  copy.delete(".");
  expectWorking(prefix);

  // BullMQ's scripts and its Redis client have to be in the bundle.
  const { ann, queue } = await site(context);
  const installed = join(prefix, "bin/fieldwork");
  const worker = spawn(installed, ["worker", ...queue], { cwd: ann.dir, env: ann.env, stdio: "ignore" });
  onTestFinished(() => void worker.kill("SIGKILL"));
  expect(ann.exec(installed, ["run", "triad", "--field", "ops", ...queue]).stdout).toMatch(/sentinel +completed/);
});

it("works when installed from a git URL", { timeout: 600_000 }, () => {
  const [copy, prefix] = [freshCopy(), scratch()];
  // Installing from git runs the scripts of our development dependencies, which must leave the user's repository alone.
  const own = copy.at(repository().dir);
  own.env.CI = "";
  npm(own, "install", "--global", "--install-links", "--prefix", prefix, `git+file://${copy.dir}`);
  const hooks = readdirSync(own.path(".git/hooks")).filter((name) => !name.endsWith(".sample"));
  expect([own.git("status", "--porcelain"), hooks]).toEqual(["", []]);
  copy.delete(".");
  expectWorking(prefix);
});
