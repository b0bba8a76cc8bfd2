import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { fs, path } from "zx";
import { BIN, output, scratchRepository } from "../project.ts";

export interface Scratch {
  /** Runs the binary, and gives what it printed. */
  fieldwork(...args: string[]): string;
  /** Runs invocables on a field, and gives their findings. */
  run(field: string, ...invocables: string[]): ShownFinding[];
}

/** Does some work in a new workspace that holds these files, and then removes it. */
export async function inScratch<T>(files: Record<string, string>, work: (scratch: Scratch) => T): Promise<T> {
  const cwd = await scratchRepository();
  try {
    for (const [file, text] of Object.entries({ "fieldwork.yaml": "format: 1\n", ...files }))
      fs.outputFileSync(path.join(cwd, file), text);
    output(cwd, "git", "add", ".");
    output(cwd, "git", "commit", "-qm", "Add the notes");
    const fieldwork = (...args: string[]): string => output(cwd, process.execPath, BIN, ...args);
    const run = (field: string, ...invocables: string[]): ShownFinding[] => {
      fieldwork("run", ...invocables, "--field", field);
      return JSON.parse(fieldwork("--json", "review", "last")).findings;
    };
    return work({ fieldwork, run });
  } finally {
    fs.removeSync(cwd);
  }
}
