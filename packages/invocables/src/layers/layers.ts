import type { DeclaredPlacement, Placement } from "@fieldwork/client";
import { adviserOf } from "../field/adviser.ts";
import { rounded } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, readings } from "../field/reading.ts";
import { offer } from "../field/structures.ts";
import type { Note } from "../notes/note.ts";
import { bothWays } from "../notes/note.ts";
import { type ClaimPair, isClose, pairsAmong, placedByHand } from "./claim-pairs.ts";
import { type Dimension, settleDimensions } from "./dimensions.ts";
import { type LayeredClaim, sort } from "./sorting.ts";

type Plan = Map<Note, DeclaredPlacement[]>;

/** A note's claims on each of its dimensions, and for each other dimension the nearest claim there. */
function planOf(notes: Note[], sorted: LayeredClaim[], meetings: ClaimPair[]): Plan {
  const plan: Plan = new Map(notes.map((note) => [note, []]));
  for (const { note, passage, dimension } of sorted) {
    const placements = plan.get(note) ?? [];
    const known = placements.find(({ scope_id }) => scope_id === dimension.id);
    if (known) known.quotes?.push(passage.quote);
    else placements.push({ scope_id: dimension.id, type: "instance", kind: "layer", quotes: [passage.quote] });
  }
  const [faced, met] = [new Set<string>(), new Set<string>()];
  for (const { a, b, score } of meetings.filter(isClose)) {
    for (const [own, other] of bothWays(a, b)) {
      const [facing, pair] = [`${own.note.id}\0${other.dimension.id}`, `${a.note.id}\0${b.note.id}`];
      if (faced.has(facing)) continue;
      faced.add(facing);
      if (met.has(pair)) continue;
      met.add(pair);
      plan.get(own.note)?.push({
        scope_id: other.note.id,
        type: "relates",
        kind: "meets",
        why: `Its ${own.dimension.name} meets that note's ${other.dimension.name}.`,
        quotes: [own.passage.quote, other.passage.quote],
        score: rounded(score),
      });
    }
  }
  return plan;
}

/** What has to be written for a note's placements to be those that are wanted. */
function changesOf(wanted: DeclaredPlacement[], placed: Placement[]): DeclaredPlacement[] {
  const isSame = (a: DeclaredPlacement, b: DeclaredPlacement): boolean =>
    a.scope_id === b.scope_id && a.kind === b.kind;
  const stands = (want: DeclaredPlacement): boolean =>
    placed.some((old) => isSame(old, want) && old.quotes?.join("\0") === want.quotes?.join("\0"));
  const stale = placed.filter((old) => !wanted.some((want) => isSame(old, want)));
  return [
    ...wanted.filter((want) => !stands(want)),
    ...stale.map(({ scope_id, type, kind }) => ({ scope_id, type, kind, removed: true })),
  ];
}

/** Places each meaningful claim on the field's three dimensions, a note a commit. It writes no content. */
export async function layers(client: FieldClient): Promise<void> {
  const [models, adviser] = [modelsOf(client), await adviserOf(client)];
  let planned: { notes: Note[]; basis: string; plan: Plan } | undefined;

  async function plan(notes: Note[], dimensions: Dimension[]): Promise<Plan> {
    const claiming = notes.filter(({ id }) => !dimensions.some((dimension) => dimension.id === id));
    const byHand = claiming.flatMap((note) => placedByHand(note, dimensions));
    const settled = new Set(byHand.map(({ note }) => note));
    const sorted = await sort(
      claiming.filter((note) => !settled.has(note)),
      dimensions,
      models,
      adviser,
    );
    const angles = [...byHand, ...sorted].sort((a, b) => Number(a.note.id > b.note.id) - Number(a.note.id < b.note.id));
    return planOf(claiming, sorted, await pairsAmong(angles, models));
  }

  for await (const reading of readings(client)) {
    const { notes } = reading;
    const dimensions = await settleDimensions(reading);
    if (!dimensions) continue;
    const basis = JSON.stringify(dimensions);
    if (planned?.notes !== notes || planned.basis !== basis)
      planned = { notes, basis, plan: await plan(notes, dimensions) };
    const placed = new Map<string, Placement[]>();
    for (const placement of [...reading.placed("layer"), ...reading.placed("meets")])
      placed.set(placement.chunk_id, [...(placed.get(placement.chunk_id) ?? []), placement]);
    for (const [{ id }, wanted] of planned.plan) {
      const placements = changesOf(wanted, placed.get(id) ?? []);
      if (placements.length > 0) await offer(reading, { id, placements });
    }
  }
}
