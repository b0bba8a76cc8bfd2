import { FieldworkError } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import { type Candidate, keywordsOf, Matcher, type Query, THRESHOLD } from "@fieldwork/governance/patterns/matcher";
import { isInLibrary, type Pattern } from "@fieldwork/governance/patterns/pattern";
import { profileOf } from "@fieldwork/governance/patterns/profile";
import { againstPattern, type Rulebook, type Terms } from "@fieldwork/governance/policy/terms";
import type { Models } from "@fieldwork/models/models";
import { withLineFeeds } from "@fieldwork/store/format/text";
import type { State } from "@fieldwork/store/store";
import { type Decision, decideThreshold, type Factor } from "@fieldwork/tripwires/confidence";
import { type History, learnedBy, readHistory } from "./history.ts";
import { type Library, readLibrary } from "./library.ts";
import { meaningsOf, type OnIndexing } from "./meanings.ts";

export type { Candidate };

export interface Match {
  /** The first candidate's name, or null when it does not reach the threshold. */
  pattern: string | null;
  candidates: Candidate[];
  threshold: number;
  /** With no match: a pattern that a policy forbids, where it would have fitted or there is no other. */
  forbidden?: { pattern: string; policy: string };
  /** How open trips bear on the threshold. */
  decision: Decision;
  /** `lexical` when only keywords and structure were compared. */
  model: "local" | "lexical";
}

/** A library, ready to be matched against. It holds nothing of the workspace open. */
export interface Finder {
  library: Library;
  history: History;
  matcher: Matcher;
  model: Match["model"];
}

export const CANDIDATES = 5;
const MOST_CHARS = 200_000;

/** An instruction as it is matched, quoted and recorded. */
export function instructionFrom(typed: string): string {
  if (typed.length > MOST_CHARS)
    throw new FieldworkError("INVALID_REQUEST", `An instruction has at most ${MOST_CHARS} characters.`, {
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
): Promise<Finder> {
  const reading = readHistory(repository);
  const library = readLibrary(records);
  const active = library.patterns.filter(({ status }) => status === "active");
  const history = await reading;
  const profiles = active.map((pattern) => profileOf(pattern, learnedBy(history, pattern)));
  // Before the model is waited for, which may be loading on its own thread.
  const keywords = keywordsOf(profiles);
  const meanings = await meaningsOf(profiles, models, repository, onIndexing);
  return {
    library,
    history,
    matcher: new Matcher(profiles, meanings, keywords),
    model: meanings ? "local" : "lexical",
  };
}

/** Whether a pattern is in an agent's library, and its policies let it be used. One with no file has every pattern. */
export function usableBy({ agents }: Pick<Rulebook, "agents">, terms: Terms): (pattern: Pattern) => boolean {
  const agent = agents.get(terms.agent);
  return (pattern) => isInLibrary(pattern, agent?.name, agent?.library) && !againstPattern(terms, pattern.name);
}

/** Who is looking, and how sure of itself the workspace is. */
export interface Asker {
  book: Pick<Rulebook, "agents">;
  terms: Terms;
  trips: Factor[];
}

export async function find(
  { matcher, model }: Finder,
  text: string,
  query: Omit<Query, "among">,
  { book, terms, trips }: Asker,
): Promise<Match> {
  const candidates = await matcher.rank(text, {
    ...query,
    limit: Math.max(query.limit, 1),
    among: usableBy(book, terms),
  });
  const decision = decideThreshold("match threshold", THRESHOLD, trips);
  const [best] = candidates;
  const pattern = best && best.score >= decision.effective ? best.name : null;
  const match = {
    pattern,
    candidates: candidates.slice(0, query.limit),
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
