import { jsonIn, ticksFor } from "@fieldwork/core";
import { type Evidence, evidenceSchema } from "./evidence.ts";
import type { TripReport } from "./records.ts";
import type { WireDescription } from "./wire.ts";

/** Larger evidence is left out of a report, which then cannot become a calibration case. */
const EVIDENCE_CHARS = 200_000;
const EVIDENCE = /\n(`{3,})json\n(.*)\n\1\s*$/s;

/** Text from elsewhere stays text: it makes no link, heading or HTML. */
function fenced(text: string, language = "text"): string {
  const fence = ticksFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

const cell = (text: string): string => `\`${text.replace(/[`|\p{Cc}]+/gu, " ")}\``;

/** What a trip does, by its rung. */
export function effectsOf({ origin, stop_line, parked, invocables, fields, run }: TripReport): string[] {
  if (origin === "induced") return ["It was induced as a drill, so it blocks nothing and lowers no confidence."];
  const where = fields.length > 0 ? `in ${fields.join(", ")}` : "in this clone";
  const held = [
    run && `accepting run ${run}`,
    stop_line !== "drift" && invocables.length > 0 && `starting ${invocables.join(" and ")} ${where}`,
    `accepting anything ${where} with no person present`,
  ].filter(Boolean);
  return [
    stop_line ? `Until it is closed, it blocks ${held.join("; ")}.` : "It is only recorded, and blocks nothing.",
    ...(parked ? ["The program was paused, and its work is kept."] : []),
    `Meanwhile agents do less ${where} (confidence is lowered).`,
  ];
}

/** The markdown below a report's front matter. */
export function reportText(
  report: TripReport,
  wire: WireDescription,
  evidence: Evidence,
  history: readonly string[],
): string {
  const row = (name: string, value: string | undefined, gap: string): string =>
    `| ${name} | ${value === undefined ? `**Gap:** ${gap}` : cell(value)} |`;
  // The schema drops whatever else the runtime carries along with the evidence.
  const kept = evidenceSchema.parse(evidence);
  const json = JSON.stringify(kept, null, JSON.stringify(kept).length < 1500 ? 2 : undefined);
  return [
    `# ${report.origin === "induced" ? "Induced trip" : "Trip"}: ${report.wire}`,
    fenced(report.message),
    "## Invariant",
    fenced([wire.invariant, `Evidence: ${wire.source}`, `Window: ${wire.window}`, `Limits: ${wire.limits}`].join("\n")),
    "## Frozen state",
    [
      "| What | Value |",
      "|---|---|",
      row("Origin", report.origin, ""),
      row("Subject", report.subject, ""),
      row("Revision", report.revision, "the repository had no commit"),
      row("Occurrence", report.occurrence, "it happened in no run or commit"),
      row("Cutoff", report.cutoff, ""),
      row("Producer", report.producer, ""),
      row("Consumer", report.consumer, "no decision consumes an induced trip"),
      row("Snapshot commit", report.snapshot, "there was no state to freeze"),
      row("Loaded code", report.loaded, "no running program is concerned"),
      row("Code on disk", report.source, "no running program is concerned"),
    ].join("\n"),
    "## Recent history",
    history.length > 0 ? fenced(history.join("\n")) : "**Gap:** nothing came before it.",
    "## Response",
    fenced(effectsOf(report).join("\n")),
    `This report never changes. \`fieldwork trips show ${report.trip}\` gives its status and the way to close it.`,
    "## Evidence",
    json.length <= EVIDENCE_CHARS
      ? fenced(json, "json")
      : "**Gap:** it was too large to keep here. See the commit above.",
  ].join("\n\n");
}

export function parseEvidence(json: string | undefined): Evidence | undefined {
  return evidenceSchema.safeParse(jsonIn(json ?? "")).data;
}

export const evidenceIn = (text: string): Evidence | undefined =>
  parseEvidence(EVIDENCE.exec(text.slice(text.lastIndexOf("\n## Evidence\n")))?.[2]);

/** The requests in a report's recent history, oldest first. */
export const requestsIn = (text: string): { dispatch: string; request: string }[] =>
  [...text.matchAll(/^-?[\d.]+ s {2}(\S+) {2}(.+)$/gm)].map(([, dispatch = "", request = ""]) => ({
    dispatch,
    request,
  }));
