import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Step } from "@fieldwork/drift/history/step";
import type { Repository } from "@fieldwork/store/git/repository";

/** Must go up whenever a commit would be digested differently. */
const VERSION = 1;

const fileOf = ({ sharedDir }: Repository): string => join(sharedDir, `steps-v${VERSION}.jsonl.gz`);

/** The steps that were read before, by commit. Gzip's checksum tells a damaged file, which is then made again. */
export function keptSteps(repository: Repository): Map<string | undefined, Step> {
  const steps = new Map<string | undefined, Step>();
  try {
    const data = gunzipSync(readFileSync(fileOf(repository)), { chunkSize: 1 << 20 });
    for (let [start, end] = [0, data.indexOf(10)]; end >= 0; start = end + 1, end = data.indexOf(10, start)) {
      const step: Step = JSON.parse(data.toString("utf8", start, end));
      steps.set(step.commit, step);
    }
  } catch {
    ignoringFailure(() => rmSync(fileOf(repository), { force: true }));
  }
  return steps;
}

/** Gzip files may be joined end to end, so adding steps costs only their own size. */
export function keepSteps(repository: Repository, steps: readonly Step[]): void {
  if (steps.length === 0) return;
  ignoringFailure(() => {
    mkdirSync(dirname(fileOf(repository)), { recursive: true });
    appendFileSync(
      fileOf(repository),
      gzipSync(steps.map((step) => `${JSON.stringify(step)}\n`).join(""), { level: 1 }),
    );
  });
}

function ignoringFailure(write: () => void): void {
  try {
    write();
  } catch {
    // A git directory that cannot be written costs only time.
  }
}
