import type { Client } from "@fieldwork/client";
import { tryEdit } from "../field/line-edits.ts";
import { type Reading, readings } from "../field/reading.ts";
import type { Note } from "../notes/note.ts";
import { changedLine, destinationOf, withLink, wordsToLink } from "./edits.ts";

/** Turns each binding whose words name the other note into a link, as a commit that changes one line. */
export async function linker(client: Client): Promise<void> {
  // It starts when its siblings are done. A binder that saw the links would go on to its runners-up, past its cap.
  let last: Reading | undefined;
  for await (const reading of readings(client)) last = reading;
  // From the end of each note, so that a link moves none of those that are still to come.
  const mentions = wordsToLink(last?.notes ?? [], last?.placed("binding") ?? []).sort((a, b) => b.start - a.start);
  const files = await client.locate(mentions.flatMap(({ from, to }) => [from.id, to.id]));
  const texts = new Map<Note, string>();
  for (const mention of mentions) {
    const { from, to, words } = mention;
    const [file, target, text] = [files[from.id], files[to.id], texts.get(from) ?? from.text];
    if (!file || !target) continue;
    const linked = withLink(text, mention, destinationOf(file, target));
    const edit = changedLine(text, linked);
    if (!edit) {
      console.error(`“${words}” is not linked, because its line occurs twice in ${file}.`);
      continue;
    }
    const [subject, why] = [`Link “${words}” to ${target}`, `“${words}” is the subject of ${target}.`];
    if (await tryEdit(client, { file, ...edit, subject, why, linked: words })) texts.set(from, linked);
  }
}
