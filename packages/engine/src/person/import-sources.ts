import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { compareText } from "@fieldwork/core/chunk";
import { FieldworkError } from "@fieldwork/core/errors";
import { MARKDOWN_EXTENSION } from "@fieldwork/core/record";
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

export interface Found {
  notes: SourceFile[];
  others: SourceFile[];
  skipped: Skipped[];
}

/** The regular files at a path. Symlinks below it are never followed. */
export function findSources(path: string, typed: string): Found {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat) throw new FieldworkError("NOT_FOUND", `${typed} does not exist.`);
  const { notes, others, skipped }: Found = { notes: [], others: [], skipped: [] };
  const take = (disk: string, file: string): void => {
    (MARKDOWN_EXTENSION.test(file) ? notes : others).push({ file, disk });
  };
  const walk = (folder: string, prefix: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
      const [disk, file] = [join(folder, entry.name), prefix + entry.name];
      if (isHidden(entry.name)) {
        if (entry.name !== ".git") skipped.push({ file, reason: "hidden" });
      } else if (entry.isDirectory()) walk(disk, `${file}/`);
      else if (entry.isFile()) take(disk, file);
      else skipped.push({ file, reason: entry.isSymbolicLink() ? "a symlink" : "not a regular file" });
    }
  };
  if (stat.isDirectory()) walk(path, "");
  else take(realpathSync(path), basename(path));
  return { notes, others, skipped };
}
