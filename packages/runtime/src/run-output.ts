import { join } from "node:path";
import { jsonIn, redact } from "@fieldwork/core";
import { type Repository, removeOlder, replaceFile, textIn } from "@fieldwork/git";
import * as z from "zod/mini";
import type { LiveRun } from "./live-run.ts";

const KEPT_MS = 30 * 24 * 3_600_000;

const names = z.array(z.string());

const runOutput = z.object({
  notices: names,
  /** By dispatch: the end of its log if it failed, and the last thing that it told the person. */
  said: z.record(z.string(), z.object({ log: z.optional(z.string()), told: z.optional(z.string()) })),
  /** What `do` was asked for, which is enough to ask again. */
  task: z.optional(
    z.object({
      instruction: z.string(),
      pattern: z.string(),
      read: names,
      write: names,
      as: z.optional(z.string()),
      guidelines: z.optional(names),
    }),
  ),
});

/** What a run shows in its terminal beyond its record. It may quote anything, so it stays in this clone. */
export type RunOutput = z.infer<typeof runOutput>;

const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "output");

/** Lets another process, such as the canvas, tell what this one's terminal does. */
export function keepOutput({ repository, record, dispatches, notices, secrets }: LiveRun): void {
  const said = dispatches.flatMap(({ record: { id, reason }, process, told }) =>
    reason || told ? [[id, { log: reason && (process?.log ?? ""), told }] as const] : [],
  );
  const grant = dispatches[0]?.grant;
  const task = grant?.pattern === undefined ? undefined : grant;
  if (said.length + notices.length === 0 && !task) return;
  const text = JSON.stringify({ notices, said: Object.fromEntries(said), task }, (_, value: unknown) =>
    typeof value === "string" ? redact(value, secrets) : value,
  );
  try {
    removeOlder(folderOf(repository), KEPT_MS);
    replaceFile(join(folderOf(repository), record.run), text);
  } catch {
    // The terminal has it all, so a full disk is no reason to fail the run here.
  }
}

export function readOutput(repository: Repository, run: string): RunOutput {
  const text = /^[\w-]+$/.test(run) ? textIn(join(folderOf(repository), run)) : "";
  return runOutput.safeParse(jsonIn(text)).data ?? { notices: [], said: {} };
}

const LOG_LINES = 12;

/** The lines of a log that say why it ended. Stack frames follow the message of a crash, and would push it out of sight. */
export function endOfLog(log: string): string {
  const lines = log.trimEnd().split(/\r?\n/);
  return lines
    .filter((line) => !/^ {4,}at /.test(line))
    .slice(-LOG_LINES)
    .join("\n");
}
