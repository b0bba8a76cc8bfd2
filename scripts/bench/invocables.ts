import { join } from "node:path";
import { build } from "tsdown";
import * as z from "zod";
import { fs } from "zx";
import { fieldworkWith } from "./launch.ts";
import type { Bench } from "./section.ts";

type Script = "driver" | "listener" | "ticker";

/** Commits an invocable for each name, which runs `script` with those arguments. It is bundled, so that it starts as a user's would. */
export async function define(
  { root, scratch, git }: Bench,
  script: Script,
  invocables: Record<string, (string | number)[]>,
): Promise<void> {
  const bundle = join(scratch, script, `${script}.mjs`);
  if (!fs.existsSync(bundle))
    await build({
      config: false,
      entry: join(import.meta.dirname, "invocables", `${script}.ts`),
      outDir: join(scratch, script),
      dts: false,
      logLevel: "error",
      deps: { alwaysBundle: [/./], onlyBundle: false },
    });
  for (const [name, args] of Object.entries(invocables)) {
    const executable = JSON.stringify([process.execPath, bundle, ...args.map(String)]);
    fs.outputFileSync(join(root, `fields/invocables/${name}.md`), `---\nexecutable: ${executable}\n---\n`);
  }
  git("add", "fields/invocables");
  git("commit", "-qm", "Add the invocables");
}

/** Where the driver leaves what it timed. */
export const resultFile = ({ scratch }: Bench): string => join(scratch, "driver.json");

/** Defines an invocable for each of these jobs of the driver, with how many operations it makes. */
export function defineJobs(bench: Bench, jobs: Record<string, number>): Promise<void> {
  const { size, layout } = bench.corpus;
  const argsOf = ([job, count]: [string, number]): [string, (string | number)[]] => [
    job,
    [job, size, layout, count, resultFile(bench)],
  ];
  return define(bench, "driver", Object.fromEntries(Object.entries(jobs).map(argsOf)));
}

export const timedByDriver = (bench: Bench): Record<string, number> =>
  z.record(z.string(), z.number()).parse(fs.readJsonSync(resultFile(bench)));

export const runOf = (...invocables: string[]): string[] =>
  fieldworkWith("run", ...invocables, "--field", "notes", "--write", "groups");

const started = z.object({ run: z.object({ id: z.string(), branch: z.string() }) });
export const runIn = (stdout: string): { id: string; branch: string } => started.parse(JSON.parse(stdout)).run;
