import { dispatchBranch, runBranch, runRecordPath } from "@fieldwork/engine/run/names";
import { type RunRecord, writeRunRecord } from "@fieldwork/engine/run/record";
import { writeChunk } from "@fieldwork/store/format/write";
import { LEDGER } from "@fieldwork/store/git/ledger";
import { type Corpus, fileOf } from "./notes.ts";
import { below, letters, type Random, seeded, sentence } from "./prose.ts";
import type { Stream } from "./stream.ts";

export const RUNS = 300;
const EDITS_BETWEEN_RUNS = 10;
const DISPATCHES = ["binder", "sentinel", "questioner"];
const FINDINGS_EACH = 3;
const ENGINE = "Fieldwork <engine@fieldwork.invalid>";

type File = [path: string, text: string];

const nameOf = (random: Random, length: number): string => letters(random, "0123456789abcdefghjkmnpqrstvwxyz", length);

/** A person's edits, three to a note. The last of them leaves the note as the corpus has it. */
function editAt(corpus: Corpus, step: number): File {
  const edited = (RUNS * EDITS_BETWEEN_RUNS) / 3;
  const n = Math.floor(((step % edited) * corpus.size) / edited);
  const draft = Math.floor(step / edited) < 2 ? `\n${sentence(seeded(step))}\n` : "";
  return [corpus.pathOf(n), fileOf(corpus.note(n)) + draft];
}

function binding(corpus: Corpus, random: Random): { subject: string; file: File } {
  const first = below(random, corpus.size);
  const [chunk, scope] = [first, (first + 1 + below(random, corpus.size - 1)) % corpus.size].map((n) => corpus.idOf(n));
  const [name, why] = [nameOf(random, 12), sentence(random)];
  return {
    subject: `Bind ${chunk} and ${scope}\n\nWhy: ${why}`,
    file: [
      `fields/notes/_generated/${name[0]}/${name[1]}/binding-${name}.placement.yaml`,
      `chunk: ${chunk}\nscope: ${scope}\ntype: relates\nkind: binding\nwhy: ${why}\nscore: 0.8\n`,
    ],
  };
}

/** The branches of one run, commit for commit as the engine leaves them. */
async function addRun(
  stream: Stream,
  corpus: Corpus,
  random: Random,
  base: string,
): Promise<{ run: string; tip: string; files: File[] }> {
  const run = `${stream.now.toISOString().slice(0, 10).replaceAll("-", "")}-${nameOf(random, 6)}`;
  const turns = { requests: FINDINGS_EACH, replies: FINDINGS_EACH, unanswered: 0, writes: FINDINGS_EACH };
  const record: RunRecord = {
    run,
    status: "running",
    field: "notes",
    base: await stream.idOf(base),
    model: "lexical",
    models: {},
    usage: { texts_embedded: 0, pairs_judged: 0, cost_usd: 0 },
    started: stream.now.toISOString(),
    dispatches: DISPATCHES.map((invocable) => {
      const id = `${run}-${invocable}`;
      return { id, invocable, branch: dispatchBranch(id), status: "completed", commits: FINDINGS_EACH, turns };
    }),
  };
  const onRun = (subject: string, parents: string[], files: File[]): Promise<string> =>
    stream.commit({ branch: runBranch(run), author: ENGINE, parents, message: `${subject}\n\nRun: ${run}\n`, files });
  let tip = await onRun(`Start run ${run}`, [base], [[runRecordPath(run), writeRunRecord(record)]]);
  const files: File[] = [];
  for (const { id, invocable, branch } of record.dispatches) {
    let last = base;
    for (let count = 0; count < FINDINGS_EACH; count++) {
      const { subject, file } = binding(corpus, random);
      const [author, message] = [
        `${invocable} <dispatch@fieldwork.invalid>`,
        `${subject}\n\nDispatch: ${id}\nRun: ${run}\n`,
      ];
      last = await stream.commit({ branch, author, parents: [last], message, files: [file] });
      files.push(file);
    }
    tip = await onRun(`Merge the work of ${invocable}`, [tip, last], files.slice(-FINDINGS_EACH));
  }
  const ended = writeRunRecord({ ...record, status: "completed", ended: stream.now.toISOString() });
  const closing: File = [runRecordPath(run), ended];
  return { run, tip: await onRun(`Record run ${run}`, [tip], [closing]), files: [...files, closing] };
}

/** Edits and runs in turn. Of ten runs, six are accepted, three are rejected and one stays open. None is pruned. */
export async function addHistory(stream: Stream, corpus: Corpus, first: string): Promise<void> {
  const random = seeded(3e9);
  let main = first;
  let ledger: string[] = [];
  for (let round = 0; round < RUNS; round++) {
    for (let edit = 0; edit < EDITS_BETWEEN_RUNS; edit++) {
      const file = editAt(corpus, round * EDITS_BETWEEN_RUNS + edit);
      main = await stream.commit({ branch: "main", parents: [main], message: `Edit ${file[0]}\n`, files: [file] });
    }
    const { run, tip, files } = await addRun(stream, corpus, random, main);
    if (round % 10 === 9) continue;
    const verdict = round % 10 < 6 ? "accepted" : "rejected";
    if (verdict === "accepted") {
      const message = `Accept run ${run}\n\nRun: ${run}\n`;
      main = await stream.commit({ branch: "main", parents: [main, tip], message, files });
    }
    const ids = files.slice(1).map(() => `f${letters(random, "0123456789abcdef", 15)}`);
    const scores = ids.map((id) => ({ id, kind: "binding", score: 0.8 }));
    const [at, reviewed] = [stream.now.toISOString(), await stream.idOf(tip)];
    const keys = { verdict, run, reviewed, accepted: [], rejected: [], [verdict]: ids, field: "notes", scores, at };
    const file: File = [
      `fields/verdicts/${at.slice(0, 7)}/${run}-${nameOf(random, 8)}.md`,
      writeChunk(keys, undefined),
    ];
    const message = `Record that ${run} was ${verdict}\n\nRun: ${run}\n`;
    ledger = [await stream.commit({ branch: LEDGER, parents: ledger, message, files: [file] })];
  }
}
