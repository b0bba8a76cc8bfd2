import { FieldworkError } from "@fieldwork/core";
import { type Pattern, patternFile, patternId } from "@fieldwork/governance/patterns/pattern";
import { breachesOf } from "@fieldwork/governance/policy/conflicts";
import { systemPrompt } from "@fieldwork/governance/policy/prompt";
import { type Rulebook, requirePattern, requireRole, type Terms, termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook/rulebook";
import type { Grant } from "@fieldwork/runtime/field/member";
import { findBuiltIn, findInvocables } from "@fieldwork/runtime/invocables/invocable";
import { type RunResult, run } from "@fieldwork/runtime/run";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import type { State } from "@fieldwork/store/store";
import { completes } from "@fieldwork/workspace/models/backend";
import { comparerOf } from "@fieldwork/workspace/models/compare";
import { useAgent } from "@fieldwork/workspace/models/metered-models";
import { withModels } from "@fieldwork/workspace/models/with-models";
import { type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { codingAgent, grantFor, taskPrompt } from "./executors.ts";
import { type DueProposal, dueProposals } from "./history/due.ts";
import { readPatternHistory } from "./history/history.ts";
import { recordUse } from "./history/record-use.ts";
import { patternNamed, readLibrary, requireActive } from "./library.ts";
import { findPattern, openFinder, type PatternMatch, parseInstruction } from "./match/finder.ts";
import { EXECUTOR, type MatchOptions, queryOf } from "./match.ts";
import type { WorkOptions } from "./run-in-process.ts";
import { overruleBreaches, proseOf, requireNoBreach } from "./vetting.ts";

export interface DoOptions extends WorkOptions, Pick<MatchOptions, "field" | "path" | "onIndexing"> {
  /** `claude`, `codex`, or an invocable. By default the agent's own, or else a completion model. */
  with?: string;
  overrule?: boolean;
  /** The scopes to work in, if they were already resolved when the work was queued. */
  grant?: Grant;
  /** Replaces `run`, so that the run can be queued instead of started here. */
  runner?: typeof run;
}

/** A match, with fallbacks for when no pattern fits. */
export interface Choice extends PatternMatch {
  /** The instruction, with what has been added to clarify it. */
  instruction: string;
  /** Other agents that have a pattern for it. */
  others: { agent: string; pattern: string; score: number }[];
  /** What to ask whoever gave the instruction. */
  question?: string;
}

async function resolveExecutor(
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
  return [instruction, ...clarifications].map(parseInstruction).join("\n\n");
}

function clarifyingQuestion({ near }: PatternMatch): string {
  const options = near.slice(0, 3).join(" or ");
  return `What should be done, to what, and with what result?${options && ` Is it anything like ${options}?`}`;
}

/** Finds the agent's pattern for an instruction. The last clarification is also tried alone; the best score wins. */
export async function choosePattern(
  workspace: Workspace,
  typed: string,
  clarifications: readonly string[],
  options: DoOptions,
): Promise<Choice> {
  const instruction = clarified(typed, clarifications);
  const { book, state, terms } = await resolveExecutor(workspace, options);
  const trips = (await readTripRegistry(workspace.repository)).factors({});
  const setting = queryOf(workspace, state, options);
  return withModels(workspace, options, async (models) => {
    const finder = await openFinder(workspace.repository, state, models, options.onIndexing);
    const readings = [instruction, ...clarifications.slice(-1).flatMap((last) => [`${typed} ${last}`, last])];
    const matchAs = async (own: Terms): Promise<PatternMatch> => {
      const asker = { book, terms: own, trips };
      const matches = await Promise.all(
        readings.map((text) => findPattern(finder, parseInstruction(text), setting, asker)),
      );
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
    return {
      ...match,
      instruction,
      others: others.sort((a, b) => b.score - a.score),
      question: clarifyingQuestion(match),
    };
  });
}

/** Throws if the pattern may not be carried out. Returns a notice for each breach that a person overruled. */
async function vetPattern(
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
        `The pattern is ${name}. Carrying it out needs a model that writes or a coding agent.`,
        {
          hint: `Pass --model (or set FIELDWORK_MODEL) such as claude:haiku, or --with claude or --with codex. To follow it yourself: \`fieldwork pattern show ${name}\`.`,
          file: patternFile(name),
          details: { pattern: name },
        },
      );
    // A ruling must be recorded once, by the process that makes the run.
    if (options.overrule) await (await useAgent(backend))?.enterRun();
    // No run exists yet to record a completion's cost, so only the local judge is asked.
    const texts = [{ source: patternId(name), text: proseOf(pattern) }];
    const breaches = await breachesOf(terms, texts, await comparerOf(models, false));
    if (options.overrule) return overruleBreaches(workspace.repository, name, breaches);
    requireNoBreach(name, breaches, true);
    return [];
  });
}

/** Runs a pattern as a dispatch, which proposes a branch. `match` is absent if a person named the pattern. */
export async function carryOut(
  workspace: Workspace,
  named: string,
  instruction: string,
  options: DoOptions & { match?: PatternMatch },
): Promise<RunResult & { pattern: string; due: DueProposal[] }> {
  const { state, terms, invocable: name } = await resolveExecutor(workspace, options);
  const library = readLibrary(state.records);
  const pattern = patternNamed(library, named);
  const coding = codingAgent(state, name, systemPrompt(terms));
  const [invocable, ...more] = coding
    ? [coding.invocable]
    : name === EXECUTOR && options.with === undefined
      ? findBuiltIn(name, options.builtIns)
      : findInvocables(state.field, [name], options.builtIns);
  if (!invocable || more.length > 0) throw new FieldworkError("USAGE", `"${name}" names several programs. Choose one.`);
  const notices = await vetPattern(workspace, pattern, terms, invocable.builtIn === true && name === EXECUTOR, options);
  const grant = options.grant ?? grantFor(workspace, state, pattern, options);
  const paths = options.path?.map((path) => workspacePath(workspace, path)) ?? [];
  if (invocable.mode === "files" && grant.write.length + paths.length === 0)
    throw new FieldworkError("USAGE", `${name} would have nowhere to save its work, since there is no field yet.`, {
      hint: "Name the code that it may change with --path, such as `--path src`, or start a field with `fieldwork add`.",
    });
  const result = await (options.runner ?? run)(workspace, {
    ...options,
    invocables: { ...invocable, input: taskPrompt(state, pattern, instruction, grant, paths) },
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
  const due = dueProposals(library.patterns, await readPatternHistory(workspace.repository));
  return { pattern: pattern.name, ...result, due: due.filter(({ patterns }) => patterns.includes(pattern.name)) };
}
