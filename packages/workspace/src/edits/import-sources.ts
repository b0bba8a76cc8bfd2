import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { compareText, FieldworkError, MARKDOWN_EXTENSION } from "@fieldwork/core";
import { excludedAt } from "@fieldwork/git/checkout/ignored";
import { isHidden } from "@fieldwork/store/layout";

export interface Skipped {
  file: string;
  reason: string;
  line?: number;
  column?: number;
}

/** Where a file is on disk, and its path below the folder that was named. */
export interface SourceFile {
  file: string;
  disk: string;
}

export interface FoundSources {
  notes: SourceFile[];
  others: SourceFile[];
  skipped: Skipped[];
}

/** What git keeps out of a source, with the reason. A source that is itself ignored is refused, as `git add` does. */
export async function excludedFrom(real: string, force: boolean | undefined): Promise<ReadonlyMap<string, string>> {
  const excluded = await excludedAt(real, force);
  if (!excluded.has(real)) return excluded;
  throw new FieldworkError("VALIDATION_ERROR", `Git ignores ${real}, so nothing of it was imported.`, {
    hint: "If it is meant to be shared, add --force.",
  });
}

/** The regular files at a path that git would share. Symlinks below it are never followed. */
export async function findSources(path: string, typed: string, force?: boolean): Promise<FoundSources> {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new FieldworkError("NOT_FOUND", `${typed} does not exist.`);
  const real = realpathSync.native(path);
  const excluded = await excludedFrom(real, force);
  const { notes, others, skipped }: FoundSources = { notes: [], others: [], skipped: [] };
  const take = (disk: string, file: string): void => {
    (MARKDOWN_EXTENSION.test(file) ? notes : others).push({ file, disk });
  };
  const walk = (folder: string, prefix: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
      const [disk, file] = [join(folder, entry.name), prefix + entry.name];
      const reason = excluded.get(disk);
      if (isHidden(entry.name)) {
        if (entry.name !== ".git") skipped.push({ file, reason: "hidden" });
      } else if (reason) skipped.push({ file, reason });
      else if (entry.isDirectory()) walk(disk, `${file}/`);
      else if (entry.isFile()) take(disk, file);
      else skipped.push({ file, reason: entry.isSymbolicLink() ? "a symlink" : "not a regular file" });
    }
  };
  if (stat.isDirectory()) walk(real, "");
  else take(real, basename(path));
  return { notes, others, skipped };
}
