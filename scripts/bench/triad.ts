import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { weightsPresence } from "@fieldwork/models/hub/presence";
import { findRuntime } from "@fieldwork/models/inference/runtime";
import * as z from "zod";
import type { Bench, Section } from "./section.ts";
import { middle, time } from "./timing.ts";
import { timeEdits } from "./triad-edits.ts";
import { timeInference } from "./triad-inference.ts";

/** The rows that the targets read. */
export const TRIAD = {
  edit: "Triad after a one-note edit, models loaded",
  unchanged: "Model calls on unchanged text",
};

const ran = z.object({
  run: z.object({
    status: z.literal("completed"),
    model: z.string(),
    usage: z.object({ texts_computed: z.number().default(0), pairs_computed: z.number().default(0) }),
  }),
});

/** Gives the time of a whole run, and how many answers the models computed for it. */
async function runTriad({ fieldwork }: Bench, model: string): Promise<{ ms: number; computed: number }> {
  let printed = "";
  const ms = await time(() => {
    printed = fieldwork("--model", model, "run", "triad", "--field", "notes");
  });
  const { run } = ran.parse(JSON.parse(printed));
  if (run.model !== model) throw new Error(`The run used ${run.model}, not ${model}.`);
  return { ms, computed: run.usage.texts_computed + run.usage.pairs_computed };
}

/**
 * The models need minutes to read the whole field, so their answers are kept in the benchmark's cache, and computed
 * only when that is asked for. False if they are not there.
 */
async function prepare(bench: Bench, runtime: string): Promise<boolean> {
  const { corpus, root, cache, report } = bench;
  const kept = join(cache, `triad-${corpus.size}-${runtime.replace(" ", "-")}`);
  const [answers, complete] = [join(kept, "answers.sqlite"), join(kept, "complete")];
  if (!existsSync(complete) && process.env.BENCH_PREPARE !== "1") return false;
  mkdirSync(kept, { recursive: true });
  writeFileSync(answers, "", { flag: "a" });
  const own = join(root, ".git/fieldwork/model-answers.sqlite");
  rmSync(own, { force: true });
  symlinkSync(answers, own);
  if (existsSync(complete)) return true;
  const { ms, computed } = await runTriad(bench, "local");
  report(`Triad, first run, ${runtime}`, ms, "ms");
  report("Answers computed in the first run", computed, "count");
  writeFileSync(complete, "");
  return true;
}

export const triad: Section = async (bench) => {
  const { report } = bench;
  const unmeasured = (reason: string): void => {
    report(TRIAD.edit, reason, "ms");
    report(TRIAD.unchanged, reason, "count");
  };
  report("Triad, whole run, lexical", (await runTriad(bench, "lexical")).ms, "ms");
  report("Triad after a one-note edit, lexical", middle((await timeEdits(bench, "lexical")).times), "ms");
  if (weightsPresence(process.env, undefined).missing.length > 0)
    return unmeasured("no weights: `fieldwork run triad` fetches them");
  await timeInference(bench);

  const runtime = findRuntime(process.env).name;
  if (!(await prepare(bench, runtime))) return unmeasured("no kept answers: run once with BENCH_PREPARE=1 and --cache");
  const again = await runTriad(bench, "local");
  report(`Triad, whole run on the answers kept from a first run, ${runtime}`, again.ms, "ms");
  report("Answers computed in that run", again.computed, "count");
  const { times, calls, unchanged } = await timeEdits(bench, "local");
  if (calls.length === 0) throw new Error("The edits reached no model, or the tap no longer sees the calls.");
  report(TRIAD.edit, middle(times), "ms");
  report(`The slowest of ${times.length} edits`, Math.max(...times), "ms");
  report(`Model calls for ${times.length} edits`, calls.length, "count");
  report(TRIAD.unchanged, unchanged.length, "count");
};
