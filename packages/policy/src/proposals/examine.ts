import { isUtf8 } from "node:buffer";
import { resolve } from "node:path";
import { FieldworkError, type Problem } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { readCapped, readWorkingFile } from "@fieldwork/git/checkout/files";
import type { Compare } from "@fieldwork/governance/policy/conflicts";
import { type Examination, examine, type PolicyFinding } from "@fieldwork/governance/policy/examine";
import type { Policy } from "@fieldwork/governance/policy/policy";
import type { Rulebook } from "@fieldwork/governance/policy/terms";
import { decode } from "@fieldwork/store/format/text";
import type { ModelChoice } from "@fieldwork/workspace/models/with-models";
import { stateAt, type Workspace } from "@fieldwork/workspace/workspace";
import { isPolicyFile, policyFrom } from "../rulebook/files.ts";
import { readRulebook } from "../rulebook/rulebook.ts";
import { findCandidate, noSuchCandidate } from "./candidates.ts";
import { fileOf, type PolicyDraft } from "./draft.ts";

export interface PolicyReview extends Examination {
  /** The ids of the policies that were examined. */
  policies: string[];
}

/** One version of each policy: the newest, whether it is in force or waits for approval on this branch. */
export function everyPolicy({ policies, pending }: Rulebook): Policy[] {
  const newest = [
    ...policies.filter(({ superseded }) => !superseded),
    ...pending.flatMap(({ policy }) => policy ?? []),
  ];
  return [
    ...newest,
    ...policies.filter(
      ({ superseded, file }) => superseded && superseded !== "held" && !newest.some((each) => each.file === file),
    ),
  ];
}

function unreadable({ file, line, message }: Problem): PolicyFinding {
  return {
    severity: "error",
    code: "unreadable",
    policy: file.replace(/^fields\/|\.\w+$/g, ""),
    file,
    line,
    message,
    quotes: [],
  };
}

/** Examines proposed versions against everything else. `replaced` are the files that they change or remove. */
export async function examineProposed(
  book: Rulebook,
  proposed: readonly Policy[],
  compare: Compare,
  replaced: readonly string[] = proposed.map(({ file }) => file),
): Promise<PolicyReview> {
  const others = everyPolicy(book).filter(({ file }) => !replaced.includes(file));
  const examination = await examine(proposed, others, {
    agents: [...book.agents.values()],
    compare,
    isProposal: () => true,
  });
  // An unreadable policy is a finding, since nothing can be checked against it.
  const faults = book.faults.filter(({ file, agent }) => agent === undefined && !replaced.includes(file));
  return {
    policies: proposed.map(({ id }) => id),
    ...examination,
    findings: [...faults.map(unreadable), ...examination.findings],
  };
}

async function withJudge<T>(
  workspace: Workspace,
  options: ModelChoice,
  work: (compare: Compare) => Promise<T>,
): Promise<T> {
  return (await import("@fieldwork/workspace/models/compare")).withComparer(workspace, options, work);
}

/** Examines the policies that these changes would bring, against those of the working tree. */
export async function examineChanges(
  workspace: Workspace,
  changes: readonly TreeChange[],
  options: ModelChoice,
): Promise<PolicyReview> {
  const { store } = workspace;
  const [book, entries] = await Promise.all([readRulebook(workspace), store.entriesOf(store.layout, changes)]);
  const read = [...entries.values()].flatMap((entry) => (entry && isPolicyFile(entry.record) ? policyFrom(entry) : []));
  const proposed = read.flatMap((result) => ("policy" in result ? result.policy : []));
  const review = await withJudge(workspace, options, (compare) =>
    examineProposed(book, proposed, compare, [...entries.keys()]),
  );
  const faults = read.flatMap((result) => ("problem" in result ? unreadable(result.problem) : []));
  return { ...review, findings: [...faults, ...review.findings] };
}

/** Every policy against every other. Those that are uncommitted or await approval are held to what a proposal must be. */
export async function examineAll(
  book: Rulebook,
  compare: Compare,
  dirty: readonly string[] = [],
): Promise<PolicyReview> {
  const all = everyPolicy(book);
  const isProposal = ({ file }: Policy): boolean =>
    dirty.includes(file) || book.pending.some((each) => each.file === file);
  const newestFirst = all.toSorted((a, b) => Number(isProposal(b)) - Number(isProposal(a)));
  const examination = await examine(newestFirst, [], { agents: [...book.agents.values()], compare, isProposal });
  return {
    policies: all.map(({ id }) => id),
    ...examination,
    findings: [...book.faults.map(unreadable), ...examination.findings],
  };
}

export async function reviewPolicies(
  workspace: Workspace,
  options: ModelChoice & { at?: string },
): Promise<PolicyReview> {
  const at = options.at === undefined ? undefined : await stateAt(workspace, options.at);
  const book = await readRulebook(workspace, at);
  const dirty = at ? [] : workspace.store.status.dirty;
  return withJudge(workspace, options, (compare) => examineAll(book, compare, dirty));
}

/** The text of a draft that a person names by its file. Undefined if there is no such file. */
export function draftFile({ cwd }: Pick<Workspace, "cwd">, typed: string): string | undefined {
  const bytes = /[\n\0]/.test(typed) || typed.length > 1024 ? undefined : readCapped(resolve(cwd, typed));
  if (!bytes) return undefined;
  try {
    return decode(bytes);
  } catch (cause) {
    const fault = isUtf8(bytes) ? "is too large, or is no text" : "is not UTF-8 text";
    throw new FieldworkError("VALIDATION_ERROR", `${typed} ${fault}.`, { cause });
  }
}

/** Checks a policy, a run, a branch or a range; or else a draft, given as a file or as its text. */
export async function checkPolicy(
  workspace: Workspace,
  draft: PolicyDraft,
  options: ModelChoice,
): Promise<PolicyReview> {
  const typed = draft.text;
  const candidate = /\n/.test(typed) || typed.length > 1024 ? undefined : await findCandidate(workspace, typed);
  if (candidate) return examineChanges(workspace, candidate.changes, options);
  const text = draftFile(workspace, typed) ?? (/\s|\P{ASCII}/u.test(typed) ? typed : undefined);
  if (text === undefined) throw noSuchCandidate(typed);
  const book = await readRulebook(workspace);
  const { policy } = fileOf(
    { ...draft, text },
    { policies: everyPolicy(book), read: (path) => readWorkingFile(workspace.repository, path) },
  );
  return withJudge(workspace, options, (compare) =>
    examineProposed(book, [policy], compare, draft.amend ? [policy.file] : []),
  );
}
