import { rmSync } from "node:fs";
import { join } from "node:path";
import { bytesUnder } from "../disk.ts";
import { fieldworkWith, launch } from "../launch.ts";
import { sample } from "../one-shot.ts";
import { ROW } from "../rows.ts";
import type { Section } from "../section.ts";

/** Without its state in the git directory, the workspace is as a fresh clone is. A search needs all of the index. */
export const indexing: Section = async (bench) => {
  const { root, corpus, report } = bench;
  const state = join(root, ".git/fieldwork");
  const peak = await sample(
    bench,
    ROW.firstCommand,
    () => {
      rmSync(state, { recursive: true, force: true });
      return launch(root, fieldworkWith("search", corpus.search(0).word));
    },
    3,
  );
  report(ROW.memory, peak, "MB");
  report("The notes on disk", bytesUnder(join(root, "fields")) / 1e6, "MB");
  report("Git's objects on disk", bytesUnder(join(root, ".git/objects")) / 1e6, "MB");
  report("The index on disk", bytesUnder(state) / 1e6, "MB");
};
