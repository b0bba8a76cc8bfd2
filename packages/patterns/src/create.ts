import { FieldworkError } from "@fieldwork/core";
import {
  type Analogue,
  CREATION_PROMPT,
  creationPrompt,
  outline,
  type PatternDraft,
  patternDraftSchema,
  stepsText,
} from "@fieldwork/governance/patterns/drafting";
import { gistOf } from "@fieldwork/governance/patterns/passages";
import { lineOf, MAX_NAME_CHARS, patternFile, patternId, readPattern } from "@fieldwork/governance/patterns/pattern";
import type { Breach } from "@fieldwork/governance/policy/conflicts";
import { requirePattern, requireRole, termsOf } from "@fieldwork/governance/policy/terms";
import { termsFor } from "@fieldwork/policy/enforcement/member-terms";
import { policiesIn } from "@fieldwork/policy/enforcement/run-policies";
import { completeFor, vet } from "@fieldwork/policy/protocol";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook/rulebook";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { RunResult } from "@fieldwork/runtime/run";
import { requireWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { nameFrom, skillFile } from "./convert.ts";
import { findAnalogues } from "./create/analogues.ts";
import { openFinder, parseInstruction, usableBy } from "./match/finder.ts";
import { EXECUTOR } from "./match.ts";
import { proposeFile, runInProcess, type WorkOptions } from "./run-in-process.ts";
import { overruleBreaches, proseOf, requireNoBreach } from "./vetting.ts";

export interface CreatePatternOptions extends WorkOptions {
  name?: string;
  /** The steps, from a person or an agent that has written them. No model is then asked. */
  steps?: string;
  source?: string[];
  /** Proposes the pattern even if the judge finds a breach. Only a person may set it. */
  overrule?: boolean;
}

export interface Creation {
  pattern: string;
  file: string;
  description: string;
  /** Its steps are still to be written. */
  draft: boolean;
  content: string;
  reasoning?: string;
  analogues: (Analogue & { used: boolean })[];
  /** Patterns of the library that say nearly the same. */
  duplicates: { name: string; similarity: number }[];
  /** The breaches that the judge found and a person overruled. */
  breaches: Breach[];
}

const ATTEMPTS = 2;

function freeName({ run: { shared } }: Dispatch, wanted: string, isChosen: boolean): string {
  const stem = nameFrom(wanted);
  const isTaken = (name: string): boolean => shared.field.file(patternId(name)) !== undefined;
  if (isChosen && isTaken(stem))
    throw new FieldworkError("CONFLICT", `There is a pattern ${stem} already.`, {
      file: patternFile(stem),
      hint: "Edit that one, or choose another --name.",
    });
  let name = stem;
  for (let copy = 2; isTaken(name); copy++) name = `${stem.slice(0, MAX_NAME_CHARS - 4).replace(/-$/, "")}-${copy}`;
  return name;
}

async function draftByModel(dispatch: Dispatch, prompt: string): Promise<PatternDraft> {
  const schema = z.toJSONSchema(patternDraftSchema);
  const request = { system: CREATION_PROMPT, prompt, creating: true, max_tokens: 2000, schema };
  return patternDraftSchema.parse((await completeFor(dispatch, request)).value);
}

/** Writes a pattern from the analogues, and gives a model one more try when the judge finds it against a policy. */
async function compose(
  dispatch: Dispatch,
  instruction: string,
  analogues: readonly Analogue[],
  { steps, overrule }: CreatePatternOptions,
): Promise<{ made: PatternDraft; draft: boolean; breaches: Breach[] }> {
  const byModel = steps === undefined && dispatch.run.completes;
  let breaches: Breach[] = [];
  for (let attempt = 1; ; attempt++) {
    const made = byModel
      ? await draftByModel(dispatch, creationPrompt(instruction, analogues, breaches))
      : outline(instruction, steps);
    ({ breaches } = await vet(dispatch, { texts: [proseOf({ ...made, text: made.steps })], creating: true }));
    if (breaches.length > 0 && byModel && attempt < ATTEMPTS) continue;
    if (overrule) dispatch.run.notices.push(...overruleBreaches(dispatch.run.repository, "the new pattern", breaches));
    else requireNoBreach(made.name, breaches, false);
    return { made, draft: !byModel && steps === undefined, breaches };
  }
}

/** Proposes a pattern for an instruction, on a branch. Without a completion model or given steps, it is a draft. */
export async function createPattern(
  workspace: Workspace,
  typed: string,
  options: CreatePatternOptions,
): Promise<Creation & RunResult> {
  requireWorkspace(workspace);
  const instruction = parseInstruction(typed);
  if (options.steps?.trim() === "")
    throw new FieldworkError("USAGE", "The steps are empty.", {
      hint: "Write the steps, or leave them out to get a draft.",
    });
  const book = await readRulebook(workspace);
  const owner = options.as === undefined ? undefined : requireAgent(book, options.as);
  requireRole(termsOf(book, { agent: owner ?? EXECUTOR }), "instructee");

  const work = async (dispatch: Dispatch): Promise<Creation> => {
    const { run, member, stopping } = dispatch;
    const { models } = run;
    // Guidelines remembered with this very request already apply to this pattern.
    const terms = { ...termsFor(member), remembered: policiesIn(run).book.remembered.get(member.agent) ?? [] };
    if (options.name !== undefined) freeName(dispatch, options.name, true);
    const finder = await openFinder(run.repository, run.start, models);
    const search = { workspace, instruction, finder, terms, models, isOwn: usableBy(book, terms) };
    const { analogues, notices } = await findAnalogues({ ...search, sources: options.source, signal: stopping.signal });
    run.notices.push(...notices);
    const { made, draft, breaches } = await compose(dispatch, instruction, analogues, options);
    const name = freeName(dispatch, options.name ?? (made.name || gistOf(instruction)), options.name !== undefined);
    requirePattern(terms, name);

    const cited = analogues.filter((_, at) => made.sources?.includes(at + 1) ?? true);
    const used = cited.filter(({ source }) => source !== "guideline");
    const metadata = {
      keywords: lineOf(made.keywords?.join(", ")),
      examples: gistOf(instruction).replaceAll(";", ","),
      agent: owner,
      sources: [...new Set(cited.map(({ source, from }) => `${from} (${source})`))].join("; "),
      reasoning: lineOf(made.reasoning),
    };
    const [description, file] = [lineOf(made.description) || gistOf(instruction), patternFile(name)];
    const text = stepsText(made.steps, terms.remembered, draft ? used : []);
    const content = skillFile(name, description, metadata, text);
    const duplicates = await finder.matcher.duplicatesOf(readPattern(name, { description, text }));
    stopping.signal.throwIfAborted();
    if (proposeFile(dispatch, file, content))
      throw new FieldworkError("CONFLICT", `The very same ${name} was proposed before, and a reviewer rejected it.`, {
        hint: "Ask in other words, or add a --guideline that says what was wrong with it.",
      });
    const marked = analogues.map((analogue) => ({ ...analogue, used: cited.includes(analogue) }));
    const { reasoning } = made;
    return { pattern: name, file, description, draft, content, reasoning, analogues: marked, duplicates, breaches };
  };
  const { value, result } = await runInProcess(workspace, options, owner ?? EXECUTOR, work);
  return { ...value, ...result };
}
