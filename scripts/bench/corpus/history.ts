import { createHash } from "node:crypto";
import { LEDGER } from "@fieldwork/git/ledger/ledger";
import { dispatchBranch, filedRecordPath, runBranch } from "@fieldwork/ledger/names";
import { type Edit, type RunRecord, writeRunRecord } from "@fieldwork/ledger/run-record";
import { writeChunk } from "@fieldwork/store/format/write";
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

const blobId = (text: string): string =>
  createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");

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
): Promise<{ run: string; tip: string; files: File[]; filed: File }> {
  const run = `${stream.now.toISOString().slice(0, 10).replaceAll("-", "")}-${nameOf(random, 6)}`;
  const turns = { requests: FINDINGS_EACH, replies: FINDINGS_EACH, unanswered: 0, writes: FINDINGS_EACH };
  const record: RunRecord = {
    run,
    status: "completed",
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
  let tip = base;
  const edits: Edit[] = [];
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
      edits.push({ file: file[0], after: blobId(file[1]), step: files.length, dispatch: id });
    }
    const merge = { message: `Merge the work of ${invocable}\n\nRun: ${run}\n`, files: files.slice(-FINDINGS_EACH) };
    tip =
      tip === base
        ? last
        : await stream.commit({ ...merge, branch: runBranch(run), author: ENGINE, parents: [tip, last] });
  }
  const ended = writeRunRecord({ ...record, ended: stream.now.toISOString(), tip: await stream.idOf(tip), edits });
  return { run, tip, files, filed: [filedRecordPath(run, blobId(ended).slice(0, 8)), ended] };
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
    const { run, tip, files, filed } = await addRun(stream, corpus, random, main);
    const recorded = `Record run ${run}\n\nRun: ${run}\n`;
    ledger = [
      await stream.commit({ branch: LEDGER, author: ENGINE, parents: ledger, message: recorded, files: [filed] }),
    ];
    if (round % 10 === 9) continue;
    const verdict = round % 10 < 6 ? "accepted" : "rejected";
    if (verdict === "accepted") {
      const message = `Accept run ${run}\n\nRun: ${run}\n`;
      main = await stream.commit({ branch: "main", parents: [main, tip], message, files });
    }
    const ids = files.map(() => `f${letters(random, "0123456789abcdef", 15)}`);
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
