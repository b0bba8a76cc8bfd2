import { type Chunk, type Client, type DeclaredChunk, FieldworkError, type Placement } from "@fieldwork/client";
import type { Note } from "../notes/note.ts";
import { Mirror } from "./mirror.ts";

/** The part of the client that an archetype uses, so that a test can stand in for the engine. */
export type FieldClient = Pick<
  Client,
  | "field"
  | "scope"
  | "apply"
  | "wait"
  | "waitFor"
  | "embed"
  | "judge"
  | "complete"
  | "canComplete"
  | "progress"
  | "threshold"
>;

export interface Reading {
  field: string;
  notes: Note[];
  /** The notes differ from those of the reading before. Findings alone do not make them differ. */
  isNew: boolean;
  /** The field's own chunk, whose body holds its settings. */
  own: Chunk | undefined;
  /** Every member, notes or not. Their findings may be out of date: `placed` has those. */
  chunks(): Chunk[];
  placed(kind: string): Placement[];
  hasContract(scope: string): boolean;
  /** Writes one finding and gives its chunk's id, unless it was rejected or a chunk that it is about has changed. */
  propose(finding: DeclaredChunk, ...more: DeclaredChunk[]): Promise<string | undefined>;
}

/** Further work on each reading, done once the archetype's own findings are in the field. */
export type Pass = (reading: Reading) => Promise<void>;

function subjectsOf({ id, placements = [] }: DeclaredChunk): string[] {
  return [...(id ? [id] : []), ...placements.filter(({ type }) => type === "relates").map(({ scope_id }) => scope_id)];
}

/**
 * Reads the field now, and again whenever others have changed it, until it is quiet. An archetype proposes whatever
 * holds and is not `placed` at every reading, since the engine withdraws findings about a note when it is edited.
 * Each reading holds all that the sibling `after` has to say so far.
 */
export async function* readings(client: FieldClient, passes: Pass[] = [], after?: string): AsyncGenerator<Reading> {
  const mirror = new Mirror(client, await client.field());
  /** The findings that were rejected, with the chunks whose change would lift that. */
  const rejected = new Map<string, string[]>();
  /** A dispatch is not told of its own writes. */
  const written: string[] = [];

  async function propose(finding: DeclaredChunk, ...more: DeclaredChunk[]): Promise<string | undefined> {
    const declared = [finding, ...more];
    const born = new Set(declared.flatMap(({ id, key }) => (key === undefined ? [] : id)));
    const subjects = declared.flatMap(subjectsOf).filter((id) => !born.has(id));
    const name = JSON.stringify([finding.key, subjects, finding.placements?.map(({ quotes }) => quotes)]);
    const stands = async (): Promise<boolean> =>
      (await Promise.all(subjects.map((id) => mirror.isCurrent(id)))).every(Boolean);
    // Skips an outdated finding. The change that outdated it triggers another reading.
    if (rejected.has(name) || !(await stands())) return undefined;
    try {
      const { chunks, skipped } = await client.apply({ chunks: declared });
      if (skipped === "rejected") rejected.set(name, subjects);
      else written.push(...chunks.map(({ id }) => id));
      return skipped === "rejected" || skipped === "outdated" ? undefined : chunks[0]?.id;
    } catch (error) {
      if (!(error instanceof FieldworkError)) throw error;
      // A policy may close a part of the field. The findings on the rest are still wanted.
      if (error.code === "POLICY_VIOLATION") rejected.set(name, subjects);
      else if (await stands()) throw error;
      return undefined;
    }
  }

  let since = await mirror.load();
  async function catchUp({ head, changed, removed }: Awaited<ReturnType<FieldClient["wait"]>>): Promise<void> {
    since = head;
    const ids = new Set([...changed, ...removed]);
    for (const [name, subjects] of rejected) if (subjects.some((id) => ids.has(id))) rejected.delete(name);
    await mirror.refresh([...ids]);
  }

  let previous: Note[] | undefined;
  for (;;) {
    if (after) await catchUp(await client.waitFor(after, since));
    const { field, notes } = mirror;
    const isNew = notes !== previous;
    previous = notes;
    const reading: Reading = {
      field,
      notes,
      isNew,
      own: mirror.own,
      chunks: () => mirror.chunks,
      placed: (kind) => mirror.placed(kind),
      hasContract: (id) => mirror.hasContract(id),
      propose,
    };
    yield reading;
    await mirror.refresh(written.splice(0));
    for (const pass of passes) {
      await pass(reading);
      await mirror.refresh(written.splice(0));
    }

    const news = await client.wait(since);
    if (news.quiet) return;
    await catchUp(news);
  }
}
