import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { type Field, isGenerated, type Problem, validate } from "@fieldwork/core";
import { removeChunk } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import { editEntries } from "@fieldwork/store/plan/placements";
import { editPathLinks, rebased, redirectReferences } from "@fieldwork/store/plan/references";
import type { Workspace } from "../workspace.ts";
import { RenameHistory } from "./rename-history.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./save.ts";

/**
 * Adds to each broken placement what became of its chunk, where git can tell. `leftOver` is the severity of one that we
 * generated on a chunk that is gone. Such a file says nothing any more, so it must not keep a person from deleting a note.
 */
export async function withMoveHints(
  workspace: Workspace,
  problems: readonly Problem[],
  at: string | undefined,
  leftOver: Problem["severity"] = "error",
): Promise<Problem[]> {
  if (!problems.some(({ code }) => code === "broken-placement")) return [...problems];
  const renames = await RenameHistory.read(workspace, at ?? workspace.store.status.head, at === undefined);
  return problems.map((problem) => {
    if (problem.code !== "broken-placement" || !problem.reference) return problem;
    const movedTo = renames.of(problem.reference);
    if (movedTo) return { ...problem, hint: `It moved to ${movedTo}. \`fieldwork check --fix\` updates the link.` };
    return {
      ...problem,
      severity: isGenerated(problem.file) ? leftOver : problem.severity,
      hint: movedTo === null ? "It was deleted. `fieldwork check --fix` removes the link." : problem.hint,
    };
  });
}

export interface Mended extends Saved {
  fixed: { file: string; message: string }[];
}

/** Mends the references that moving or deleting files by hand has broken. It acts only on what git can show. */
export async function mend(workspace: Workspace, options: EditOptions): Promise<Mended> {
  const source = await workingSource(workspace);
  const { field } = source;
  const broken = validate(field).filter(({ code }) =>
    ["broken-placement", "unresolved-link", "unplaced-link"].includes(code),
  );
  const draft = new Draft(source);
  const fixed: Mended["fixed"] = [];
  const renames = await RenameHistory.read(workspace, workspace.store.status.head, true);

  // Moved notes are visited too: their image links may be broken, which validation does not report.
  for (const path of new Set([...broken.map(({ file }) => file), ...renames.origins.keys()])) {
    const note = (message: string): number => fixed.push({ file: path, message });
    let file = draft.field.records.get(path);
    if (!file || file.chunk?.origin === "broken") continue;
    const origin = renames.origins.get(path);
    if (origin && file.chunk)
      draft.edit(file, (text) => editPathLinks(text, (target) => relinked(workspace, target, origin, path, note)));

    const dangles = (reference: string, via: Parameters<Field["resolve"]>[1]): boolean =>
      field.resolve(reference, via, path).length === 0;
    redirectReferences(draft, file, (reference, via) => {
      const movedTo = dangles(reference, via) ? renames.of(reference) : undefined;
      const [id] = movedTo ? field.resolve(movedTo, "folder") : [];
      if (id !== undefined) note(`"${reference}" now reads ${id}`);
      return id;
    });

    file = draft.field.records.get(path) ?? file;
    const wasDeleted = (reference: string | undefined): boolean =>
      reference !== undefined && dangles(reference, "reference") && renames.of(reference) === null;
    const dead = file.placements.filter(
      ({ via, chunk, scope }) => via === "reference" && (wasDeleted(chunk) || wasDeleted(scope)),
    );
    if (dead.length === 0) continue;
    note("removed a link whose note was deleted");
    if (!file.chunk) draft.write(path, null);
    else if (file.chunk.contentKey && dead.some(({ kind }) => kind === "question" || kind === "part"))
      removeChunk(draft, file.chunk.id);
    else editEntries(draft, file, (entry, written) => (written && dead.includes(written) ? undefined : entry));
  }
  return { fixed, ...(await saveDraft(workspace, draft, "Mend references to moved and deleted notes", options)) };
}

/** A moved note's relative link, if it leads nowhere from here but did from where the note was. */
function relinked(
  { repository }: Workspace,
  target: string,
  origin: string,
  path: string,
  note: (message: string) => void,
): string | undefined {
  const leadsSomewhere = (link: string): boolean =>
    ["", ".md"].some((extension) =>
      existsSync(resolve(repository.root, posix.dirname(path), unescapeUrl(link) + extension)),
    );
  const link = leadsSomewhere(target) ? undefined : rebased(target, origin, path);
  if (link === undefined || !leadsSomewhere(link)) return undefined;
  note(`"${target}" now reads ${link}`);
  return link;
}
