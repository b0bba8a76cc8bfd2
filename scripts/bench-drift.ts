// Times `drift` beside other checkers of documents. docs/performance.md has the method.
import { Command } from "commander";
import * as z from "zod";
import { $, fs, os, path, tmpdir } from "zx";
import { wholeNumber } from "../packages/cli/src/arguments.ts";
import { changesIn } from "./bench/drift/changes.ts";
import { checkers } from "./bench/drift/checkers.ts";
import { shown } from "./bench/figures.ts";
import { fieldworkWith, type Launched, launch } from "./bench/launch.ts";
import { table } from "./bench/tables.ts";
import { middle } from "./bench/timing.ts";
import { output, standAlone } from "./project.ts";

const reportSchema = z.object({ findings: z.array(z.unknown()) });

/** npm runs scripts in the package's folder, and tells them where it was started. */
const typedPath = (typed: string): string => path.resolve(process.env.INIT_CWD ?? ".", typed);

const program = new Command("npm run bench:drift --")
  .description("Works on a clone of the repository, and prints a markdown table of medians.")
  .argument("<repository>", "a folder")
  .option("--rounds <n>", "how often each is timed, after one round that is not", wholeNumber, 7)
  .option("--cache <folder>", "keep the peers here", typedPath)
  .parse();
const { rounds, cache } = program.opts<{ rounds: number; cache?: string }>();
const source = typedPath(program.args[0] ?? "");

// Loading extra certificates nearly doubles a Node start. Installing the peers may need them.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

const home = tmpdir();
const root = path.join(home, "clone");
const git = (...args: string[]): string => output(root, "git", ...args).trim();
const samples = new Map<string, (Launched & { found: string })[]>();

function keep(name: string, launched: Launched, found: string): void {
  samples.set(name, [...(samples.get(name) ?? []), { ...launched, found }]);
}

async function drift(name: string, ...options: string[]): Promise<number> {
  const launched = await launch(root, fieldworkWith("drift", ...options), { exitCodes: [0, 1], env });
  const { length } = reportSchema.parse(JSON.parse(launched.stdout)).findings;
  keep(name, launched, String(length));
  return length;
}

try {
  output(home, "git", "clone", "-q", "--no-hardlinks", "--", source, root);
  await standAlone(root);
  // The checkers know links to the repository's own files by this address, and remark-validate-links wants one.
  const origin = await $({ cwd: source, nothrow: true })`git config remote.origin.url`;
  if (origin.ok) git("remote", "set-url", "origin", origin.stdout.trim());
  const [head, commits] = [git("rev-parse", "--short=8", "HEAD"), git("rev-list", "--count", "HEAD")];
  const changes = changesIn(root);
  const peers = checkers(cache ?? home, changes.documents);
  const load = os.loadavg()[0]?.toFixed(1);

  // Each round times everything once, so that a busy spell slows all alike.
  for (let round = 0; round <= rounds; round++) {
    if (round === 1) samples.clear();
    console.error(round === 0 ? "Warming up" : `Round ${round} of ${rounds}`);
    fs.removeSync(path.join(root, ".git/fieldwork"));
    const first = await drift("`drift`, empty cache");
    if ((await drift("`drift`, repeated")) !== first) throw new Error("The cache changed what drift finds.");
    changes.editCode();
    git("commit", "-qm", "Change a number");
    await drift("`drift`, after one new commit");
    changes.editCode();
    changes.renameDocument();
    if ((await drift("`drift --staged`", "--staged")) === 0) throw new Error(`No link to ${changes.linked} was found.`);
    git("reset", "-q", "--hard", head);
    for (const { name, command, exitCodes, found } of peers) {
      const launched = await launch(root, command, { exitCodes, env });
      keep(name, launched, found(launched.stdout, launched.stderr));
    }
  }

  const medianOf = (name = ""): number => middle(samples.get(name)?.map(({ ms }) => ms) ?? []);
  const rows = [...samples].map(([name, all]) => {
    const peak = Math.max(...all.map(({ megabytes }) => megabytes || 0));
    return [
      name,
      shown({ value: medianOf(name), unit: "ms" }),
      (medianOf(peers[0]?.name) / medianOf(name)).toFixed(1),
      shown({ value: peak || "not measured", unit: "MB" }),
      all[0]?.found ?? "",
    ];
  });
  console.log(`
${path.basename(source)} at ${head}: ${changes.documents.length} markdown files and ${commits} commits. The staged change renames ${changes.linked} and edits ${changes.code}.
Medians of ${rounds} rounds on ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), with Node ${process.versions.node}. The load was ${load} at the start.

${table(["", "Time", "Times as fast as remark-validate-links", "Peak memory", "Findings"], rows)}`);
} finally {
  fs.removeSync(home);
}
