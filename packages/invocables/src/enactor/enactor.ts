import { dot, FieldworkError } from "@fieldwork/client";
import { cosine, head } from "@fieldwork/text";
import { cuesIn, type Signature, shown } from "../emergence/cues.ts";
import type { ArchetypeRole } from "../emergence/roles.ts";
import { lineOf } from "../field/adviser.ts";
import { rounded } from "../field/findings.ts";
import { type ModelClient, modelsOf } from "../field/models.ts";
import { type FieldClient, type Reading, readings } from "../field/reading.ts";
import { listed, offer } from "../field/structures.ts";
import { type Note, QUESTION_TYPE } from "../notes/note.ts";
import { bodyOf, noteIndex, titleOf } from "../notes/note-index.ts";
import { proposeAbout } from "../questioner/homes.ts";

type Type = Signature & { type: string };

/** The key `enacts` of an archetype. The engine has checked its shape. */
interface Archetype {
  role: Type;
  partner?: Type;
  position: ArchetypeRole["position"];
}

/** A partner fits when it is this near, and this much nearer than the next. */
const FIT = { least: 0.15, lead: 1.3 };
const EMBEDDED_CHARS = 900;

function titleIn(reading: Reading, { type }: Type): string {
  const chunk = reading.chunks().find(({ id }) => id === type);
  if (chunk) return lineOf(chunk.body.title) || type;
  throw new FieldworkError(
    "NOT_FOUND",
    `This archetype enacts the type ${type}, which is not in ${reading.field}. Run it on the field that it came from.`,
  );
}

/** Places the notes that show a type's cues on it, and gives all of its members. */
async function gather(reading: Reading, type: Type): Promise<Note[]> {
  const title = titleIn(reading, type);
  const placed = new Set(
    reading.placed("role").flatMap(({ chunk_id, scope_id }) => (scope_id === type.type ? chunk_id : [])),
  );
  const members: Note[] = [];
  for (const { note, cues } of cuesIn(reading)) {
    const found = shown(type, cues);
    const why = `It is of the type “${title}”: it has ${listed((found ?? []).map((cue) => `“${lineOf(cue)}”`))}.`;
    const placements = [{ scope_id: type.type, type: "instance" as const, kind: "role", why }];
    const isMember = placed.has(note.id) || note.links.has(type.type);
    if (isMember || (found && (await offer(reading, { id: note.id, placements })))) members.push(note);
  }
  return members;
}

/** For each note, the one partner that is plainly nearest to it. */
async function fitsOf(
  notes: Note[],
  partners: Note[],
  all: Note[],
  models: ModelClient,
): Promise<({ partner: Note; score: number } | undefined)[]> {
  const index = noteIndex(1).update(all);
  const vectors = await models.embed(
    [...notes, ...partners].map((note) => head(`${titleOf(note)}. ${bodyOf(note)}`, EMBEDDED_CHARS)),
  );
  return notes.map((note, at) => {
    const meanings = partners.map((_, p) => dot(vectors?.[at], vectors?.[notes.length + p]));
    // Notes of one type sound alike, so only what a partner has above the others counts.
    const usual = meanings.reduce((sum, meaning) => sum + meaning, 0) / meanings.length;
    const [best, next] = partners
      .map((partner, p) => ({
        partner,
        score: cosine(index.vectorOf(note), index.vectorOf(partner)) + Math.max(0, (meanings[p] ?? 0) - usual) / 2,
      }))
      .filter(({ partner }) => partner !== note)
      .sort((a, b) => b.score - a.score);
    return best && best.score >= Math.max(FIT.least, FIT.lead * (next?.score ?? 0)) ? best : undefined;
  });
}

async function ask(reading: Reading, note: Note, text: string, why: string): Promise<void> {
  if (reading.placed("question").some(({ scope_id, quotes }) => scope_id === note.id && quotes?.[0] === text)) return;
  await proposeAbout(reading, note.id, {
    key: `${note.id}\n${text}`,
    body: { text },
    placements: [
      { scope_id: QUESTION_TYPE, type: "instance" },
      { scope_id: note.id, type: "relates", kind: "question", why, quotes: [text, note.passages[0]?.quote ?? ""] },
    ],
  });
}

async function enact(reading: Reading, { role, partner, position }: Archetype, models: ModelClient): Promise<void> {
  const members = await gather(reading, role);
  const partners = partner ? await gather(reading, partner) : reading.notes;
  const ids = new Set(partners.map(({ id }) => id));
  const related = new Set(
    reading
      .placed("role")
      .flatMap(({ type, chunk_id, scope_id }) => (type === "relates" && ids.has(scope_id) ? chunk_id : [])),
  );
  const cited = new Set(reading.notes.flatMap(({ links }) => [...links]));
  const astray = members.filter(({ id, links }) =>
    position === "is cited" ? !cited.has(id) : !related.has(id) && ![...links].some((link) => ids.has(link)),
  );
  const other = partner && titleIn(reading, partner);
  const habit = other
    ? `point to one of the type “${other}”`
    : position === "is cited"
      ? "are linked to"
      : "link to other notes";
  const usual = `${members.length - astray.length} of the ${members.length} notes of the type “${titleIn(reading, role)}” ${habit}, and this one ${position === "is cited" ? "is" : "does"} not.`;
  const fits = other && astray.length > 0 ? await fitsOf(astray, partners, reading.notes, models) : [];
  const questionAbout = (name: string): string => {
    if (other) return `Which note of the type “${other}” goes with ${name}?`;
    return position === "is cited" ? `Which notes should link to ${name}?` : `Which notes should ${name} link to?`;
  };
  for (const [at, note] of astray.entries()) {
    const [fit, name] = [fits[at], `“${lineOf(note.label || note.id, 80)}”`];
    if (fit) {
      const why = `${usual} “${lineOf(fit.partner.label, 80)}” is the nearest.`;
      await offer(reading, {
        id: note.id,
        placements: [{ scope_id: fit.partner.id, type: "relates", kind: "role", why, score: rounded(fit.score) }],
      });
    } else await ask(reading, note, questionAbout(name), usual);
  }
}

/** The one program behind every emergent archetype. It does the same three things, whatever the data say. */
export async function enactor(client: FieldClient, data: string | undefined): Promise<void> {
  if (data === undefined)
    throw new FieldworkError(
      "INVALID_REQUEST",
      "Run an archetype by its own name. `fieldwork scope core/archetype` lists those that were accepted.",
    );
  const archetype: Archetype = JSON.parse(data);
  const models = modelsOf(client);
  for await (const reading of readings(client)) await enact(reading, archetype, models);
}
