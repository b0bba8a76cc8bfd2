import { basename } from "node:path";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";

/** A coding agent may work for a long while. */
const TIMEOUT_MS = 3_600_000;

/** A command line of the person's, as an invocable that works in a private checkout. */
export function givenCommand(executable: string[]): Invocable {
  return { name: basename(executable[0] ?? ""), executable, mode: "files", timeoutMs: TIMEOUT_MS, inheritsInput: true };
}
