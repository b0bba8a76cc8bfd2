import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES, pairPlacement } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { areConnected } from "../links/addresses.ts";
import { EXCERPT, type Note, pairKey } from "../notes/note.ts";
import { noteIndex } from "../notes/note-index.ts";
import { type Part, shareOf } from "../sentinel/share.ts";
import { welcome } from "./advice.ts";
import { Affinities, type Affinity } from "./affinity.ts";
import { clearing, findBindings, isShort } from "./bindings.ts";
import { type MissingLink, missingLinks } from "./missing-links.ts";
import { relate } from "./relate.ts";

/**
 * The short notes with no title, in a field that is mostly such notes. No sentence can name one, and each is all
 * about one thing, so its reader wants the others on that thing. Among pages they are stubs and fragments.
 */
function jottingsIn(notes: Note[]): Note[] {
  const jottings = notes.filter((note) => !note.title && isShort(note));
  return 2 * jottings.length > notes.length ? jottings : [];
}

/** The pairs of notes that have a binding or a tension. */
function takenIn({ placed }: Reading): Set<string> {
  const sources = new Map(placed(EXCERPT).map(({ chunk_id, scope_id }) => [chunk_id, scope_id]));
  return new Set(
    [...placed("binding"), ...placed("tension")].map(({ chunk_id, scope_id }) =>
      pairKey(sources.get(chunk_id) ?? chunk_id, scope_id),
    ),
  );
}

/** Binds two notes where a reader of one would want a link to the other. It writes no content. */
export async function binder(client: FieldClient, part?: Part): Promise<void> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  const [index, affinities] = [noteIndex(1), new Affinities()];
  let links: MissingLink[] = [];
  let related: Affinity[] = [];
  // The sentinel goes first, so that a pair in tension is left alone whoever is faster.
  for await (const reading of readings(client, [], "sentinel")) {
    if (reading.isNew) {
      links = missingLinks(reading.notes, index);
      const named = new Set(links.map(({ a, b }) => pairKey(a.id, b.id)));
      related = (await findBindings(jottingsIn(reading.notes), models, affinities)).filter(
        ({ a, b }) => !named.has(pairKey(a.id, b.id)) && !areConnected(a, b),
      );
    }
    const [threshold, taken] = [await client.threshold("binding", LEAST_SCORES.binding), takenIn(reading)];
    const isOwn = part ? shareOf(part, reading) : () => true;
    const isOpen = ({ a, b }: { a: Note; b: Note }): boolean => isOwn(a, b) && !taken.has(pairKey(a.id, b.id));
    const wanted = clearing(links, threshold).filter(isOpen);
    for (const link of adviser ? await welcome(wanted, adviser) : wanted)
      await reading.propose(pairPlacement("binding", link));
    await relate(reading, clearing(related, threshold).filter(isOpen), affinities.index, adviser);
  }
}
