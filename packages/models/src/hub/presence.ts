import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CATALOG } from "../catalog.ts";
import { hubSettings } from "./settings.ts";

export interface WeightsPresence {
  /** Where the weights were looked for. */
  folder: string;
  missing: { id: string; bytes: number }[];
}

/** Which models are not on disk, judged by file sizes: nothing is hashed or fetched. Loading checks the hashes. */
export function weightsPresence(env: NodeJS.ProcessEnv, ownFolder: string | undefined): WeightsPresence {
  const folder = ownFolder ?? hubSettings(env).cacheFolder;
  const missing = Object.values(CATALOG).flatMap(({ id, files }) => {
    const cached = join(folder, `models--${id.replace("/", "--")}`);
    const snapshots = join(cached, "snapshots");
    const revisions = existsSync(snapshots) ? readdirSync(snapshots) : [];
    const absent = files.filter(({ name, sha256, bytes }) => {
      const paths = ownFolder
        ? [join(folder, id, name)]
        : [join(cached, "blobs", sha256), ...revisions.map((revision) => join(snapshots, revision, name))];
      return !paths.some((path) => existsSync(path) && statSync(path).size === bytes);
    });
    return absent.length > 0 ? { id, bytes: absent.reduce((sum, { bytes }) => sum + bytes, 0) } : [];
  });
  return { folder, missing };
}
