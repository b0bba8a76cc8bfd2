import type { DeclaredChunk } from "@fieldwork/client";
import { extract } from "@fieldwork/text";
import type { Context } from "./context.ts";
import type { Reply } from "./reply.ts";

/** One chunk for each note that a reply changes or adds. With any `faults`, none of them may be written. */
export function changesIn(
  { edits = [], notes = [] }: Reply,
  { shown, others }: Context,
): { chunks: DeclaredChunk[]; faults: string[] } {
  const known = new Map([...others, ...shown.map(({ chunk }) => chunk)].map((chunk) => [chunk.id, chunk]));
  const texts = new Map<string, string>();
  const added: DeclaredChunk[] = [];
  const faults: string[] = [];
  for (const { id = "", title, text } of notes) {
    if (!known.has(id)) added.push({ body: { ...(title && { title }), text } });
    else if (shown.some(({ chunk, whole }) => whole && chunk.id === id)) texts.set(id, text);
    else faults.push(`${id} was not shown whole, so it cannot be rewritten. Change it with \`edits\`.`);
  }
  for (const { id, old, new: replacement } of edits) {
    const text = texts.get(id) ?? known.get(id)?.body.text;
    const parts = text?.split(old) ?? [];
    if (text === undefined) faults.push(`${id} is none of the notes.`);
    else if (parts.length === 2) texts.set(id, parts.join(replacement));
    else if (parts.length < 2)
      faults.push(`${id} does not have ${extract(old)}. Copy it exactly, with its line breaks.`);
    else faults.push(`${id} has ${extract(old)} ${parts.length - 1} times. Give more of the text around it.`);
  }
  const changed = [...texts].map(([id, text]) => ({ id, body: { ...known.get(id)?.body, text } }));
  return { chunks: [...changed, ...added], faults };
}
