import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installedFile } from "@fieldwork/operations/installation";

/** The canvas's static files by name. Nothing else on the disk can be asked for. */
export function readAssets(): Map<string, string> {
  const folder = installedFile("web");
  return new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
