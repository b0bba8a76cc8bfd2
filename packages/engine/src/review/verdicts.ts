import { compareText } from "@fieldwork/core/chunk";
import { FieldworkError } from "@fieldwork/core/errors";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { writeChunk } from "@fieldwork/store/format/write";
import { findIdentity } from "@fieldwork/store/git/commit";
import { FIELDWORK } from "@fieldwork/store/git/importer";
import { appendToLedger, LEDGER, readLedger } from "@fieldwork/store/git/ledger";
import type { Repository } from "@fieldwork/store/git/repository";
import * as z from "zod/mini";
import { verdictPath } from "../run/names.ts";

const fingerprints = z.array(z.pipe(z.union([z.string(), z.number()]), z.transform(String)));

const verdict = z.object({
  verdict: z.enum(["accepted", "rejected", "reverted"]),
  run: z.string(),
  /** Set when the verdict is on one dispatch only. */
  dispatch: z.optional(z.string()),
  at: z.string(),
  /** The commit that was judged. */
  reviewed: z.string(),
  accepted: fingerprints,
  rejected: fingerprints,
});

export type Verdict = z.infer<typeof verdict>;

/** Every verdict in the ledger, oldest first. */
export async function readVerdicts(repository: Repository): Promise<Verdict[]> {
  const verdicts = [...(await readLedger(repository, "fields/verdicts"))].map(([file, content]) => {
    const { data } = z.safeParse(verdict, readFrontMatter(content.toString())?.data);
    if (data) return data;
    throw new FieldworkError("VALIDATION_ERROR", `A record on the branch ${LEDGER} is no verdict.`, {
      file,
      hint: "Revert the commit that changed it.",
    });
  });
  return verdicts.sort((a, b) => compareText(a.at, b.at));
}

/** The fingerprints of the proposals whose latest verdict is a rejection. */
export function rejectedIn(verdicts: readonly Verdict[]): Set<string> {
  const rejected = new Set<string>();
  for (const each of verdicts) {
    for (const id of each.accepted) rejected.delete(id);
    for (const id of each.rejected) rejected.add(id);
  }
  return rejected;
}

/** A record holds this many fingerprints at most, to stay under the limit on front matter. */
const PER_RECORD = 4000;

export async function recordVerdict(repository: Repository, given: Omit<Verdict, "at">, why?: string): Promise<void> {
  const author = (await findIdentity(repository)) ?? FIELDWORK;
  const message = `Record that ${given.dispatch ?? given.run} was ${given.verdict}\n\nRun: ${given.run}\n`;
  const at = new Date().toISOString();
  const files: [string, string][] = [];
  for (let from = 0; from === 0 || from < Math.max(given.accepted.length, given.rejected.length); from += PER_RECORD) {
    const part = (ids: string[]): string[] => ids.slice(from, from + PER_RECORD);
    files.push([
      verdictPath(given.run),
      writeChunk(
        { ...given, at, by: author.name, accepted: part(given.accepted), rejected: part(given.rejected) },
        why,
      ),
    ]);
  }
  await appendToLedger(repository, author, message, files);
}
