import { redact } from "@fieldwork/core";
import { gistOf } from "@fieldwork/governance/patterns/passages";
import { type Pattern, versionOf } from "@fieldwork/governance/patterns/pattern";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { addPatternRecord } from "./records.ts";

/** A use is recorded before its work begins, so that no failure can leave it out of the record. */
export function recordUse({ run, member }: Dispatch, pattern: Pattern, instruction: string): Promise<void> {
  return addPatternRecord(run.repository, {
    kind: "use",
    run: member.run,
    dispatch: member.id,
    pattern: pattern.name,
    version: versionOf(pattern),
    agent: member.agent,
    instruction: gistOf(redact(instruction, run.secrets)),
    at: new Date().toISOString(),
  });
}
