import { messageOf } from "@fieldwork/core";
import { type Repository, type TreeChange, treeChanges } from "@fieldwork/git";
import { APPROVALS } from "@fieldwork/governance/policy/approval";
import { admitRequest } from "@fieldwork/policy/enforcement/requests";
import { policiesIn } from "@fieldwork/policy/enforcement/run-policies";
import { everyPolicy, examineAll } from "@fieldwork/policy/proposals/examine";
import { isRulePath } from "@fieldwork/policy/rulebook/rule-path";
import { STARTER } from "@fieldwork/policy/rulebook/starter";
import type { RunStart } from "@fieldwork/runtime/begin";
import type { Grant } from "@fieldwork/runtime/field/member";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { WatchEvent } from "./events.ts";

/** The services that the policies allow. One that they forbid is told of, and does not stop the others. */
export function admitted<Service extends { invocable: Invocable; grant: Grant }>(
  beginning: RunStart,
  wanted: readonly Service[],
  tell: (event: WatchEvent) => void,
): Service[] {
  return wanted.filter(({ invocable, grant }) => {
    try {
      return admitRequest(policiesIn(beginning).book, beginning.start.field, invocable, grant);
    } catch (error) {
      tell({ type: "notice", message: `${invocable.name} is not running on ${grant.field}. ${messageOf(error)}` });
      return false;
    }
  });
}

/** Reviews the policies when `watch` starts, and again whenever they have changed. */
export class RecurringReview {
  #reviewed: string | undefined;
  #lastCause: string | undefined;
  #hadFindings = false;
  #work: Promise<void> = Promise.resolve();

  /** Whether these edits, or the commits between two heads, change the services' policies. That needs a new run. */
  async haveRulesChanged(
    repository: Repository,
    changes: readonly TreeChange[],
    was?: string,
    is?: string,
  ): Promise<boolean> {
    const edits = changes.filter(({ path }) => isRulePath(path));
    const cause = JSON.stringify(edits);
    // A file that is kept out of snapshots, as for a credential, looks freshly edited to every new run.
    if (edits.length > 0 && cause !== this.#lastCause) {
      this.#lastCause = cause;
      return true;
    }
    return is !== undefined && was !== is && (await treeChanges(repository, was, is, [APPROVALS])).length > 0;
  }

  /** It does not hold the run up, and never fails. */
  follow(run: LiveRun, tell: (event: WatchEvent) => void, signal: AbortSignal): void {
    const { models, completes } = run;
    const { book } = policiesIn(run);
    const policies = everyPolicy(book);
    const version = JSON.stringify(policies);
    if (version === this.#reviewed || (policies.length === 0 && !this.#hadFindings)) return;
    this.#reviewed = version;
    // The starting policies are known to agree, which spares a new workspace the loading of the judge.
    if (!this.#hadFindings && policies.every(({ file, text }) => STARTER.get(file)?.endsWith(`${text}\n`))) return;
    const review = async (): Promise<void> => {
      const { comparerOf } = await import("@fieldwork/workspace/models/compare");
      const { findings } = await examineAll(book, await comparerOf(models, completes));
      // Advice on how a policy is worded would be repeated at every start.
      const weighty = findings.filter(({ code }) => code !== "not-atomic");
      if (weighty.length > 0 || this.#hadFindings) tell({ type: "policies", findings: weighty });
      this.#hadFindings = weighty.length > 0;
    };
    this.#work = this.#work.then(review).catch((error) => {
      if (!signal.aborted) tell({ type: "notice", message: `The policies could not be reviewed: ${messageOf(error)}` });
    });
  }
}
