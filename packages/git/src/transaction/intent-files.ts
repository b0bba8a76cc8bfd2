import { existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { sha256 } from "@fieldwork/core";
import type { Repository } from "../repository.ts";

export const intentFile = ({ intentDir }: Repository): string => join(intentDir, "intent.json");

export function dropIntent(repository: Repository): void {
  rmSync(intentFile(repository), { force: true });
  rmSync(repository.intentDir, { recursive: true, force: true });
}

/** Null for anything but a regular file. */
export function digestOnDisk({ root }: Repository, path: string): string | null {
  const file = resolve(root, path);
  return existsSync(file) && lstatSync(file).isFile() ? sha256(readFileSync(file)) : null;
}

/** A marker file that exists until the last file of a save is written. */
export const writingMark = ({ intentDir }: Repository): string => join(intentDir, "writing");
