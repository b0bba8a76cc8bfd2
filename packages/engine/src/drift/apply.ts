import type { DriftFinding, DriftReport } from "@fieldwork/core/drift";
import { LIMITS } from "@fieldwork/core/limits";
import { memo } from "@fieldwork/core/memo";
import { type LineEdit, replaceLine } from "@fieldwork/store/format/lines";
import { readWorkingFile, writeWorkingFiles } from "@fieldwork/store/git/checkout";
import { runOnIndex } from "@fieldwork/store/git/commit";
import { readObjects } from "@fieldwork/store/git/objects";
import { Repository } from "@fieldwork/store/git/repository";
import { withCheckoutLock } from "../workspace.ts";
import { type DriftOptions, findDrift, pathsFromTop } from "./drift.ts";
import { requireEndAtHead } from "./fix.ts";
import { OFFLINE } from "./offline.ts";

export interface AppliedFix {
  file: string;
  line: number;
  /** Each is false where the line reads otherwise. */
  onDisk: boolean;
  staged: boolean;
}

function mend(content: Buffer | undefined, edits: LineEdit[]): { bytes?: Buffer; made: boolean[] } {
  if (!content || content.length > LIMITS.fileBytes) return { made: [] };
  let bytes: Buffer | undefined;
  const made = edits.map((edit) => {
    const next = replaceLine(bytes ?? content, edit);
    bytes = next ?? bytes;
    return next !== undefined;
  });
  return { bytes, made };
}

/** Makes the fixes on disk and in git's index, in each by itself, so that the person's other edits stay unstaged. */
function applyFixes(repository: Repository, findings: readonly DriftFinding[]): Promise<AppliedFix[]> {
  const top = repository.within("");
  const byFile = new Map<string, Map<number, LineEdit>>();
  for (const { file, line, text, fix } of findings)
    if (fix) memo(byFile, file, () => new Map()).set(line, { line, from: text, to: fix.text });
  return withCheckoutLock(repository, async () => {
    // A file with a conflict has no entry of stage 0.
    const listed = await top.git.fields(["ls-files", "-z", "--stage"]);
    const entries = listed.flatMap((entry) => {
      const [, mode = "", id = "", file = ""] = /^(100\d+) (\w+) 0\t(.*)$/s.exec(entry) ?? [];
      return byFile.has(file) ? { mode, id, file } : [];
    });
    const blobs = await readObjects(
      top,
      entries.map(({ id }) => id),
      OFFLINE,
    );
    const index = new Map(entries.map(({ file, mode }, at) => [file, { mode, blob: blobs[at] }]));
    const files = new Map<string, Buffer>();
    const applied: AppliedFix[] = [];
    let input = "";
    for (const [file, lines] of byFile) {
      const [edits, working, entry] = [[...lines.values()], readWorkingFile(top, file), index.get(file)];
      // Staging a file that a sparse checkout leaves off the disk would make it look deleted.
      const [disk, staged] = [mend(working, edits), mend(working && entry?.blob, edits)];
      if (disk.bytes) files.set(file, disk.bytes);
      if (entry && staged.bytes) input += `${entry.mode} ${await top.storeText(staged.bytes)}\t${file}\0`;
      for (const [at, { line }] of edits.entries())
        applied.push({ file, line, onDisk: disk.made[at] === true, staged: staged.made[at] === true });
    }
    // The index may be locked, and then nothing has changed.
    if (input) await runOnIndex(top, ["update-index", "-z", "--index-info"], { input });
    writeWorkingFiles(top, files);
    return applied;
  });
}

export async function applyDrift(
  cwd: string,
  typed: readonly string[],
  options: DriftOptions,
): Promise<DriftReport & { applied: AppliedFix[] }> {
  const repository = await Repository.find(cwd);
  await requireEndAtHead(repository, options.range);
  const report = await findDrift(repository, { ...options, paths: pathsFromTop(repository, cwd, typed) });
  return { ...report, applied: await applyFixes(repository, report.findings) };
}
