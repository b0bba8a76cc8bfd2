// The published figures use half of Jacky Zhao's notes (jackyzha0/jackyzha0.github.io, MIT): 320 notes with 827 links.
// His links are the labels, and are removed from the text with their words. An unlinked pair may still be related, so
// precision is a lower bound. Recall@5 is the share of a note's links among its five candidates, averaged over the
// notes that have a link: 0.41, and 0.37 with `lexical`.
import { Affinities } from "@fieldwork/invocables/binder/affinity";
import { CANDIDATES, candidatesIn } from "@fieldwork/invocables/binder/candidates";
import { modelsOf } from "@fieldwork/invocables/field/models";
import { notesOf, pairKey } from "@fieldwork/invocables/notes/note";
import { openModels } from "@fieldwork/models/open";
import * as z from "zod";
import { path } from "zx";
import { type Figure, findingsOf, readLines, share, type Trial } from "./trial.ts";

const BEST = 100;

/** Each note's candidates. No command prints them, so its own code is asked. */
async function candidatesOf(notes: { name: string; text: string }[], trial: Trial): Promise<Map<string, string[]>> {
  const backend = trial.model === "lexical" ? "lexical" : "local";
  const opened = openModels({ backend, cacheFile: trial.cacheFile, env: process.env, onEvent: () => undefined });
  try {
    const chunks = notes.map(({ name, text }) => ({ id: name, spec: {}, body: { text }, placements: [] }));
    const models = modelsOf({ ...opened, progress: async () => undefined });
    const lists = [...candidatesIn(await new Affinities().among(notesOf(chunks), models))];
    return new Map(lists.map(([{ id }, pairs]) => [id, pairs.map(({ a, b }) => pairKey(a.id, b.id))]));
  } finally {
    await opened.close();
  }
}

/** The composer against links that an author made. `folder` holds `notes.jsonl` and `links.jsonl`. */
export async function evaluateLinks(folder: string, trial: Trial): Promise<Figure[]> {
  const rows = readLines(
    path.join(folder, "notes.jsonl"),
    z.object({ id: z.string(), title: z.string(), text: z.string() }),
  );
  const links = readLines(path.join(folder, "links.jsonl"), z.object({ a: z.string(), b: z.string() }));
  const notes = rows.map(({ id, title, text }) => ({ name: id, text: `# ${title}\n\n${text}` }));
  const linked = new Set(links.map(({ a, b }) => pairKey(a, b)));

  const { found } = await findingsOf(trial, notes, ["composer"], "binding");
  const best = found.slice(0, BEST).map((ends) => ends.map(({ id }) => path.basename(id)));
  const right = best.filter(([a = "", b = ""]) => linked.has(pairKey(a, b)));

  const candidates = await candidatesOf(notes, trial);
  const recalls = notes.flatMap(({ name }) => {
    const own = links.filter(({ a, b }) => a === name || b === name).length;
    return own === 0 ? [] : (candidates.get(name) ?? []).filter((key) => linked.has(key)).length / own;
  });
  return [
    [`Composer: precision of the best ${BEST}`, share(right.length, best.length)],
    [`Composer: recall@${CANDIDATES} of candidates`, (recalls.reduce((x, y) => x + y, 0) / recalls.length).toFixed(3)],
  ];
}
