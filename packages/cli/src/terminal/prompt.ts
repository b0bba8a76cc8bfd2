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
    if (letter && letters.includes(letter)) return letter;
    const keys = `${[...letters.slice(0, -1)].join(", ")} or ${letters.at(-1)}`;
    process.stderr.write(`Type ${keys}, then Enter.${fallback ? ` Enter alone means ${fallback}.` : ""}\n`);
    return undefined;
  });
}
