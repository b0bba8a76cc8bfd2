import { createHash } from "node:crypto";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "@fieldwork/core";
import type { PinnedFile } from "../catalog.ts";
import { partialPath } from "./partial.ts";
import { request } from "./request.ts";

/** How many times an interrupted transfer is resumed. */
const RESUMES = 5;

export interface Download {
  url: string;
  file: PinnedFile;
  target: string;
  token: string | undefined;
  timeoutMs: number;
  signal: AbortSignal;
  onBytes(count: number): void;
}

/**
 * Puts the pinned bytes at `target`, or leaves nothing and throws a reason that a person can act on. Returns the
 * revision that they came from, if the hub names it.
 */
export async function download(job: Download): Promise<string | undefined> {
  const partial = partialPath(job.target);
  let handle: FileHandle | undefined;
  try {
    await mkdir(dirname(partial), { recursive: true });
    handle = await open(partial, "wx");
    const commit = await receive(job, handle);
    await handle.close();
    await rename(partial, job.target);
    return commit;
  } catch (cause) {
    if (handle) await handle.close().finally(() => rm(partial, { force: true }));
    job.signal.throwIfAborted();
    throw new Error(explain(job, cause), { cause });
  }
}

async function receive(job: Download, handle: FileHandle): Promise<string | undefined> {
  const { url, file, token, timeoutMs, signal, onBytes } = job;
  signal.throwIfAborted();
  const late = new AbortController();
  const ended = AbortSignal.any([signal, late.signal]);
  const silence = setTimeout(() => {
    late.abort(new Error(`the server sent nothing for ${timeoutMs / 1000} s `));
  }, timeoutMs);
  try {
    const hash = createHash("sha256");
    let received = 0;
    for (let resumes = 0; ; resumes++) {
      const { pieces, commit } = await request(new URL(url), { from: received, token, signal: ended });
      try {
        for await (const piece of pieces) {
          silence.refresh();
          hash.update(piece);
          received += piece.length;
          if (received > file.bytes) break;
          await handle.appendFile(piece);
          onBytes(piece.length);
        }
      } catch (error) {
        const isBrokenOff =
          !ended.aborted && !(error instanceof Error && "syscall" in error && error.syscall === "write");
        if (isBrokenOff && resumes < RESUMES) continue;
        throw error;
      }
      if (hash.digest("hex") === file.sha256) return commit;
      throw new Error("what the server sent does not have the pinned sha256");
    }
  } catch (error) {
    ended.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(silence);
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
  return `cannot fetch ${shown}: ${detail}. Check the network, HTTPS_PROXY and HF_ENDPOINT, or set FIELDWORK_MODELS_DIR`;
}
