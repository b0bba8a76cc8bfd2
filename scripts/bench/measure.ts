import { join } from "node:path";
import { messageOf } from "@fieldwork/core";
import { fs, tmpdir } from "zx";
import { BIN, output } from "../project.ts";
import { Corpus } from "./corpus/notes.ts";
import { checkOut, makeWorkspace } from "./corpus/workspace.ts";
import { type Case, type Figure, type Figures, shown, titleOf } from "./figures.ts";
import { launch } from "./launch.ts";
import type { Planned } from "./plan.ts";
import type { Bench } from "./section.ts";

/** Returns a function that puts the refs and files back as they are now, so that no section weighs on the next. */
function restorer(root: string): () => Promise<void> {
  const git = (...args: string[]): string => output(root, "git", ...args);
  const refs = (format: string): string[] => git("for-each-ref", `--format=${format}`).split("\n").filter(Boolean);
  const [updates, deletions] = [refs("update %(refname) %(objectname)"), new Set(refs("delete %(refname)"))];
  return async () => {
    const orders = [...updates, ...refs("delete %(refname)").filter((order) => !deletions.has(order))];
    await launch(root, ["git", "update-ref", "--no-deref", "--stdin"], { input: `${orders.join("\n")}\n` });
    if (git("status", "--porcelain") === "") return;
    git("clean", "-qfd");
    await checkOut(root);
  };
}

/** Runs sections on one new workspace. Resolves to how many failed; the others go on. */
export async function measure(
  where: Case,
  sections: readonly [string, Planned][],
  figures: Figures,
  cache: string | undefined,
  peers: string,
): Promise<number> {
  const [corpus, home] = [new Corpus(where.size, where.layout), tmpdir()];
  const [root, scratch] = [join(home, "workspace"), join(home, "scratch")];
  const git = (...args: string[]): string => output(root, "git", ...args);
  const fieldwork = (...args: string[]): string => output(root, process.execPath, BIN, "--json", ...args);
  let failures = 0;
  try {
    await makeWorkspace(corpus, root, cache);
    const restore = restorer(root);
    for (const [section, { load }] of sections) {
      console.error(`\n${section}, ${titleOf(where)}, at ${process.uptime().toFixed(0)} s`);
      const measured: Figure[] = [];
      const report: Bench["report"] = (what, given, unit) => {
        const value = Number.isNaN(given) ? "not measured" : given;
        measured.push({ section, what, ...where, value, unit });
        console.error(`  ${what}: ${shown({ value, unit })}`);
      };
      try {
        fs.emptyDirSync(scratch);
        if (section !== "index") fieldwork("search", corpus.search(0).word);
        await (await load())({ corpus, root, scratch, cache: peers, git, fieldwork, report });
      } catch (error) {
        failures++;
        console.error(`  ${messageOf(error)}`);
        report("Failed", "see the log", "count");
      }
      figures.replace(section, where, measured);
      await restore();
    }
  } finally {
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  return failures;
}
