import { setTimeout as sleep } from "node:timers/promises";
import { findRuntime } from "@fieldwork/models/inference/runtime";
import * as z from "zod";
import { BIN } from "../../project.ts";
import { fieldworkWith, launch } from "../launch.ts";
import { serving } from "../mcp-client.ts";
import { sample, type Timed } from "../one-shot.ts";
import type { Section } from "../section.ts";

const QUESTIONS = 30;
/** An agent thinks between its calls, so each of them asks git afresh what has changed. */
const PAUSE_MS = 300;

/** Searches for ten words of a note. With the model they run on WebAssembly, which is the default. */
export const questions: Section = async (bench) => {
  const { corpus, root, report } = bench;
  const question = (n: number): string =>
    `how does ${corpus
      .note(n)
      .text.match(/[a-z]+/g)
      ?.slice(8, 18)
      .join(" ")}?`;
  const time = async (model: string, ranking: string): Promise<void> => {
    const answer = z.object({ ranked_by: z.literal(ranking) });
    const env = {
      ...z.record(z.string(), z.string()).parse({ ...process.env }),
      FIELDWORK_MODEL: model,
      FIELDWORK_RUNTIME: "wasm",
    };
    await serving({ args: [BIN, "mcp"], cwd: root, env }, async (call) => {
      const ask = async (n: number): Promise<Timed> => {
        await sleep(PAUSE_MS);
        const { ms, result } = await call("search", { query: question(n) });
        answer.parse(result);
        return { ms };
      };
      report(`MCP, by ${ranking}, the first`, (await ask(QUESTIONS)).ms, "ms");
      await sample(bench, `MCP, by ${ranking}`, ask, QUESTIONS);
    });
    await sample(
      bench,
      `The command, by ${ranking}`,
      (n) => launch(root, fieldworkWith("search", question(2 * QUESTIONS + n)), { env }),
      5,
    );
  };
  await time("lexical", "words");
  if (process.env.BENCH_PREPARE !== "1") return;
  report(`\`embed\`, ${findRuntime(process.env).name}`, (await launch(root, fieldworkWith("embed"))).ms, "ms");
  await time("local", "words and meaning");
};
