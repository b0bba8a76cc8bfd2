import type { Meanings, TermIndex } from "@fieldwork/text";
import type { Adviser } from "../field/adviser.ts";
import { capFor, LEAST_SCORES, type PairFinding, strongest } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { memoisedPair } from "../memo.ts";
import { isRevision, type Note } from "../notes/note.ts";
import { advised } from "./advice.ts";
import { type Claim, claimsAndTitleOf, claimsOf, ruleCountOf } from "./claims.ts";
import { type Dispute, findingOf, notesIn, ownersIn } from "./dispute.ts";
import { listingDisputes } from "./listings.ts";
import { claimMeanings, neighboursAmong } from "./neighbours.ts";
import { claimIndex, type Suspect, suspectsAmong } from "./suspects.ts";
import { type Candidate, disputeOf, isHopeful, isPlain, judged, priorOf, scoreOf, textsOf } from "./verdict.ts";

/** Whether the tensions between two notes are for this part of a split run to find. Each pair has exactly one such part. */
export type PairFilter = (a: Note, b: Note) => boolean;

const TENSIONS_PER_CLAIM = 3;
const CANDIDATES_PER_CLAIM = 4;
const SUSPECTS_PER_CLOSER_LOOK = 2;
/** Near-identical wording with one named difference stands out this much, however many copies there are. */
const PLAIN_LEAD = 0.3;
/** Pairs that are less alike than this are not worth a completion. */
const WORTH_ASKING = 0.15;

export interface Survey {
  tensions: PairFinding[];
  /** The highest score that fell short. */
  doubt: number;
  /** The pairs of notes that were judged, whatever the verdict. */
  examined: Set<string>;
}

/** What a survey keeps for the next, so that it pays only for what changed. */
export interface Indexes {
  words: TermIndex<Claim>;
  meanings: Meanings<Claim>;
}

export function newIndexes(): Indexes {
  return { words: claimIndex(), meanings: claimMeanings() };
}

/** Two notes have one marker between them, so it quotes their clearest disagreement. Each rule of a rule book has its own. */
function clearest(disputes: Dispute[]): Dispute[] {
  return strongest(disputes, { total: Infinity, each: 1 }, (dispute) => [ownersIn(dispute)]);
}

const plainAmong = (suspects: Suspect[]): Candidate[] =>
  suspects.filter(isPlain).map(({ claims }) => ({ claims, lead: PLAIN_LEAD }));
const isTension = ({ score }: Dispute): boolean => score >= LEAST_SCORES.tension;

function byTexts(x: Candidate, y: Candidate): number {
  const [one, other] = [textsOf(x).join("\n"), textsOf(y).join("\n")];
  return one < other ? -1 : Number(one > other);
}

/** The most promising of `candidates`, each pair once. */
function shortlist(candidates: Candidate[], total: number): Candidate[] {
  const ranked = candidates.filter(isHopeful).map((candidate) => ({ ...candidate, score: priorOf(candidate) }));
  // Ties go by the texts, so that moving notes brings no other pair before the model.
  ranked.sort((x, y) => y.score - x.score || byTexts(x, y));
  const once = strongest(ranked, { total: Infinity, each: 1 }, ({ claims }) => [pairOf(...claims)]);
  return strongest(once, { total, each: CANDIDATES_PER_CLAIM }, ({ claims }) => claims);
}

const ordered = memoisedPair((a: Claim, b: Claim): [Claim, Claim] => [a, b]);
/** One object for two claims, whichever comes first. */
const pairOf = (a: Claim, b: Claim): unknown =>
  a.note.id + a.said < b.note.id + b.said ? ordered(a, b) : ordered(b, a);

/**
 * The tensions that the notes alone show, best first. With a `share`, the candidates are still those of the whole field,
 * but the models are asked about that share alone.
 */
export async function survey(
  notes: Note[],
  models: ModelClient,
  adviser?: Adviser,
  { words, meanings }: Indexes = newIndexes(),
  share?: PairFilter,
): Promise<Survey> {
  const isOwn = ({ claims: [a, b] }: Pick<Dispute, "claims">): boolean => share?.(a.note, b.note) ?? true;
  const claims = notes.flatMap(claimsAndTitleOf);
  const size = notes.reduce((sum, note) => sum + Math.max(1, ruleCountOf(note)), 0);
  const caps = { total: capFor(size, 6), each: TENSIONS_PER_CLAIM };
  const suspects = suspectsAmong(claims, words, adviser ? "any" : "plain");
  const neighbours = await neighboursAmong(claims, words, meanings, models);
  const candidates = shortlist([...plainAmong(suspects), ...neighbours], capFor(size, 12) + 20);
  // With no model, judging costs nothing, and knowing the other parts' scores keeps the caps exact.
  const isDear = share && (await models.embed([])) !== undefined;
  const scored = await judged(isDear ? candidates.filter(isOwn) : candidates, models);
  const local = clearest([...scored, ...listingDisputes(notes)].filter(isTension));
  let disputes = strongest(local, caps, ({ claims }) => claims).filter(isOwn);
  let shared: Dispute[] = [];

  if (adviser) {
    const found = new Set(disputes.map(ownersIn));
    const rulings: Dispute[] = [];
    words.eachPair((a, b, score) => {
      if (score >= WORTH_ASKING && a.isRuling && b.isRuling && !isRevision(a.note, b.note))
        rulings.push(disputeOf({ claims: [a, b], lead: 0 }, score / 2));
    });
    const near = neighbours.map((candidate) => disputeOf(candidate, scoreOf(priorOf(candidate))));
    const ranked = clearest([...suspects, ...near, ...rulings]);
    // A part cannot tell which of these the others have found, and they may have found a whole cap.
    if (share) shared = ranked.slice(0, 2 * caps.total);
    const doubtful = (share ? shared.filter(isOwn) : ranked).filter((dispute) => !found.has(ownersIn(dispute)));
    disputes = strongest(await advised(disputes, doubtful.slice(0, caps.total), adviser), caps, ({ claims }) => claims);
  }
  return {
    tensions: disputes.map(findingOf),
    doubt: Math.max(0, ...scored.filter((dispute) => !isTension(dispute)).map(({ score }) => score)),
    examined: new Set([...candidates, ...local, ...shared, ...disputes].map(notesIn)),
  };
}

const candidatesBetween = memoisedPair((a: Note, b: Note): Candidate[] => {
  // Only the whole field can tell a choice from an entry in a list.
  const found = suspectsAmong([a, b].flatMap(claimsOf), claimIndex()).filter(
    ({ kind, claims: [x, y] }) => kind !== "choice" && x.note !== y.note,
  );
  return shortlist(plainAmong(found), SUSPECTS_PER_CLOSER_LOOK);
});

/**
 * Compares two notes directly, so that closer claims in other notes cannot hide a disagreement. Each pair's result is
 * independent of the others and of their order.
 */
export async function lookCloser(
  pairs: [Note, Note][],
  models: ModelClient,
  adviser?: Adviser,
): Promise<PairFinding[]> {
  const candidates = pairs.flatMap(([a, b]) => candidatesBetween(a, b));
  const disputes = clearest((await judged(candidates, models)).filter(isTension));
  return (adviser ? await advised(disputes, [], adviser) : disputes).map(findingOf);
}
