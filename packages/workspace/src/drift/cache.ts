import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import type { DriftReport } from "@fieldwork/core";
import type { HistoryStep } from "@fieldwork/drift/history/step";
import type { Repository } from "@fieldwork/git";

/** Must go up whenever a commit would be digested differently. */
const VERSION = 2;

const stepsFile = ({ sharedDir }: Repository): string => join(sharedDir, `drift-v${VERSION}-steps.jsonl.gz`);
const reportFile = ({ localDir }: Repository): string => join(localDir, `drift-v${VERSION}-report.jsonl.gz`);

/** Gzip's checksum reveals a damaged file, which is deleted and so built again. */
function read<T>(file: string): T[] {
  const values: T[] = [];
  try {
    const data = gunzipSync(readFileSync(file), { chunkSize: 1 << 20 });
    for (let [start, end] = [0, data.indexOf(10)]; end >= 0; start = end + 1, end = data.indexOf(10, start))
      values.push(JSON.parse(data.toString("utf8", start, end)));
    return values;
  } catch {
    write(file, [], "anew");
    return [];
  }
}

/** Gzip files may be joined end to end, so adding to one costs only what is added. */
function write(file: string, values: readonly unknown[], how?: "anew"): void {
  try {
    if (how) rmSync(file, { force: true });
    if (values.length === 0) return;
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, gzipSync(values.map((value) => `${JSON.stringify(value)}\n`).join(""), { level: 1 }));
  } catch {
    // A git directory that cannot be written costs only time.
  }
}

/** The steps that were read before, by commit. */
export const cachedSteps = (repository: Repository): Map<string | undefined, HistoryStep> =>
  new Map(read<HistoryStep>(stepsFile(repository)).map((step) => [step.commit, step]));

export const cacheSteps = (repository: Repository, steps: readonly HistoryStep[]): void =>
  write(stepsFile(repository), steps);

/** A hash of all that a report depends on. That includes our own code, whose hash the bundle puts in this file's name. */
export function hashOfInputs(facts: unknown, texts: ReadonlyMap<string, string>): string {
  const hash = createHash("sha1").update(JSON.stringify([import.meta.url, facts]));
  for (const [path, text] of texts) hash.update(`\0${path}\0`).update(text);
  return hash.digest("hex");
}

/** The last report, if it was made from these inputs. */
export const cachedReport = (repository: Repository, inputs: string): DriftReport | undefined =>
  read<[string, DriftReport]>(reportFile(repository)).find(([print]) => print === inputs)?.[1];

export const cacheReport = (repository: Repository, inputs: string, report: DriftReport): void =>
  write(reportFile(repository), [[inputs, report]], "anew");
