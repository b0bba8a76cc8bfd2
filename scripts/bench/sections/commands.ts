import { join } from "node:path";
import * as z from "zod";
import { fs } from "zx";
import { chunkList, idsOf } from "../agreement.ts";
import { HITS, scopesOf } from "../corpus/notes.ts";
import { fieldworkWith, launch } from "../launch.ts";
import { sample, timeTool } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

const found = z.object({ items: chunkList });
const placed = z.object({ chunks: found });
const ROUNDS = 3;

/** A person's reads and writes, each a whole process. */
export const commands: Section = async (bench) => {
  const { root, scratch, corpus, git, report } = bench;
  await sample(bench, ROW.emptyNode, () => launch(root, [process.execPath, "-e", ""]));
  const peaks = [
    await timeTool(bench, {
      name: "Fieldwork",
      cwd: root,
      intersection: (query) => [
        fieldworkWith("scope", ...scopesOf(query), "--limit", `${HITS}`),
        (stdout) => idsOf(placed.parse(JSON.parse(stdout)).chunks.items),
      ],
      search: (word) => [
        fieldworkWith("search", word, "--limit", `${HITS}`),
        (stdout) => idsOf(found.parse(JSON.parse(stdout)).items),
      ],
      show: ({ id }) => fieldworkWith("show", id),
      write: ({ text }) => launch(root, fieldworkWith("add", "notes", "-"), { input: text }),
    }),
  ];
  const command = async (what: string, args: (round: number) => string[], most = ROUNDS): Promise<void> => {
    peaks.push(await sample(bench, what, (round) => launch(root, fieldworkWith(...args(round))), most));
  };
  await command("`place`", (n) => ["place", corpus.idOf(n + 20), corpus.idOf(n + 40)]);
  await command("`mv`", (n) => ["mv", corpus.idOf(n + 50), `notes/moved${n}`]);
  await command("`rm`", (n) => ["rm", corpus.idOf(n + 60)]);
  await command("`log`", () => ["log"]);
  await command("`log` of a note", (n) => ["log", corpus.idOf(10 * n + 100)]);
  await command("`tensions`", () => ["tensions"]);
  await command("`prime` for a task", (n) => ["prime", "--model", "lexical", corpus.note(n).title]);
  await command(ROW.check, () => ["check"]);
  await command(ROW.listing, () => ["scope", "notes", "--deep", "--limit", `${HITS}`]);

  const edited = Array.from({ length: 10 }, (_, n) => corpus.pathOf(200 + 7 * n));
  for (const [n, path] of edited.entries()) fs.appendFileSync(join(root, path), `\nSee [[n${n + 300}]].\n`);
  await command("`diff` of ten edited notes", () => ["diff"]);
  git("add", ...edited);
  await command("`check --staged` of those", () => ["check", "--staged"]);
  git("commit", "-qm", "Edit ten notes");

  const vault = join(scratch, "vault");
  for (let n = 0; n < corpus.size / 10; n++)
    fs.outputFileSync(join(vault, `page${n}.md`), corpus.note(2 * corpus.size + n).text);
  await command(ROW.importing, () => ["import", vault, "--field", "imported"], 1);
  report(ROW.memory, Math.max(...peaks), "MB");
};
