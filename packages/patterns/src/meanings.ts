import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Repository, replaceFile } from "@fieldwork/git";
import type { Embeddings } from "@fieldwork/governance/patterns/matcher";
import { meaningOf, type PatternProfile, textsOf } from "@fieldwork/governance/patterns/profile";
import type { Models } from "@fieldwork/models/models";

/** Part of the file's name. Raise it whenever `meaningOf` would give another vector for the same texts. */
const VERSION = 1;
const KEY_BYTES = 16;
const BATCH = 64;

export type OnIndexing = (done: number, total: number) => void;

const hashOf = (data: string | Uint8Array): Buffer => createHash("sha256").update(data).digest().subarray(0, KEY_BYTES);

/** The file holds a checksum, then each pattern's key and vector. A missing or damaged file reads as empty. */
function readVectors(file: string, width: number): Map<string, Float32Array> {
  const vectors = new Map<string, Float32Array>();
  let bytes: Buffer;
  try {
    // Copy into a new buffer, since a Float32Array view needs 4-byte alignment.
    bytes = Buffer.from(new Uint8Array(readFileSync(file)).buffer);
  } catch {
    return vectors;
  }
  if (!hashOf(bytes.subarray(KEY_BYTES)).equals(bytes.subarray(0, KEY_BYTES))) return vectors;
  const row = KEY_BYTES + 4 * width;
  for (let at = KEY_BYTES; at + row <= bytes.length; at += row)
    vectors.set(bytes.toString("hex", at, at + KEY_BYTES), new Float32Array(bytes.buffer, at + KEY_BYTES, width));
  return vectors;
}

function writeVectors(file: string, vectors: readonly [string, Float32Array][]): void {
  const rows = Buffer.concat(
    vectors.flatMap(([key, { buffer, byteOffset, byteLength }]) => [
      Buffer.from(key, "hex"),
      Buffer.from(buffer, byteOffset, byteLength),
    ]),
  );
  try {
    replaceFile(file, Buffer.concat([hashOf(rows), rows]));
  } catch {
    // The git directory may be read-only or full. The next command then computes the vectors again.
  }
}

/**
 * Each profile's vector, or undefined without an embedding model. Given a repository, the vectors are cached in one
 * file, keyed by content, since fetching all their parts from the models' own cache takes seconds.
 */
export async function embedProfiles(
  profiles: readonly PatternProfile[],
  models: Pick<Models, "embed">,
  repository?: Repository,
  onIndexing?: OnIndexing,
): Promise<Embeddings | undefined> {
  if (profiles.length === 0) return undefined;
  // The probe's vector goes into the cache keys, to tell apart models and runtimes that round differently.
  const { model, vectors: [probe] = [] } = await models.embed(["pattern"]);
  if (model === "lexical" || !probe) return undefined;
  const embed = async (texts: string[]): Promise<Float32Array[]> => (await models.embed(texts)).vectors;
  const identity = hashOf(probe.join()).toString("hex");
  const file =
    repository && join(repository.localDir, `patterns-v${VERSION}-${encodeURIComponent(repository.prefix)}.vectors`);
  const known = file ? readVectors(file, probe.length) : new Map<string, Float32Array>();
  const keyed = profiles.map((profile) => {
    const key = hashOf(JSON.stringify([identity, profile.whole, profile.clauses, profile.examples])).toString("hex");
    return { profile, key };
  });
  const missing = keyed.filter(({ key }) => !known.has(key));
  for (let from = 0; from < missing.length; from += BATCH) {
    if (missing.length > BATCH) onIndexing?.(from, missing.length);
    const batch = missing.slice(from, from + BATCH);
    const vectors = await embed(batch.flatMap(({ profile }) => textsOf(profile)));
    for (const { profile, key } of batch)
      known.set(key, meaningOf(profile, vectors.splice(0, textsOf(profile).length)));
  }
  if (missing.length > BATCH) onIndexing?.(missing.length, missing.length);
  const rows = keyed.map(({ key }): [string, Float32Array] => [key, known.get(key) ?? probe]);
  if (file && missing.length > 0) writeVectors(file, rows);
  return { vectors: rows.map(([, vector]) => vector), embed };
}
