import { messageOf, redact } from "@fieldwork/core";
import type { Analogue } from "@fieldwork/governance/patterns/drafting";
import { PatternMatcher, UNRELATED } from "@fieldwork/governance/patterns/matcher";
import { taskShapeOf } from "@fieldwork/governance/patterns/moves";
import { gistOf } from "@fieldwork/governance/patterns/passages";
import { type Pattern, patternId, readPattern, wordsOfName } from "@fieldwork/governance/patterns/pattern";
import { profileOf } from "@fieldwork/governance/patterns/profile";
import { recordInWords, trackRecordOf } from "@fieldwork/governance/patterns/record";
import { againstPattern, type Terms } from "@fieldwork/governance/policy/terms";
import type { Models } from "@fieldwork/models/models";
import { withLineFeeds } from "@fieldwork/store/format/text";
import { ownList } from "@fieldwork/workspace/settings";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readPatternsAt, sourceLabel, withSource } from "../formats/sources.ts";
import { outcomesOf } from "../history/history.ts";
import { partsOf } from "../lenient-front-matter.ts";
import type { PatternFinder } from "../match/finder.ts";
import { embedProfiles } from "../meanings.ts";
import { proseOf } from "../vetting.ts";
import { searchWeb } from "./web-search.ts";

export interface AnalogueSearch {
  workspace: Workspace;
  instruction: string;
  finder: PatternFinder;
  terms: Terms;
  isOwn(pattern: Pattern): boolean;
  models: Pick<Models, "embed">;
  /** Repositories or folders of skills, beside those that the user has configured. */
  sources?: readonly string[];
  signal: AbortSignal;
}

const PER_SOURCE = 3;
/** An analogue need not fit, but it must have something to do with the task. */
const MIN_SCORE = 0.12;
/** Of a large collection, only this many are embedded. Keywords choose them. */
const MAX_EMBEDDED = 200;

async function nearest(
  matcher: PatternMatcher,
  instruction: string,
  among?: (pattern: Pattern) => boolean,
): Promise<{ pattern: Pattern; score: number; why: string }[]> {
  const candidates = await matcher.rank(instruction, { limit: PER_SOURCE, among });
  return candidates.flatMap(({ name, score, why }) => {
    const pattern = matcher.profiles.find((profile) => profile.pattern.name === name)?.pattern;
    return pattern && score >= MIN_SCORE && why !== UNRELATED ? { pattern, score, why } : [];
  });
}

const contentOf = ({ name, description, text }: Pattern): Pick<Analogue, "title" | "text"> => ({
  title: name,
  text: proseOf({ description, text }),
});

async function inLibraries({ instruction, finder, terms, isOwn }: AnalogueSearch): Promise<Analogue[]> {
  const isOthers = (pattern: Pattern): boolean => !isOwn(pattern) && !againstPattern(terms, pattern.name);
  const near = await Promise.all([isOwn, isOthers].map((among) => nearest(finder.matcher, instruction, among)));
  return near.flat().map(({ pattern, score, why }) => {
    const record = trackRecordOf(outcomesOf(finder.history, pattern));
    const owners = isOwn(pattern) ? "" : pattern.agents.join(" and ");
    return {
      source: isOwn(pattern) ? "own" : "agent",
      from: patternId(pattern.name),
      ...contentOf(pattern),
      why: [owners && `belongs to ${owners}`, why, record.rate !== null && recordInWords(record)]
        .filter(Boolean)
        .join("; "),
      score,
    };
  });
}

async function inCollection(
  { workspace, instruction, models, terms }: AnalogueSearch,
  source: string,
): Promise<Analogue[]> {
  const { found } = await withSource(workspace.cwd, source, (path) => readPatternsAt(path, true));
  const files = new Map(found.filter(({ name }) => !againstPattern(terms, name)).map((each) => [each.name, each]));
  const all = [...files.values()].map(({ name, content }) => {
    const { keys, text } = partsOf(withLineFeeds(content(name)));
    return profileOf(readPattern(name, { ...keys, text }));
  });
  const likely = new Set(
    (await new PatternMatcher(all).rank(instruction, { limit: MAX_EMBEDDED })).map(({ name }) => name),
  );
  const profiles = all.filter(({ pattern }) => likely.has(pattern.name));
  const near = await nearest(new PatternMatcher(profiles, await embedProfiles(profiles, models)), instruction);
  return near.map(({ pattern, score, why }) => ({
    source: "repository",
    from: `${sourceLabel(source)}#${files.get(pattern.name)?.file}`,
    ...contentOf(pattern),
    why,
    score,
  }));
}

/** Analogues with the same task shape in another domain: another trade's practice, and patterns of that shape. */
function inOtherDomains({ instruction, finder, terms }: AnalogueSearch, taken: readonly Analogue[]): Analogue[] {
  const shape = taskShapeOf(gistOf(instruction));
  if (!shape) return [];
  const alike = finder.matcher.profiles.filter(
    ({ pattern: { name } }) =>
      taskShapeOf(wordsOfName(name)) === shape &&
      !againstPattern(terms, name) &&
      !taken.some(({ from }) => from === patternId(name)),
  );
  return [
    { from: shape.domain, title: shape.name, text: shape.practice },
    ...alike.slice(0, 2).map(({ pattern }) => ({ from: patternId(pattern.name), ...contentOf(pattern) })),
  ].map((analogue) => ({ source: "domain", ...analogue, why: `the same shape of task: ${shape.name}` }));
}

/** Searches libraries, collections, the web, other domains and guidelines. A source that fails becomes a notice. */
export async function findAnalogues(search: AnalogueSearch): Promise<{ analogues: Analogue[]; notices: string[] }> {
  const { workspace, instruction, terms, signal } = search;
  const sources = ownList(workspace, "patternSources");
  const address = ownList(workspace, "searchUrl").at(-1);
  const notices: string[] = [];
  const attempt = (what: string, work: Promise<Analogue[]>): Promise<Analogue[]> =>
    work.catch((error) => {
      notices.push(`${what} was left out: ${messageOf(error)}`);
      return [];
    });
  const onWeb = async (template: string): Promise<Analogue[]> => {
    const hits = await searchWeb(
      template,
      process.env.FIELDWORK_SEARCH_HEADER,
      redact(gistOf(instruction)).slice(0, 200),
      signal,
    );
    return hits
      .slice(0, PER_SOURCE)
      .map(({ url, ...hit }) => ({ source: "web", from: url, ...hit, why: "a search result" }));
  };
  const [near, ...outside] = await Promise.all([
    inLibraries(search),
    ...[...new Set([...sources, ...(search.sources ?? [])])].map((each) =>
      attempt("A source", inCollection(search, each)),
    ),
    address ? attempt("The web search", onWeb(address)) : [],
  ]);
  const guidelines = new Map([...terms.guidelines, ...terms.remembered].map((each) => [each.text, each]));
  const given = [...guidelines.values()].map(
    ({ text, from, remembered }): Analogue => ({
      source: "guideline",
      from,
      title: "guideline",
      text,
      why: remembered ? "remembered, so it binds every pattern that the agent creates" : "given with this request",
    }),
  );
  return { analogues: [...near, ...outside.flat(), ...inOtherDomains(search, near), ...given], notices };
}
