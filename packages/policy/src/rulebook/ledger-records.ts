import { jsonIn } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { readLedger } from "@fieldwork/git/ledger/ledger";
import * as z from "zod/mini";

/** These lie outside `fields/` and are no markdown, so nothing that reads chunks can ever come across them. */
type Kind = "transcripts" | "memories" | "guidelines";

/** A folder of the ledger, from the workspace. */
export const ledgerFolder = (kind: Kind): string => `agents/${kind}`;

export const recordText = (record: object): string => `${JSON.stringify(record, null, 2)}\n`;

/** The ledger only gains records, so one that cannot be read must not stop the others from counting. */
export async function readRecords<T>(repository: Repository, folder: string, schema: z.ZodMiniType<T>): Promise<T[]> {
  return [...(await readLedger(repository, folder)).values()].flatMap(
    (bytes) => z.safeParse(schema, jsonIn(bytes.toString())).data ?? [],
  );
}
