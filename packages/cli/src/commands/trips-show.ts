import { tripInFull } from "@fieldwork/safety/list";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { bold, dim, lines, paragraphs, wrapped } from "../render/terminal.ts";
import { renderDecision, tripHeadline } from "../render/trips.ts";

const DECISIONS_SHOWN = 5;

export async function run({ cwd }: Context, name: string | undefined): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => tripInFull(workspace, name ?? "last"));
  const { trip, entries, decisions, next } = json;
  // The front matter repeats the table, and the raw evidence is for programs.
  const report = json.text.slice(json.text.indexOf("\n# ") + 1, json.text.lastIndexOf("\nThis report never changes"));
  const text = (): string =>
    paragraphs(
      report.trim(),
      dim(`The whole report: git show fieldwork/ledger:./${trip.report}`),
      lines(
        tripHeadline(trip),
        ...entries.map(({ at, record, by, text = "" }) =>
          wrapped(`  ${dim(at.slice(0, 16).replace("T", " "))}  `, `${record} (${by}) ${text}`),
        ),
        ...decisions.slice(0, DECISIONS_SHOWN).map((decision) => `  Run ${decision.run}: ${renderDecision(decision)}`),
      ),
      next.length > 0 && lines(bold("Next"), ...next.map((line) => `  ${line}`)),
    );
  return { json, text };
}
