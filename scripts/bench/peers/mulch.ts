import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { glob } from "zx";
import { output } from "../../project.ts";
import { AREAS, type Note } from "../corpus/notes.ts";
import { bytesUnder } from "../disk.ts";
import { launch } from "../launch.ts";
import { LIMIT_MS, timeTool } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";
import { installed } from "./install.ts";

const found = z.object({ domains: z.array(z.object({ matches: z.array(z.object({ name: z.string() })) })) });
const names = (stdout: string): string[] =>
  found.parse(JSON.parse(stdout)).domains.flatMap(({ matches }) => matches.map(({ name }) => name));

/** An area is a domain and a kind is a tag. Mulch has no command for one record, so it gets a tag that only that one has. */
export const mulch: Section = async (bench) => {
  const { corpus, cache, scratch, report } = bench;
  const [bun = "bun"] = glob.globbySync("@oven/*/bin/bun*", { cwd: installed(cache, "bun"), absolute: true });
  const cli = join(installed(cache, "@os-eco/mulch-cli"), "@os-eco/mulch-cli/src/cli.ts");
  const ml = (...args: string[]): [string, ...string[]] => [bun, "--no-install", cli, ...args, "--json"];
  const cwd = join(scratch, "mulch");
  mkdirSync(cwd);
  output(cwd, "git", "init", "-q");
  output(cwd, ...ml("init"));
  for (let area = 0; area < AREAS; area++) output(cwd, ...ml("add", `area${area}`));
  const tagsOf = ({ kind, name }: Note): string[] => [kind, name];
  const recorded_at = new Date().toISOString();
  for (const note of corpus.notes()) {
    const { name, area, text: description } = note;
    const id = `mx-${Number(name.slice(1)).toString(16).padStart(6, "0")}`;
    const record = {
      type: "pattern",
      classification: "tactical",
      recorded_at,
      tags: tagsOf(note),
      name,
      description,
      id,
    };
    appendFileSync(join(cwd, `.mulch/expertise/${area}.jsonl`), `${JSON.stringify(record)}\n`);
  }
  const peak = await timeTool(bench, {
    name: "Mulch",
    cwd,
    intersection: ({ area, kind }) => [ml("search", "--domain", area, "--tag", kind), names],
    search: (word) => [ml("search", word), names],
    show: ({ area, name }) => ml("search", "--domain", area, "--tag", name),
    write: (note) => {
      const keys = [
        "--type",
        "pattern",
        "--name",
        note.name,
        "--description",
        note.text,
        "--tags",
        tagsOf(note).join(),
      ];
      return launch(cwd, ml("record", note.area, ...keys), { limitMs: LIMIT_MS });
    },
  });
  report(ROW.memory, peak, "MB");
  report(ROW.disk, bytesUnder(join(cwd, ".mulch")) / 1e6, "MB");
};
