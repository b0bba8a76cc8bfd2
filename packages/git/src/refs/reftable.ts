import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../repository.ts";

/** The files that are replaced whenever a ref of this checkout moves. None where each ref is a file of its own. */
export function reftablesOf({ gitDir, commonDir }: Repository): string[] {
  return [...new Set([gitDir, commonDir])].map((folder) => join(folder, "reftable/tables.list")).filter(existsSync);
}
