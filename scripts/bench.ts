// Times Fieldwork beside plain git and its peers. docs/performance.md has the method. Usage: npm run bench -- --help
import { Command, InvalidArgumentError } from "commander";
import * as z from "zod";
import { fs, os, path, tmpdir } from "zx";
import { LAYOUTS } from "./bench/corpus/notes.ts";
import { type Case, Figures } from "./bench/figures.ts";
import { measure } from "./bench/measure.ts";
import { SECTIONS, USUAL_CASES } from "./bench/plan.ts";
import { sectionTable } from "./bench/tables.ts";
import { ratioTable, targetTable } from "./bench/targets.ts";
import { output, PROJECT } from "./project.ts";

const PAGE = path.join(PROJECT, "docs/performance.md");
const NAMES = Object.keys(SECTIONS);

interface Options {
  sizes?: number[];
  layouts?: Case["layout"][];
  sections?: string[];
  all?: boolean;
  cache?: string;
  figures?: string;
  write?: boolean;
}

const listOf =
  <T>(item: z.ZodType<T>) =>
  (typed: string): T[] => {
    const { data, error } = z.array(item).safeParse(typed.split(","));
    if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? "");
    return data;
  };

const options = new Command("npm run bench --")
  .description("Prints figures on stderr as they come, and at the end markdown tables on stdout.")
  .option("--sizes <list>", "chunks, in whole thousands", listOf(z.coerce.number().min(1000).multipleOf(1000)))
  .option("--layouts <list>", LAYOUTS.join(", "), listOf(z.enum(LAYOUTS)))
  .option("--sections <list>", `${NAMES.join(", ")}, or none`, listOf(z.enum([...NAMES, "none"])))
  .option("--all", "run each section on each size and layout, and not only the usual ones")
  .option("--cache <folder>", "keep the generated repositories and the peers here", (typed) => path.resolve(typed))
  .option("--figures <file>", "add to the figures in this JSON file, so that sections can be rerun alone")
  .option("--write", "put the tables into docs/performance.md")
  .parse()
  .opts<Options>();

// Loading extra certificates nearly doubles a Node start, which would flatter every ratio to one.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.DO_NOT_TRACK = "1";

const { sizes, layouts, sections = NAMES, cache } = options;
const isChosen = Boolean(options.all || (options.sections && sizes && layouts));
const cases = (sizes ?? [...new Set(USUAL_CASES.map(({ size }) => size))]).flatMap((size) => {
  const usual = USUAL_CASES.filter((where) => where.size === size).map(({ layout }) => layout);
  return (layouts ?? (options.all || usual.length === 0 ? LAYOUTS : usual)).map((layout) => ({ size, layout }));
});

const load = os.loadavg()[0]?.toFixed(1);
const figures = new Figures(options.figures);
const peers = cache ?? tmpdir();
try {
  // The triad's section loads the models into this process, which would then be slower to start every other.
  for (const names of [sections.filter((name) => name !== "triad"), sections.filter((name) => name === "triad")]) {
    for (const where of cases) {
      const planned = Object.entries(SECTIONS).filter(
        ([name, { isUsual }]) => names.includes(name) && (isChosen || isUsual(where)),
      );
      if (planned.length > 0 && (await measure(where, planned, figures, cache, peers)) > 0) process.exitCode = 1;
    }
  }
} finally {
  if (!cache) fs.removeSync(peers);
}

const versions = `Node ${process.versions.node} and ${output(".", "git", "--version").trim().replace(" version", "")}`;
const parts: [title: string, table: string | undefined][] = [
  ["Targets", targetTable(figures)],
  ["Times as fast as the peers", ratioTable(figures)],
  ["Of those, where a peer is ahead", ratioTable(figures, 1)],
  ...Object.entries(SECTIONS).map(([name, { title }]): [string, string | undefined] => [
    title,
    sectionTable(figures, name),
  ]),
];
const tables = [
  `Measured on ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), with ${versions} on ${os.type()}. The load was ${load} at the start.`,
  // Other pages link to these headings, so one with no figures stays.
  ...parts.map(([title, table]) => `### ${title}\n\n${table ?? "No figures."}`),
].join("\n\n");
console.log(`\n${tables}`);
if (options.write)
  fs.writeFileSync(
    PAGE,
    fs.readFileSync(PAGE, "utf8").replace(/(?<=^## Figures\n\n).*/ms, () => `${tables}\n`),
  );
