// Measures `match` through the built binary, at its default threshold. Each set is a folder with patterns.jsonl
// ({name, description, text?}) and queries.jsonl ({text, expected}, where null means that nothing fits).
// Usage: tsx scripts/bench/match.ts <set>... [--model lexical] [--variants] [--small]
//
// Top-1 and recall leave out the queries that nothing fits. Accuracy and wrong picks are over all queries. The
// published sets are one half each of ToolE (179 patterns) and CLINC150 (75), on which the weights and the threshold
// were chosen. Top-1 is 0.689 and 0.936. Plain BM25 has 0.549 and 0.821, and an accuracy of 0.511 and 0.766. Many of
// ToolE's errors are between near synonyms: its top-1 stays at 0.70 or less with all-MiniLM-L12-v2, all-mpnet-base-v2,
// e5-small-v2, ensembles or a reranker. The formula of `search` is 1 to 4 points worse here, so `match` has its own.
// The unseen libraries are openai/skills (10 skills), coreyhaines31/marketingskills (48) and
// ComposioHQ/awesome-claude-skills (27). Tuning used anthropics/skills, obra/superpowers and getsentry/skills, with an
// accuracy of 0.85 on 117 requests. A quarter of the requests fit no skill. The model that tuned the matcher wrote and
// labelled them before any was run, and had read the start of each description. Neither skills nor requests are in
// this repository.
import { parseArgs } from "node:util";
import * as z from "zod";
import { fs, path } from "zx";
import { type Answer, type Skill, withLibrary } from "./match-session.ts";

const skill = z.object({ name: z.string(), description: z.string(), text: z.string().optional() });
const query = z.object({ text: z.string(), expected: z.string().nullable() });
type Query = z.infer<typeof query>;

const EXAMPLES = 2;
// With 3 and 20 patterns, accuracy is 0.863 and 0.784 on ToolE, and 0.968 and 0.836 on CLINC150. The weakest case is
// CLINC150 with 20, where only 0.762 of the queries that nothing fits are declined. A pattern's main word can still
// carry a short instruction: among the starter patterns, "Schedule a meeting with Dana" picks summarise-a-meeting.
const SMALL_SIZES = [3, 20];
const MOST_LIBRARIES = 12;
const SMALL_TALK = [
  "Hi there, I hope the week has been kind to you so far. Sorry for the slow reply, things have been hectic on our side.",
  "Some background first. We reorganised in the spring and a few people moved between groups. Most of the old arrangements still hold, although nobody has written them down. It has been a long quarter and everyone is tired.",
  "My colleague was going to handle this, but she is out until Monday and left it with me. I have not done it before. There was a meeting about it last week that ran over by an hour.",
  "There is no great rush on this. Let me know if anything is unclear. Thanks a lot in advance.",
  "The office kitchen is being repainted, so we are all sitting upstairs. It rained all morning and the train was late again. I only just got to my desk.",
  "We tried a couple of things earlier and none of them led anywhere. I kept some notes but they are a mess. Please keep the answer short, as I will be reading it between appointments.",
];

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "local" },
    variants: { type: "boolean" },
    small: { type: "boolean" },
  },
});

function read<T>(folder: string, file: string, line: z.ZodType<T>): T[] {
  const text: string = fs.readFileSync(path.join(folder, file), "utf8");
  return text.split("\n").flatMap((each) => (each.trim() ? line.parse(JSON.parse(each)) : []));
}

function ask(skills: readonly Skill[], queries: readonly Query[]): Promise<(Query & Answer)[]> {
  return withLibrary(skills, options.model, async (match) => {
    const answered: (Query & Answer)[] = [];
    for (const each of queries) answered.push({ ...each, ...(await match(each.text)) });
    return answered;
  });
}

async function score(what: string, skills: readonly Skill[], queries: readonly Query[]): Promise<void> {
  report(what, await ask(skills, queries));
}

/** The set is dealt into libraries. Each is asked its own queries, and as many that none of its patterns fits. */
async function small(set: string, size: number, skills: readonly Skill[], queries: readonly Query[]): Promise<void> {
  const count = Math.floor(skills.length / size);
  const results: (Query & Answer)[] = [];
  for (let hand = 0; hand < Math.min(count, MOST_LIBRARIES); hand++) {
    const library = skills.filter((_, at) => at % count === hand).slice(0, size);
    const isOwn = ({ expected }: Query): boolean => library.some(({ name }) => name === expected);
    const [own, rest] = [queries.filter(isOwn), queries.filter((each) => !isOwn(each))];
    const others = own.flatMap(
      (_, at) => rest[(hand + Math.floor((at * rest.length) / own.length)) % rest.length] ?? [],
    );
    results.push(...(await ask(library, [...own, ...others.map(({ text }) => ({ text, expected: null }))])));
  }
  report(`${set}, in libraries of ${size}`, results);
}

function report(what: string, results: readonly (Query & Answer)[]): void {
  const [fitting, unfitting] = [true, false].map((fits) =>
    results.filter(({ expected }) => (expected !== null) === fits),
  );
  const share = (among: typeof results = [], isRight: (result: Query & Answer) => boolean): string =>
    (among.filter(isRight).length / among.length).toFixed(3);
  const figures = [
    share(fitting, ({ candidates, expected }) => candidates[0]?.name === expected),
    share(fitting, ({ candidates, expected }) => candidates.some(({ name }) => name === expected)),
    share(results, ({ pattern, expected }) => pattern === expected),
    share(unfitting, ({ pattern }) => pattern === null),
    share(results, ({ pattern, expected }) => pattern !== null && pattern !== expected),
    share(fitting, ({ pattern, near, expected }) => [pattern, ...near].includes(expected)),
  ];
  console.log(`| ${what} | ${figures.join(" | ")} |`);
}

/** The request comes first, in the middle or last among four paragraphs, or inside one of them. */
function buried({ text, expected }: Query, at: number): Query {
  const paragraphs = [0, 1, 2, 3].map((offset) => SMALL_TALK[(at + offset) % SMALL_TALK.length]);
  if (at % 4 === 3) paragraphs[at % 3] += ` ${text}`;
  else paragraphs.splice(2 * (at % 3), 0, text);
  return { text: paragraphs.join("\n\n"), expected };
}

// Accuracy on ToolE and CLINC150 is 0.577 and 0.841 among four paragraphs of model-written small talk, 0.598 and 0.876
// with the patterns' names hidden, and 0.708 and 0.896 once each pattern has two of its queries as examples.
async function variants(set: string, skills: readonly Skill[], queries: readonly Query[]): Promise<void> {
  await score(`${set}, in five paragraphs`, skills, queries.map(buried));
  const numbers = new Map(skills.map(({ name }, at) => [name, `p${at}`]));
  await score(
    `${set}, names hidden`,
    skills.map((each) => ({ ...each, name: numbers.get(each.name) ?? "" })),
    queries.map(({ text, expected }) => ({ text, expected: numbers.get(expected ?? "") ?? null })),
  );
  // An example counts exactly as an accepted use does. Those that are taught are not asked.
  const lessons = skills.map(({ name }) => queries.filter(({ expected }) => expected === name).slice(0, EXAMPLES));
  const taught = new Set(lessons.flat());
  await score(
    `${set}, after ${EXAMPLES} examples each`,
    skills.map((each, at) => ({ ...each, examples: lessons[at]?.map(({ text }) => text) })),
    queries.filter((each) => !taught.has(each)),
  );
}

const sets = folders.map((folder) => ({
  name: path.basename(folder),
  skills: read(folder, "patterns.jsonl", skill),
  queries: read(folder, "queries.jsonl", query),
}));
if (sets.length === 0) throw new Error("Name at least one folder with patterns.jsonl and queries.jsonl.");
console.log("| Set | Top-1 | Recall@5 | Accuracy with abstention | Right abstentions | Wrong picks | Picked or near |");
console.log("|---|---|---|---|---|---|---|");
for (const { name, skills, queries } of sets) {
  await score(name, skills, queries);
  if (options.variants) await variants(name, skills, queries);
  for (const size of options.small ? SMALL_SIZES : []) await small(name, size, skills, queries);
}
