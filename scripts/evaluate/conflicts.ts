// The cases in conflicts/ are places in public repositories. The unseen half is two handbooks and two projects' docs,
// of 15,000 to 50,000 words each. Models wrote the planted sentences, with sight of the documents and none of our
// code, and added 8 decoys to each 20. A model found the real ones in commits by which maintainers corrected one of
// two passages. Findings that nobody had planted were labelled by a model that did not know what had found them, and
// all but one were real. The coding agent could open the files, but saw neither their history nor the cases. For the
// real conflicts it read only the clusters that held both sides. To repeat that, add --model agent --keep <dir>, have
// an agent run `fieldwork answer` in each clone there, and evaluate again.
import { outlineOf } from "@fieldwork/invocables/notes/passages";
import { completes } from "@fieldwork/models/complete/backend";
import * as z from "zod";
import { $, fs, path } from "zx";
import { BIN, PROJECT, standAlone } from "../project.ts";
import { type Figure, readLines, share, type Trial } from "./trial.ts";

/** `file:line` or `file:first-last`. */
const place = z.string().transform((text) => {
  const [, file = "", first, last = first] = /^(.*):(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  return { file, first: Number(first), last: Number(last) };
});
type Place = z.infer<typeof place>;

/** `text` is planted at the end of the line `at`. A case that was `found` is a true finding that nobody had planted. */
const labelled = z.object({
  set: z.enum(["plain", "reworded", "history"]),
  repository: z.string(),
  commit: z.string(),
  paths: z.array(z.string()),
  label: z.enum(["conflict", "decoy", "found"]),
  at: place,
  against: z.array(place),
  text: z.string().optional(),
});
type Case = z.infer<typeof labelled>;

const quoted = z.object({ file: z.string(), line: z.number(), quote: z.string() });
const report = z.object({
  findings: z.array(z.object({ kind: z.string(), why: z.string(), evidence: z.array(z.unknown()) })),
});
const batch = z.object({
  tasks: z.array(
    z.object({ system: z.string(), schema: z.unknown(), requests: z.array(z.object({ prompt: z.string() })) }),
  ),
});
// The targets are that 0.90 of conflicts share a cluster, and that a capable model has a precision of 0.90 and a
// recall of 0.80. On the unseen half 0.94 shared a cluster (0.73 of the real ones), and the clusters came to at most
// 1.95 times the text. The local models' false findings there led to changes, which raised their precision on plain
// conflicts from 0.35 to 0.86. So --half fresh has 80 plain conflicts that were planted afterwards, in four other
// repositories. There `lexical` finds 2, among 4 findings.
const WAITING = 5;

/** A clone at the cases' commit, with one more that plants them. One that is there already is kept, with its answers. */
async function prepare(clones: string, cwd: string, cases: Case[], trial: Trial): Promise<void> {
  const [{ repository, commit } = { repository: "", commit: "" }] = cases;
  if (fs.existsSync(cwd)) return;
  await $`git clone -q --shared --no-checkout ${path.join(clones, repository.replace("/", "+"))} ${cwd}`;
  await standAlone(cwd);
  await $({ cwd })`git checkout -q -B evaluated ${commit}`;
  for (const { at, text } of cases.filter((each) => each.text)) {
    const lines = fs.readFileSync(path.join(cwd, at.file), "utf8").split("\n");
    fs.writeFileSync(
      path.join(cwd, at.file),
      lines.with(at.first - 1, `${lines[at.first - 1]?.trimEnd()} ${text}`).join("\n"),
    );
  }
  await $({ cwd })`git commit -qam "Update the docs" --allow-empty`;
  // The cache also holds what a completion model has read, and no clone may go by another's reading.
  if (completes(trial.model)) return;
  fs.ensureFileSync(trial.cacheFile);
  fs.ensureSymlinkSync(trial.cacheFile, path.join(cwd, ".git/fieldwork/model-answers.sqlite"));
}

const isAt = ({ file, line, quote }: z.infer<typeof quoted>, at: Place): boolean =>
  file === at.file && line <= at.last && line + quote.split("\n").length > at.first;
const isPlanted = (quote: string, text?: string): boolean => !text || text.includes(quote.slice(-20));

/** How many of the conflicts have both sides in one request, and the requests' length against that of the documents. */
async function clustering(
  cwd: string,
  cases: Case[],
  printed: string,
): Promise<{ together: number; asked: number; written: number }> {
  const read = (file: string): string => fs.readFileSync(path.join(cwd, file), "utf8");
  const requests = batch
    .parse(JSON.parse(printed))
    .tasks.flatMap(({ requests, ...task }) => requests.map(({ prompt }) => ({ prompt, frame: JSON.stringify(task) })));
  const pages = requests.map(({ prompt }) =>
    z.record(z.string(), z.array(z.string())).parse(JSON.parse(prompt.replace(/^<data>|<\/data>$/g, ""))),
  );
  const shows = (request: (typeof pages)[number], at: Place, text?: string): boolean => {
    const shown = Object.entries(request)
      .find(([page]) => page.startsWith(`Page ${at.file}`))?.[1]
      .join("\n");
    return outlineOf(read(at.file)).passages.some(
      (each) => isAt({ ...each, file: at.file }, at) && isPlanted(each.quote, text) && shown?.includes(each.text),
    );
  };
  const files = (await $({ cwd })`git ls-files -z -- ${cases[0]?.paths ?? []}`).stdout
    .split("\0")
    .filter((file) => file.endsWith(".md"));
  return {
    together: cases.filter(({ at, against, text }) =>
      pages.some((each) => shows(each, at, text) && against.some((other) => shows(each, other))),
    ).length,
    asked: requests.reduce((sum, { prompt, frame }) => sum + prompt.length + frame.length, 0),
    written: files.map(read).join("").length,
  };
}

/**
 * `drift --meaning` on real documents. Under `--model agent` a first evaluation measures the clusters, and leaves their
 * requests open in the clones under `kept`. Once an agent has answered those, a second one measures the findings.
 */
export async function evaluateConflicts(clones: string, trial: Trial, half: string, kept: string): Promise<Figure[]> {
  const all = readLines(path.join(PROJECT, `scripts/evaluate/conflicts/${half}.jsonl`), labelled);
  const nameOf = ({ set, repository, commit }: Case): string => `${set}-${repository.replace("/", "-")}-${commit}`;
  const figures: Figure[] = [];
  for (const set of labelled.shape.set.options) {
    const sums = { conflicts: 0, found: 0, findings: 0, right: 0, clustered: 0, together: 0, cost: 0 };
    for (const name of new Set(all.filter((each) => each.set === set).map(nameOf))) {
      const [cwd, cases] = [path.join(kept, name), all.filter((each) => nameOf(each) === name)];
      const conflicts = cases.filter(({ label }) => label === "conflict");
      await prepare(clones, cwd, cases, trial);
      const fieldwork = (args: string[]) =>
        $({ cwd, quiet: true, nothrow: true })`${process.execPath} ${BIN} --json ${args}`;
      const ended = await fieldwork(["drift", "--meaning", "--model", trial.model, ...(cases[0]?.paths ?? [])]);
      if (ended.stderr.includes("Using lexical")) throw new Error(ended.stderr);
      if (ended.exitCode === WAITING) {
        const { together, asked, written } = await clustering(
          cwd,
          conflicts,
          (await fieldwork(["answer", "--all"])).stdout,
        );
        Object.assign(sums, {
          clustered: sums.clustered + conflicts.length,
          together: sums.together + together,
          cost: Math.max(sums.cost, asked / written),
        });
        continue;
      }
      const findings = report.parse(JSON.parse(ended.stdout)).findings.filter(({ kind }) => kind === "conflict");
      const matches = findings.map(({ why, evidence }) => {
        const sides = z.array(quoted).parse(evidence);
        const matched = cases.filter(
          ({ label, at, against, text }) =>
            label !== "decoy" &&
            sides.some(
              (side) =>
                isAt(side, at) &&
                isPlanted(side.quote, text) &&
                sides.some((other) => other !== side && against.some((each) => isAt(other, each))),
            ),
        );
        if (matched.length === 0 && set !== "history") trial.tell(JSON.stringify({ unlabelled: name, why, sides }));
        return matched;
      });
      for (const { at } of conflicts.filter((each) => !matches.flat().includes(each)))
        trial.tell(JSON.stringify({ missed: name, at }));
      sums.conflicts += conflicts.length;
      sums.found += conflicts.filter((each) => matches.flat().includes(each)).length;
      sums.findings += findings.length;
      sums.right += matches.filter(({ length }) => length > 0).length;
    }
    if (sums.clustered > 0)
      figures.push([
        `Conflicts, ${set}: share a cluster, at the highest cost`,
        `${share(sums.together, sums.clustered)}, ${sums.cost.toFixed(2)} times the text`,
      ]);
    // Only one conflict is labelled at each commit of a history.
    if (set !== "history") figures.push([`Conflicts, ${set}: precision`, share(sums.right, sums.findings)]);
    figures.push([`Conflicts, ${set}: recall`, share(sums.found, sums.conflicts)]);
  }
  return figures;
}
