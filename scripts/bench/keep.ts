// Leaves one of the benchmark's workspaces, for profiling. Usage: tsx scripts/bench/keep.ts <new folder> [size] [layout] [--cache folder]
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { Corpus, LAYOUTS, scopesOf } from "./corpus/notes.ts";
import { makeWorkspace } from "./corpus/workspace.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { cache: { type: "string" } } });
const [folder, size = "10000", layout = "flat"] = positionals;
if (!folder) throw new Error(`Name a new folder, then a size and one of ${LAYOUTS.join(", ")}.`);
const corpus = new Corpus(z.coerce.number().int().min(10).parse(size), z.enum(LAYOUTS).parse(layout));
await makeWorkspace(corpus, resolve(folder), values.cache);
console.log(`Made ${folder}. Try these there:
  fieldwork show ${corpus.idOf(1)}
  fieldwork scope ${scopesOf(corpus.intersection(1)).join(" ")}
  fieldwork search ${corpus.search(1).word} --limit 100`);
