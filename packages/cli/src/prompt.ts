import { createInterface } from "node:readline/promises";
import { FieldworkError } from "@fieldwork/core/errors";
import type { Context } from "./outcome.ts";
import { toTerminal } from "./render/terminal.ts";

export function canAsk({ json }: Context): boolean {
  return !json && process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Asks until the answer starts with one of `letters`. Enter alone gives `fallback`; Ctrl-C and Ctrl-D stop the command. */
export async function choose(question: string, letters: string, fallback?: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<never>((_, reject) =>
    terminal.once("close", () => reject(new FieldworkError("USAGE", "Stopped. Nothing was changed."))),
  );
  try {
    for (;;) {
      const answer = await Promise.race([closed, terminal.question(toTerminal(`${question} `, process.stderr))]);
      const letter = answer.trim().charAt(0).toLowerCase() || fallback;
      if (letter && letters.includes(letter)) return letter;
    }
  } finally {
    terminal.close();
  }
}
