import { mkdir, readdir, symlink } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import type { ModelCache } from "../cache.ts";
import type { ModelPaths, PinnedFile, PinnedModel } from "../catalog.ts";
import type { ModelOptions } from "../models.ts";
import { download } from "./download.ts";
import { sweepPartials } from "./partial.ts";
import { hubSettings } from "./settings.ts";
import { markVerified, verify } from "./verify.ts";

const PROGRESS_INTERVAL_MS = 100;
/** A long timeout is meant for large files. If a small first file does not arrive in this time, the mirror is down. */
const [SMALL_BYTES, FIRST_ANSWER_MS] = [1e6, 10_000];

export interface WeightsSearch extends Pick<ModelOptions, "env" | "onEvent"> {
  cache: ModelCache;
  signal: AbortSignal;
}

export async function findInFolder(model: PinnedModel, folder: string, search: WeightsSearch): Promise<ModelPaths> {
  const paths: ModelPaths = {};
  for (const file of model.files) {
    const path = resolve(folder, model.id, file.name);
    const verdict = await verify(path, file, search.cache, search.signal);
    if (verdict !== "pinned") {
      const fault = verdict === "different" ? `does not have the pinned sha256 ${file.sha256}` : `is ${verdict}`;
      throw new Error(`${path} ${fault}. Copy it from https://huggingface.co/${model.id}`);
    }
    paths[file.name] = path;
  }
  return paths;
}

/** Uses huggingface_hub's cache layout, so that it and Fieldwork share their downloads. */
export async function findOrFetch(model: PinnedModel, search: WeightsSearch): Promise<ModelPaths> {
  const { endpoint, cacheFolder, offline, token, timeoutMs } = hubSettings(search.env);
  const repository = join(cacheFolder, `models--${model.id.replace("/", "--")}`);
  await sweepPartials(join(repository, "blobs"));

  const paths: ModelPaths = {};
  const missing: PinnedFile[] = [];
  for (const file of model.files) {
    const path = await findCached(repository, file, search);
    if (path) paths[file.name] = path;
    else missing.push(file);
  }
  if (offline && missing.length > 0) {
    throw new Error(`HF_HUB_OFFLINE is set and ${model.id} is not in ${cacheFolder}. Unset it for one run to fetch it`);
  }

  const onBytes = progressReporter(model.id, missing, search);
  for (const file of missing) {
    const target = blobPath(repository, file);
    const url = `${endpoint}/${model.id}/resolve/main/${file.name}`;
    const patienceMs =
      file === missing[0] && file.bytes < SMALL_BYTES ? Math.min(timeoutMs, FIRST_ANSWER_MS) : timeoutMs;
    const commit = await download({ url, file, target, token, timeoutMs: patienceMs, signal: search.signal, onBytes });
    await markVerified(target, file, search.cache);
    await listInSnapshot(repository, file, commit);
    paths[file.name] = target;
  }
  return paths;
}

/** huggingface_hub calls a repository without snapshots corrupted, and can count and delete only what they link to. */
async function listInSnapshot(repository: string, file: PinnedFile, commit: string | undefined): Promise<void> {
  const snapshots = join(repository, "snapshots");
  const link = commit && join(snapshots, commit, file.name);
  await mkdir(link ? dirname(link) : snapshots, { recursive: true });
  // It may be there already, or the file system may have no links. We read the blob itself either way.
  if (link) await symlink(relative(dirname(link), blobPath(repository, file)), link).catch(() => undefined);
}

function blobPath(repository: string, file: PinnedFile): string {
  return join(repository, "blobs", file.sha256);
}

/** huggingface_hub names only large blobs by their sha256. Its small ones are found through its snapshots. */
async function findCached(repository: string, file: PinnedFile, search: WeightsSearch): Promise<string | undefined> {
  const snapshots = join(repository, "snapshots");
  const revisions = await readdir(snapshots).catch(() => []);
  for (const path of [blobPath(repository, file), ...revisions.map((name) => join(snapshots, name, file.name))]) {
    if ((await verify(path, file, search.cache, search.signal)) === "pinned") return path;
  }
  return undefined;
}

function progressReporter(model: string, files: PinnedFile[], { onEvent }: WeightsSearch): (bytes: number) => void {
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  let received = 0;
  let reportedAt = Number.NEGATIVE_INFINITY;
  return (bytes) => {
    received += bytes;
    if (received < total && performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
    reportedAt = performance.now();
    onEvent({ type: "download", model, received, total });
  };
}
