import { FieldworkError, memo, type Request, type Results } from "@fieldwork/core";
import { isRegular, readEach, treeChanges } from "@fieldwork/git";
import { type Pattern, patternFile } from "@fieldwork/governance/patterns/pattern";
import { requirePattern, requireRole } from "@fieldwork/governance/policy/terms";
import { termsFor } from "@fieldwork/policy/enforcement/member-terms";
import { policiesIn } from "@fieldwork/policy/enforcement/run-policies";
import { vet } from "@fieldwork/policy/protocol";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import { recordUse } from "./history/record-use.ts";
import { patternNamed, readLibrary, requireActive } from "./library.ts";
import {
  DEFAULT_CANDIDATES,
  findPattern,
  openFinder,
  type PatternFinder,
  parseInstruction,
  usableBy,
} from "./match/finder.ts";
import { enclosingScopes } from "./match.ts";
import { proseOf, requireNoBreach } from "./vetting.ts";

const RESOURCES = { files: 20, chars: 40_000 };

/** A run matches against the library as it was at its start: a pattern written during the run is only a proposal. */
const finders = new WeakMap<LiveRun, Promise<PatternFinder>>();

export async function matchFor(dispatch: Dispatch, { text, limit }: Request<"match">): Promise<Results["match"]> {
  const { run, member } = dispatch;
  const finder = memo(finders, run, () => openFinder(run.repository, run.start, run.models));
  const scopes = enclosingScopes(run.start, member.field);
  const query = { limit: limit ?? DEFAULT_CANDIDATES, scopes };
  const asker = { book: policiesIn(run).book, terms: termsFor(member), trips: wiresIn(run).registry.factors({}) };
  const { pattern, candidates, decision } = await findPattern(await finder, parseInstruction(text), query, asker);
  wiresIn(run).record({ ...decision, dispatch: member.id });
  return { pattern, candidates };
}

/** The committed text files in a pattern's folder, up to `RESOURCES`. Files that the steps mention come first. */
async function resourcesOf(
  { repository, start }: LiveRun,
  { name, text }: Pattern,
): Promise<Results["use"]["resources"]> {
  const folder = `patterns/${name}/`;
  const files = (await treeChanges(repository, undefined, start.head ?? "", [folder]))
    .flatMap(({ path, after }) =>
      isRegular(after) && path !== patternFile(name) ? { path: path.slice(folder.length), id: after.id } : [],
    )
    .sort((a, b) => Number(text.includes(b.path)) - Number(text.includes(a.path)))
    .slice(0, RESOURCES.files);
  const contents = await readEach(repository, files, ({ id }) => id);
  let room = RESOURCES.chars;
  return files.flatMap(({ path }, at) => {
    const bytes = contents[at];
    if (!bytes || bytes.includes(0) || bytes.length > room) return [];
    room -= bytes.length;
    return { path, text: bytes.toString() };
  });
}

/** Hands a dispatch the steps of a pattern that it may use, and records the use. */
export async function useFor(dispatch: Dispatch, request: Request<"use">): Promise<Results["use"]> {
  const { run, member, record } = dispatch;
  const terms = termsFor(member);
  const pattern = patternNamed(readLibrary(run.start.records), request.pattern);
  const { name, description, text } = pattern;
  // The pattern that `do` starts a dispatch on has been vetted and recorded already.
  if (name !== record.pattern) {
    requireActive(pattern);
    requireRole(terms, "executor");
    requirePattern(terms, name);
    if (!usableBy(policiesIn(run).book, terms)(pattern))
      throw new FieldworkError("POLICY_VIOLATION", `The pattern ${name} is not in the library of ${terms.agent}.`, {
        hint: `\`fieldwork pattern list --agent ${terms.agent}\` names those that are.`,
      });
    requireNoBreach(name, (await vet(dispatch, { texts: [proseOf(pattern)] })).breaches, true);
    await recordUse(dispatch, pattern, parseInstruction(request.instruction));
    record.pattern = name;
  }
  return { name, description, text, resources: await resourcesOf(run, pattern) };
}
