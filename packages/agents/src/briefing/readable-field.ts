import { Access, type Field, type View } from "@fieldwork/core";
import type { Terms } from "@fieldwork/governance/policy/terms";
import { withinPolicies } from "@fieldwork/policy/enforcement/scope-rules";
import { fieldsOfNotes } from "@fieldwork/workspace/lookup";

/** What one agent may see of one state of the field. */
export class ReadableField {
  readonly access: Access;
  readonly view: View;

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

  /** The fields of notes that it can read. */
  fields(): string[] {
    return fieldsOfNotes(this).filter(this.access.canRead);
  }
}

/** A stretch of a text, from `start` or, if that is near it, from its beginning. */
export function excerpt(text: string, chars: number, start = 0): string {
  if (text.length <= chars) return text;
  const from = start < chars / 4 ? 0 : start;
  return `${from > 0 ? "…" : ""}${text.slice(from, from + chars).replace(/[\uD800-\uDBFF]$/, "")}${from + chars < text.length ? "…" : ""}`;
}
