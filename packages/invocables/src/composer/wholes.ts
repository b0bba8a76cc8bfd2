import type { DeclaredChunk } from "@fieldwork/client";
import { centreOf, cosine, NO_TERMS, type TermIndex } from "@fieldwork/text";
import { lineOf } from "../field/adviser.ts";
import { capFor, rounded, strongest } from "../field/findings.ts";
import type { Pass, Reading } from "../field/reading.ts";
import { isA, listed, offer, shortHash, slugOf } from "../field/structures.ts";
import { type Note, pairKey, topicOf } from "../notes/note.ts";
import type { ClosePairs } from "./close-pairs.ts";
import { denseGroups, grown, pairsIn, type Ties, tiesInto, tiesOf, tiesWithin } from "./groups.ts";
import { commonSubject } from "./subject.ts";

/** A note or a whole, with every note that lies in it. */
interface Part {
  id: string;
  label: string;
  notes: Note[];
}

type Pair = readonly [string, string];

const WHOLE_TYPE = "core/whole";
const MOST_LEVELS = 6;
const BINDINGS_PER_WHOLE = 3;
/** What two wholes need between them: each tie between their notes counts a quarter, beside the cosine of their words. */
const BOND = { tie: 0.25, least: 0.45, close: 0.2 };
/** In a field about one thing all wholes share words, so two are close only at this many times the usual cosine. */
const ABOVE_USUAL = 1.5;

const memberOf = (whole: string, id: string, why?: string): DeclaredChunk => ({
  id,
  placements: [{ scope_id: whole, type: "instance", kind: "member", why }],
});

/** Builds one reading's wholes, level by level. */
class Composition {
  readonly #index: TermIndex<Note>;
  readonly #members = new Map<string, string[]>();
  readonly #titles = new Map<string, string>();
  readonly #bindings: Pair[];
  readonly #noteTies: Ties;

  constructor(
    private readonly reading: Reading,
    { index, close }: ClosePairs,
  ) {
    this.#index = index;
    for (const chunk of reading.chunks().filter((each) => isA(each, WHOLE_TYPE))) {
      this.#members.set(chunk.id, []);
      this.#titles.set(chunk.id, String(chunk.body.title ?? chunk.id));
    }
    for (const { chunk_id, scope_id } of reading.placed("member")) this.#members.get(scope_id)?.push(chunk_id);
    // A person may have placed a note on a whole too.
    for (const { id, links } of reading.notes) for (const link of links) this.#members.get(link)?.push(id);
    this.#bindings = reading.placed("binding").map(({ chunk_id, scope_id }) => [chunk_id, scope_id]);
    const ids = new Set(reading.notes.map(({ id }) => id));
    const links = reading.notes.flatMap(({ id, links }) =>
      [...links].filter((to) => ids.has(to)).map((to): Pair => [id, to]),
    );
    this.#noteTies = tiesOf([...this.#bindings, ...links, ...close]);
  }

  async climb(): Promise<void> {
    const notes = this.reading.notes.filter(({ retired }) => !retired);
    let level = notes.map((note): Part => ({ id: note.id, label: topicOf(note) || note.label, notes: [note] }));
    for (let height = 0; height < MOST_LEVELS && level.length > 1; height++) {
      const close = height > 0 ? await this.#bind(level) : [];
      level = await this.#compose(level, height === 0 ? this.#noteTies : tiesOf([...this.#bindings, ...close]), height);
    }
  }

  /** The wholes over one level: those that are there, with any newcomers, and new ones among the rest. */
  async #compose(level: Part[], ties: Ties, height: number): Promise<Part[]> {
    const byId = new Map(level.map((holon) => [holon.id, holon]));
    const partsOf = (ids: string[]): Part[] => ids.flatMap((id) => byId.get(id) ?? []);
    const over = (): [string, string[]][] =>
      [...this.#members].filter(([, ids]) => ids.some((id) => byId.has(id))).sort();
    const taken = new Set(over().flatMap(([, ids]) => ids));
    const free = new Set([...byId.keys()].filter((id) => !taken.has(id)));

    for (const [whole, ids] of over()) {
      for (const id of grown(ties, ids.toSorted(), free).slice(ids.length)) {
        free.delete(id);
        const why = `It is tied to ${tiesInto(ties, id, ids)} of the ${ids.length} members of “${this.#titles.get(whole)}”.`;
        if (!(await offer(this.reading, memberOf(whole, id, why)))) break;
        ids.push(id);
      }
    }
    // A whole needs a binding among its members, since people can already see a group that they linked themselves.
    const room = capFor(byId.size, 1) - over().length;
    for (const group of denseGroups(ties, this.#bindings, free).slice(0, Math.max(room, 0)))
      await this.#found(partsOf(group), tiesWithin(ties, group), height);
    return over().map(([id, ids]) => ({
      id,
      label: this.#titles.get(id) ?? id,
      notes: partsOf(ids.toSorted()).flatMap(({ notes }) => notes),
    }));
  }

  async #found(parts: Part[], tied: number, height: number): Promise<void> {
    const { field } = this.reading;
    const ids = parts.map(({ id }) => id);
    const subject = commonSubject(
      parts.map(({ notes }) => notes),
      this.#index,
    );
    const labels = parts.map(({ label }) => label);
    const name = lineOf(subject ?? (height === 0 ? listed(labels.slice(0, 3)) : labels.join("; ")), 100);
    const title = name.replace(/^./u, (initial) => initial.toUpperCase());
    const [key, kind] = [`whole\n${ids.join("\n")}`, height === 0 ? "notes" : "wholes"];
    const id = `${field}/whole-${slugOf(name)}-${shortHash(key)}`;
    const how = `${tied} of their ${pairsIn(ids)} pairs are ${height === 0 ? "bound, linked or close" : "bound or close"}`;
    const why = `${ids.length} ${kind} make a whole${subject ? ` about ${name}` : ""}: ${how}.`;
    const whole: DeclaredChunk = {
      id,
      key,
      body: { title },
      placements: [
        { scope_id: field, type: "instance" },
        { scope_id: WHOLE_TYPE, type: "instance", why, score: rounded(tied / pairsIn(ids)) },
      ],
    };
    if (!(await offer(this.reading, whole, ...ids.map((member) => memberOf(id, member))))) return;
    this.#members.set(id, ids);
    this.#titles.set(id, title);
  }

  /** Binds the wholes whose notes are tied across, or that speak of the same things. Gives all the close pairs. */
  async #bind(wholes: Part[]): Promise<Pair[]> {
    const index = this.#index;
    const vectors = new Map(wholes.map((whole) => [whole, centreOf(whole.notes.map((note) => index.vectorOf(note)))]));
    const bonds = wholes.flatMap((a, at) =>
      wholes.slice(at + 1).map((b) => {
        const others = b.notes.map(({ id }) => id);
        const tied = a.notes.reduce((sum, { id }) => sum + tiesInto(this.#noteTies, id, others), 0);
        const wording = cosine(vectors.get(a) ?? NO_TERMS, vectors.get(b) ?? NO_TERMS);
        const bond = BOND.tie * tied + wording;
        return { a, b, tied, wording, bond, score: 1 - Math.exp(-1.5 * bond) };
      }),
    );
    const bound = new Set(this.#bindings.map((pair) => pairKey(...pair)));
    const caps = { total: Infinity, each: BINDINGS_PER_WHOLE };
    for (const { a, b, tied, score } of strongest(
      bonds.filter(({ bond }) => bond >= BOND.least),
      caps,
      ({ a, b }) => [a, b],
    )) {
      if (bound.has(pairKey(a.id, b.id))) continue;
      const subject = commonSubject([a.notes, b.notes], index);
      const [example] = a.notes.flatMap((own) =>
        b.notes
          .filter(({ id }) => this.#noteTies.get(own.id)?.has(id))
          .map((other) => listed([own, other].map(({ id, label }) => `“${lineOf(label || id, 60)}”`))),
      );
      const pairs = tied === 1 ? `their notes ${example}` : `${tied} pairs of their notes, such as ${example},`;
      const reasons = [
        ...(subject ? [`both are about ${lineOf(subject)}`] : []),
        ...(example ? [`${pairs} are bound, linked or close`] : []),
      ];
      const why = `The wholes “${a.label}” and “${b.label}” belong together: ${reasons.join(", and ") || "they use the same words"}.`;
      const placement = { scope_id: b.id, type: "relates" as const, kind: "binding", why, score: rounded(score) };
      if (await offer(this.reading, { id: a.id, placements: [placement] })) this.#bindings.push([a.id, b.id]);
    }
    const usual = bonds.map(({ wording }) => wording).sort((a, b) => a - b)[(bonds.length - 1) >> 1] ?? 0;
    const close = Math.min(BOND.least, Math.max(BOND.close, ABOVE_USUAL * usual));
    return bonds.filter(({ bond }) => bond >= close).map(({ a, b }) => [a.id, b.id]);
  }
}

/** The composer's pass upward. A whole has a title and members, and no text: its members say what there is to say. */
export function composing(kinship: ClosePairs): Pass {
  let composed: { notes: Note[]; shape: string } | undefined;
  return async (reading: Reading): Promise<void> => {
    const { notes, field } = reading;
    const shapeOf = (): string =>
      ["binding", "member"]
        .flatMap(reading.placed)
        .map(({ chunk_id, scope_id }) => pairKey(chunk_id, scope_id))
        .join();
    // A whole is a member of the field, which a contract would not allow.
    if ((composed?.notes === notes && composed.shape === shapeOf()) || reading.hasContract(field)) return;
    composed = { notes, shape: shapeOf() };
    await new Composition(reading, kinship).climb();
  };
}
