import { createHash } from "node:crypto";
import type { Note, NotePassage } from "../../notes/note.ts";

/** A line of the code or of a manifest. */
export interface CodeLine {
  file: string;
  line: number;
  quote: string;
}

/** The lines of code that some markdown names. */
export type CodeFinder = (markdown: string) => CodeLine[];

/** A paragraph, or a few short ones, of one section. A cluster is made of these. */
export interface Excerpt {
  note: Note;
  passages: NotePassage[];
  /** Its headings, and the line that opens its list. */
  under: string;
  text: string;
  code: CodeLine[];
  /** Of all that a model is shown of it but the note's path, so that a moved note is not read again. */
  hash: string;
}

/** Short paragraphs are joined up to this length. A long one is cut between sentences only past the second. */
const CHARS = { joined: 400, most: 2000 };

function excerptOf(note: Note, passages: NotePassage[], findCode?: CodeFinder): Excerpt {
  const { headings = [], lead = "" } = passages[0] ?? {};
  const under = [...headings.slice(-2), lead].filter(Boolean).join(" > ");
  const text = passages
    .map(({ text, block }, at) => (at === 0 ? text : `${block === passages[at - 1]?.block ? " " : "\n"}${text}`))
    .join("");
  // A heading in a reference is the name of what its first lines describe.
  const opens = note.passages.find((passage) => passage.headings === headings) === passages[0];
  const named = [
    opens && !headings.at(-1)?.includes(" ") ? `\`${headings.at(-1)}\`` : "",
    ...passages.map(({ quote }) => quote),
  ];
  const code = findCode?.(named.join("\n")) ?? [];
  const shown = JSON.stringify([note.title, under, text, code.map(({ quote }) => quote)]);
  return {
    note,
    passages,
    under,
    text,
    code,
    hash: createHash("sha256").update(shown).digest("base64url").slice(0, 12),
  };
}

export function excerptsOf(note: Note, findCode?: CodeFinder): Excerpt[] {
  if (note.retired) return [];
  const groups: NotePassage[][] = [];
  let chars = 0;
  for (const passage of note.passages) {
    const last = groups.at(-1)?.at(-1);
    chars += passage.text.length;
    if (last?.headings === passage.headings && chars <= (last.block === passage.block ? CHARS.most : CHARS.joined))
      groups.at(-1)?.push(passage);
    else {
      groups.push([passage]);
      chars = passage.text.length;
    }
  }
  return groups.map((passages) => excerptOf(note, passages, findCode));
}
