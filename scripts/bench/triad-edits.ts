import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Bench } from "./section.ts";
import { type Served, whileRunning } from "./serve.ts";
import { time } from "./timing.ts";

/** Each names its subject fully, since the notes that it is put in are about other things. */
const RULES = [
  "Staff audit logs must be kept for # days.",
  "A mobile release branch must be frozen for # hours.",
  "Overdue customer invoices must be paid within # days.",
  "An idle admin session must expire after # minutes.",
  "Encrypted replica snapshots must be retained for # weeks.",
  "A package signing certificate must be rotated after # days.",
  "Urgent pager alerts must be acknowledged within # seconds.",
];
/** Longer than the watcher's last look after a save, which would otherwise overlap the next. */
const PAUSE_MS = 1500;

const event = z.object({
  type: z.string(),
  reason: z.string().optional(),
  tension: z.object({ quotes: z.array(z.string()) }).optional(),
});

export interface Edits {
  /** From each save until the services have settled. */
  times: number[];
  /** The texts and pairs that reached a model after the saves. */
  calls: string[];
  /** Those that held nothing of what was saved. */
  unchanged: string[];
}

/** Under `watch`, saves notes one by one, each with a new rule that contradicts a rule in another note. */
export async function timeEdits({ corpus, root, scratch, git }: Bench, model: string): Promise<Edits> {
  const addRule = (note: number, rule: string, figure: number): string => {
    const sentence = rule.replace("#", `${figure}`);
    appendFileSync(join(root, corpus.pathOf(note)), `\n## Decision\n\n${sentence}\n`);
    return sentence;
  };
  for (const [at, rule] of RULES.entries()) addRule(at, rule, 30);
  const tap = join(scratch, "model-calls.jsonl");
  const watching = async ({ next }: Served): Promise<Edits> => {
    const opened: string[] = [];
    const until = async (wanted: string): Promise<void> => {
      for (;;) {
        const { type, reason, tension } = event.parse(await next());
        if (type === "crashed") throw new Error(`A service crashed: ${reason}`);
        if (type === "opened") opened.push(...(tension?.quotes ?? []));
        if (type === wanted) return;
      }
    };
    await until("settled");
    writeFileSync(tap, "");
    // The figure is new each time, so that no earlier benchmark has left these answers in the cache.
    const figure = 100 + (Math.floor(Date.now() / 1000) % 900_000);
    const times: number[] = [];
    for (const [at, rule] of RULES.entries()) {
      await sleep(PAUSE_MS);
      // A plain difference in equal wording is put to no model.
      const worded = model === "lexical" ? rule : rule.replace(".", " in production.");
      const sentence = addRule(corpus.size - 1 - at, worded, figure);
      times.push(await time(() => until("saved").then(() => until("settled"))));
      if (!opened.includes(sentence)) throw new Error(`No tension was found with "${sentence}"`);
    }
    const calls = readFileSync(tap, "utf8").split("\n").filter(Boolean);
    return { times, calls, unchanged: calls.filter((call) => !call.includes(`${figure}`)) };
  };
  const { NODE_OPTIONS = "" } = process.env;
  process.env.NODE_OPTIONS = `${NODE_OPTIONS} --import ${import.meta.resolve("./triad-tap.mjs")}?${new URLSearchParams({ tap })}`;
  try {
    return await whileRunning(root, ["watch", "--field", "notes", "--model", model], watching);
  } finally {
    process.env.NODE_OPTIONS = NODE_OPTIONS;
    git("checkout", "-q", "--", "fields");
  }
}
