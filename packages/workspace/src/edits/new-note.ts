import { type Body, type Field, FieldworkError, oneLine } from "@fieldwork/core";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { misreadings } from "@fieldwork/store/format/misreadings";
import { bareReference, entriesUnder, textOf } from "@fieldwork/store/format/parse";
import { withLineFeeds } from "@fieldwork/store/format/text";

/** The text that somebody wants to add, with its own front matter taken apart. */
export interface NewNote {
  body: Body & { text: string };
  name?: string;
  instance: string[];
  relates: string[];
  warnings: string[];
}

/** Quotes the values that YAML would misread, since the note is written anew and would lose the rest of them. */
function withValuesAsTyped(source: string): { source: string; warnings: string[] } {
  const [front, lines] = [readFrontMatter(source), source.split("\n")];
  const warnings = (front ? misreadings("", source, front) : []).map(({ line, message, hint }) => {
    const [, key, value] = /^(.*?:[ \t]+)(\S.*)/.exec(lines[line - 1] ?? "") ?? [];
    if (!value) return `${message} ${hint}`;
    lines[line - 1] = key + JSON.stringify(value.trim());
    return `${message} The whole value was kept as text, in quotes.`;
  });
  return { source: lines.join("\n"), warnings };
}

export function readNewNote(typed: string): NewNote {
  const { source, warnings } = withValuesAsTyped(withLineFeeds(typed).replace(/^\uFEFF/, ""));
  const front = readFrontMatter(source);
  const text = (textOf(source, front).text ?? "").replace(/(?<!\n)\n+$/, "");
  if (text.trim() === "")
    throw new FieldworkError("USAGE", "There is no text to add.", {
      hint: "Give it in quotes, or pass - and pipe it in.",
    });
  const { name, instance: _instance, relates: _relates, ...data } = front?.data ?? {};
  const references = (type: "instance" | "relates"): string[] =>
    entriesUnder(front?.data ?? {}, type).map((entry) => {
      if (typeof entry !== "object") return bareReference(String(entry));
      throw new FieldworkError("USAGE", `In a new note, \`${type}\` lists only ids.`, {
        hint: "Place it afterwards, with the details.",
      });
    });
  return {
    body: { ...data, ...(typeof name === "object" && name && { name }), text },
    name: typeof name === "object" || name === undefined ? undefined : String(name),
    instance: references("instance"),
    relates: references("relates"),
    warnings,
  };
}

/** The refusal of a name that the chunk `taken` has in the same folder. It quotes that chunk. */
export function nameTaken(
  field: Field,
  folder: string,
  name: string,
  taken: string | undefined,
  file?: string,
): FieldworkError {
  const text = taken && field.body(taken).text;
  const says = text ? ` It is ${taken}, which says: “${oneLine(text, 300)}”` : "";
  return new FieldworkError("VALIDATION_ERROR", `${folder} already has a note named "${name}".${says}`, {
    file,
    hint: "Choose another name, or edit that file.",
  });
}
