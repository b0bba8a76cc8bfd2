import { FieldworkError } from "@fieldwork/core/errors";
import { type Pattern, patternFile, patternId } from "@fieldwork/governance/patterns/pattern";
import { breachesOf } from "@fieldwork/governance/policy/conflicts";
import { systemPrompt } from "@fieldwork/governance/policy/prompt";
import { type Rulebook, requirePattern, requireRole, type Terms, termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook";
import { findBuiltIn } from "@fieldwork/runtime/built-ins";
import { findInvocables } from "@fieldwork/runtime/invocables";
import type { Grant } from "@fieldwork/runtime/member";
import { type RunResult, run } from "@fieldwork/runtime/run";
import { readStanding } from "@fieldwork/safety/ledger";
import type { State } from "@fieldwork/store/store";
import { completes } from "@fieldwork/workspace/models/backend";
import { comparerOf } from "@fieldwork/workspace/models/compare";
import { withModels } from "@fieldwork/workspace/models/with-models";
import { type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { type Due, dueIn } from "./due.ts";
import { codingAgent, grantFor, taskFor } from "./executors.ts";
import { find, instructionFrom, type Match, openFinder } from "./finder.ts";
import { readHistory } from "./history.ts";
import { patternNamed, readLibrary, requireActive } from "./library.ts";
import { EXECUTOR, type MatchOptions, settingOf } from "./match.ts";
import type { WorkOptions } from "./performing.ts";
import { recordUse } from "./use.ts";
import { overruled, proseOf, requireNoBreach } from "./vetting.ts";

export interface DoOptions extends WorkOptions, Pick<MatchOptions, "field" | "path" | "onIndexing"> {
  /** `claude`, `codex`, or an invocable. By default the agent's own, or else a completion model. */
  with?: string;
  overrule?: boolean;
  /** The scopes, where whoever queued the work has settled them. */
  grant?: Grant;
  /** What starts the run, if not this process. */
  runner?: typeof run;
}

/** A match, and where else to turn if it is none. */
export interface Choice extends Match {
  /** The instruction, with what has been added to clarify it. */
  instruction: string;
  /** Other agents that have a pattern for it. */
  others: { agent: string; pattern: string; score: number }[];
  /** What to ask whoever gave the instruction. */
  question?: string;
}

async function partyOf(
  workspace: Workspace,
  options: DoOptions,
): Promise<{ book: Rulebook; state: State; terms: Terms; invocable: string }> {
  const [book, state] = await Promise.all([
    readRulebook(workspace),
    options.assigned?.start ?? workspace.store.working(),
  ]);
  const named = options.as === undefined ? undefined : requireAgent(book, options.as);
  const invocable = options.with ?? book.agents.get(named ?? "")?.invocable ?? EXECUTOR;
  const terms = termsOf(book, { agent: named ?? invocable, invocable, guidelines: options.guidelines });
  return { book, state, terms, invocable };
}

export function clarified(instruction: string, clarifications: readonly string[]): string {
  return [instruction, ...clarifications].map(instructionFrom).join("\n\n");
}

function questionOn({ candidates, threshold }: Match): string {
  const near = candidates.filter(({ score }) => score >= threshold / 2).slice(0, 3);
  const options = near.map(({ name }) => name).join(" or ");
  return `What should be done, to what, and with what result?${options && ` Is it anything like ${options}?`}`;
}

/** Finds the agent's pattern for an instruction. A clarification counts together with it, and also by itself. */
export async function choosePattern(
  workspace: Workspace,
  typed: string,
  clarifications: readonly string[],
  options: DoOptions,
): Promise<Choice> {
  const instruction = clarified(typed, clarifications);
  const { book, state, terms } = await partyOf(workspace, options);
  const trips = (await readStanding(workspace.repository)).factors({});
  const setting = settingOf(workspace, state, options);
  return withModels(workspace, options, async (models) => {
    const finder = await openFinder(workspace.repository, state, models, options.onIndexing);
    const readings = [instruction, ...clarifications.slice(-1).flatMap((last) => [`${typed} ${last}`, last])];
    const matchAs = async (own: Terms): Promise<Match> => {
      const asker = { book, terms: own, trips };
      const matches = await Promise.all(readings.map((text) => find(finder, instructionFrom(text), setting, asker)));
      return matches.reduce((a, b) => ((b.candidates[0]?.score ?? 0) > (a.candidates[0]?.score ?? 0) ? b : a));
    };
    const match = await matchAs(terms);
    if (match.pattern) return { ...match, instruction, others: [] };
    const others: Choice["others"] = [];
    for (const agent of book.agents.keys()) {
      if (agent === terms.agent || book.faults.some((fault) => fault.agent === agent)) continue;
      const { pattern, candidates } = await matchAs(termsOf(book, { agent }));
      if (pattern) others.push({ agent, pattern, score: candidates[0]?.score ?? 0 });
    }
    return { ...match, instruction, others: others.sort((a, b) => b.score - a.score), question: questionOn(match) };
  });
}

/** Refuses a pattern that may not be carried out. It gives a notice of whatever a person has overruled. */
async function vet(
  workspace: Workspace,
  pattern: Pattern,
  terms: Terms,
  needsModel: boolean,
  options: DoOptions,
): Promise<string[]> {
  const { name } = pattern;
  requireActive(pattern);
  requireRole(terms, "executor");
  requirePattern(terms, name);
  return withModels(workspace, options, async (models, backend) => {
    if (needsModel && !completes(backend))
      throw new FieldworkError(
        "MODEL_UNAVAILABLE",
        `The pattern is ${name}. Carrying it out needs a completion model or a coding agent.`,
        {
          hint: `Pass --model (or set FIELDWORK_MODEL) such as claude:haiku, or --with claude or --with codex. To follow it yourself: \`fieldwork pattern show ${name}\`.`,
          file: patternFile(name),
          details: { pattern: name },
        },
      );
    // What is spent outside a run is in no record, so only the local judge is asked here.
    const texts = [{ source: patternId(name), text: proseOf(pattern) }];
    const breaches = await breachesOf(terms, texts, await comparerOf(models, false));
    if (options.overrule) return overruled(workspace.repository, name, breaches);
    requireNoBreach(name, breaches, true);
    return [];
  });
}

/** Carries out a pattern as a dispatch, whose work is a branch. `match` is how the pattern was chosen, unless by a person. */
export async function carryOut(
  workspace: Workspace,
  named: string,
  instruction: string,
  options: DoOptions & { match?: Match },
): Promise<RunResult & { pattern: string; due: Due[] }> {
  const { state, terms, invocable: name } = await partyOf(workspace, options);
  const library = readLibrary(state.records);
  const pattern = patternNamed(library, named);
  const coding = codingAgent(state, name, systemPrompt(terms));
  const [invocable, ...more] = coding
    ? [coding.invocable]
    : name === EXECUTOR && options.with === undefined
      ? findBuiltIn(name, options.builtIns)
      : findInvocables(state.field, [name], options.builtIns);
  if (!invocable || more.length > 0)
    throw new FieldworkError("USAGE", `"${name}" names several invocables. Choose one.`);
  const notices = await vet(workspace, pattern, terms, invocable.builtIn === true && name === EXECUTOR, options);
  const grant = options.grant ?? grantFor(workspace, state, pattern, options);
  const paths = options.path?.map((path) => workspacePath(workspace, path)) ?? [];
  if (invocable.mode === "files" && grant.write.length + paths.length === 0)
    throw new FieldworkError("USAGE", `${name} would have nowhere to save its work, since there is no field yet.`, {
      hint: "Name the code that it may change with --path, such as `--path src`, or start a field with `fieldwork add`.",
    });
  const result = await (options.runner ?? run)(workspace, {
    ...options,
    invocables: { ...invocable, input: taskFor(state, pattern, instruction, grant, paths) },
    field: grant,
    paths,
    env: [...(options.env ?? []), ...(coding?.env ?? [])],
    instruction,
    pattern: pattern.name,
    decisions: options.match && [options.match.decision],
    beforeStart(dispatch) {
      dispatch.run.notices.push(...notices);
      return recordUse(dispatch, pattern, instruction);
    },
  });
  const due = dueIn(library.patterns, await readHistory(workspace.repository));
  return { pattern: pattern.name, ...result, due: due.filter(({ patterns }) => patterns.includes(pattern.name)) };
}
