import { ShellCompDirective } from "@bomb.sh/tab";
import completionOf from "@bomb.sh/tab/commander";
import type { Command } from "commander";

/** Prints what may stand in place of the last of `words`, for a shell to offer. */
export function printCompletions(program: Command, words: string[]): void {
  const completion = completionOf(program);
  completion.commands.delete("complete");
  // The library always forbids file names, and has no setting for that. Most of our arguments are paths.
  Object.defineProperty(completion, "directive", {
    get: () => ShellCompDirective.ShellCompDirectiveDefault,
    set: () => undefined,
  });
  completion.parse(words);
}
