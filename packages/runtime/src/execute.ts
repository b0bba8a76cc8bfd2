import { FieldworkError } from "@fieldwork/core";
import type { Dispatch } from "./dispatch.ts";
import { serve } from "./process/serve.ts";
import { spawn } from "./spawn.ts";

/** Runs a dispatch's process once, to its end. Returns why it failed, if it did. */
export async function runProcess(dispatch: Dispatch): Promise<string | undefined> {
  const { run, member, invocable } = dispatch;
  run.barrier.joined(member.id);
  member.unseenEdits.clear();
  try {
    if (invocable.perform) return await invocable.perform(dispatch);
    // Before a private checkout is filled, since git's filters may run the scripts in it.
    if (!invocable.builtIn) await run.settings.vet?.(invocable);
    if (invocable.mode === "files") return await (await import("./checkout/work.ts")).workInCheckout(dispatch);
    const { process, meters } = await spawn(dispatch, run.repository.root);
    await serve(process, (op, request) => perform(dispatch, op, request), meters);
    return process.failure;
  } finally {
    for (const each of run.extensions) each.exited?.(dispatch);
    run.barrier.ended(member.id);
  }
}

/** Answers one request of the protocol, with the operation that an extension offers under that name. */
export function perform(dispatch: Dispatch, op: unknown, request: unknown): Promise<object> {
  const { extensions } = dispatch.run;
  const handler = typeof op === "string" && extensions.find((each) => each.operations?.has(op))?.operations?.get(op);
  if (handler) return handler(request, dispatch);
  const known = extensions.flatMap(({ operations }) => [...(operations?.keys() ?? [])]);
  throw new FieldworkError("INVALID_REQUEST", `\`op\` must be one of ${known.join(", ")}.`);
}
