import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { output, scratchRepository } from "../../project.ts";
import { addHistory } from "./history.ts";
import { AREAS, type Corpus, fileOf } from "./notes.ts";
import { type Files, Stream } from "./stream.ts";

function* filesOf(corpus: Corpus): Files {
  yield ["fieldwork.yaml", "format: 1\n"];
  for (let area = 0; area < AREAS; area++) yield [`fields/groups/area${area}.md`, "An area.\n"];
  for (let kind = 0; kind < corpus.kinds; kind++) yield [`fields/groups/kind${kind}.md`, "A kind.\n"];
  for (const note of corpus.notes()) yield [note.path, fileOf(note)];
}

async function buildRepository(corpus: Corpus, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const stream = new Stream(await scratchRepository(folder));
  const first = await stream.commit({
    branch: "main",
    parents: [],
    message: "Add the notes\n",
    files: filesOf(corpus),
  });
  if (corpus.layout === "history") await addHistory(stream, corpus, first);
  await stream.close();
  output(folder, "git", "pack-refs", "--all");
}

/** A cached repository is of use only while the code that made it is unchanged. */
function generatorHash(): string {
  const hash = createHash("sha256");
  for (const file of readdirSync(import.meta.dirname).sort())
    hash.update(readFileSync(join(import.meta.dirname, file)));
  return hash.digest("hex").slice(0, 8);
}

/** Writes out the files of `HEAD`, and waits until git no longer rereads them at each status for being as new as its index. */
export async function checkOut(root: string): Promise<void> {
  output(root, "git", "-c", "checkout.workers=0", "reset", "-q", "--hard");
  await sleep(1100);
  output(root, "git", "status");
}

/** Makes a committed, packed workspace with no index at `root`. `cache` keeps its repository for the next time. */
export async function makeWorkspace(corpus: Corpus, root: string, cache?: string): Promise<void> {
  if (existsSync(root)) throw new Error(`${root} is already there. Name a new folder.`);
  if (cache === undefined) await buildRepository(corpus, root);
  else {
    const kept = join(cache, `${corpus.size}-${corpus.layout}-${generatorHash()}`);
    if (!existsSync(kept)) {
      await buildRepository(corpus, `${kept}.${process.pid}`);
      renameSync(`${kept}.${process.pid}`, kept);
    }
    cpSync(kept, root, { recursive: true });
  }
  await checkOut(root);
}
