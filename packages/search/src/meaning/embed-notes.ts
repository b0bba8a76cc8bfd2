import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Entry, FieldworkError, isEngineRecord, LIMITS, messageOf } from "@fieldwork/core";
import { type Repository, tryLock } from "@fieldwork/git";
import type { Models } from "@fieldwork/models/models";
import type { State } from "@fieldwork/store/store";
import { isLatin } from "@fieldwork/text";
import { type ModelChoice, unrecordedModels } from "@fieldwork/workspace/models/with-models";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { searchPassages } from "../passages.ts";
import { type NoteVectors, packed, printOf, readVectors, stampOf, vectorFile, writeVectors } from "./vector-file.ts";

const BATCH_PASSAGES = 256;
/** Searches can use what has been saved, and a process that is killed loses no more than this. */
const SAVE_EVERY_MS = 15_000;

export const lockFile = (repository: Repository): string => `${vectorFile(repository)}.owner`;

export interface EmbedOptions extends Pick<ModelChoice, "onEvent"> {
  onProgress(done: number, total: number): void;
  /** Whether to wait for another process that is embedding, and then do what it has left. */
  waits: boolean;
}

export interface Embedded {
  notes: number;
  /** How many of them were new or had changed. */
  embedded: number;
}

function notesIn({ records }: State): Entry[] {
  if (records.size > LIMITS.embeddedNotes)
    throw new FieldworkError(
      "INVALID_REQUEST",
      `Over ${LIMITS.embeddedNotes} notes are searched by their words alone.`,
    );
  const files = records.all().filter(({ chunk, path }) => chunk && !chunk.origin && !isEngineRecord(path));
  records.prefetch(
    [],
    files.map(({ path }) => path),
  );
  return files
    .map((record) => ({ record, body: records.body(record.path) }))
    .filter(({ body: { text } }) => text && isLatin(text));
}

/** Gives each note of the working tree its vectors. Undefined if that is left to another process. */
export async function embedNotes(
  cwd: string,
  { onEvent, onProgress, waits }: EmbedOptions,
): Promise<Embedded | undefined> {
  let reason = "";
  const opened = await inWorkspace(cwd, async (workspace) => {
    const state = await workspace.store.working();
    const { models } = unrecordedModels(workspace, {
      model: "local",
      onEvent(event) {
        if (event.type === "fallback") reason = event.reason;
        else onEvent?.(event);
      },
    });
    return { repository: workspace.repository, entries: notesIn(state), stamp: stampOf(state), models };
  });
  const { repository, entries, stamp, models } = opened;
  let lock = tryLock(lockFile(repository));
  for (; !lock && waits; lock = tryLock(lockFile(repository))) {
    onProgress(readVectors(repository).notes.size, entries.length);
    await sleep(500);
  }
  if (!lock) return undefined;
  const old = readVectors(repository);
  const notes = new Map<string, NoteVectors>();
  const missing: Entry[] = [];
  for (const entry of entries) {
    const kept = old.notes.get(entry.record.path);
    if (kept?.print === printOf(entry)) notes.set(entry.record.path, kept);
    else missing.push(entry);
  }
  const embed: Models["embed"] = async (texts) => {
    const answer = await models.embed(texts);
    if (answer.model === "lexical") throw new FieldworkError("MODEL_UNAVAILABLE", reason);
    return answer;
  };
  try {
    // This fetches the model again if it is gone, even though no note needs it, since questions do.
    await embed([]);
    for (let [done, savedAt] = [0, Date.now()]; done < missing.length && existsSync(repository.localDir); ) {
      onProgress(done, missing.length);
      const batch: Entry[] = [];
      const texts: string[] = [];
      for (let entry = missing[done]; entry && texts.length < BATCH_PASSAGES; entry = missing[++done]) {
        batch.push(entry);
        for (const { reading } of searchPassages(entry)) texts.push(reading);
      }
      const { vectors } = await embed(texts);
      for (const entry of batch)
        notes.set(entry.record.path, packed(printOf(entry), vectors.splice(0, searchPassages(entry).length)));
      if (Date.now() - savedAt < SAVE_EVERY_MS) continue;
      save({});
      savedAt = Date.now();
    }
    save({ stamp });
    return { notes: entries.length, embedded: missing.length };
  } catch (error) {
    save({ failure: { reason: messageOf(error), at: Date.now() } });
    throw error;
  } finally {
    await models.close();
    lock.release();
  }

  /** The repository may have been deleted meanwhile, and must not come back. */
  function save(status: Omit<typeof old, "notes">): void {
    if (existsSync(repository.localDir)) writeVectors(repository, { ...status, notes });
  }
}
