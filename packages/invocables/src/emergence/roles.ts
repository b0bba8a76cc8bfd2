import { chanceOfOverlap, shuffler } from "./chance.ts";
import { type Kind, LEAST_MEMBERS, tally } from "./kinds.ts";

/** From one note to another, each given as its place in the list. */
export type NoteLink = readonly [from: number, to: number];

/** A kind of note that stands in one position: it points to another kind, or it is a hub. */
export interface ArchetypeRole {
  kind: Kind;
  position: "points" | "gathers" | "is cited";
  partner?: Kind;
  /** The members that stand there, and how many other notes do. */
  standing: number[];
  others: number;
  /** The probability of this match by chance, not corrected for the number of matches tried. */
  chance: number;
}

const HUB_LINKS = 4;
const SHUFFLES = 199;
/** Of a kind's members, the share that must stand in the position; and of its links, the share that must reach the partner. */
const MOSTLY = 0.7;
/** A role stands in its position at least this many times as often as other notes do. */
const CONTRAST = 2;
/** Two kinds that share more of their members are one subject that links to itself. */
const APART = 0.2;
/** A match this unlikely, after counting every match that was tried, needs no shuffling to confirm it. */
const BEYOND_DOUBT = 1e-4;
/** Otherwise it must be this many times less likely than the best match of any shuffle. */
const MARGIN = 10;
const LEAST_SURPRISE = 0.002;
const MOST_ROLES = 6;

export function overlap(a: readonly number[], b: readonly number[]): number {
  const other = new Set(b);
  return a.filter((at) => other.has(at)).length / Math.min(a.length, b.length);
}

/** Every match of a kind with a position, the least likely first. */
function matches(kinds: Kind[], kindsOf: Kind[][], links: readonly NoteLink[]): ArchetypeRole[] {
  const total = kindsOf.length;
  const [targets, sources] = [kindsOf.map((): number[] => []), kindsOf.map((): number[] => [])];
  for (const [from, to] of links) {
    targets[from]?.push(to);
    sources[to]?.push(from);
  }
  const reached = (kind: Kind, along: number[][]): number[] => kind.members.flatMap((at) => along[at] ?? []);
  const match = (
    kind: Kind,
    there: ReadonlySet<number>,
  ): Pick<ArchetypeRole, "kind" | "standing" | "others" | "chance"> | undefined => {
    const standing = kind.members.filter((at) => there.has(at));
    const [share, others] = [standing.length / kind.members.length, there.size - standing.length];
    if (
      standing.length < LEAST_MEMBERS ||
      share < MOSTLY ||
      share < (CONTRAST * others) / (total - kind.members.length)
    )
      return undefined;
    return { kind, standing, others, chance: chanceOfOverlap(standing.length, kind.members.length, there.size, total) };
  };
  const hubs = (along: number[][]): Set<number> => {
    const least = Math.max(HUB_LINKS, (2 * links.length) / total);
    return new Set(along.flatMap(({ length }, at) => (length >= least ? at : [])));
  };
  const positions = [
    ["gathers", hubs(targets)],
    ["is cited", hubs(sources)],
  ] as const;

  return kinds
    .flatMap((kind): ArchetypeRole[] => {
      const ends = reached(kind, targets);
      const distinct = new Set(ends);
      const pointing = [...tally(ends.map((at) => kindsOf[at] ?? []))].flatMap(([partner, count]): ArchetypeRole[] => {
        if (count < MOSTLY * ends.length || overlap(kind.members, partner.members) > APART) return [];
        const found = match(kind, new Set(reached(partner, sources)));
        const met = partner.members.filter((at) => distinct.has(at)).length;
        if (!found || met < 3) return [];
        // The match must be unlikely in both directions, or a kind that links to everything would have a partner.
        const chance = Math.max(found.chance, chanceOfOverlap(met, partner.members.length, distinct.size, total));
        return [{ ...found, position: "points", partner, chance }];
      });
      const central = positions.flatMap(([position, there]) => {
        const found = match(kind, there);
        return found ? { ...found, position } : [];
      });
      return [...pointing, ...central];
    })
    .filter(({ chance }) => chance <= LEAST_SURPRISE)
    .sort((a, b) => a.chance - b.chance);
}

/**
 * The roles that the links show. With so many kinds some match by luck, so a role must beat the best match found after
 * each random shuffle of the texts.
 */
export function rolesAmong(kinds: Kind[], notes: number, links: readonly NoteLink[]): ArchetypeRole[] {
  const kindsOf = Array.from({ length: notes }, (): Kind[] => []);
  for (const kind of kinds) for (const at of kind.members) kindsOf[at]?.push(kind);
  const isSame = (a: ArchetypeRole, b: ArchetypeRole): boolean =>
    overlap(a.kind.members, b.kind.members) > 0.5 &&
    (!a.partner || !b.partner || overlap(a.partner.members, b.partner.members) > 0.5);
  // A hub whose links all reach one kind is told better by that.
  const found = matches(kinds, kindsOf, links).sort((a, b) => Number(!a.partner) - Number(!b.partner));
  const isSure = ({ chance }: ArchetypeRole): boolean => chance * kinds.length * (kinds.length + 2) <= BEYOND_DOUBT;
  const distinct = (roles: ArchetypeRole[]): ArchetypeRole[] =>
    roles.reduce<ArchetypeRole[]>((kept, role) => {
      const isPartner =
        !role.partner && kept.some(({ partner }) => partner && overlap(partner.members, role.kind.members) > 0.5);
      return isPartner || kept.some((other) => isSame(other, role)) ? kept : kept.concat(role);
    }, []);

  const shuffled = shuffler(notes);
  let standing = found;
  for (let deal = 0; deal < SHUFFLES && !distinct(standing).every(isSure); deal++) {
    const places = shuffled(kindsOf.map((_, at) => at));
    const [best] = matches(
      kinds,
      kindsOf,
      links.map(([from, to]) => [places[from] ?? 0, places[to] ?? 0]),
    );
    standing = standing.filter((role) => isSure(role) || !best || MARGIN * role.chance < best.chance);
  }
  return distinct(standing).slice(0, MOST_ROLES);
}
