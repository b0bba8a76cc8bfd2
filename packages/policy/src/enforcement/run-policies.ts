import { type Field, memo } from "@fieldwork/core";
import { systemPrompt } from "@fieldwork/governance/policy/prompt";
import { type Rulebook, requireReadable } from "@fieldwork/governance/policy/terms";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { type Admission, type Extended, extensionOf, type RunExtension } from "@fieldwork/runtime/extension";
import type { Versions } from "@fieldwork/runtime/field/branches";
import type { Member } from "@fieldwork/runtime/field/member";
import type { Write } from "@fieldwork/runtime/field/write-hooks";
import { type BuiltIns, findInvocables, type Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { agentNamed, readRulebook, requireAgent } from "../rulebook/rulebook.ts";
import { judgeWork } from "./judge-work.ts";
import { bindTerms, termsFor } from "./member-terms.ts";
import { admitRequest, invocableOf } from "./requests.ts";
import { withinPolicies } from "./scope-rules.ts";
import { WriteGuard } from "./write-guard.ts";

/** Holds a run's dispatches to their policies and budgets. */
export class RunPolicies implements RunExtension {
  readonly #guards = new Map<Member, WriteGuard>();
  readonly #deadlines = new Map<Dispatch, NodeJS.Timeout>();
  #run!: LiveRun;

  constructor(readonly book: Rulebook) {}

  static async read(workspace: Workspace): Promise<RunPolicies> {
    return new RunPolicies(await readRulebook(workspace));
  }

  findAgent(name: string): string {
    return requireAgent(this.book, name);
  }

  /** An agent's name stands for its invocable, which then runs as that agent. */
  findInvocables(typed: string, field: Field, builtIns: BuiltIns): Invocable[] | undefined {
    const agent = agentNamed(typed);
    requireReadable(this.book, agent);
    const own = invocableOf(this.book, agent, field, builtIns);
    return own === undefined ? undefined : findInvocables(field, [own], builtIns).map((each) => ({ ...each, agent }));
  }

  admit({ member, invocable, grant, field }: Admission): void {
    const { parent } = member;
    const terms = admitRequest(this.book, field, invocable, grant, parent && termsFor(parent));
    if (parent) this.guardOf(parent).budgets.require("dispatches", 1);
    bindTerms(member, terms);
    member.rights = withinPolicies(member.rights, field, terms);
  }

  opened(run: LiveRun): void {
    this.#run = run;
  }

  guardOf(member: Member): WriteGuard {
    const { parent } = member;
    return memo(
      this.#guards,
      member,
      () => new WriteGuard(this.#run, termsFor(member), parent && this.guardOf(parent)),
    );
  }

  launched({ member }: Dispatch): undefined {
    // Its budget of seconds runs from here, even if it has to wait for its turn.
    this.guardOf(member);
    if (member.parent) this.guardOf(member.parent).budgets.spend("dispatches", 1);
  }

  /** A service never ends, so it has no deadline. */
  started(dispatch: Dispatch): void {
    const deadline = dispatch.isService ? undefined : this.guardOf(dispatch.member).budgets.deadline();
    if (!deadline) return;
    // The time that the user's agent takes to answer is not the dispatch's.
    const { agent } = dispatch.run.models;
    const waitedBefore = agent?.waitedMs ?? 0;
    const left = (): number => deadline.at + (agent?.waitedMs ?? 0) - waitedBefore - Date.now();
    const arm = (): void => void this.#deadlines.set(dispatch, setTimeout(check, Math.min(left(), 2 ** 31 - 1)));
    const check = (): void =>
      left() > 0 ? arm() : dispatch.stop(`ran past the budget of seconds in ${deadline.policy}`);
    arm();
  }

  briefing({ member }: Dispatch, creating: boolean): string {
    return systemPrompt(termsFor(member), { creating });
  }

  authorise(write: Write): void {
    this.guardOf(write.member).check(write);
  }

  beforeWrite(write: Write): Versions {
    return this.guardOf(write.member).charge(write);
  }

  ended(dispatch: Dispatch): Promise<void> | undefined {
    clearTimeout(this.#deadlines.get(dispatch));
    const { written } = this.guardOf(dispatch.member);
    return written.size > 0 ? judgeWork(dispatch, written) : undefined;
  }
}

export const policiesIn = (run: Extended): RunPolicies => extensionOf(run, RunPolicies);
