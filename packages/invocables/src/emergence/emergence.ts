import type { DeclaredChunk } from "@fieldwork/client";
import { termsOf } from "@fieldwork/text";
import { lineOf } from "../field/adviser.ts";
import { rounded } from "../field/findings.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { isA, listed, offer, shortHash, slugOf } from "../field/structures.ts";
import type { Note } from "../notes/note.ts";
import { cuesIn, keyOf, type Signature } from "./cues.ts";
import { type Kind, kindsAmong } from "./kinds.ts";
import { type ArchetypeRole, type NoteLink, overlap, rolesAmong } from "./roles.ts";

const [ROLE_TYPE, ARCHETYPE_TYPE] = ["core/role", "core/archetype"];
/** A type is born with this many members at most. Its archetype places the rest. */
const MOST_MEMBERS = 500;
const EXAMPLES = 3;

interface Type extends Signature {
  type: string;
  title: string;
}

/** The links and placements that people made. Bindings come from the content, so they are not independent evidence. */
function linksAmong(notes: Note[]): NoteLink[] {
  const places = new Map(notes.map(({ id }, at) => [id, at]));
  return notes.flatMap(({ links }, from) =>
    [...links].flatMap((id): NoteLink[] => {
      const to = places.get(id);
      return to === undefined || to === from ? [] : [[from, to]];
    }),
  );
}

/** What its members call themselves in front matter or in their titles, or else its plainest cue. */
function titleOf({ cues }: Kind, members: Note[]): string {
  const titled = (cue: string): number => members.filter(({ title }) => termsOf(title).includes(keyOf(cue))).length;
  const meritOf = (cue: string): number =>
    /^(?:type|kind|category|tags): /.test(cue) ? 2 : titled(cue) / members.length + (cue.startsWith("## ") ? 0.3 : 0);
  const [best = ""] = cues.toSorted((a, b) => meritOf(b) - meritOf(a));
  return lineOf(best.replace(/^## |^.*: |:$/, ""), 40);
}

const described = ({ cues, least }: Signature): string =>
  `${cues.length > 1 ? `at least ${least} of ` : ""}${listed(cues.map((cue) => `“${lineOf(cue)}”`))}`;

class Proposal {
  /** The types that are in the field, with their members. */
  readonly #types: { type: string; title: string; members: number[] }[];

  constructor(
    private readonly reading: Reading,
    private readonly notes: Note[],
  ) {
    const placed = new Set(reading.placed("role").map(({ chunk_id, scope_id }) => `${chunk_id}\0${scope_id}`));
    this.#types = reading
      .chunks()
      .filter((chunk) => isA(chunk, ROLE_TYPE))
      .map(({ id: type, body }) => ({
        type,
        title: String(body.title ?? type),
        members: notes.flatMap(({ id, links }, at) => (placed.has(`${id}\0${type}`) || links.has(type) ? at : [])),
      }));
  }

  async make(role: ArchetypeRole): Promise<void> {
    const { field } = this.reading;
    const { kind, partner, position, standing, others, chance } = role;
    const own = await this.#typeOf(kind);
    const other = own && partner && (await this.#typeOf(partner));
    if (!own || (partner && !other)) return;
    const data = ({ type, cues, least }: Type): object => ({ type, cues, least });
    const enacts = { role: data(own), ...(other && { partner: data(other) }) };
    const isEnacted = this.reading.chunks().some(({ body }) => {
      const { role, partner }: { role?: Partial<Type>; partner?: Partial<Type> } = Object(body.enacts);
      return role?.type === own.type && partner?.type === other?.type;
    });
    if (isEnacted) return;

    const where = other
      ? `link to a note of the type “${other.title}”`
      : position === "gathers"
        ? "link to many notes"
        : "are linked from many notes";
    const counts = `${standing.length} of the ${kind.members.length} notes of the type “${own.title}” ${where}, against ${others} of the other ${this.notes.length - kind.members.length}`;
    const why = `${counts}. That match has a chance of ${chance.toPrecision(1)}, which is beyond what shuffling this field gives.`;
    const does = other
      ? `Places new notes on the types “${own.title}” and “${other.title}”, and relates each of the first that links to none of the second to the one that fits, or asks which it is.`
      : `Places new notes on the type “${own.title}”, and asks about each that does not stand where the others do.`;
    const examples = standing.slice(0, EXAMPLES).map((at) => this.notes[at]?.id);
    const stem = other ? `${slugOf(own.title)}-to-${slugOf(other.title)}` : `${slugOf(own.title)}-keeper`;
    const key = `archetype\n${own.type}\n${other?.type}`;
    await offer(this.reading, {
      id: this.#freeId(`enact-${stem}`, key),
      key,
      body: {
        text: does,
        enacts: { ...enacts, position },
        evidence: { standing: standing.length, members: kind.members.length, others, examples },
      },
      placements: [
        { scope_id: field, type: "instance" },
        { scope_id: ARCHETYPE_TYPE, type: "instance", why, score: rounded(standing.length / kind.members.length) },
        ...[own, ...(other ? [other] : [])].map(({ type }) => ({
          scope_id: type,
          type: "relates" as const,
          kind: "enacts",
        })),
      ],
    });
  }

  /** The type that holds most of these notes already, or a new one. Undefined if a reviewer turned that down. */
  async #typeOf(kind: Kind): Promise<Type | undefined> {
    const { cues, least, members } = kind;
    const known = this.#types.find((each) => overlap(each.members, members) > 0.5);
    if (known) return { ...known, cues, least };
    const notes = members.flatMap((at) => this.notes[at] ?? []);
    const title = titleOf(kind, notes);
    const key = `role\n${notes.map(({ id }) => id).join("\n")}`;
    const type = this.#freeId(`type-${slugOf(title)}`, key);
    const why = `${notes.length} notes make a type, “${title}”.`;
    const chunk: DeclaredChunk = {
      id: type,
      key,
      body: { title, text: `Notes that have ${described(kind)}.` },
      placements: [
        { scope_id: this.reading.field, type: "instance" },
        { scope_id: ROLE_TYPE, type: "instance", why },
      ],
    };
    const placed = notes
      .slice(0, MOST_MEMBERS)
      .map(({ id }): DeclaredChunk => ({ id, placements: [{ scope_id: type, type: "instance", kind: "role" }] }));
    if (!(await offer(this.reading, chunk, ...placed))) return undefined;
    this.#types.push({ type, title, members });
    return { type, title, cues, least };
  }

  #freeId(name: string, key: string): string {
    const id = `${this.reading.field}/${name}`;
    const isTaken =
      this.reading.chunks().some((chunk) => chunk.id === id) || this.#types.some(({ type }) => type === id);
    return isTaken ? `${id}-${shortHash(key)}` : id;
  }
}

/** Finds the kinds of note that keep to one position, and proposes each as a type with an archetype that enacts it. */
export async function emergence(client: FieldClient): Promise<void> {
  let found: { notes: Note[]; roles: ArchetypeRole[] } = { notes: [], roles: [] };
  for await (const reading of readings(client)) {
    if (reading.isNew) {
      const cued = cuesIn(reading);
      const notes = cued.map(({ note }) => note);
      const links = linksAmong(notes);
      found = {
        notes,
        roles: links.length === 0 ? [] : rolesAmong(kindsAmong(cued.map(({ cues }) => cues)), notes.length, links),
      };
    }
    const proposal = new Proposal(reading, found.notes);
    for (const role of found.roles) await proposal.make(role);
  }
}
