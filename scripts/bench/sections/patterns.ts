import { below, COMMON, phrase, seeded } from "../corpus/prose.ts";
import { fieldworkWith, launch } from "../launch.ts";
import { type Skill, withLibrary } from "../match-session.ts";
import { sample } from "../one-shot.ts";
import type { Section } from "../section.ts";
import { median, time } from "../timing.ts";

const MATCHES = 50;
const NOUNS = COMMON.slice(COMMON.indexOf("team"));

function taskOf(n: number): string {
  const random = seeded(4e9 + n);
  const noun = (): string => NOUNS[below(random, NOUNS.length)] ?? "";
  return `Review the ${noun()} ${noun()} of a ${noun()} before its ${noun()}. ${phrase(random, 3)}.`;
}

/** A library of as many patterns as there are notes, in a workspace of its own. No timed instruction has been embedded before. */
export const patterns: Section = async (bench) => {
  const { corpus, report } = bench;
  const library = Array.from({ length: corpus.size }, (_, n): Skill => ({ name: `task-${n}`, description: taskOf(n) }));
  const instruction = (n: number): string => taskOf(corpus.size + n);
  for (const model of ["lexical", "local"]) {
    await withLibrary(library, model, async (match, root) => {
      report(`First match, which indexes the library (${model})`, await time(() => match("Get ready.")), "ms");
      report(`Warm match (${model})`, await median(MATCHES, (n) => match(instruction(n))), "ms");
      const command = (n: number): string[] => fieldworkWith("match", "--model", model, instruction(MATCHES + n));
      await sample(bench, `One \`match\` from the shell (${model})`, (n) => launch(root, command(n)), 3);
    });
  }
};
