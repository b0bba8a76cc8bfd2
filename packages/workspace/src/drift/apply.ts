import { type DriftFinding, type DriftReport, FieldworkError, LIMITS, memo } from "@fieldwork/core";
import { Repository, readObjects } from "@fieldwork/git";
import { runOnIndex } from "@fieldwork/git/checkout/commit";
import { readWorkingFile, writeWorkingFiles } from "@fieldwork/git/checkout/files";
import { setFlags } from "@fieldwork/git/checkout/index-flags";
import { OFFLINE } from "@fieldwork/git/history/partial-clone";
import { type LineEdit, replaceLine } from "@fieldwork/store/format/lines";
import { withCheckoutLock } from "../workspace.ts";
import { type DriftOptions, findDrift, pathsFromTop } from "./drift.ts";

export interface AppliedFix {
  file: string;
  line: number;
  /** Each is false where the line reads otherwise. */
  onDisk: boolean;
  staged: boolean;
}

/** Fixes go onto what is checked out, and those of a range hold only at its end. */
export async function requireEndAtHead(repository: Repository, range: string | undefined): Promise<void> {
  const end = range?.split(/\.{2,3}/)[1];
  if (!end) return;
  const [tip, head] = await Promise.all([repository.commitOf(end), repository.commitOf("HEAD")]);
  if (tip && tip !== head)
    throw new FieldworkError("USAGE", `The fixes of ${range} hold at ${end}, which is not checked out.`, {
      hint: `Run \`git checkout ${end}\` first, or end the range at HEAD.`,
    });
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
    const listed = await top.git.fields(["ls-files", "-z", "--stage", "-v"]);
    const entries = listed.flatMap((entry) => {
      const [, tag = "", mode = "", id = "", file = ""] = /^(\S) (100\d+) (\w+) 0\t(.*)$/s.exec(entry) ?? [];
      // Staging a file that a sparse checkout leaves off the disk would make it look deleted.
      return byFile.has(file) && readWorkingFile(top, file) ? { tag, mode, id, file } : [];
    });
    const blobs = await readObjects(
      top,
      entries.map(({ id }) => id),
      OFFLINE,
    );
    const editsOf = (file: string): LineEdit[] => [...(byFile.get(file)?.values() ?? [])];
    const staged = new Map(entries.map(({ file }, at) => [file, mend(blobs[at], editsOf(file))]));
    let input = "";
    for (const { file, mode } of entries) {
      const { bytes } = staged.get(file) ?? {};
      if (bytes) input += `${mode} ${await top.storeText(bytes)}\t${file}\0`;
    }
    // The index may be locked, and then nothing has changed.
    if (input) await runOnIndex(top, ["update-index", "-z", "--index-info"], { input });
    // A new entry lacks the flags that hide a file's edits, and `commit -a` would then take those edits.
    await setFlags(top, new Map(entries.map(({ file, tag }) => [file, tag])), true);
    // Nothing is awaited between reading a file and writing it, so an editor's save is not written over.
    return [...byFile.keys()].flatMap((file) => {
      const disk = mend(readWorkingFile(top, file), editsOf(file));
      if (disk.bytes) writeWorkingFiles(top, new Map([[file, disk.bytes]]));
      return editsOf(file).map(({ line }, at) => ({
        file,
        line,
        onDisk: disk.made[at] === true,
        staged: staged.get(file)?.made[at] === true,
      }));
    });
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
