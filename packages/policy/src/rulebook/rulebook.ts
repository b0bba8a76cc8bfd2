import { lstatSync } from "node:fs";
import { extname, resolve } from "node:path";
import { compareText, type Entry, errorIn, FieldworkError } from "@fieldwork/core";
import type { TreeChange } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import type { Agent } from "@fieldwork/governance/policy/agent";
import { approvalsOf, isEntrenched } from "@fieldwork/governance/policy/approval";
import type { Policy } from "@fieldwork/governance/policy/policy";
import type { Rulebook } from "@fieldwork/governance/policy/terms";
import type { State } from "@fieldwork/store/store";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { approvalsAt, contentOf, isAuthentic, signersAt } from "./approvals.ts";
import {
  agentEntries,
  agentFrom,
  agentName,
  isPolicyFile,
  located,
  policyEntries,
  policyFrom,
  type RuleFileProblem,
} from "./files.ts";
import { readRemembered } from "./guidelines.ts";
import { heldPolicies, heldRules, rulesOf } from "./held-rules.ts";
import { isRulePath } from "./rule-path.ts";
import { approvalStateAt } from "./unapproved.ts";
import { unlistedPolicies } from "./unlisted.ts";
import { workingChanges } from "./working-changes.ts";

/** Until a change of the constitution is approved, the committed text goes on binding. */
async function unapprovedEdits(workspace: Workspace, dirty: readonly string[]): Promise<TreeChange[]> {
  const { repository, store } = workspace;
  const changes = await workingChanges(workspace, dirty.filter(isEntrenched));
  if (changes.length === 0) return [];
  const { head } = store.status;
  const [approvals, signers] = await Promise.all([approvalsAt(repository, head), signersAt(repository, head)]);
  return changes.filter(
    ({ path, after }) =>
      !approvalsOf(approvals, path).some((each) => each.content === contentOf(after) && isAuthentic(each, signers)),
  );
}

function linkFault(file: string): RuleFileProblem {
  const message = `${file} is a symlink or a submodule, which Fieldwork never follows.`;
  const hint = "Put a copy of what it points to in its place.";
  return errorIn("invalid-policy", file, message, hint);
}

function lostFault(file: string): RuleFileProblem {
  const message = `An agent changed ${file} without approval, and this clone's history lacks the text that binds.`;
  const hint = `Run \`git fetch --unshallow\`, or \`fieldwork policy approve ${file}\`.`;
  return errorIn("invalid-policy", file, message, hint);
}

/**
 * The policies and agents of the working tree, or of a commit. It never throws for a file that cannot be read:
 * `termsOf` does, when somebody is about to act.
 */
export async function readRulebook(workspace: Workspace, at?: State): Promise<Rulebook> {
  const { repository, store } = workspace;
  const book = await readWrittenRulebook(workspace, at);
  if (at) return book;
  const held = heldRules(repository, rulesOf(repository, book, store.layout));
  return { ...book, policies: [...book.policies, ...heldPolicies(held)] };
}

/** The rulebook without the held rules, which were removed while an agent worked. */
export async function readWrittenRulebook(workspace: Workspace, at?: State): Promise<Rulebook> {
  const { store, repository } = workspace;
  if (store.layout.isBare)
    return { policies: [], pending: [], agents: new Map(), remembered: await readRemembered(repository), faults: [] };
  const dirty = at ? [] : store.status.dirty.filter((path) => `${path}/`.startsWith("policies/"));
  const [{ records, layout }, history, edits, remembered] = await Promise.all([
    // Thousands of other uncommitted notes would each cost a parse.
    at ?? store.working(isRulePath),
    approvalStateAt(repository, at ? at.head : store.status.head),
    unapprovedEdits(workspace, dirty),
    readRemembered(repository),
  ]);
  const faults: (RuleFileProblem & { agent?: string })[] = [];
  const read = (entry: Entry | null | undefined, superseded?: Policy["superseded"]): Policy[] => {
    const result = entry && isPolicyFile(entry.record) ? policyFrom(entry) : undefined;
    // An old version that cannot be read must not block the edit that mends it.
    if (result && "problem" in result && !superseded) faults.push(result.problem);
    return result && "policy" in result ? [{ ...result.policy, superseded }] : [];
  };

  // A person who edits an agent's policy makes it their own, except where that takes an approval.
  const edited = new Set(dirty.filter((path) => !edits.some((edit) => edit.path === path)));
  const unapproved = history.unapproved.filter(({ path }) => !edited.has(path) && layout.slotOf(path));
  const held = new Set(unapproved.map(({ path }) => path));
  const earlier = async (changes: readonly TreeChange[], why: Policy["superseded"]): Promise<Policy[]> => {
    const entries = await store.entriesOf(
      layout,
      changes.map(({ path, before }) => ({ path, after: before })),
    );
    return [...entries.values()].flatMap((entry) => read(entry, why));
  };
  const others = at ? { entries: [], faults: [] } : await unlistedPolicies(repository, layout, records);
  faults.push(...others.faults);
  const current = new Map([...policyEntries(records), ...others.entries].map((entry) => [entry.record.path, entry]));
  const pending = unapproved.map(({ path }) => ({ file: path, policy: read(current.get(path))[0] }));
  const policies = [
    ...[...current].flatMap(([path, entry]) => (held.has(path) ? [] : read(entry))),
    ...(await earlier(unapproved, "unapproved")),
    ...(await earlier(
      edits.filter(({ path }) => !held.has(path)),
      "uncommitted",
    )),
  ].sort((a, b) => Number(b.constitution) - Number(a.constitution) || compareText(a.id, b.id));

  const isLink = (path: string): boolean =>
    lstatSync(resolve(repository.root, path), { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const links = [...history.links.filter((path) => !dirty.includes(path)), ...dirty.filter(isLink)];
  // One without an extension may be a folder of policies.
  const couldBind = (path: string): boolean => !!layout.slotOf(extname(path) === "" ? `${path}/policy.md` : path);
  faults.push(
    ...links.filter(couldBind).map(linkFault),
    ...history.lost.filter((path) => held.has(path)).map(lostFault),
  );

  const known = new Set([...current.values()].map(({ record }) => record.chunk?.location));
  const agents = new Map<string, Agent>();
  for (const entry of agentEntries(records)) {
    const [name, result] = [agentName(entry.record), agentFrom(entry)];
    if ("problem" in result) faults.push({ ...result.problem, agent: name });
    else {
      agents.set(name, result.agent);
      const missing = result.agent.policies.find((id) => !known.has(id) && !policies.some((each) => each.id === id));
      if (missing) faults.push({ ...unknownPolicy(result.agent, missing), agent: name });
    }
  }
  const withLines = faults.map((fault) => located(fault, at ? undefined : readWorkingFile(repository, fault.file)));
  return { policies, pending, agents, remembered, faults: withLines };
}

export function unknownPolicy({ name, file }: Agent, id: string): RuleFileProblem {
  const message = `${name} adopts ${id}, which does not exist.`;
  const hint = `Write ${id}.md, or take it out of \`policies\` in ${file}.`;
  return { ...errorIn("unknown-policy", file, message, hint), key: "policies" };
}

/** The name that a person or a requester means, which must be an agent's. */
export function requireAgent({ agents, faults }: Rulebook, typed: string): string {
  const name = agentNamed(typed);
  if (agents.has(name) || faults.some(({ agent }) => agent === name)) return name;
  throw new FieldworkError("NOT_FOUND", `There is no agent "${name}".`, {
    hint: `${agents.size > 0 ? `Choose from ${[...agents.keys()].join(", ")}, or make` : "Make"} it with \`fieldwork agent new\`.`,
  });
}

export const agentNamed = (typed: string): string => typed.normalize().replace(/^(?:fields\/)?agents\/|\.md$/g, "");
