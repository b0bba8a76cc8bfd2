import { type Chunk, type Client, type DeclaredPlacement, FieldworkError } from "@fieldwork/client";
import { termsOf } from "@fieldwork/text";
import { excerptsOf, notesWithWords } from "../executor/excerpts.ts";
import { adviserOf, lineOf } from "../field/adviser.ts";
import { notesOf } from "../notes/note.ts";
import { type CycleContext, consultationOn, type Earlier, type TypeChoice } from "./prompt.ts";

const THOUGHT_CHARS = 900;
const NOTE_CHARS = 9000;
/** So many of the latest thoughts steer what is read, so that a lead gets followed. */
const LEADS = 3;
const TRIES = 2;
/** A thought that shares this much of its words with an earlier one says it again. */
const REPEAT = 0.85;

const chunkOf = async (client: Client, reference: string): Promise<Chunk[]> =>
  (await client.scope([reference], { limit: 0 })).scope;

/** What the field's archetypes accept. */
async function typesOf(client: Client, field: Chunk): Promise<TypeChoice[]> {
  const fetched = async (references: string[]): Promise<Chunk[]> =>
    (await Promise.all(references.map((reference) => chunkOf(client, reference)))).flat();
  const archetypes = await fetched(
    field.placements.flatMap(({ type, scope_id }) => (type === "instance" ? scope_id : [])),
  );
  const accepted = async ({ id, spec }: Chunk): Promise<Chunk[]> => {
    if (!spec.propagate || !spec.accepts) return [];
    // A name means the type that is placed on the archetype, whatever else has that name.
    const placed = (await client.scope([id])).chunks.items;
    return fetched(spec.accepts.map((name) => placed.find((type) => type.name === name)?.id ?? name));
  };
  const types = (await Promise.all(archetypes.map(accepted))).flat();
  return types.map(({ id, name = id, body }) => ({ id, name, text: body.text ?? "" }));
}

/** The passages of readable notes that bear most on the question, and on where the thinking has got to. */
async function notesOn(client: Client, question: string, thoughts: Earlier[]): Promise<CycleContext["notes"]> {
  const leads = thoughts.slice(-LEADS).map(({ text }) => text);
  const queries = [question, leads.toReversed().join(" ")];
  const isType = ({ id, placements }: Chunk): boolean =>
    id.startsWith("core/") || placements.some(({ scope_id }) => scope_id === "core/thinking-field");
  const found = await Promise.all(queries.map((query) => notesWithWords(client, [query])));
  const chunks = [...new Map(found.flat().map((chunk) => [chunk.id, chunk])).values()];
  const titles = new Map(notesOf(chunks.filter((chunk) => !isType(chunk))).map(({ id, label }) => [id, label]));
  const notes = chunks.filter(({ id }) => titles.has(id));
  return excerptsOf(notes, queries, NOTE_CHARS).map(({ chunk, text }) => ({
    title: titles.get(chunk.id) ?? "",
    text: text.trim(),
  }));
}

async function thoughtsIn(client: Client, field: string, types: TypeChoice[]): Promise<Earlier[]> {
  const { items } = (await client.scope([field])).chunks;
  return items.flatMap(({ id, body, placements }) => {
    const seq = placements.find(({ scope_id, type }) => scope_id === field && type === "instance")?.seq;
    const type = types.find((each) => placements.some(({ scope_id }) => scope_id === each.id))?.name;
    return seq === undefined || type === undefined
      ? []
      : { id, seq, type, text: body.text ?? "", isPersons: body.model === undefined };
  });
}

function repeats(text: string, earlier: string): boolean {
  const [a, b] = [new Set(termsOf(text)), new Set(termsOf(earlier))];
  const shared = [...a].filter((term) => b.has(term)).length;
  return text === earlier || (shared > 0 && shared >= REPEAT * Math.max(a.size, b.size));
}

/** What a weak model gives in place of a thought. */
function isCopy(text: string, notes: CycleContext["notes"]): boolean {
  const terms = termsOf(text).join(" ");
  return terms !== "" && notes.some((note) => termsOf(note.text).join(" ").includes(terms));
}

/** One cycle: it reads the field, lets the model pick a type and think one thought of it, places that, and exits. */
export async function thinker(client: Client): Promise<void> {
  const [field] = await chunkOf(client, await client.field());
  const types = field ? await typesOf(client, field) : [];
  if (!field || types.length === 0)
    throw new FieldworkError(
      "INVALID_REQUEST",
      'This is no thinking field. Start one with: fieldwork think "<question>"',
    );
  const adviser = await adviserOf(client);
  if (!adviser)
    throw new FieldworkError(
      "MODEL_UNAVAILABLE",
      "Thinking needs a model that writes. Set --model, such as claude:haiku.",
    );
  const question = field.body.text ?? "";
  const taken = [question, ...types.map(({ text }) => text)];

  let repeated: string | undefined;
  for (let tries = 0; tries < TRIES; tries++) {
    const thoughts = await thoughtsIn(client, field.id, types);
    const notes = await notesOn(client, question, thoughts);
    const occasion = { cycle: client.dispatchId, question, types, thoughts, notes, repeated };
    const [advice] = await adviser([consultationOn(occasion)]);
    if (!advice) throw new FieldworkError("MODEL_UNAVAILABLE", "The model gave no thought. The run's notices say why.");
    const { model, reply } = advice;
    const [type, text] = [types.find(({ name }) => name === reply.type), lineOf(reply.thought, THOUGHT_CHARS)];
    // Other cycles have placed thoughts while the model wrote.
    const said = [...taken, ...(await thoughtsIn(client, field.id, types)).map((thought) => thought.text)];
    repeated = text;
    if (!type || !/\p{L}/u.test(text) || said.some((earlier) => repeats(text, earlier)) || isCopy(text, notes))
      continue;

    const grounds = thoughts.filter(({ seq }) => Array.isArray(reply.builds_on) && reply.builds_on.includes(seq));
    const placements: DeclaredPlacement[] = [
      { scope_id: field.id, type: "instance", kind: "thought" },
      { scope_id: type.id, type: "instance" },
      ...grounds.map(({ id }): DeclaredPlacement => ({ scope_id: id, type: "relates", kind: "follows" })),
    ];
    await client.apply({ chunks: [{ body: { text, model }, placements }] });
    return;
  }
  console.error("The model had nothing to say that the field does not hold already.");
}
