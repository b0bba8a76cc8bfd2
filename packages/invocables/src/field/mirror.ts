import {
  type Chunk,
  type Client,
  FieldworkError,
  type Placement,
  type ScopeResult,
  type Spec,
} from "@fieldwork/client";
import { Boilerplate } from "../notes/boilerplate.ts";
import { FINDING_KINDS, isGenerated, type Note, notesOf, readAlike } from "../notes/note.ts";

/** Past this share of the field, and this many chunks, one request for everything is faster than one for each. */
const MANY = { share: 0.2, chunks: 50 };
const PAGE = 5000;
/** The share of a page that the next one repeats. */
const OVERLAP = 0.01;

const containersOf = ({ placements }: Chunk): string[] =>
  placements.filter(({ type }) => type === "instance").map(({ scope_id }) => scope_id);

/** A copy of a field's chunks, kept up to date by fetching only those that changed. */
export class Mirror {
  /** The field's own chunk. */
  own: Chunk | undefined;
  /** Each member as it was when a person last changed it, so that its analysis is kept until they do again. */
  readonly #members = new Map<string, Chunk>();
  readonly #findings = new Map<string, Placement[]>();
  readonly #specs = new Map<string, Spec>();
  /** The members that have, or once had, a position in some scope. */
  readonly #positioned = new Set<string>();
  /** Scopes that are known to lie outside the field. */
  readonly #outside = new Set<string>();
  readonly #boilerplate = new Boilerplate();
  #notes: Note[] | undefined;

  constructor(
    private readonly client: Pick<Client, "scope">,
    readonly field: string,
    private readonly page: number = PAGE,
  ) {}

  /** The same array until a note changes. */
  get notes(): Note[] {
    this.#notes ??= notesOf([...this.#members.values()], this.#boilerplate);
    return this.#notes;
  }

  get chunks(): Chunk[] {
    return [...this.#members.values()];
  }

  placed(kind: string): Placement[] {
    return [...this.#findings.values()].flat().filter((placement) => placement.kind === kind);
  }

  /** Whether the field, or a member of it, is known to ask something of its instances or to keep them in order. */
  hasContract(scope: string): boolean {
    const binds = (owner: string): boolean => {
      const { ordered, accepts, required, unique, propagate = false } = this.#specs.get(owner) ?? {};
      return propagate === (owner !== scope) && Boolean(ordered || accepts || required || unique);
    };
    const member = this.#members.get(scope);
    // An order may come from a type that cannot be read, and then only the positions show it.
    const hasPosition = (id: string): boolean | undefined =>
      this.#members.get(id)?.placements.some(({ scope_id, seq }) => scope_id === scope && seq !== undefined);
    return [scope, ...(member ? containersOf(member) : [])].some(binds) || [...this.#positioned].some(hasPosition);
  }

  /** Fetches everything, and gives the head at which it did. */
  async load(): Promise<string> {
    const { head, own, items } = await this.#fetchAll();
    this.#keepOwn(own);
    // A deep scope also holds the chunks that merely relate to the field.
    const scopes = new Set([this.field, ...items.keys()]);
    const members = [...items.values()].filter((chunk) => containersOf(chunk).some((id) => scopes.has(id)));
    const ids = new Set(members.map(({ id }) => id));
    for (const id of this.#members.keys()) if (!ids.has(id)) this.#drop(id);
    for (const chunk of members) this.#keep(chunk);
    return head;
  }

  async refresh(ids: readonly string[]): Promise<void> {
    if (ids.includes(this.field)) this.#keepOwn((await this.#fetch(this.field))?.scope[0]);
    const wanted = [...new Set(ids)].filter((id) => id !== this.field);
    const isMany = wanted.length > Math.max(MANY.chunks, MANY.share * this.#members.size);
    if (isMany || !(await this.#fetchEach(wanted))) await this.load();
  }

  /** Whether a chunk is still there and, if it is a member, still reads as it does here. */
  async isCurrent(id: string): Promise<boolean> {
    const [now, known] = [(await this.#fetch(id))?.scope[0], this.#members.get(id)];
    return now !== undefined && (!known || isGenerated(known) || readAlike(known, now));
  }

  /** Fetches in pages, since one reply could exceed the longest string. Changes made meanwhile are reported after the first `head`. */
  async #fetchAll(): Promise<{ head: string; own: Chunk | undefined; items: Map<string, Chunk> }> {
    const items = new Map<string, Chunk>();
    const step = this.page - Math.ceil(this.page * OVERLAP);
    let first: ScopeResult | undefined;
    for (let offset = 0; ; ) {
      const page = await this.client.scope([this.field], { deep: true, offset, limit: this.page });
      first ??= page;
      // Removals shift later pages forward, so a page that overlaps nothing known may have skipped chunks.
      if (offset > 0 && !page.chunks.items.some(({ id }) => items.has(id))) {
        offset -= step;
        continue;
      }
      for (const chunk of page.chunks.items) items.set(chunk.id, chunk);
      if (page.chunks.items.length < this.page) return { head: first.head, own: first.scope[0], items };
      offset += step;
    }
  }

  async #fetch(id: string): Promise<ScopeResult | undefined> {
    try {
      const result = await this.client.scope([id], { limit: 0 });
      // The id of a chunk that has gone may still resolve, as the name of another.
      return result.scope[0]?.id === id ? result : undefined;
    } catch (error) {
      const isGone = error instanceof FieldworkError && /^(?:NOT_FOUND|BOUNDARY_VIOLATION)$/.test(error.code);
      if (isGone) return undefined;
      throw error;
    }
  }

  /** False when a scope may have joined or left the field, taking along members that no change names. */
  async #fetchEach(ids: string[]): Promise<boolean> {
    const results = await Promise.all(ids.map((id) => this.#fetch(id)));
    const left = new Set<string>();
    let isComplete = true;
    ids.forEach((id, at) => {
      const chunk = results[at]?.scope[0];
      const containers = chunk ? containersOf(chunk) : [];
      if (chunk && containers.some((scope) => scope === this.field || this.#members.has(scope))) {
        if (!this.#members.has(id) && results[at]?.chunks.instance !== 0) isComplete = false;
        this.#keep(chunk);
        return;
      }
      if (this.#members.has(id)) left.add(id);
      this.#drop(id);
      if (containers.some((scope) => !this.#outside.has(scope))) isComplete = false;
      for (const scope of containers) this.#outside.add(scope);
    });
    const isOrphan = (chunk: Chunk): boolean => containersOf(chunk).some((scope) => left.has(scope));
    return isComplete && (left.size === 0 || ![...this.#members.values()].some(isOrphan));
  }

  #keepOwn(chunk: Chunk | undefined): void {
    this.own = chunk;
    this.#specs.set(this.field, chunk?.spec ?? {});
  }

  #keep(chunk: Chunk): void {
    const findings = chunk.placements.filter(({ kind }) => FINDING_KINDS.has(kind));
    if (findings.length > 0) this.#findings.set(chunk.id, findings);
    else this.#findings.delete(chunk.id);
    if (chunk.placements.some(({ seq }) => seq !== undefined)) this.#positioned.add(chunk.id);
    this.#outside.delete(chunk.id);
    this.#specs.set(chunk.id, chunk.spec);
    const known = this.#members.get(chunk.id);
    if (known && readAlike(known, chunk)) return;
    if (!isGenerated(chunk) || (known && !isGenerated(known))) this.#notes = undefined;
    this.#members.set(chunk.id, chunk);
  }

  #drop(id: string): void {
    const known = this.#members.get(id);
    if (known && !isGenerated(known)) this.#notes = undefined;
    this.#members.delete(id);
    this.#findings.delete(id);
    this.#specs.delete(id);
  }
}
