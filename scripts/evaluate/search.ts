// A model wrote the questions, with sight of the pages and none of our code, and avoided each page's own words. It
// named the pages that answer each, and may have missed some. The unseen set covers 4 repositories. Its figure is
// uncertain by about 0.03, and ranges from 0.65 to 0.93 by repository, lowest where many long pages cover one product.
// The right note is among the first ten for 0.92. The tuning set (460 questions, 14 repositories) gives 0.80, and 0.59
// with `lexical`. The figure for LoCoMo (Maharana et al. 2024) takes 8 conversations with a note for each session, and
// leaves out the unanswerable questions. That data is not in this repository.
import { groupBy } from "@fieldwork/core";
import * as z from "zod";
import { $, fs, path, tmpdir } from "zx";
import { BIN } from "../project.ts";
import { type Figure, readLines, share, type Trial } from "./trial.ts";

const question = z.object({ repo: z.string(), commit: z.string(), question: z.string(), files: z.array(z.string()) });
const found = z.object({ items: z.array(z.object({ passage: z.object({ file: z.string() }) })) });
const SETS = ["tuning", "unseen"];

/** `search` on the questions in `questions/`. `sources` holds a clone of each repository as `<owner>+<name>`. */
export async function evaluateSearch(sources: string, { model, tell }: Trial): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const set of SETS) {
    const questions = readLines(path.join(import.meta.dirname, "questions", `${set}.jsonl`), question);
    const ranks: number[] = [];
    for (const [repo, asked] of groupBy(questions, (each) => each.repo)) {
      const cwd = tmpdir();
      const run = $({ cwd, quiet: true });
      try {
        await run`git clone -q --shared --no-checkout ${path.join(sources, repo)} . && git checkout -q ${asked[0]?.commit}`;
        if (model !== "lexical") await run`${process.execPath} ${BIN} embed`;
        for (const { question, files } of asked) {
          const { stdout } =
            await run`${process.execPath} ${BIN} --json --model ${model} search --limit 10 -- ${question}`;
          const rank = found.parse(JSON.parse(stdout)).items.findIndex(({ passage }) => files.includes(passage.file));
          if (rank < 0 || rank >= 3) tell(`${model} missed in ${repo}: ${question}`);
          ranks.push(rank < 0 ? Infinity : rank);
        }
      } finally {
        fs.removeSync(cwd);
      }
    }
    for (const first of [1, 3, 10])
      figures.push([
        `\`search\`, ${set}: in the first ${first}`,
        share(ranks.filter((rank) => rank < first).length, ranks.length),
      ]);
  }
  return figures;
}
