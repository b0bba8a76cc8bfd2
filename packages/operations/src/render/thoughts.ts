import type { Thought, Timeline } from "@fieldwork/thinking/thoughts";
import { bold, cyan, dim, lines, wrapped } from "./terminal.ts";

export function renderQuestion({ id, question }: Timeline): string {
  return lines(wrapped("", bold(question)), dim(id));
}

export function renderThought({ seq, type, text, by, follows }: Thought): string {
  const origin = [by, follows.length > 0 && `on ${follows.join(", ")}`].filter(Boolean).join(", ");
  return wrapped(`${String(seq).padStart(4)}. ${cyan(type.padEnd(12))}  `, `${text} ${origin && dim(`(${origin})`)}`);
}
