import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import {
  keywordsOf,
  MATCH_THRESHOLD,
  type MatchQuery,
  NEAR_THRESHOLD,
  type PatternCandidate,
  PatternMatcher,
} from "@fieldwork/governance/patterns/matcher";
import { isInLibrary, type Pattern } from "@fieldwork/governance/patterns/pattern";
import { profileOf } from "@fieldwork/governance/patterns/profile";
import { againstPattern, type Rulebook, type Terms } from "@fieldwork/governance/policy/terms";
import type { Models } from "@fieldwork/models/models";
import { withLineFeeds } from "@fieldwork/store/format/text";
import type { State } from "@fieldwork/store/store";
import { type Decision, decideThreshold, type Factor } from "@fieldwork/tripwires/confidence";
import { acceptedInstructions, type PatternHistory, readPatternHistory } from "../history/history.ts";
import { type Library, readLibrary } from "../library.ts";
import { embedProfiles, type OnIndexing } from "../meanings.ts";

export interface PatternMatch {
  /** The first candidate's name, or null when it does not reach the threshold. */
  pattern: string | null;
  candidates: PatternCandidate[];
  /** The names of the other candidates that are worth choosing from. */
  near: string[];
  threshold: number;
  /** Set if nothing matched, and a policy forbids a pattern that would have matched or is the only candidate. */
  forbidden?: { pattern: string; policy: string };
  /** How open trips changed the threshold. */
  decision: Decision;
  /** `lexical` when only keywords and structure were compared. */
  model: "local" | "lexical";
}

/** A library, indexed for matching. It stays usable after the workspace is closed. */
export interface PatternFinder {
  library: Library;
  history: PatternHistory;
  matcher: PatternMatcher;
  model: PatternMatch["model"];
}

export const DEFAULT_CANDIDATES = 5;
const MAX_CHARS = 200_000;

/** Validates and normalises an instruction before it is matched, quoted or recorded. */
export function parseInstruction(typed: string): string {
  if (typed.length > MAX_CHARS)
    throw new FieldworkError("INVALID_REQUEST", `An instruction has at most ${MAX_CHARS} characters.`, {
      hint: "Put the material in a note, and say in the instruction what to do with it.",
    });
  const text = withLineFeeds(typed).normalize().trim();
  if (text === "") throw new FieldworkError("USAGE", "The instruction is empty.", { hint: "Say what is to be done." });
  return text;
}

export async function openFinder(
  repository: Repository,
  { records }: Pick<State, "records">,
  models: Pick<Models, "embed">,
  onIndexing?: OnIndexing,
): Promise<PatternFinder> {
  const reading = readPatternHistory(repository);
  const library = readLibrary(records);
  const active = library.patterns.filter(({ status }) => status === "active");
  const history = await reading;
  const profiles = active.map((pattern) => profileOf(pattern, acceptedInstructions(history, pattern)));
  // Index the keywords before awaiting the model, which may still be loading on its own thread.
  const keywords = keywordsOf(profiles);
  const meanings = await embedProfiles(profiles, models, repository, onIndexing);
  return {
    library,
    history,
    matcher: new PatternMatcher(profiles, meanings, keywords),
    model: meanings ? "local" : "lexical",
  };
}

/** Whether a pattern is in the agent's library and allowed by its policies. An agent with no file has all patterns. */
export function usableBy({ agents }: Pick<Rulebook, "agents">, terms: Terms): (pattern: Pattern) => boolean {
  const agent = agents.get(terms.agent);
  return (pattern) => isInLibrary(pattern, agent?.name, agent?.library) && !againstPattern(terms, pattern.name);
}

/** The agent that wants a match, and the open trips that raise the threshold. */
export interface MatchRequester {
  book: Pick<Rulebook, "agents">;
  terms: Terms;
  trips: Factor[];
}

export async function findPattern(
  { matcher, model }: PatternFinder,
  text: string,
  query: Omit<MatchQuery, "among">,
  { book, terms, trips }: MatchRequester,
): Promise<PatternMatch> {
  const candidates = await matcher.rank(text, {
    ...query,
    limit: Math.max(query.limit, 1),
    among: usableBy(book, terms),
  });
  const decision = decideThreshold("match threshold", MATCH_THRESHOLD, trips);
  const [best] = candidates;
  const pattern = best && best.score >= decision.effective ? best.name : null;
  const shown = candidates.slice(0, query.limit);
  const match = {
    pattern,
    candidates: shown,
    near: shown.filter(({ name, score }) => name !== pattern && score >= NEAR_THRESHOLD).map(({ name }) => name),
    threshold: decision.effective,
    decision,
    model,
  };
  if (pattern !== null || !terms.policies.some(({ policy }) => policy.rules.patterns)) return match;
  const among = ({ name }: Pattern): boolean => againstPattern(terms, name) !== undefined;
  const [denied] = await matcher.rank(text, { ...query, limit: 1, among });
  const binding = denied && (!best || denied.score >= decision.effective) && againstPattern(terms, denied.name);
  return binding ? { ...match, forbidden: { pattern: denied.name, policy: binding.policy.id } } : match;
}
