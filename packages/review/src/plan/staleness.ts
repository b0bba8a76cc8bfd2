import { contentOf, type Field, hasLine, withoutWhitespace } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import type { FileMoves } from "../changes/file-moves.ts";
import type { Finding, Proposal } from "../findings/finding.ts";
import type { SnapshotNotes } from "./snapshot-notes.ts";

/** What a finding is judged against. `committed` is the branch's field with the person's drafts added. */
export interface NotesNow {
  proposal: Proposal;
  committed: Field;
  working: Field;
  notes: SnapshotNotes;
  moves: FileMoves | undefined;
}

function hasWords(field: Field, id: string, quote: string): boolean {
  const body = field.body(id);
  return withoutWhitespace(body.text ?? "").includes(withoutWhitespace(quote)) || hasLine(body, quote);
}

/** The passages that a finding quotes from a note. A quote that was never in the note cannot be edited away. */
function quotesFrom({ start, end }: Proposal, { evidence }: Finding, id: string): string[] {
  const quotes = evidence.flatMap((each) => (each.id === id && each.quote) || []);
  return quotes.filter((quote) => [start.field, end].some((field) => field.file(id) && hasWords(field, id, quote)));
}

/** Whether a passage that a finding quotes has been edited out of its note in `field`. */
export function isOutdated(proposal: Proposal, finding: Finding, field: Field): boolean {
  return [...finding.seen].some(
    ([id, content]) =>
      field.file(id) &&
      content !== contentOf(field, id) &&
      quotesFrom(proposal, finding, id).some((quote) => !hasWords(field, id, quote)),
  );
}

/** A note's text without its links. A move rewrites those, which must not count as an edit. */
const unlinked = (content: string | undefined): string | undefined =>
  content?.replace(/\[\[[^[\]]*\]\]|\]\([^()]*\)/g, "");

/**
 * Why a finding no longer applies to `next`, the field when its turn comes. As in a merge, it outlasts any edit that
 * leaves the words that it quotes. A chunk that it edits itself is not judged here, but merged.
 */
export function staleness(
  finding: Finding,
  changes: readonly TreeChange[],
  next: Field,
  { proposal, committed, working, notes, moves }: NotesNow,
): string | undefined {
  for (const [old, content] of finding.seen) {
    const id = moves?.idOf(old, next) ?? old;
    const [there, before, onDisk] = [next, committed, working].map((field) => contentOf(field, id));
    const isGone = there === undefined || (before !== undefined && onDisk === undefined);
    const quotes = quotesFrom(proposal, finding, old);
    if (!isGone) {
      if (content === "" || changes.some(({ path }) => path === next.file(id)?.path)) continue;
      const isSame = moves ? unlinked(there) === unlinked(content) : there === content;
      const edited = [...(isSame ? [] : [next]), ...(before === undefined || onDisk === before ? [] : [working])];
      const stands = quotes.every((quote) => edited.every((field) => hasWords(field, id, quote)));
      // With no quote, nothing shows that what it saw in a draft will ever be in the branch.
      const path = proposal.start.field.file(old)?.path;
      const isUnproven =
        quotes.length === 0 && edited.length > 0 && proposal.carried.some((each) => each.path === path);
      if (stands && !isUnproven) continue;
    }
    const why = notes.held.get(working.file(id)?.path ?? "");
    if (why) return `${id} stays uncommitted: ${why}`;
    if (onDisk === undefined)
      return before === undefined
        ? `${id} is gone`
        : `${id} is gone from the disk. If it moved, commit that and accept again`;
    return quotes.some((quote) => !hasWords(working, id, quote))
      ? `the passage that it quotes from ${id} has been edited since`
      : `${id} has changed since the run`;
  }
  return undefined;
}
