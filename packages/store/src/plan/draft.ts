import { type Entry, type Field, FieldworkError, type FileRecord, refusal, Walk } from "@fieldwork/core";
import { parseFile } from "../format/parse.ts";
import { decode } from "../format/text.ts";
import type { Layout } from "../layout.ts";

/** A state that can be planned against. */
export interface Source {
  field: Field;
  layout: Layout;
  read(path: string): Uint8Array | string | undefined;
}

/**
 * Planned file changes. Each is parsed back as it is drafted, so what gets authorised and validated is what the bytes
 * will mean, not what their author intended.
 */
export class Draft {
  readonly files = new Map<string, string | null>();
  readonly entries = new Map<string, Entry | null>();
  /** The files that were edited rather than replaced, so that their earlier content is not lost. */
  readonly edited = new Set<string>();
  #walk: Walk | undefined;
  #unapplied = new Map<string, Entry | null>();

  constructor(readonly source: Source) {}

  /** The state with the changes so far. */
  get field(): Field {
    if (this.#unapplied.size > 0) {
      this.#walk ??= new Walk(this.source.field.records);
      this.#walk.advance(this.#unapplied);
      this.#unapplied = new Map();
    }
    return (this.#walk ?? this.source).field;
  }

  read(path: string): string {
    const content = this.files.get(path) ?? this.source.read(path);
    if (content === undefined) throw new FieldworkError("NOT_FOUND", `${path} cannot be read.`, { file: path });
    return decode(content);
  }

  write(path: string, content: string | null): void {
    const entry = content === null ? null : parseFile(this.source.layout, path, content);
    this.files.set(path, content);
    this.entries.set(path, entry);
    this.#unapplied.set(path, entry);
  }

  /** Rewrites a file, unless it cannot be parsed: an edit on top of a misreading would lose data. */
  edit(file: FileRecord, change: (source: string) => string): void {
    if (file.chunk?.origin === "broken")
      throw refusal(`${file.path} cannot be changed until it is mended`, file.problems ?? []);
    const source = this.read(file.path);
    const edited = change(source);
    if (edited === source) return;
    this.write(file.path, edited);
    this.edited.add(file.path);
  }
}
