import { createHash } from "node:crypto";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "@fieldwork/core/errors";
import type { PinnedFile } from "../catalog.ts";
import { partialPath } from "./partial.ts";
import { request } from "./request.ts";

export interface Download {
  url: string;
  file: PinnedFile;
  target: string;
  timeoutMs: number;
  signal: AbortSignal;
  onBytes(count: number): void;
}

/** Puts the pinned bytes at `target`, or leaves nothing and throws a reason that a person can act on. */
export async function download(job: Download): Promise<void> {
  const partial = partialPath(job.target);
  let handle: FileHandle | undefined;
  try {
    await mkdir(dirname(partial), { recursive: true });
    handle = await open(partial, "wx");
    await receive(job, handle);
    await handle.close();
    await rename(partial, job.target);
  } catch (cause) {
    if (handle) await handle.close().finally(() => rm(partial, { force: true }));
    job.signal.throwIfAborted();
    throw new Error(explain(job, cause), { cause });
  }
}

async function receive({ url, file, timeoutMs, signal, onBytes }: Download, handle: FileHandle): Promise<void> {
  signal.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  const silence = setTimeout(() => {
    stop.abort(new Error(`the server sent nothing for ${timeoutMs / 1000} s `));
  }, timeoutMs);
  signal.addEventListener("abort", cancel);
  try {
    const body: AsyncIterable<Buffer> = await request(new URL(url), stop.signal);
    const hash = createHash("sha256");
    let received = 0;
    for await (const piece of body) {
      silence.refresh();
      hash.update(piece);
      received += piece.length;
      if (received > file.bytes) break;
      await handle.appendFile(piece);
      onBytes(piece.length);
    }
    if (hash.digest("hex") !== file.sha256) throw new Error("what the server sent does not have the pinned sha256");
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", cancel);
  }
}

function explain({ url, target }: Download, cause: unknown): string {
  const syscall = cause instanceof Error && "syscall" in cause ? String(cause.syscall) : "";
  const isDiskFull = /ENOSPC|EDQUOT|EFBIG/.test(messageOf(cause));
  if (isDiskFull || ["mkdir", "open", "rename"].includes(syscall)) {
    return `cannot write to ${dirname(target)}: ${messageOf(cause)}. Set HF_HUB_CACHE to a writable folder with room`;
  }
  // A host with several addresses fails with one error for each, under an empty message.
  const detail = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  const shown = url.replace(/\/\/[^/]*@/, "//");
  return `cannot fetch ${shown}: ${detail}. Check the network and HF_ENDPOINT, or set FIELDWORK_MODELS_DIR`;
}
