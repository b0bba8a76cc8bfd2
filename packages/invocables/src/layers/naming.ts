import type { Client, Declaration, DeclaredPlacement } from "@fieldwork/client";
import type { FieldClient } from "../field/reading.ts";
import { isA } from "../field/structures.ts";
import { EXCERPT } from "../notes/note.ts";
import { DIMENSION_TYPE, dimensionOf, LAYERS } from "./dimensions.ts";
import { between } from "./layer-tension.ts";

const NAMES_DIMENSIONS = /^[^:“]*\([^:“]+ against [^:“]+\)/;

/** When `layers` was started in the same run, waits until it has placed the claims, so that no why depends on who was faster. */
export async function afterLayers(client: Client): Promise<void> {
  const { head, scope } = await client.scope([client.dispatchId], { limit: 0 });
  if (![scope[0]?.body.beside].flat().includes("layers")) return;
  for (let changes = { head, quiet: false }; !changes.quiet; ) changes = await client.wait(changes.head);
}

/** The same client, but a tension between claims that lie on two dimensions says so in its why, whoever found it. */
export function namingDimensions<Of extends FieldClient>(client: Of): Of {
  const fetched = async (id: string) => (await client.scope([id], { limit: 0 })).scope[0];

  async function dimensionAt(id: string, quote = ""): Promise<string | undefined> {
    const placements = (await fetched(id))?.placements ?? [];
    for (const { type, scope_id, kind, quotes = [] } of placements) {
      if (type !== "instance" || (kind === "layer" && !quotes.includes(quote))) continue;
      const layer = LAYERS.find((each) => each.id === scope_id);
      // A note's own folder is a dimension only by rare choice, and listing a wide one for each tension is dear.
      const scope = layer || id.startsWith(`${scope_id}/`) ? undefined : await fetched(scope_id);
      const name = (layer ?? (scope && isA(scope, DIMENSION_TYPE) ? dimensionOf(scope) : undefined))?.name;
      if (name) return name;
    }
    return undefined;
  }

  async function named(id: string, placement: DeclaredPlacement): Promise<DeclaredPlacement> {
    const { kind, why = "", quotes = [], scope_id } = placement;
    if (kind !== "tension" || NAMES_DIMENSIONS.test(why)) return placement;
    const a = await dimensionAt(id, quotes[0]);
    const b = a && (await dimensionAt(scope_id, quotes[1]));
    return a && b && a !== b ? { ...placement, why: `${between(a, b)}. ${why}` } : placement;
  }

  const apply = async ({ chunks }: Declaration): ReturnType<FieldClient["apply"]> => {
    const amended = chunks.map(async (chunk) => {
      const { placements = [], id = placements.find(({ kind }) => kind === EXCERPT)?.scope_id ?? "" } = chunk;
      return { ...chunk, placements: await Promise.all(placements.map((placement) => named(id, placement))) };
    });
    return client.apply({ chunks: await Promise.all(amended) });
  };
  // The client's private fields need the client itself as `this`.
  return new Proxy(client, {
    get: (target, key) => (key === "apply" ? apply : Object(Reflect.get(target, key)).bind(target)),
  });
}
