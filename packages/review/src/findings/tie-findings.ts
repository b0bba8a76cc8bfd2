import { isEngineRecord } from "@fieldwork/core";
import { type Repository, readLog, type TreeChange } from "@fieldwork/git";
import type { RunRecord } from "@fieldwork/ledger/run-record";
import type { Layout } from "@fieldwork/store/layout";
import { tiesAmong } from "../changes/ties.ts";
import type { Finding } from "./finding.ts";

/**
 * Sets `ties`, `cuts` and `adds` on findings between which text moved, and `lacks` where the other half never reached
 * the branch.
 */
export async function tieFindings(
  repository: Repository,
  layout: Layout,
  { dispatches }: RunRecord,
  findings: readonly Finding[],
): Promise<void> {
  const holdsText = ({ path }: TreeChange): boolean =>
    !isEngineRecord(path) && layout.slotOf(path)?.holds !== "placement";
  const owners = new Map(
    findings.flatMap((finding) =>
      finding.kind === "change" ? finding.commit.changes.filter(holdsText).map((change) => [change, finding]) : [],
    ),
  );
  if (![...owners.keys()].some(({ before }) => before)) return;
  const kept = dispatches.flatMap(({ kept }) => kept ?? []);
  const aside = kept.length > 0 ? await readLog(repository, ["--no-walk", "--"], kept) : [];
  const refused = aside.flatMap(({ changes }) => changes);
  const ties = await tiesAmong(repository, [...owners.keys(), ...refused]);

  for (const [change, finding] of owners) {
    const { needs = [], heirs = [], cuts = false, adds = false } = ties.get(change) ?? {};
    finding.ties = [...new Set([...finding.ties, ...[...needs].flatMap((needed) => owners.get(needed) ?? [])])];
    // Whoever removed a file and wrote others in one step meant them as one change.
    if (!change.after && finding.commit.changes.length > 1 && !finding.ties.includes(finding))
      finding.ties.push(finding);
    finding.cuts ||= cuts;
    finding.adds ||= adds;
    const dispatch = dispatches.find(({ id }) => id === finding.dispatch);
    const unseen = dispatch?.refused?.find(({ file }) => !refused.some(({ path }) => path === file));
    const heir = [...heirs].find((each) => !owners.has(each))?.path ?? (cuts ? unseen?.file : undefined);
    if (heir) finding.lacks = `its text may have gone into ${heir}, which was refused`;
    else if (cuts && dispatch?.rejected_before)
      finding.lacks = "its text may have gone into a change that was rejected earlier";
  }
}
