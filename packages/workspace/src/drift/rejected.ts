import type { Repository } from "@fieldwork/git";
import { ledgerTips } from "@fieldwork/git/ledger/ledger";

/** The ids of the findings that a reviewer has said no to. Most repositories have no ledger, and load nothing. */
export async function rejectedFindings(repository: Repository): Promise<Set<string>> {
  if (!(await ledgerTips(repository)).tip) return new Set();
  const { readVerdicts, rejectedIn } = await import("@fieldwork/ledger/verdicts");
  return rejectedIn(await readVerdicts(repository));
}
