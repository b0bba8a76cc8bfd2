import { FieldworkError } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/store/git/repository";
import type { Rule } from "../policy/guard-files.ts";
import { heldRules, rulesOf } from "../policy/held.ts";
import { readWrittenRulebook } from "../policy/rulebook.ts";
import { inWorkspace } from "../workspace.ts";
import { hasWorkspace } from "./checkouts.ts";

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
  const rules = hasWorkspace(checkout) ? await read() : [];
  // This also settles what an unfinished call has lifted, and lets go of what is back.
  heldRules(checkout, rules);
  return rules;
}
