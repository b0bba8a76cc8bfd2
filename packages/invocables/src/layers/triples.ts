import { isLatin, TermIndex, termsOf } from "@fieldwork/text";
import type { ModelClient } from "../field/models.ts";
import type { Reading } from "../field/reading.ts";
import { bothWays, pairKey } from "../notes/note.ts";
import { assertionOf } from "../notes/reasons.ts";
import { compare } from "../tensions/compare.ts";
import { mutualContradictions } from "../tensions/verdict.ts";
import { across, bridgesIn } from "./bridges.ts";
import { type ClaimPair, isClose, saidBy } from "./claim-pairs.ts";
import type { LayerTension } from "./layer-tension.ts";
import { limitBreach } from "./limit-breach.ts";
import { canLimit, isAvowed, isStanding, SURE } from "./pairs.ts";
import type { LayeredClaim } from "./sorting.ts";

/** What two claims say together, beside a claim that it may go against. */
interface Consequence extends Pick<LayerTension, "breaks" | "limit" | "third"> {
  text: string;
  /** It can be read against the limit as one rule against another, and not only as a case of it. */
  isRule: boolean;
}

export type Triple = Pick<LayerTension, "breaks" | "limit"> & { third: LayeredClaim };

const NEIGHBOURS = 6;
const LIMITS_PER_CONSEQUENCE = 3;
const LEAST_SIMILARITY = 0.3;

function indexOf(angles: LayeredClaim[]): (text: string, own: LayeredClaim, least?: number) => LayeredClaim[] {
  const index = new TermIndex<LayeredClaim>({
    termsOf: (angle) => termsOf(saidBy(angle)),
    neighbours: NEIGHBOURS,
    ownerOf: (angle) => angle.passage,
  }).update(angles);
  return (text, own, least = LEAST_SIMILARITY) =>
    index.nearest(termsOf(text), own.passage).flatMap(({ doc, similarity }) => (similarity >= least ? doc : []));
}

/** "The logs hold addresses" and "the logs go to a vendor" say together that addresses go to a vendor. */
function bridged(angles: LayeredClaim[], nearest: ReturnType<typeof indexOf>): Consequence[] {
  return angles.flatMap((third) =>
    bridgesIn(saidBy(third)).flatMap((bridge) => {
      return nearest(bridge.subject, third, 0).flatMap((breaks) => {
        const text = across(bridge, saidBy(breaks));
        if (text === undefined) return [];
        const brought = termsOf(bridge.to).filter((term) => !termsOf(saidBy(breaks)).includes(term));
        const isReached = (limit: LayeredClaim): boolean => {
          const terms = termsOf(saidBy(limit));
          return brought.some((term) => terms.includes(term)) && !bridge.from.every((term) => terms.includes(term));
        };
        return nearest(text, breaks)
          .filter((limit) => limit.note !== third.note && canLimit(limit, breaks) && isReached(limit))
          .filter((limit) => new Set([third, breaks, limit].map(({ dimension }) => dimension)).size > 1)
          .slice(0, LIMITS_PER_CONSEQUENCE)
          .map((limit) => ({ third, breaks, limit, text, isRule: bridge.isKind }));
      });
    }),
  );
}

/** The reason that an answer gives is a claim too, and pairs never read it. */
function reasoned({ placed }: Reading, angles: LayeredClaim[], nearest: ReturnType<typeof indexOf>): Consequence[] {
  const questions = new Map(placed("question").map((question) => [question.chunk_id, question]));
  const angleAt = (id?: string, quote?: string): LayeredClaim | undefined =>
    angles.find(({ note, passage }) => note.id === id && passage.quote === quote);
  return placed("answer").flatMap(({ chunk_id, scope_id, quotes }) => {
    const question = questions.get(scope_id);
    const [breaks, third] = [angleAt(chunk_id, quotes?.[0]), angleAt(question?.scope_id, question?.quotes?.[1])];
    if (!breaks || !third) return [];
    const rest = breaks.passage.text.replace(assertionOf(breaks.passage.text), "");
    const text = /\b(?:because|since|as|given that) (.+)/i.exec(rest)?.[1]?.replace(/^./, (c) => c.toUpperCase());
    return (text === undefined ? [] : nearest(text, breaks))
      .filter((limit) => limit.dimension !== breaks.dimension && ![breaks.note, third.note].includes(limit.note))
      .slice(0, LIMITS_PER_CONSEQUENCE)
      .map((limit) => ({ third, breaks, limit, text: text ?? "", isRule: true }));
  });
}

/** What follows from two claims and breaks a third. `budget` is the most consequences that a model reads. */
export async function tensionsInConsequences(
  reading: Reading,
  angles: LayeredClaim[],
  models: ModelClient,
  budget: number,
): Promise<LayerTension[]> {
  const nearest = indexOf(angles);
  const strains: LayerTension[] = [];
  let left = budget;
  for (const { text, isRule, ...parties } of [...reasoned(reading, angles, nearest), ...bridged(angles, nearest)]) {
    const limit = saidBy(parties.limit);
    const found = limitBreach(limit, text);
    if (found) strains.push({ ...parties, ...found, score: 0.9 * found.score });
    if (found || !isStanding(parties.breaks) || !isStanding(parties.limit)) continue;
    if (isRule && left-- > 0 && (await compare(text, limit, models)).contradiction)
      strains.push({ ...parties, detail: "", score: 0.65 });
    else if (isAvowed(parties.limit) && isLatin(text + limit) && left-- > 0) {
      const [together = 0, alone = 0] =
        (await mutualContradictions(
          [
            [text, limit],
            [saidBy(parties.breaks), limit],
          ],
          models,
        )) ?? [];
      if (together >= SURE && alone < SURE) strains.push({ ...parties, detail: "", score: 0.6 });
    }
  }
  return strains;
}

/** Two claims that meet, each time with the nearest claim on a dimension that neither is on. Tied notes come first. */
export function triplesAmong(meetings: ClaimPair[], ties: ReadonlyMap<string, unknown>, most: number): Triple[] {
  const around = new Map<LayeredClaim, LayeredClaim[]>();
  for (const { a, b } of meetings)
    for (const [own, other] of bothWays(a, b)) around.set(own, [...(around.get(own) ?? []), other]);
  const isTied = ({ a, b }: ClaimPair): boolean => ties.has(pairKey(a.note.id, b.note.id));
  const triples = [...meetings.filter(isTied), ...meetings.filter((each) => !isTied(each))]
    .filter(isClose)
    .flatMap(({ a, b }) => bothWays(a, b))
    .flatMap(([breaks, third]) => {
      const limit = around
        .get(breaks)
        ?.find((other) => other.dimension !== third.dimension && other.note !== third.note && canLimit(other, breaks));
      return limit ? { breaks, third, limit } : [];
    });
  return triples.slice(0, most);
}
