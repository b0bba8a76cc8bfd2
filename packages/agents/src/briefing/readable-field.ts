import {
  Access,
  type Chunk,
  DRIFT,
  type Field,
  memo,
  oneLine,
  openTensions,
  type Placement,
  type View,
} from "@fieldwork/core";
import type { Terms } from "@fieldwork/governance/policy/terms";
import { withinPolicies } from "@fieldwork/policy/enforcement/scope-rules";
import { fieldsOfNotes } from "@fieldwork/workspace/lookup";

/** Beyond this many tensions of one chunk, only the other chunk's id is given. */
const TENSIONS_TOLD = 5;
const QUOTE_CHARS = 300;

/** Another chunk that says otherwise. */
export interface OpposingNote {
  with: string;
  why?: string;
  /** Its passage. */
  says?: string;
}

/** What one agent may see of one state of the field. */
export class ReadableField {
  readonly access: Access;
  readonly view: View;
  #tensions: Map<string, Placement[]> | undefined;

  /** With no `boundary`, only its policies limit it. */
  constructor(
    readonly field: Field,
    terms: Terms,
    boundary?: readonly string[],
  ) {
    const rights = { own: new Set<string>(), types: new Set<string>(), read: boundary ? [boundary] : [], write: [] };
    this.access = new Access(field, withinPolicies(rights, field, terms));
    this.view = { field, head: "", readable: this.access.canRead, total: () => 0 };
  }

  /** A tension with a hidden note is still reported, but without that note's id or text. */
  disputesOf(id: string): OpposingNote[] {
    this.#tensions ??= byEnd(openTensions(this.field));
    return (this.#tensions.get(id) ?? []).map(({ chunk_id, scope_id, kind, why, quotes }, rank) => {
      const [other, end] = chunk_id === id ? [scope_id, 1] : [chunk_id, 0];
      if (!this.access.canRead(other)) return { with: "a note that you may not read" };
      if (rank >= TENSIONS_TOLD) return { with: other };
      const reason = why && oneLine(why, QUOTE_CHARS);
      if (kind === DRIFT) return { with: "the repository", why: reason };
      return {
        with: other,
        why: reason,
        says: oneLine(quotes?.[end] ?? this.field.body(other).text ?? "", QUOTE_CHARS),
      };
    });
  }

  /** The fields of notes that it can read. */
  fields(): string[] {
    return fieldsOfNotes(this).filter(this.access.canRead);
  }
}

function byEnd(tensions: readonly Placement[]): Map<string, Placement[]> {
  const ends = new Map<string, Placement[]>();
  for (const tension of tensions)
    for (const id of [tension.chunk_id, tension.scope_id]) memo(ends, id, () => []).push(tension);
  return ends;
}

/** The stretch of a long text in which most of these words stand, from the start of a line. */
export function excerpt({ body: { text = "" } }: Chunk, words: readonly string[], chars: number): string {
  if (text.length <= chars) return text;
  const stems = words.map((word) => word.toLowerCase().slice(0, Math.max(4, word.length - 2)));
  let [best, start] = [0, 0];
  for (const { 0: line, index } of text.matchAll(/.+/g)) {
    if (best === stems.length) break;
    const lower = line.toLowerCase();
    const hits = stems.flatMap((stem) => (lower.includes(stem) ? lower.indexOf(stem) : []));
    if (hits.length <= best) continue;
    // A line may be a whole paragraph.
    best = hits.length;
    start = index + (Math.min(...hits) > chars / 2 ? line.lastIndexOf(" ", Math.min(...hits) - chars / 4) + 1 : 0);
  }
  if (start < chars / 2) start = 0;
  return `${start > 0 ? "…" : ""}${text.slice(start, start + chars).replace(/[\uD800-\uDBFF]$/, "")}${start + chars < text.length ? "…" : ""}`;
}
