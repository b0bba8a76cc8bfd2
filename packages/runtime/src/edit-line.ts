import {
  FieldworkError,
  fingerprint,
  isDocument,
  isEngineRecord,
  LIMITS,
  outsideBoundary,
  type Request,
  Transition,
} from "@fieldwork/core";
import { isRegular, treeChanges } from "@fieldwork/git";
import { replacedLines, replaceLine } from "@fieldwork/store/format/lines";
import { parseFile } from "@fieldwork/store/format/parse";
import type { Dispatch } from "./dispatch.ts";
import { entriesOf } from "./field/branches.ts";
import type { Applied } from "./field/shared-field.ts";
import { isGranted } from "./file-access.ts";

/** The path from the workspace, if the dispatch may write that document: a note of its own fields, or a granted path. */
function writable(dispatch: Dispatch, file: string): string {
  const { repository, shared, start } = dispatch.run;
  const path = repository.fromGit(file);
  const id = shared.fieldOf(dispatch.member).records.get(path)?.chunk?.id;
  const isAllowed = start.layout.slotOf(path)
    ? id !== undefined && shared.accessOf(dispatch.member).canWrite(id)
    : isDocument(path) && !isEngineRecord(path) && isGranted(dispatch, path);
  if (isAllowed) return path;
  throw outsideBoundary(`"${file}"`);
}

/** The file of each chunk that has one, from the top of the repository. */
export function filesOf(
  { run: { repository, shared }, member }: Dispatch,
  ids: readonly string[],
): Record<string, string> {
  const files = ids.map((id) => [id, shared.fieldOf(member).file(id)] as const);
  return Object.fromEntries(
    files.flatMap(([id, file]) => (file && isDocument(file.path) ? [[id, repository.toGit(file.path)]] : [])),
  );
}

/** Replaces one line of a document as one commit. The file goes to git as bytes, so nothing else in it can change. */
export async function editLine(dispatch: Dispatch, edit: Request<"edit">): Promise<Omit<Applied, "chunks">> {
  const { run, member } = dispatch;
  const { repository, shared, start } = run;
  const { file, line, from, to, subject, why, linked } = edit;
  const path = writable(dispatch, file);
  if (from === to) return { skipped: "unchanged" };
  const refusal = (reason: string): FieldworkError =>
    new FieldworkError("VALIDATION_ERROR", `${file}:${line} was not changed: ${reason}.`, { file, line });
  const [first] = await treeChanges(repository, undefined, start.head ?? "", [path]);
  for (;;) {
    const version = shared.versionOf(path);
    const blob = version ? version.content : first?.path === path && first.after;
    const mode = typeof blob === "string" ? "100644" : blob && isRegular(blob) && blob.mode;
    const old = mode && shared.read(path);
    if (!mode || !old) throw refusal("the run has no such file");
    if (old.length > LIMITS.fileBytes) throw refusal("the file is too large");
    const bytes = replaceLine(Buffer.from(old), edit);
    if (!bytes) throw refusal("the line reads otherwise now");
    const content = { mode, id: await repository.storeText(bytes) };
    // Another write may have come while git stored this one.
    if (shared.versionOf(path) !== version) continue;
    const versions = new Map([[path, { content, entry: parseFile(start.layout, path, bytes) }]]);
    const id = linked && fingerprint(new Transition(shared.fieldOf(member), entriesOf(versions)));
    const written = shared.write(member, versions, { said: { subject, why } });
    dispatch.wrote(written);
    if (written.commit) await run.drift.mended(file, from, to);
    if (written.commit && id && why) {
      const at = {
        file,
        line: replacedLines(Buffer.from(old), bytes)?.[0]?.line ?? line,
        column: from.indexOf(linked) + 1,
      };
      run.drift.keep([
        { id, kind: "link", ...at, text: from, quote: linked, why, evidence: [], fix: { text: to, subject } },
      ]);
    }
    return written;
  }
}
