import { join } from "node:path";
import { findRuntime, WASM } from "@fieldwork/models/inference/runtime";
import { openModels } from "@fieldwork/models/open";
import { readFields } from "../evaluate/fields.ts";
import { PROJECT } from "../project.ts";
import type { Bench } from "./section.ts";
import { time } from "./timing.ts";

const TEXTS = 256;
const PAIRS = 48;

/** What each runtime computes in a second, on sentences of the evaluation's fields, with nothing cached. */
export async function timeInference({ report }: Bench): Promise<void> {
  const fields = await readFields(join(PROJECT, "scripts/evaluate/fields/tuning"));
  const sentences = [...new Set(fields.flatMap(({ notes }) => notes.map(({ text }) => text)))].filter(
    ({ length }) => length < 160,
  );
  const pairs = sentences.slice(0, PAIRS).map((a, at) => ({ a, b: sentences[PAIRS + at] ?? "" }));
  const hasNative = findRuntime(process.env) !== WASM;
  if (!hasNative) report("Inference, native", "not installed: see docs/models.md", "a second");
  for (const name of hasNative ? ["wasm", "native"] : ["wasm"]) {
    const env = name === "wasm" ? { ...process.env, FIELDWORK_RUNTIME: name } : process.env;
    const failures: string[] = [];
    const models = openModels({
      backend: "local",
      cacheFile: ":memory:",
      env,
      onEvent: (event) => event.type !== "download" && failures.push(JSON.stringify(event)),
    });
    try {
      // The first texts start every thread.
      await models.embed(sentences.slice(0, TEXTS));
      const load = await time(() => models.judge([]));
      const embed = await time(() => models.embed(sentences.slice(TEXTS, 2 * TEXTS)));
      const judge = await time(() => models.judge(pairs));
      if (failures.length > 0) throw new Error(failures.join("\n"));
      report(`Checking and loading the judge, ${name}`, load, "ms");
      report(`Sentences embedded, ${name}`, (1000 * TEXTS) / embed, "a second");
      report(`Pairs judged, ${name}`, (1000 * PAIRS) / judge, "a second");
    } finally {
      await models.close();
    }
  }
}
