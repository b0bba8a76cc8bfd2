import { type Entry, errorIn, type FileRecord, KEY, lastSegment, type Problem, type Records } from "@fieldwork/core";
import { type Agent, readAgent } from "@fieldwork/governance/policy/agent";
import { type Policy, readPolicy } from "@fieldwork/governance/policy/policy";
import type { Fault } from "@fieldwork/governance/policy/rules";

/** Being a policy or an agent comes from the path alone. */
export function isPolicyFile({ path, chunk }: FileRecord): boolean {
  return path.startsWith("policies/") && !path.endsWith("/") && chunk?.location.startsWith("policies/") === true;
}

export function isAgentFile({ path, chunk }: FileRecord): boolean {
  return path.startsWith("fields/") && !/\/$|\/readme\.md$/i.test(path) && chunk?.parent === "agents";
}

function filesUnder(records: Records, location: string): FileRecord[] {
  const files = records.find(KEY.inside(location));
  const below = new Set(files.flatMap(({ chunk }) => chunk?.location ?? []));
  return [...files, ...[...below].flatMap((each) => filesUnder(records, each))];
}

const entryOf =
  (records: Records) =>
  (record: FileRecord): Entry => ({ record, body: records.body(record.path) });

export const policyEntries = (records: Records): Entry[] =>
  filesUnder(records, "policies").filter(isPolicyFile).map(entryOf(records));

export const agentEntries = (records: Records): Entry[] =>
  records.find(KEY.inside("agents")).filter(isAgentFile).map(entryOf(records));

/** A fault in front matter. `key` leads to its line, once somebody has the file's text. */
export type RuleFileProblem = Problem & { key?: string };

function problemOf(code: string, file: string, { key, message }: Fault): RuleFileProblem {
  return { ...errorIn(code, file, message), key };
}

export function policyFrom({ record, body }: Entry): { policy: Policy } | { problem: RuleFileProblem } {
  const [problem] = record.problems ?? [];
  if (problem) return { problem };
  const read = readPolicy(record.chunk?.location ?? "", record.path, body);
  return "fault" in read ? { problem: problemOf("invalid-policy", record.path, read.fault) } : read;
}

export const agentName = ({ chunk }: FileRecord): string => lastSegment(chunk?.location ?? "");

export function agentFrom({ record, body }: Entry): { agent: Agent } | { problem: RuleFileProblem } {
  const [problem] = record.problems ?? [];
  if (problem) return { problem };
  const read = readAgent(agentName(record), record.path, body);
  return "fault" in read ? { problem: problemOf("invalid-agent", record.path, read.fault) } : read;
}

/** Points a problem at the line of its key. */
export function located<Found extends RuleFileProblem>(
  { key, ...problem }: Found,
  source: Uint8Array | undefined,
): Omit<Found, "key"> {
  const text = key && source ? Buffer.from(source).toString() : "";
  const at = text.split(/\r\n?|\n/).findIndex((line) => line.replace(/["']/g, "").startsWith(`${key}:`));
  return at < 0 ? problem : { ...problem, line: at + 1 };
}

/** The names under which a dispatch can act without an agent's file. */
export function invocableNames(records: Records, builtIns: object): string[] {
  return [...Object.keys(builtIns), ...records.find(KEY.inside("invocables")).map(agentName)];
}
