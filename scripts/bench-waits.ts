// Times what a user waits for in a real repository, and `drift` beside other checkers. Usage: npm run bench:waits -- --help
import { Command, Option } from "commander";
import * as z from "zod";
import { fs, path, tmpdir } from "zx";
import { wholeNumber } from "../packages/cli/src/arguments.ts";
import { launch } from "./bench/launch.ts";
import { duration, machine, rounded, table } from "./bench/tables.ts";
import { middle } from "./bench/timing.ts";
import { checkers } from "./bench/waits/checkers.ts";
import { Clone } from "./bench/waits/clone.ts";
import { commands, readings } from "./bench/waits/commands.ts";
import { hooks } from "./bench/waits/hooks.ts";
import { mcp } from "./bench/waits/mcp.ts";
import { chart, page } from "./bench/waits/page.ts";
import { type Keep, TIMES_A_DAY } from "./bench/waits/waits.ts";
import { typedPath } from "./project.ts";

const METHOD = `
It works on throwaway clones, with all documents mounted, the starting patterns, the git hooks and Claude Code's hooks.
It plants a page whose links it breaks, and stops at an answer that lacks that page or its fix. The repository needs a
file of code that sets a number. The page needs Chromium, and lychee needs pip.

Each round times every wait, so that a busy spell slows all alike, and the tables give medians. The part "rare" is timed
once. Files are in the system's cache. The local model runs on WebAssembly, as it does by default; FIELDWORK_MODEL=lexical
does without it. How often a day each wait comes is assumed, in scripts/bench/waits/waits.ts.

The checkers look for different things, so their counts of findings do not compare. \`think\`, \`do\`, \`pattern create\`
and \`pr\` are not timed, since a model or a git host sets their pace.`;

const PARTS = ["checkers", "commands", "hooks", "mcp", "page", "rare"] as const;

const program = new Command("npm run bench:waits --")
  .description("Prints each wait, in order of the seconds that it costs a user in a day.")
  .argument("<repository>", "a folder")
  .option("--rounds <n>", "how often each is timed", wholeNumber, 3)
  .addOption(new Option("--parts <parts...>", "time only these").choices(PARTS))
  .option("--cache <folder>", "keep the peers here", typedPath)
  .addHelpText("after", METHOD)
  .parse();
const { rounds, cache, parts = PARTS } = program.opts<{ rounds: number; cache?: string; parts?: typeof PARTS }>();
const source = typedPath(program.args[0] ?? "");

// Loading extra certificates nearly doubles a Node start. Installing the peers may need them.
const { NODE_EXTRA_CA_CERTS: _, ...given } = z.record(z.string(), z.string()).parse({ ...process.env });
const env = { ...given, FIELDWORK_RUNTIME: "wasm", DO_NOT_TRACK: "1" };

const times = new Map<string, number[]>();
const medianOf = (name: string): number => middle(times.get(name) ?? []);

function note(name: string, ms: number): void {
  times.set(name, [...(times.get(name) ?? []), ms]);
  console.error(`  ${name}: ${duration(ms)}`);
}

const keep: Keep = (wait, { ms, stdout }, expected) => {
  if (!(typeof expected === "string" ? stdout.includes(expected) : expected.test(stdout)))
    throw new Error(`${wait} should have ${String(expected).slice(0, 200)} in its answer: ${stdout.slice(0, 1000)}`);
  note(wait, ms);
};

const [home, measuredOn] = [tmpdir(), machine()];
try {
  const plain = await Clone.of(source, path.join(home, "plain"), env);
  const clone = await Clone.of(source, path.join(home, "connected"), env);
  const documents = plain.files().filter((file) => file.endsWith(".md"));
  const peers = parts.includes("checkers") ? checkers(cache ?? home, documents) : [];
  const findings = new Map<string, string>();
  await clone.connect();
  if (parts.includes("rare")) await chart(clone, keep);

  for (let round = 1; round <= rounds; round++) {
    console.error(`Round ${round} of ${rounds}`);
    if (peers.length > 0) {
      fs.removeSync(path.join(plain.root, ".git/fieldwork"));
      const first = await plain.fieldwork("drift");
      keep("`drift`, first", first, '"findings":[');
      findings.set("`drift`, first", String(JSON.parse(first.stdout).findings.length));
    }
    for (const { name, command, exitCodes, found } of peers) {
      const { ms, stdout, stderr } = await launch(plain.root, command, { exitCodes, env });
      findings.set(name, found(stdout, stderr));
      note(name, ms);
    }
    for (const [name, part] of Object.entries({ commands, hooks, mcp, page }))
      if (parts.some((each) => each === name)) await part(clone, keep);
  }
  // The triad's run would wait for review, and weigh on all that came after it.
  if (parts.includes("rare")) await readings(clone, keep);

  const waits = Object.entries(TIMES_A_DAY)
    .flatMap(([wait, count]) => (times.has(wait) ? { wait, count, seconds: (count * medianOf(wait)) / 1000 } : []))
    .sort((a, b) => b.seconds - a.seconds);
  const rows = waits.map(({ wait, count, seconds }) => [wait, duration(medianOf(wait)), `${count}`, rounded(seconds)]);
  const total = waits.reduce((sum, { seconds }) => sum + seconds, 0);
  const [head, commits] = [plain.git("rev-parse", "--short=8", "HEAD"), plain.git("rev-list", "--count", "HEAD")];
  console.log(`
${path.basename(source)} at ${head.trim()}: ${documents.length} markdown files and ${commits.trim()} commits. ${measuredOn}

${table(["Wait", "Time", "Times a day, assumed", "Seconds a day"], [...rows, ["All", "", "", rounded(total)]])}`);
  const compared = [...findings].map(([name, found]) => [name, duration(medianOf(name)), found]);
  if (compared.length > 0) console.log(`\n${table(["Checker", "Time", "Findings"], compared)}`);
} finally {
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
