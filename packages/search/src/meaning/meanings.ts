import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { LIMITS, sumOf, unitLength } from "@fieldwork/core";
import { isHeld } from "@fieldwork/git";
import { CATALOG } from "@fieldwork/models/catalog";
import { weightsPresence } from "@fieldwork/models/hub/presence";
import type { Models } from "@fieldwork/models/models";
import { backendNamed, weightsFolder } from "@fieldwork/workspace/models/backend";
import { unrecordedModels } from "@fieldwork/workspace/models/with-models";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { type Meanings, type Nearness, nearnessScore } from "../rank.ts";
import { lockFile } from "./embed-notes.ts";
import {
  type NoteVectors,
  printOf,
  readVectors,
  SCALE,
  stampOf,
  type Vectors,
  vectorFile,
  type Working,
} from "./vector-file.ts";

/** After a failure, such as being offline, no search tries again for this long. */
const RETRY_MS = 3_600_000;

export interface MeaningOptions {
  /** What `--model` names. */
  model?: string;
  /** The program, which is started to embed the notes. Without it, the vectors that there are must do. */
  engine?: string;
}

function nearnessOf(question: Float32Array, { numbers, sumLength }: NoteVectors): Nearness & { score: number } {
  const width = question.length;
  const passages: number[] = [];
  let [best, sum] = [-1, 0];
  for (let start = 0; start < numbers.length; start += width) {
    let product = 0;
    for (let at = 0; at < width; at++) product += (question[at] as number) * (numbers[start + at] as number);
    const cosine = product / SCALE;
    passages.push(cosine);
    [best, sum] = [Math.max(best, cosine), sum + cosine];
  }
  const whole = sum / (sumLength || 1);
  return { passages, whole, score: nearnessScore(best, whole) };
}

/** Compares questions with the vectors that there are, and has the missing ones made in the background. */
export class MeaningIndex {
  #models: Models | undefined;
  #read: { modified: number | undefined; vectors: Vectors } | undefined;
  #startedFor: string | undefined;

  constructor(private readonly options: MeaningOptions) {}

  /** `notice` says why there are no meanings, or only some. `working` is the state whose notes should have vectors. */
  async compare(
    workspace: Workspace,
    working: Working,
    wordings: string[],
  ): Promise<{ meanings?: Meanings; notice?: string }> {
    if (backendNamed(workspace, this.options.model) === "lexical") return {};
    if (working.records.size > LIMITS.embeddedNotes)
      return { notice: `Ranked by words alone, since there are over ${LIMITS.embeddedNotes} notes.` };
    const { stamp, failure, notes } = this.#vectors(workspace);
    const hasModel =
      this.#models !== undefined ||
      !weightsPresence(process.env, weightsFolder(workspace)).missing.some(({ id }) => id === CATALOG.embed.id);
    const hasFailed = failure !== undefined && Date.now() - failure.at < RETRY_MS;
    const wanted = stampOf(working);
    const isCurrent = stamp === wanted && hasModel;
    const isUnderWay = !isCurrent && !hasFailed && this.#embedInBackground(workspace, wanted);
    const cause = hasFailed
      ? `: ${failure.reason}. \`fieldwork embed\` tries again.`
      : isUnderWay
        ? " while the notes are embedded in the background. `fieldwork embed` waits for that."
        : ", since the notes have not been embedded.";
    const byWords = { notice: `Ranked by words alone${cause}` };
    if (notes.size === 0 || !hasModel) return isCurrent ? {} : byWords;
    this.#models ??= unrecordedModels(workspace, { model: "local" }).models;
    const { model, vectors } = await this.#models.embed(wordings);
    if (model === "lexical")
      return { notice: "Ranked by words alone, since the model did not load. `fieldwork embed` says why." };
    const vector = unitLength(sumOf(vectors));
    const near = new Map([...notes].map(([path, note]) => [path, nearnessOf(vector, note)]));
    const meanings: Meanings = {
      nearest: [...near].sort(([, a], [, b]) => b.score - a.score).map(([path]) => path),
      of: (entry) => (notes.get(entry.record.path)?.print === printOf(entry) ? near.get(entry.record.path) : undefined),
    };
    return { meanings, notice: stamp ? undefined : `Some notes are ranked by words alone${cause}` };
  }

  async close(): Promise<void> {
    await this.#models?.close();
  }

  #vectors({ repository }: Workspace): Vectors {
    const modified = statSync(vectorFile(repository), { throwIfNoEntry: false })?.mtimeMs;
    if (!this.#read || this.#read.modified !== modified) this.#read = { modified, vectors: readVectors(repository) };
    return this.#read.vectors;
  }

  /** Whether that is under way. */
  #embedInBackground({ repository, cwd }: Workspace, stamp: string): boolean {
    const { engine } = this.options;
    // A dispatch's checkout is thrown away.
    if (!engine || process.env.FIELDWORK_DISPATCH) return false;
    try {
      accessSync(repository.localDir, constants.W_OK);
    } catch {
      return false;
    }
    if (this.#startedFor === stamp || isHeld(lockFile(repository))) return true;
    this.#startedFor = stamp;
    const options = { cwd, detached: true, stdio: "ignore", windowsHide: true } as const;
    spawn(process.execPath, [engine, "embed", "--background"], options)
      .on("error", () => undefined)
      .unref();
    return true;
  }
}
