import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type RunOptions, type RunResult, run as startRun } from "@fieldwork/engine/run/run";
import { inWorkspace } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { Progress } from "../render/progress.ts";
import { durationOf } from "../render/review.ts";
import { bold, dim, green, lines, paragraphs, plural, red, table, yellow } from "../render/terminal.ts";

/** The bundle puts each built-in invocable in a file beside this one. */
const BUILT_INS = Object.fromEntries(
  ["binder", "questioner", "sentinel"].map((name) => [
    name,
    ["node", join(dirname(fileURLToPath(import.meta.url)), `${name}.js`)],
  ]),
);
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

type Options = Pick<RunOptions, "field" | "read" | "write" | "model"> & { timeout?: number };

export async function run({ cwd }: Context, invocables: string[], options: Options): Promise<Outcome> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const progress = new Progress();
  const timeoutMs = options.timeout ? Math.min(options.timeout * 1000, 2 ** 31 - 1) : undefined;
  const settings = {
    ...options,
    invocables,
    timeoutMs,
    builtIns: BUILT_INS,
    signal: interruption.signal,
    onEvent: progress.onEvent,
  };
  try {
    const json = await inWorkspace(cwd, (workspace) => startRun(workspace, settings));
    return { json, text: () => render(json), failed: json.run.status !== "completed" };
  } finally {
    progress.close();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

function render({ run: record, dispatches, notices }: RunResult): string {
  const rows = dispatches.map(({ invocable, status, commits, reason, rejected_before }) => [
    invocable,
    status === "completed" ? green(status) : red(status),
    plural(commits, "commit"),
    reason ?? (rejected_before ? dim(`${rejected_before} rejected before, and not proposed again`) : ""),
  ]);
  const logs = dispatches.map(
    ({ invocable, log }) =>
      log &&
      `The end of ${invocable}'s log:\n${dim(log.trimEnd().split(/\r?\n/).slice(-12).join("\n").replace(/^/gm, "  "))}`,
  );
  const model = Object.keys(record.models).length > 0 ? `, model ${record.model}` : "";
  return paragraphs(
    lines(
      `${bold(`Run ${record.id}`)} on ${record.field} ${dim(`(${durationOf(record)}${model})`)}`,
      table(rows, "  "),
    ),
    ...logs,
    lines(...notices.filter((notice) => !notice.startsWith("Using lexical")).map(yellow)),
    dispatches.some(({ commits }) => commits > 0)
      ? `Its work is on the branch ${record.branch}.\nNext: fieldwork review ${record.id}`
      : "It proposes nothing new.",
  );
}
