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

/** This runs for every passage there is. Four sums side by side do not wait for each other. */
function cosineAt(question: Float32Array, numbers: Int8Array, start: number): number {
  let [a, b, c, d] = [0, 0, 0, 0];
  for (let at = 0, own = start; at < question.length; at += 4, own += 4) {
    a += (question[at] ?? 0) * (numbers[own] ?? 0);
    b += (question[at + 1] ?? 0) * (numbers[own + 1] ?? 0);
    c += (question[at + 2] ?? 0) * (numbers[own + 2] ?? 0);
    d += (question[at + 3] ?? 0) * (numbers[own + 3] ?? 0);
  }
  return (a + b + c + d) / SCALE;
}

function nearnessOf(question: Float32Array, { numbers, sumLength }: NoteVectors): Nearness & { score: number } {
  const passages: number[] = [];
  for (let start = 0; start < numbers.length; start += question.length)
    passages.push(cosineAt(question, numbers, start));
  const whole = passages.reduce((sum, cosine) => sum + cosine, 0) / (sumLength || 1);
  return {
    passages,
    whole,
    score: nearnessScore(
      passages.reduce((best, cosine) => Math.max(best, cosine), -1),
      whole,
    ),
  };
}

/** Compares questions with the vectors that there are, and has the missing ones made in the background. */
export class MeaningIndex {
  #models: Models | undefined;
  #read: { modified: number | undefined; vectors: Vectors } | undefined;
  #backend: string | undefined;
  #startedFor: string | undefined;

  constructor(private readonly options: MeaningOptions) {}

  /** `notice` says why there are no meanings, or only some. `working` is the state whose notes should have vectors. */
  async compare(
    workspace: Workspace,
    working: Working,
    wordings: string[],
  ): Promise<{ meanings?: Meanings; notice?: string }> {
    this.#backend ??= backendNamed(workspace, this.options.model);
    if (this.#backend === "lexical") return {};
    if (working.records.size > LIMITS.embeddedNotes)
      return { notice: `Ranked by words alone, since there are over ${LIMITS.embeddedNotes} notes.` };
    const { stamp, failure, notes } = this.#vectors(workspace);
    const hasModel = this.#hasModel(workspace);
    const hasFailed = failure !== undefined && Date.now() - failure.at < RETRY_MS;
    const wanted = stampOf(working);
    const isCurrent = stamp === wanted && hasModel;
    const isUnderWay = !isCurrent && !hasFailed && this.#embedInBackground(workspace, wanted);
    const cause = hasFailed
      ? `: ${failure.reason}. \`fieldwork embed\` tries again.`
      : isUnderWay
        ? " for now. Search by meaning is being prepared in the background; `fieldwork embed` waits for it."
        : ", since search by meaning has not been prepared.";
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

  /** Starts to load the model if a question would need it. It fetches nothing. */
  prepare(workspace: Workspace): void {
    this.#backend ??= backendNamed(workspace, this.options.model);
    if (this.#models || this.#backend === "lexical") return;
    if (this.#vectors(workspace).notes.size === 0 || !this.#hasModel(workspace)) return;
    this.#models = unrecordedModels(workspace, { model: "local", warm: true }).models;
    this.#models.embed(["a question"]).catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.#models?.close();
  }

  #hasModel(workspace: Workspace): boolean {
    return (
      this.#models !== undefined ||
      !weightsPresence(process.env, weightsFolder(workspace)).missing.some(({ id }) => id === CATALOG.embed.id)
    );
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
