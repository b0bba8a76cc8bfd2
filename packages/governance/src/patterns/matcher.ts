import { compareText, dot, sumOf, unitLength } from "@fieldwork/core";
import { Keywords } from "./keywords.ts";
import { type InstructionPassage, isAside, passagesOf } from "./passages.ts";
import type { Pattern } from "./pattern.ts";
import type { PatternProfile } from "./profile.ts";
import { scaleAmong } from "./rivals.ts";
import { applyHints, hintsFor, type MatchContext, type MatchHint } from "./structure.ts";

/** The minimum score of a match, for every library and backend. */
export const MATCH_THRESHOLD = 0.34;
/** The minimum score of a candidate that is offered as a choice. */
export const NEAR_THRESHOLD = 0.23;
/** The score of a pattern that is close but barred or doubtful: it cannot match, yet outranks the distant ones. */
const JUST_UNDER = MATCH_THRESHOLD - 0.01;

// `search` has its own formula, which ranked patterns 1 to 4 points of top-1 worse on ToolE and CLINC150. Larger
// embedders, ensembles and a reranker left ToolE's top-1 at 0.70 or less.
const WITH_MODEL = {
  meaning: 0.56,
  clause: 0.2,
  words: 0.09,
  pieces: 0.18,
  steps: 0.1,
  oneWord: 0.35,
  usualRival: 0.2,
};
const WITHOUT_MODEL = { meaning: 0, clause: 0, words: 0.3, pieces: 0.72, steps: 0.1, oneWord: 0.5, usualRival: 0.15 };
/** Similarity to an example is rescaled so that this value scores 0, and identical words score 1. */
const EXAMPLE_FLOOR = 0.4;
/** Only the best patterns by meaning and keywords are compared clause by clause. */
const SHORTLIST = 10;
/** A small library's mean vector is partly noise, so it is shrunk as if the library had this many more patterns. */
const CENTRING_PRIOR = 20;
/**
 * In a library under `size`, every word is rare, and its other senses have no pattern to go to. So a match on one word
 * is penalised: by all of `oneWord` at `tiny` or fewer.
 */
const SMALL = { size: 100, tiny: 20 };
/** How much of the whole instruction's vector is added to a sentence's, so that its "it" keeps its meaning. */
const CONTEXT_WEIGHT = 0.25;
const DUPLICATE_SIMILARITY = 0.72;

export const UNRELATED = "little or nothing in common";

export interface PatternCandidate {
  name: string;
  score: number;
  why: string;
  description: string;
  /** Set if it cannot match, whatever its likeness. */
  barred?: true;
}

/** An embedding model, with the vector that `meaningOf` gives for each profile. */
export interface Embeddings {
  vectors: readonly Float32Array[];
  embed(texts: string[]): Promise<Float32Array[]>;
}

export interface MatchQuery extends MatchContext {
  limit: number;
  /** Filters the patterns, such as to those that the agent may use. */
  among?(pattern: Pattern): boolean;
}

interface Scored {
  profile: PatternProfile;
  score: number;
  /** The score before the one-word penalty and any hint that bars it. */
  nearness: number;
  passage: InstructionPassage;
  hints: MatchHint[];
  nearest?: { text: string; similarity: number; isExample: boolean };
}

const isBarred = (hints: readonly MatchHint[]): boolean => hints.some(({ bars }) => bars);

const excerpt = (text: string): string => `“${text.replace(/\s+/g, " ").replace(/(?<=^.{70}).{4,}/u, "…")}”`;

export const keywordsOf = (profiles: readonly PatternProfile[]): Keywords =>
  new Keywords(profiles.map(({ wording }) => wording));

/** Ranks a library against instructions, by meaning, keywords and structure. */
export class PatternMatcher {
  /** The library's mean vector. It is subtracted from each pattern's, since what all share tells none apart. */
  readonly #centre: Float32Array;
  readonly #centredLengths: number[];
  readonly #details = new Map<PatternProfile, Promise<Float32Array[]>>();

  constructor(
    readonly profiles: readonly PatternProfile[],
    private readonly meanings?: Embeddings,
    private readonly keywords = keywordsOf(profiles),
  ) {
    const vectors = meanings?.vectors ?? [];
    this.#centre = sumOf(vectors).map((sum) => sum / (vectors.length + CENTRING_PRIOR));
    const square = dot(this.#centre, this.#centre);
    this.#centredLengths = vectors.map((vector) => Math.sqrt(1 - 2 * dot(vector, this.#centre) + square));
  }

  async rank(instruction: string, query: MatchQuery): Promise<PatternCandidate[]> {
    const passages = passagesOf(instruction);
    const [whole, ...parts] = (await this.meanings?.embed(passages.map(({ text }) => text))) ?? [];
    const context = whole?.map((value) => value * CONTEXT_WEIGHT);
    const vectors = context && [whole, ...parts.map((part) => unitLength(sumOf([part, context])))];
    const hintsOf = hintsFor(instruction, query);
    const hints = this.profiles.map(({ pattern }) => (query.among?.(pattern) === false ? undefined : hintsOf(pattern)));
    const best = new Map<PatternProfile, Scored>();
    for (const [at, passage] of passages.entries()) {
      for (const scored of await this.#score(passage, vectors?.[at], hints, Math.max(query.limit, SHORTLIST)))
        if (scored.score > (best.get(scored.profile)?.score ?? -1)) best.set(scored.profile, scored);
    }
    return [...best.values()]
      .sort(
        (a, b) =>
          b.score - a.score || b.nearness - a.nearness || compareText(a.profile.pattern.name, b.profile.pattern.name),
      )
      .slice(0, query.limit)
      .map((scored) => ({
        name: scored.profile.pattern.name,
        score: Number(Math.min(scored.score, 1).toFixed(3)),
        why: this.#why(scored, scored.passage !== passages[0]),
        description: scored.profile.pattern.description,
        ...(isBarred(scored.hints) && { barred: true }),
      }));
  }

  /** This pattern's near-duplicates, by the meaning or the words of their descriptions. */
  async duplicatesOf(pattern: Pattern): Promise<{ name: string; similarity: number }[]> {
    // Names are not compared, since two authors would have chosen different ones.
    const [vector] = (await this.meanings?.embed([pattern.description])) ?? [];
    const others = this.profiles.map((other) => (other.pattern === pattern ? undefined : []));
    const near = (await this.#score({ text: pattern.description, weight: 1 }, vector, others, 5)).map(
      ({ profile }) => profile,
    );
    const vectors = await this.meanings?.embed(near.map((profile) => profile.pattern.description));
    return near
      .map(({ pattern: { name, description } }, at) => {
        const meaning = vector && vectors?.[at] ? dot(vector, vectors[at]) : 0;
        const similarity = Math.max(meaning, this.keywords.likeness(pattern.description, description));
        return { name, similarity: Number(similarity.toFixed(2)) };
      })
      .filter(({ similarity }) => similarity >= DUPLICATE_SIMILARITY)
      .sort((a, b) => b.similarity - a.similarity);
  }

  async #score(
    passage: InstructionPassage,
    vector: Float32Array | undefined,
    hints: readonly (MatchHint[] | undefined)[],
    count: number,
  ): Promise<Scored[]> {
    const weights = vector ? WITH_MODEL : WITHOUT_MODEL;
    const { words, pieces } = this.keywords.overlap(passage.text);
    const common = vector ? dot(vector, this.#centre) : 0;
    const shortlist: { at: number; rough: number; rank: number }[] = [];
    for (let at = 0; at < hints.length; at++) {
      const [hinted, own] = [hints[at], this.meanings?.vectors[at]];
      if (!hinted) continue;
      const meaning = vector && own ? (dot(vector, own) - common) / (this.#centredLengths[at] ?? 1) : 0;
      const rough = weights.meaning * meaning + weights.words * (words[at] ?? 0) + weights.pieces * (pieces[at] ?? 0);
      const rank = applyHints(rough, hinted);
      if (rank <= (shortlist[count - 1]?.rank ?? -1)) continue;
      shortlist.splice(shortlist.findLastIndex((each) => each.rank >= rank) + 1, 0, { at, rough, rank });
      shortlist.splice(count);
    }
    const compared = [];
    for (const { at, rough } of shortlist) {
      const [profile, hinted = []] = [this.profiles[at], hints[at]];
      if (!profile) continue;
      const { clause, example } = await this.#nearest(profile, passage.text, vector);
      const nearest = (example?.similarity ?? 0) > Math.max(clause?.similarity ?? 0, EXAMPLE_FLOOR) ? example : clause;
      const inSteps = this.keywords.inSteps(passage.text, profile.pattern.text);
      const likeness = rough + weights.clause * (nearest?.similarity ?? 0) + weights.steps * inSteps;
      compared.push({ profile, hinted, example, nearest, likeness });
    }
    const likenesses = compared.map(({ likeness }) => likeness);
    // Among many asides, one is bound to be near a single pattern by chance, so they gain nothing by that.
    const scale = Math.min(scaleAmong(likenesses, weights.usualRival), isAside(passage) ? 1 : Infinity);
    const smallness = Math.log(SMALL.size / hints.length) / Math.log(SMALL.size / SMALL.tiny);
    const doubt = weights.oneWord * Math.min(Math.max(smallness, 0), 1);
    return compared.map(({ profile, hinted, example, nearest, likeness }) => {
      const titles = [profile.pattern.name, ...profile.pattern.keywords];
      const loss = doubt && doubt * this.keywords.restsOnOneWord(passage.text, profile.wording, titles);
      const shown = ((example?.similarity ?? 0) - EXAMPLE_FLOOR) / (1 - EXAMPLE_FLOOR);
      const less = (share: number): number =>
        applyHints(passage.weight * Math.max((1 - share) * scale * likeness, shown, 0), hinted);
      const nearness = less(0);
      const score = Math.max(Math.min(nearness, JUST_UNDER), isBarred(hinted) ? 0 : less(loss));
      return { profile, score, nearness, passage, hints: hinted, nearest };
    });
  }

  /** The clause and the example that are nearest to a text. Without a model, only examples are compared, by their words. */
  async #nearest(
    profile: PatternProfile,
    text: string,
    vector: Float32Array | undefined,
  ): Promise<Record<"clause" | "example", Scored["nearest"]>> {
    // Skip one-word clauses other than the name: `table` is as close to a dinner as to a schema.
    const clauses = profile.clauses.filter((clause, at) => at === 0 || clause.includes(" "));
    const texts = [...clauses, ...profile.examples];
    if (this.meanings && !this.#details.has(profile)) this.#details.set(profile, this.meanings.embed(texts));
    const vectors = await this.#details.get(profile);
    const compared = texts.flatMap((own, at) => {
      const [isExample, theirs] = [at >= clauses.length, vectors?.[at]];
      if (vector && theirs) return { text: own, isExample, similarity: dot(vector, theirs) };
      return isExample ? { text: own, isExample, similarity: this.keywords.likeness(text, own) } : [];
    });
    compared.sort((a, b) => b.similarity - a.similarity);
    return { clause: compared.find((each) => !each.isExample), example: compared.find((each) => each.isExample) };
  }

  #why({ profile, passage, hints, nearest }: Scored, isPart: boolean): string {
    const shared = this.keywords.shared(passage.text, profile.wording).slice(0, 5);
    const isLearned = nearest?.isExample && !profile.pattern.examples.includes(nearest.text);
    const kind = isLearned ? "the accepted use " : nearest?.isExample ? "its example " : "";
    const reasons = [
      ...hints.map(({ why }) => why),
      nearest &&
        nearest.similarity >= 0.25 &&
        `near ${kind}${excerpt(nearest.text)} (${nearest.similarity.toFixed(2)})`,
      shared.length > 0 && `shares ${shared.length === 1 ? "only " : ""}${shared.join(", ")}`,
    ].filter(Boolean);
    if (reasons.length === 0) return UNRELATED;
    return `${isPart ? `for ${excerpt(passage.text)}: ` : ""}${reasons.join("; ")}`;
  }
}
