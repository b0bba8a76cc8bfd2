import { createInterface } from "node:readline/promises";
import { FieldworkError } from "@fieldwork/core";
import { toTerminal } from "@fieldwork/operations/render/terminal";

export async function ask(question: string, read: (answer: string) => string | undefined): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<never>((_, reject) =>
    terminal.once("close", () => reject(new FieldworkError("USAGE", "Stopped. Nothing was changed."))),
  );
  try {
    for (;;) {
      const answer = await Promise.race([closed, terminal.question(toTerminal(`${question} `, process.stderr))]);
      const taken = read(answer.trim());
      if (taken !== undefined) return taken;
    }
  } finally {
    terminal.close();
  }
}

export function choose(question: string, letters: string, fallback?: string): Promise<string> {
  return ask(question, (answer) => {
    const letter = answer.charAt(0).toLowerCase() || fallback;
    return letter && letters.includes(letter) ? letter : undefined;
  });
}
