import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE, FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { heldNotices, type Rule, ruleTimes } from "../rulebook/guard-files.ts";
import { heldRules, holdLost, rulesOf } from "../rulebook/held-rules.ts";
import { readWrittenRulebook } from "../rulebook/rulebook.ts";
import { policiesIn } from "./run-policies.ts";

/** The rules that a checkout's own files and history lay down. Without settings that can be read, it has none. */
export async function ownRules(checkout: Repository): Promise<Rule[]> {
  const read = (): Promise<Rule[]> =>
    inWorkspace(checkout.root, async (workspace) =>
      rulesOf(checkout, await readWrittenRulebook(workspace), workspace.store.layout),
    ).catch((error) =>
      error instanceof FieldworkError && ["USAGE", "VALIDATION_ERROR"].includes(error.code)
        ? []
        : Promise.reject(error),
    );
  const rules = existsSync(join(checkout.root, CONFIG_FILE)) ? await read() : [];
  // Also holds the rules that an unfinished command removed, and releases those that are back.
  heldRules(checkout, rules);
  return rules;
}

/**
 * For a run whose programs can reach the checkout. The returned function holds in force any rule that was removed since
 * this call, except under `watch`, where the person edits rules on purpose.
 */
export function guardRules(run: LiveRun): () => Promise<void> {
  const { repository, start, record, notices } = run;
  const { book } = policiesIn(run);
  const times = ruleTimes(repository).join();
  const policies = book.policies.filter(({ superseded }) => superseded !== "held");
  return async () => {
    if (record.watch || ruleTimes(repository).join() === times) return;
    const before = rulesOf(repository, { ...book, policies, faults: [] }, start.layout);
    notices.push(...heldNotices(holdLost(repository, before, await ownRules(repository))));
  };
}
