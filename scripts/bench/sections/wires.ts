import { build } from "tsdown";
import { fs, path } from "zx";
import { BIN, PROJECT } from "../../project.ts";
import { defineJobs, runOf, timedByDriver } from "../invocables.ts";
import { launch } from "../launch.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { middle } from "../timing.ts";

const [ROUNDS, WRITES] = [5, 1000];
const CLI = path.join(PROJECT, "packages/cli");
/** The build must lie where it finds libsql. */
const OUT = path.join(CLI, ".turbo/unwired");

async function buildUnwired(): Promise<string> {
  const cwd = process.cwd();
  // The configuration reads its paths from its own folder.
  process.chdir(CLI);
  try {
    const { default: configs } = await import("../../../packages/cli/tsdown.config.ts");
    fs.emptyDirSync(OUT);
    fs.copySync(path.dirname(BIN), OUT);
    const resolveId = (source: string): string | undefined =>
      /\/run-wires(?:\.[jt]s)?$/.test(source) ? path.join(import.meta.dirname, "../unwired.ts") : undefined;
    const plugins = [{ name: "unwired", resolveId }, configs[0]?.plugins];
    await build({ ...configs[0], config: false, cwd: CLI, outDir: OUT, clean: false, logLevel: "error", plugins });
    return path.join(OUT, path.basename(BIN));
  } finally {
    process.chdir(cwd);
  }
}

/** The same writes with the wires and with a build that has none, in turn. */
export const wires: Section = async (bench) => {
  await defineJobs(bench, { write: WRITES });
  try {
    const builds = Object.entries({ "with wires": BIN, without: await buildUnwired() });
    const results: { name: string; timed: Record<string, number> }[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, bin] of round % 2 ? builds : builds.toReversed()) {
        await launch(
          bench.root,
          runOf("write").map((word) => (word === BIN ? bin : word)),
        );
        results.push({ name, timed: timedByDriver(bench) });
      }
    }
    for (const what of [ROW.writes, ROW.overlapped])
      for (const [build] of builds) {
        const rates = results.flatMap(({ name, timed }) => (name === build ? (timed[what] ?? []) : []));
        bench.report(`${what}, ${build}`, middle(rates), "a second");
      }
  } finally {
    fs.removeSync(OUT);
  }
};
