import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileOf, type Note } from "../corpus/notes.ts";
import { type Launched, launch } from "../launch.ts";
import { timeTool } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { rounds } from "../timing.ts";

const COMMITS = 60;

/** Plain git in the same repository: `git grep` finds, and `git add` with `git commit` writes. */
export const git: Section = async (bench) => {
  const { root, corpus, report } = bench;
  const names = (stdout: string): string[] => stdout.match(/n\d+(?=\.md$)/gm) ?? [];
  const grep = (text: string): string[] => ["git", "grep", "-lF", text, "--", "fields/notes"];
  const write = async (note: Note): Promise<Launched> => {
    writeFileSync(join(root, note.path), fileOf(note));
    const added = await launch(root, ["git", "add", note.path]);
    const committed = await launch(root, ["git", "commit", "-qm", `Add ${note.name}`]);
    return { ...committed, ms: added.ms + committed.ms };
  };
  await timeTool(bench, {
    name: "git",
    cwd: root,
    intersection: ({ area, kind }) => [grep(`[groups/${area}, groups/${kind}]`), names],
    search: (word) => [grep(word), names],
    show: ({ path }) => ["git", "show", `HEAD:${path}`],
    write,
  });
  const times: number[] = [];
  for (const round of rounds(10, COMMITS, 2000)) times.push((await write(corpus.note(2 * corpus.size + round))).ms);
  report(ROW.writes, (1000 * times.length) / times.reduce((sum, ms) => sum + ms), "a second");
};
