import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { glob } from "zx";
import { output } from "../../project.ts";
import { type Contestant, timeCommands } from "../contestant.ts";
import { AREAS } from "../corpus/notes.ts";
import { launch } from "../launch.ts";
import { installed } from "./install.ts";

const found = z.object({ domains: z.array(z.object({ matches: z.array(z.object({ name: z.string() })) })) });
const namesIn = (stdout: string): string[] =>
  found.parse(JSON.parse(stdout)).domains.flatMap(({ matches }) => matches.map(({ name }) => name));

/** An area is a domain and a kind is a tag. It runs on bun. */
export const mulch: Contestant = async (bench) => {
  const { corpus, cache, cwd } = bench;
  const [bun = "bun"] = glob.globbySync("@oven/*/bin/bun*", { cwd: installed(cache, "bun"), absolute: true });
  const cli = join(installed(cache, "@os-eco/mulch-cli"), "@os-eco/mulch-cli/src/cli.ts");
  const ml = (...args: string[]): [string, ...string[]] => [bun, "--no-install", cli, ...args, "--json"];
  output(cwd, "git", "init", "-q");
  output(cwd, ...ml("init"));
  for (let area = 0; area < AREAS; area++) output(cwd, ...ml("add", `area${area}`));
  const recorded_at = new Date().toISOString();
  for (const note of corpus.notes()) {
    const { name, area, text: description } = note;
    const id = `mx-${Number(name.slice(1)).toString(16).padStart(6, "0")}`;
    const record = {
      type: "pattern",
      classification: "tactical",
      recorded_at,
      tags: [note.kind],
      name,
      description,
      id,
    };
    appendFileSync(join(cwd, `.mulch/expertise/${area}.jsonl`), `${JSON.stringify(record)}\n`);
  }
  return timeCommands(bench, {
    name: "Mulch",
    search: (word) => ml("search", word),
    namesIn,
    write: (note) => {
      const keys = ["--type", "pattern", "--name", note.name, "--description", note.text, "--tags", note.kind];
      return launch(cwd, ml("record", note.area, ...keys));
    },
  });
};
