import { Rankings } from "@fieldwork/text";
import type { Note } from "../notes/note.ts";
import type { Affinity } from "./affinity.ts";

export const CANDIDATES = 5;
/** How many of a note's closest count as its neighbourhood. */
const COMPANY = 12;
const COMPANY_WEIGHT = 0.5;

/** The pairs as a graph of numbered notes. Pair `p` joins `ends[2p]` and `ends[2p + 1]`. */
interface Graph {
  notes: Note[];
  ends: Int32Array;
}

function graphOf(pairs: Affinity[]): Graph {
  const numbers = new Map<Note, number>();
  const numberOf = (note: Note): number => numbers.get(note) ?? numbers.set(note, numbers.size).size - 1;
  const ends = new Int32Array(2 * pairs.length);
  pairs.forEach(({ a, b }, pair) => {
    ends[2 * pair] = numberOf(a);
    ends[2 * pair + 1] = numberOf(b);
  });
  return { notes: [...numbers.keys()], ends };
}

/** Each note's best pairs, by their numbers. */
function bestPairs({ notes, ends }: Graph, limit: number, merits: number[]): Rankings {
  const best = new Rankings(limit, (one, other) => one < other).reserve(notes.length);
  for (let end = 0; end < ends.length; end++) best.offer(ends[end] as number, end >> 1, merits[end >> 1] as number);
  return best;
}

/** How far the neighbourhoods of each pair's notes overlap. Ties are scaled so that a note that is close to everything counts for little. */
function commonCompany(graph: Graph, evidence: number[]): Float64Array {
  const { notes, ends } = graph;
  const closest = bestPairs(graph, COMPANY, evidence);
  const [weights, totals] = [new Float64Array(evidence.length), new Float64Array(notes.length)];
  for (let note = 0; note < notes.length; note++) {
    for (const pair of closest.others.subarray(closest.start(note), closest.end(note)))
      weights[pair] = (weights[pair] as number) + Math.exp(2 * (evidence[pair] as number));
  }
  // Each note's own ends of its pairs, and of its ties. Flipping the last bit of an end gives the other one.
  const [paired, tied] = [notes.map((): number[] => []), notes.map((): number[] => [])];
  ends.forEach((note, end) => {
    paired[note]?.push(end);
    if (weights[end >> 1] !== 0) tied[note]?.push(end);
    totals[note] = (totals[note] as number) + (weights[end >> 1] as number);
  });
  const totalAt = (end: number): number => totals[ends[end] as number] as number;
  const ties = weights.map((weight, pair) => weight / Math.sqrt(totalAt(2 * pair) * totalAt(2 * pair + 1)));

  const [common, company] = [new Float64Array(evidence.length), new Float64Array(notes.length)];
  tied.forEach((own, note) => {
    for (const end of own) company[ends[end ^ 1] as number] = ties[end >> 1] as number;
    for (const end of paired[note] ?? []) {
      // Only the shorter list is walked, so a note that is tied to thousands costs no more than its ties.
      const theirs = tied[ends[end ^ 1] as number] as number[];
      if (theirs.length > own.length || (theirs.length === own.length && end & 1)) continue;
      let sum = 0;
      for (const far of theirs) sum += (ties[far >> 1] as number) * (company[ends[far ^ 1] as number] as number);
      common[end >> 1] = sum;
    }
    for (const end of own) company[ends[end ^ 1] as number] = 0;
  });
  return common;
}

/** Each note's likeliest pairs, best first. Shared neighbours raise a pair above what the two texts alone show. */
export function candidatesIn(pairs: Affinity[]): Map<Note, Affinity[]> {
  const [graph, evidence] = [graphOf(pairs), pairs.map((pair) => pair.evidence)];
  const common = commonCompany(graph, evidence);
  const merits = evidence.map((own, pair) => own + COMPANY_WEIGHT * Math.sqrt(common[pair] as number));
  const best = bestPairs(graph, CANDIDATES, merits);
  const listOf = (note: number): Affinity[] =>
    Array.from(best.others.subarray(best.start(note), best.end(note)), (pair) => pairs[pair] as Affinity);
  return new Map(graph.notes.map((note, number) => [note, listOf(number)]));
}
