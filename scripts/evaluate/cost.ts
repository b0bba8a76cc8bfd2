import Database from "libsql";
import * as z from "zod";
import { fs, path } from "zx";
import { readFields } from "./fields.ts";
import { type Figure, filesOf, inTrial, runOn, type Trial } from "./trial.ts";

// At these sizes the triad embedded 307, 614 and 529 texts, and judged 89, 174 and 355 pairs. A second run on 600
// notes computed no answer of a model, and with one note added it computed 1.
const SIZES = [150, 300, 600];

function answersIn(cacheFile: string): number {
  if (fs.statSync(cacheFile).size === 0) return 0;
  const database = new Database(cacheFile);
  try {
    return z.object({ n: z.number() }).parse(database.prepare("SELECT count(*) AS n FROM answers").get()).n;
  } finally {
    database.close();
  }
}

/** The models' work as the fields of `folder` are poured into one, and what a repeated run adds to it. */
export async function evaluateCost(folder: string, trial: Trial): Promise<Figure[]> {
  const all = (await readFields(folder)).flatMap(({ notes }) => notes);
  const figures: Figure[] = [];
  const counted = (count: number): string => (trial.model === "lexical" ? "0" : `${count}`);
  for (const size of SIZES) {
    const files = filesOf(all.slice(0, size));
    await inTrial(trial, files, async (fieldwork, root) => {
      const { usage } = await runOn(fieldwork, ["triad"]);
      figures.push([
        `Triad, ${files.length} notes: texts embedded, pairs judged`,
        `${counted(usage.texts_embedded)}, ${counted(usage.pairs_judged)}`,
      ]);
      if (size !== SIZES.at(-1)) return;
      const computedAgain = async (): Promise<string> => {
        const before = answersIn(trial.cacheFile);
        await runOn(fieldwork, ["triad"]);
        return `${answersIn(trial.cacheFile) - before}`;
      };
      figures.push(["The same again: answers computed", await computedAgain()]);
      // The figure is new each time, so that no earlier evaluation has left these answers in the cache.
      const rule = `The system shall lock an account after ${Date.now() % 1e6} failed sign-in attempts.\n`;
      fs.writeFileSync(path.join(root, "fields/notes/added.md"), rule);
      figures.push(["With one note added: answers computed", await computedAgain()]);
    });
  }
  return figures;
}
