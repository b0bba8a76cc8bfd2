import { oneLine } from "@fieldwork/core";
import { randomName } from "@fieldwork/git";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { unlessMalformed } from "@fieldwork/store/format/text";
import { writeChunk } from "@fieldwork/store/format/write";
import { type Data, isData } from "@fieldwork/store/format/yaml";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import {
  DEPOSITS,
  type Deposit,
  ENTRY_KINDS,
  ORIGINS,
  type TripEntry,
  type TripRecord,
  tripRecordSchema,
} from "@fieldwork/tripwires/records";
import { TRIPWIRES } from "./names.ts";
import { DISPATCH_STATUSES, RUN_STATUSES } from "./run-record.ts";

const KINDS = ["report", ...ENTRY_KINDS, ...DEPOSITS];

/** A record's front matter as it stands, before any schema. */
export function keysOf(text: string): Data {
  return unlessMalformed(() => readFrontMatter(text))?.data ?? {};
}

/** Whether a trip's report is about a run's work in a field. Any other report may quote the person's own files and commits. */
export const isOfDispatch = ({ run, fields }: { run?: unknown; fields?: unknown }): boolean =>
  run !== undefined && Array.isArray(fields) && fields.length > 0;

export const stateOf = (
  file: string,
  key: string,
  value: unknown,
  alphabet: readonly string[],
): EvidencePart<"states">[number] => ({
  file,
  key,
  value: oneLine(String(value ?? ""), 40),
  alphabet: [...alphabet],
});

export function statesOfRun(file: string, { status, dispatches }: Data): EvidencePart<"states"> {
  const listed: unknown[] = Array.isArray(dispatches) ? dispatches : [];
  return [
    stateOf(file, "status", status, RUN_STATUSES),
    ...listed.map((each) => stateOf(file, "dispatch status", isData(each) ? each.status : "", DISPATCH_STATUSES)),
  ];
}

/**
 * Parses the trips' records. One that fails its schema counts for nothing, and goes into `states` for the alphabet wire
 * to report.
 */
export function readRecords(files: ReadonlyMap<string, string>): {
  records: TripRecord[];
  states: EvidencePart<"states">;
} {
  const [records, states]: [TripRecord[], EvidencePart<"states">] = [[], []];
  for (const [file, text] of files) {
    const keys = keysOf(text);
    const { data } = tripRecordSchema.safeParse(keys);
    if (data) records.push(data);
    else if (!KINDS.includes(String(keys.record))) states.push(stateOf(file, "kind", keys.record, KINDS));
    else if (keys.record === "report" && !ORIGINS.some((origin) => origin === keys.origin))
      states.push(stateOf(file, "origin", keys.origin, ORIGINS));
    else states.push(stateOf(file, "form", "malformed", [String(keys.record)]));
  }
  return { records, states };
}

/** The file of something that was done about a trip, or of a deposit. */
export function fileOf(record: TripEntry | Deposit, more: Data = {}): [string, string] {
  const name = `${record.trip ?? "incident"}-${record.record}-${randomName(6)}`;
  return [`${TRIPWIRES}/_records/${record.at.slice(0, 7)}/${name}.md`, writeChunk({ ...record, ...more }, undefined)];
}
