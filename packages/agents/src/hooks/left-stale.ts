import { join } from "node:path";
import { type DriftFinding, groupBy, oneLine, plural } from "@fieldwork/core";
import { findDrift } from "@fieldwork/workspace/drift/drift";
import { refusalsToRead } from "./check-reads.ts";
import { type Checkouts, pathFrom } from "./checkouts.ts";
import { LEFT_STALE } from "./event.ts";
import type { OwnEdit } from "./own-edits.ts";

/** Claude Code gives its model only the start of a hook's text that is over 10,000 characters long. */
const ROOM_CHARS = 8000;
const WHY_CHARS = 400;
/** A longer line is a paragraph, and is not repeated whole. */
const LINE_CHARS = 600;

/** What the agent is told of the lines that its edits have made untrue, if there are any. Files are named from `cwd`. */
export async function leftStale(
  checkouts: Checkouts,
  agent: string,
  edits: readonly OwnEdit[],
  cwd: string,
): Promise<string | undefined> {
  const lines: string[] = [];
  for (const [top, own] of groupBy(edits, (edit) => edit.top)) {
    const checkout = await checkouts.holding(top);
    // A worktree that has been removed is gone as a whole.
    if (checkout?.top !== top) continue;
    const ignored = new Set(await checkout.within("").ignoredAmong(own.map(({ path }) => path)));
    const edited = own.filter(({ path }) => !ignored.has(path));
    const { findings } = await findDrift(checkout, { edited });
    // A finding's reason and fix reveal its evidence.
    const filesOf = (finding: DriftFinding): string[] =>
      [finding, ...finding.evidence].map(({ file }) => join(top, file));
    const hidden = await refusalsToRead(checkouts, agent, findings.flatMap(filesOf));
    const shown = findings.filter((finding) => !filesOf(finding).some((file) => hidden.has(file)));
    for (const [place, onLine] of groupBy(shown, ({ file, line }) => `${pathFrom(cwd, join(top, file))}:${line}`))
      lines.push(describe(place, onLine));
  }
  if (lines.length === 0) return undefined;
  let room = ROOM_CHARS;
  const told = lines.filter((line) => {
    room -= line.length;
    return room >= 0;
  });
  return [
    `${LEFT_STALE} ${plural(lines.length, "line")} of the docs stale.`,
    ...told,
    ...(told.length < lines.length ? [`The \`drift\` tool lists the other ${lines.length - told.length}.`] : []),
    "Mend them before you finish. If one is right as it stands, or is not yours to change, leave it and tell the user.",
  ].join("\n\n");
}

/** The findings of one line share its fix. */
function describe(place: string, findings: readonly DriftFinding[]): string {
  const { text = "", fix } = findings.find((each) => each.fix) ?? findings[0] ?? {};
  const why = oneLine([...new Set(findings.map((each) => each.why))].join(" "), WHY_CHARS);
  if (Math.max(text.length, fix?.text.length ?? 0) > LINE_CHARS)
    return `${place}: ${why}\n  stale words: ${oneLine(findings.map(({ quote }) => quote).join(", "), WHY_CHARS)}`;
  return `${place}: ${why}\n  now: ${text}${fix ? `\n  fix: ${fix.text}` : ""}`;
}
