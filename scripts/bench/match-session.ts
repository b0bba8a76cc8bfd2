import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as z from "zod";
import { fs, path } from "zx";
import { BIN, output, scratchRepository } from "../project.ts";

export interface Skill {
  name: string;
  description: string;
  /** Its steps. */
  text?: string;
  examples?: string[];
}

const answer = z.object({
  pattern: z.string().nullable(),
  candidates: z.array(z.object({ name: z.string() })),
  near: z.array(z.string()).default([]),
  model: z.string(),
});

export type Answer = z.infer<typeof answer>;

/** Gives `work` a warm `match --jsonl` over a new workspace with this library. */
export async function withLibrary<T>(
  skills: readonly Skill[],
  model: string,
  work: (match: (text: string) => Promise<Answer>, root: string) => Promise<T>,
): Promise<T> {
  const root = await scratchRepository();
  fs.writeFileSync(path.join(root, "fieldwork.yaml"), "format: 1\n");
  for (const { name, description, text = "Do it.", examples } of skills) {
    const keys = JSON.stringify({ name, description, metadata: examples && { examples } });
    fs.outputFileSync(path.join(root, "patterns", name, "SKILL.md"), `---\n${keys}\n---\n${text}\n`);
  }
  output(root, "git", "add", ".");
  output(root, "git", "-c", "gc.auto=0", "commit", "-qm", "Add the patterns");
  const child = spawn(process.execPath, [BIN, "match", "--jsonl", "--model", model], {
    cwd: root,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const ended = once(child, "close");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const match = async (text: string): Promise<Answer> => {
    child.stdin.write(`${JSON.stringify({ text })}\n`);
    const reply = answer.parse(JSON.parse((await replies.next()).value));
    if (reply.model !== model) throw new Error(`${reply.model} answered in place of ${model}.`);
    return reply;
  };
  try {
    return await work(match, root);
  } finally {
    child.stdin.end();
    await ended;
    fs.rmSync(root, { recursive: true, force: true });
  }
}
