import { type DriftEvidence, type DriftFinding, groupBy, isDocument } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { causesOf } from "@fieldwork/review/fixes";
import type { OpenFinding, Side } from "../finding.ts";
import type { Documents } from "./documents.ts";

function rewriteOf({ file, line, text, fix }: DriftFinding): Side["rewrite"] {
  return fix && { file, line, from: text, to: fix.text, subject: fix.subject };
}

/** Evidence may quote a line that a commit removed, and its number then belongs to another. */
function asOfNow(evidence: DriftEvidence, documents: Documents): DriftEvidence {
  const { file, line, quote } = evidence;
  return line && quote ? { file, quote, line: documents.passage(file, quote.replace(/…$/, ""), line)?.line } : evidence;
}

/** What is stale in one line shares a fix, and so is one decision. */
function staleLine([first, ...others]: [DriftFinding, ...DriftFinding[]]): OpenFinding {
  const { id, file, line, column, text, quote } = first;
  const all = [first, ...others];
  const isLink = first.kind === "link" || undefined;
  const page = isLink && first.why.includes(" heading #") ? first.evidence[0]?.file : undefined;
  const rewrite = rewriteOf(all.find(({ fix }) => fix) ?? first);
  return {
    ...{ id, kind: "stale", file, line },
    why: [...new Set(all.map(({ why }) => why))].join(" "),
    sides: [{ file, line, column, text, quote, rewrite, isLink, page }],
    evidence: all.flatMap(({ evidence }) => evidence).filter((each) => each.file !== file || each.line !== undefined),
    ids: all.map((each) => each.id),
    markers: [],
  };
}

function conflict(finding: DriftFinding, documents: Documents): OpenFinding | undefined {
  const { id, file, why, evidence } = finding;
  const [other, own] = evidence.slice(0, 2).map((each) => documents.passage(each.file, each.quote ?? "", each.line));
  if (!own || !other) return undefined;
  return {
    ...{ id, kind: "conflict", file, line: own.line, why },
    sides: [
      { ...own, rewrite: rewriteOf(finding) },
      { ...other, isCode: !isDocument(other.file) || undefined },
    ],
    isFirstStale: true,
    evidence: evidence.slice(2),
    ids: [id],
    markers: [],
  };
}

export async function fromDrift(
  repository: Repository,
  found: readonly DriftFinding[],
  documents: Documents,
): Promise<OpenFinding[]> {
  const causes = await causesOf(repository, found);
  const groups = groupBy(found, ({ id, kind, file, line }) => `${kind === "conflict" && id}:${line}:${file}`);
  return [...groups.values()].flatMap(([first, ...others]) => {
    const finding = first && (first.kind === "conflict" ? conflict(first, documents) : staleLine([first, ...others]));
    const commit = first?.since;
    if (!finding) return [];
    const evidence = finding.evidence.map((each) => asOfNow(each, documents));
    return { ...finding, evidence, since: commit ? { commit, ...causes.get(commit) } : undefined };
  });
}
