import { createHash } from "node:crypto";
import { type BigIntStats, createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { contentKey, type ModelCache } from "../cache.ts";
import type { PinnedFile } from "../catalog.ts";

export type FileCheck = "pinned" | "missing" | "unreadable" | "different";

/** Any write changes the ctime, so a file with the same stamp still has the content that was hashed. */
function stampOf(file: PinnedFile, { dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return contentKey("verified", file.sha256, [dev, ino, size, mtimeNs, ctimeNs].join());
}

const VERIFIED = Float32Array.of(1);

/** Records a file that was hashed as it was written. */
export async function markVerified(path: string, file: PinnedFile, cache: ModelCache): Promise<void> {
  cache.set(stampOf(file, await stat(path, { bigint: true })), VERIFIED);
}

/** Says whether `path` holds the pinned content, hashing it only if it has changed since it last did. */
export async function verify(
  path: string,
  file: PinnedFile,
  cache: ModelCache,
  signal: AbortSignal,
): Promise<FileCheck> {
  try {
    const stats = await stat(path, { bigint: true });
    if (!stats.isFile() || stats.size !== BigInt(file.bytes)) return "different";
    const stamp = stampOf(file, stats);
    if (cache.get(stamp)) return "pinned";
    const hash = createHash("sha256");
    const pieces: AsyncIterable<Buffer> = createReadStream(path, { signal, highWaterMark: 1 << 20 });
    for await (const piece of pieces) hash.update(piece);
    if (hash.digest("hex") !== file.sha256) return "different";
    cache.set(stamp, VERIFIED);
    return "pinned";
  } catch (error) {
    signal.throwIfAborted();
    return error instanceof Error && "code" in error && error.code === "ENOENT" ? "missing" : "unreadable";
  }
}
