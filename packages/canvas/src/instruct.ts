import { FieldworkError } from "@fieldwork/core";
import { readOutput } from "@fieldwork/runtime/run-output";
import * as z from "zod";
import type { Canvas } from "./canvas.ts";
import type { RunSpawner } from "./run-spawner.ts";

const unmatched = z.object({
  question: z.string(),
  candidates: z.array(z.object({ name: z.string(), description: z.string() })),
  near: z.array(z.string()),
  forbidden: z.object({ pattern: z.string(), policy: z.string() }).optional(),
  others: z.array(z.object({ agent: z.string(), pattern: z.string() })),
});

/** What `do` says when no pattern is a sure fit, and so nothing was run. */
export type Unmatched = z.infer<typeof unmatched>;

export interface Instruction {
  instruction: string;
  field?: string;
  /** The pattern to follow, whether it matches or not. */
  pattern?: string;
  /** What the person added when they were asked to say more. */
  clarify?: string;
}

export function instruct(
  spawner: RunSpawner,
  { instruction, ...options }: Instruction,
): Promise<{ run: string } | Unmatched> {
  return spawner.start("do", { ...options, "on-no-match": "clarify" }, [instruction], unmatched);
}

/** Answers the question that a `do` ended with, by giving the same task again with the answer added. */
export function clarify(
  { repository }: Canvas,
  spawner: RunSpawner,
  run: string,
  answer: string,
): Promise<{ run: string }> {
  const { task } = readOutput(repository, run);
  if (!task)
    throw new FieldworkError("NOT_FOUND", `This clone does not have the instruction of run ${run}.`, {
      hint: "Give the instruction again, with your answer in it.",
    });
  const { instruction, pattern, read, write, as, guidelines } = task;
  const options = { pattern, field: write[0], read, write, as, guideline: guidelines, clarify: answer };
  return spawner.start("do", options, [instruction]);
}
