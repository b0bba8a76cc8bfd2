import { compareText, FieldworkError, memo } from "@fieldwork/core";
import { type Repository, randomName } from "@fieldwork/git";
import { appendToLedger } from "@fieldwork/git/ledger/ledger";
import { FIELDWORK_IDENTITY } from "@fieldwork/git/writer/importer";
import type { Guideline } from "@fieldwork/governance/policy/terms";
import * as z from "zod/mini";
import { ledgerFolder, readRecords, recordText } from "./ledger-records.ts";
import { requireNoDispatch } from "./require-person.ts";

const kept = z.object({ id: z.string(), agent: z.string(), from: z.string(), text: z.string(), at: z.string() });
/** The ledger is append-only, so forgetting is a record too. */
const forgotten = z.object({ forgets: z.string() });

/** The guidelines that each instructee remembers, oldest first. */
export async function readRemembered(repository: Repository): Promise<Map<string, Guideline[]>> {
  const records = await readRecords(repository, ledgerFolder("guidelines"), z.union([kept, forgotten]));
  const gone = new Set(records.flatMap((record) => ("forgets" in record ? record.forgets : [])));
  const remaining = records.flatMap((record) => ("id" in record && !gone.has(record.id) ? record : []));
  const byAgent = new Map<string, Guideline[]>();
  for (const { id, agent, from, text } of remaining.sort((a, b) => compareText(a.at, b.at)))
    memo(byAgent, agent, () => []).push({ text, from, remembered: id });
  return byAgent;
}

function append(repository: Repository, message: string, records: object[], run?: string): Promise<void> {
  const folder = ledgerFolder("guidelines");
  const files = records.map((record): [string, string] => [
    `${folder}/${run ? `${run}-` : ""}${randomName(12)}.json`,
    recordText(record),
  ]);
  return appendToLedger(repository, FIELDWORK_IDENTITY, `${message}\n`, files);
}

/** Gives each guideline an id. `stored` resolves when the ledger has them, where they are as private as their run. */
export function remember(
  repository: Repository,
  run: string,
  agent: string,
  guidelines: readonly Guideline[],
): { remembered: Guideline[]; stored: Promise<void> } {
  const at = new Date().toISOString();
  const records = guidelines.map(({ text, from }) => ({ id: randomName(8), agent, from, text, at }));
  return {
    remembered: records.map(({ id, text, from }) => ({ text, from, remembered: id })),
    stored:
      records.length > 0 ? append(repository, "Remember an instructor's guidelines", records, run) : Promise.resolve(),
  };
}

export async function forget(repository: Repository, agent: string, id: string): Promise<Guideline> {
  requireNoDispatch(repository);
  const guideline = (await readRemembered(repository)).get(agent)?.find(({ remembered }) => remembered === id);
  if (!guideline)
    throw new FieldworkError("NOT_FOUND", `${agent} remembers no guideline "${id}".`, {
      hint: `\`fieldwork policy show ${agent}\` lists them with their ids.`,
    });
  await append(repository, "Forget a guideline", [{ forgets: id, at: new Date().toISOString() }]);
  return guideline;
}
