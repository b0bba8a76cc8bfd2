// Kills, tears, fills and races the built binary, and checks that nothing is lost.
// Usage: npm run faults -- [--seed 1] [--kills 1000] [--case kills-7]... [--jobs 2] [--json]
//
// Each case deals faults to the binary in a repository of its own, runs one more command, and checks the result with
// plain git. A seed fixes a case's faults, but where a random kill lands also depends on timing. A kill counts only if
// it hit a live process. --kills 0 is the short form that the slow tests run. The full disk is skipped where unshare
// is not allowed. Besides kills, the published run had 87 torn journals, 199 runs of `git gc --prune=now`, 33 sets of
// stale locks and 5 races of 16 writers, and all 103 cases passed. Another seed may reach a moment that it did not.
import { spawnSync } from "node:child_process";
import { availableParallelism, tmpdir } from "node:os";
import { parseArgs } from "node:util";
import type { Result } from "./faults/campaign.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    kills: { type: "string", default: "1000" },
    case: { type: "string", multiple: true, default: [] },
    jobs: { type: "string", default: String(availableParallelism()) },
    json: { type: "boolean", default: false },
    "in-namespace": { type: "boolean", default: false },
  },
});
const [kills, jobs] = [Number(values.kills), Number(values.jobs)];
if (!(kills >= 0 && jobs >= 1)) throw new Error("--kills takes a number from 0, and --jobs one from 1.");
if (process.platform !== "linux") throw new Error("The campaign finds its processes in /proc, so it needs Linux.");

// In namespaces of its own it can mount a small disk without being root, and sees no process that it did not start.
const UNSHARE = ["--user", "--map-root-user", "--mount"];
const isAllowed = (flags: string[]): boolean =>
  spawnSync("unshare", [...flags, "mount", "-t", "tmpfs", "faults", tmpdir()]).status === 0;
const flags = values["in-namespace"]
  ? undefined
  : [[...UNSHARE, "--pid", "--kill-child", "--mount-proc"], UNSHARE].find(isAllowed);
if (flags) {
  // The first process there inherits the orphans. A shell reaps them, which Node would not.
  const again = [
    "sh",
    "-c",
    '"$@"; exit',
    "sh",
    process.execPath,
    ...process.execArgv,
    ...process.argv.slice(1),
    "--in-namespace",
  ];
  process.exit(spawnSync("unshare", [...flags, ...again], { stdio: "inherit" }).status ?? 1);
}

function report({ tally, failures, skipped, unreached }: Result): string {
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .sort()
      .map(([name, count]) => `${name} ${count}`)
      .join(", ");
  return [
    `Seed ${values.seed}: ${tally.kills} kills`,
    `  Of: ${listed(tally.victims)}`,
    `  During: ${listed(tally.acts)}`,
    `  At: ${listed(tally.moments)}`,
    ...Object.entries(tally.others).map(([what, count]) => `${count} ${what}`),
    ...(skipped.length > 0 ? [`SKIPPED, because no disk can be mounted here: ${skipped.join(", ")}`] : []),
    ...(unreached.length > 0 ? [`FAILED: nothing was killed at ${unreached.join(", ")}`] : []),
    `${failures.length} cases failed`,
  ].join("\n");
}

const { campaign } = await import("./faults/campaign.ts");
const plan = { seed: values.seed, kills, jobs, only: values.case, canMount: values["in-namespace"] };
const result = await campaign(plan, (name, { tally, failures }) => {
  const failure = failures.find((each) => each.name === name);
  if (!failure) return console.error(`${name} done, ${tally.kills} kills so far`);
  const replay = `npm run faults -- --seed ${values.seed} --case ${name}`;
  const lines = [...failure.story.slice(-6), failure.error, `The repository is in ${failure.kept}`, `Again: ${replay}`];
  console.error(`FAILED ${name}\n${lines.join("\n").replace(/^/gm, "  ")}`);
});
console.log(values.json ? JSON.stringify(result) : report(result));
process.exitCode = result.failures.length + result.unreached.length > 0 ? 1 : 0;
