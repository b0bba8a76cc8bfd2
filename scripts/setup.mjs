// Installs what is missing, then runs a turborepo task: by default, `build`. Further arguments go to turborepo.
// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { platform } from "node:process";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

// An outer `npm install -g` or `--omit=dev` passes its settings down, and they would misdirect the install below.
const inherited = /^npm_config_(global|location|prefix|local_prefix|omit|production|install_links|dry_run|json)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));

/** Output goes to stderr, because `npm pack` prints its result on stdout. */
function run(program, ...args) {
  const options = {
    env: { ...env, TURBO_TELEMETRY_DISABLED: "1" },
    shell: platform === "win32",
    stdio: ["ignore", 2, 2],
  };
  const { status } = spawnSync(program, args, options);
  if (status !== 0) process.exit(status ?? 1);
}

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npmIsInstalling = process.env.npm_lifecycle_event === "prepare";
const outdated = !npmIsInstalling && modified("package-lock.json") > modified("node_modules/.package-lock.json") + 1000;
if (outdated || !existsSync("node_modules/tsdown"))
  run("npm", "ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund");
const [task = "build", ...flags] = process.argv.slice(2);
run("npm", "exec", "--no", "--", "turbo", "run", task, "--log-order=stream", ...flags);
