// Measures the layers, the wholes and emergence through the binary, with the backend in FIELDWORK_MODEL.
// Usage: tsx scripts/thinking.ts layers [tuning] | emergence | wholes <folder with notes.jsonl and links.jsonl>
//
// layers has 57 one-sentence notes, with 14 planted tensions and 10 sound look-alikes. 55 of its claims land on their
// dimension. `lexical` finds 7 tensions with layers and 1 without, none false. wholes was measured on the 320 notes of
// evaluate/links.ts, with their links taken out: 17 wholes of notes, and with `lexical` 14, in which 44 of 88 pairs
// had been linked. emergence has 36 notes in each field.
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { argv, fs, path, YAML } from "zx";
import { PROJECT } from "./project.ts";
import { planted } from "./thinking/planted.ts";
import { inScratch } from "./thinking/scratch.ts";

const SEEDS = 20;
const idsIn = ({ evidence }: ShownFinding): string[] => evidence.map(({ id }) => id);
const ofKind = (findings: ShownFinding[], kind: string): ShownFinding[] =>
  findings.filter((each) => each.kind === kind);

async function layers(set = "held-out"): Promise<void> {
  const file = path.join(PROJECT, `scripts/thinking/${set}.yaml`);
  const { strained, sound }: Record<"strained" | "sound", string[][]> = YAML.parse(fs.readFileSync(file, "utf8"));
  const lines = [...strained, ...sound].flat().sort();
  const idOf = (line: string): string => `notes/n${lines.indexOf(line)}`;
  const files = Object.fromEntries(lines.map((line) => [`fields/${idOf(line)}.md`, line.replace(/^\w+: /, "")]));
  await inScratch(files, ({ run }) => {
    const [pairs, all] = [run("notes", "sentinel"), run("notes", "layers", "sentinel")];
    const ends = ofKind(all, "layer").flatMap(({ evidence }) => evidence);
    const wrong = lines.filter((line) => !ends.some(({ id, as }) => id === idOf(line) && line.startsWith(`${as}:`)));
    console.log(`${lines.length - wrong.length} of ${lines.length} claims are on their dimension`);
    if (argv.verbose) console.log(wrong);
    for (const [name, findings] of Object.entries({ "pairs alone": pairs, "with layers": all })) {
      const tensions = ofKind(findings, "tension");
      const marks = (claims: string[], tension: ShownFinding): boolean =>
        claims.slice(-2).every((claim) => idsIn(tension).includes(idOf(claim)));
      const missed = strained.filter((claims) => !tensions.some((tension) => marks(claims, tension)));
      const others = tensions.filter((tension) => !strained.some((claims) => marks(claims, tension)));
      console.log(`${name}: ${strained.length - missed.length} of ${strained.length} found, ${others.length} false`);
      if (argv.verbose && findings === all)
        console.log(
          missed,
          others.map(({ why }) => why),
        );
    }
  });
}

async function emergence(): Promise<void> {
  for (const shuffle of [undefined, "texts", "links", "words"] as const) {
    let [proposing, right] = [0, 0];
    for (let seed = 1; seed <= SEEDS; seed++) {
      const { files, incidents, runbooks } = planted(seed, shuffle);
      const findings = await inScratch(files, ({ run }) => run("ops", "emergence"));
      const types = ofKind(findings, "type").map((type) => idsIn(type).slice(1).sort().join());
      if (findings.length > 0) proposing++;
      const isExact = [incidents, runbooks].every((ids) => types.includes(ids.toSorted().join()));
      if (isExact && findings.length === 3) right++;
    }
    const name = shuffle ? `${shuffle} shuffled` : "planted";
    console.log(`${name}: proposes in ${proposing} of ${SEEDS} fields, and exactly the planted roles in ${right}`);
  }
}

async function wholes(folder = "."): Promise<void> {
  const rows = (file: string): Record<string, string>[] =>
    fs
      .readFileSync(path.join(folder, file), "utf8")
      .trim()
      .split("\n")
      .map((line: string) => JSON.parse(line));
  const notes = rows("notes.jsonl");
  const links = new Set(rows("links.jsonl").map(({ a, b }) => [`notes/${a}`, `notes/${b}`].sort().join()));
  const files = Object.fromEntries(
    notes.map(({ id, title, text }) => [`fields/notes/${id}.md`, `# ${title}\n\n${text}\n`]),
  );
  const groups = ofKind(await inScratch(files, ({ run }) => run("notes", "composer")), "whole").map((whole) =>
    idsIn(whole).slice(1),
  );
  const ofNotes = groups.filter(([first]) => `fields/${first}.md` in files);
  const pairs = ofNotes.flatMap((ids) => ids.flatMap((a) => ids.filter((b) => a < b).map((b) => `${a},${b}`)));
  const all = (notes.length * (notes.length - 1)) / 2;
  console.log(
    `${ofNotes.length} wholes of ${ofNotes.flat().length} notes, and ${groups.length - ofNotes.length} of wholes`,
  );
  console.log(
    `${pairs.filter((pair) => links.has(pair)).length} of their ${pairs.length} pairs are linked; of all pairs, ${links.size} of ${all}`,
  );
}

const [name, argument] = argv._.map(String);
const measure = Object.entries({ layers, emergence, wholes }).find(([key]) => key === name)?.[1];
if (measure) await measure(argument);
else throw new Error("Name one of layers, emergence and wholes.");
