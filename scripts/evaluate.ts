// Measures the triad's findings and `search` against labels, with `local` and with `lexical`. docs/quality.md gives the method.
// Usage: npm run evaluate -- [--conflicts <folder> [--half tuning] [--keep <folder>]] [--links <folder>] [--pairs <file>] [--fields <folder>]... [--search <folder>] [--cost] [--model <backend>] [--cache <file>] [--misses]
//
// --conflicts and --search take a folder with a clone of each repository, named <owner>+<name>. --half is unseen,
// tuning or fresh, and --keep keeps the planted copies. --links takes notes.jsonl ({id, title, text}) and links.jsonl
// ({a, b}). --pairs takes lines of {a, b, label}. --fields takes YAML files like those in evaluate/fields. --cache
// keeps the models' answers between evaluations, and --misses lists each miss and false finding. The published figures
// used the native runtime, except the composer's, which used WebAssembly (0.76 on native).
import { argv, fs, path, tmpdir } from "zx";
import { evaluateConflicts } from "./evaluate/conflicts.ts";
import { evaluateCost } from "./evaluate/cost.ts";
import { evaluateLinks } from "./evaluate/links.ts";
import { evaluatePairs } from "./evaluate/pairs.ts";
import { evaluateSearch } from "./evaluate/search.ts";
import { evaluateFields } from "./evaluate/tensions.ts";
import type { Figure, Trial } from "./evaluate/trial.ts";
import { PROJECT, typedPath } from "./project.ts";

const listOf = (value: unknown): string[] => (value === undefined ? [] : [value].flat().map(String));
const pathsOf = (value: unknown): string[] => listOf(value).map(typedPath);
// These model-written fields only guard against a regression on specifications. The published figure is for the 11 in
// held-out, which have since been tuned on. The default triad's figure on real docs has no script: a model acting as
// each repository's maintainer labelled the findings. Six of the ten repositories had none. On eight others, an
// earlier binder made 4 bindings of the kind that it still makes, and all were labelled useful.
const OWN_FIELDS = ["tuning", "held-out", "industrial"].map((name) =>
  path.join(PROJECT, "scripts/evaluate/fields", name),
);

const isChosen = Boolean(argv.conflicts ?? argv.links ?? argv.pairs ?? argv.fields ?? argv.search ?? argv.cost);
const sets = [
  ...pathsOf(argv.conflicts).map((source) => ({
    source,
    evaluate: (clones: string, trial: Trial) =>
      evaluateConflicts(clones, trial, String(argv.half ?? "unseen"), pathsOf(argv.keep)[0] ?? scratch),
  })),
  ...pathsOf(argv.links).map((source) => ({ source, evaluate: evaluateLinks })),
  ...pathsOf(argv.pairs).map((source) => ({ source, evaluate: evaluatePairs })),
  ...pathsOf(argv.search).map((source) => ({ source, evaluate: evaluateSearch })),
  ...(isChosen ? pathsOf(argv.fields) : OWN_FIELDS).map((source) => ({ source, evaluate: evaluateFields })),
  ...(argv.cost ? OWN_FIELDS.slice(0, 1) : []).map((source) => ({ source, evaluate: evaluateCost })),
];
const absent = sets.find(({ source }) => !fs.existsSync(source));
if (absent) {
  console.error(`${absent.source} does not exist. The top of scripts/evaluate.ts says what each option takes.`);
  process.exit(2);
}

const scratch = tmpdir();
const [cacheFile = path.join(scratch, "answers.sqlite")] = pathsOf(argv.cache);
const models = argv.model ? listOf(argv.model) : ["local", "lexical"];
try {
  console.log(`| Measure | ${models.join(" | ")} |\n|---|${"---|".repeat(models.length)}`);
  for (const { source, evaluate } of sets) {
    const columns: Figure[][] = [];
    for (const model of models) {
      const trial: Trial = { model, cacheFile, tell: argv.misses ? console.error : () => undefined };
      columns.push(await evaluate(source, trial));
    }
    for (const [row, [measure]] of (columns[0] ?? []).entries())
      console.log(`| ${measure} | ${columns.map((figures) => figures[row]?.[1]).join(" | ")} |`);
  }
} finally {
  fs.removeSync(scratch);
}
