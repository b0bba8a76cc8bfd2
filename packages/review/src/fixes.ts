import { type DriftFinding, memo } from "@fieldwork/core";
import { type LoggedCommit, type Repository, readLog, readVersions } from "@fieldwork/git";
import { replacedLines } from "@fieldwork/store/format/lines";

const unmarked = (line: string): string => line.replace(/^\uFEFF/, "");

/**
 * The findings that each commit mends. A commit counts only if git shows that their fixes are all it changes, so the
 * record can explain an edit but cannot hide one.
 */
export async function fixesIn(
  repository: Repository,
  commits: readonly LoggedCommit[],
  findings: readonly DriftFinding[] = [],
): Promise<Map<LoggedCommit, DriftFinding[]>> {
  const byFile = new Map<string, DriftFinding[]>();
  for (const finding of findings)
    if (finding.fix) memo(byFile, repository.fromGit(finding.file), () => []).push(finding);
  const isOneEdit = ({ changes: [change, ...others] }: LoggedCommit): boolean =>
    others.length === 0 && !!change?.before && change.before.mode === change.after?.mode && byFile.has(change.path);
  const edits = new Map(commits.filter(isOneEdit).flatMap((commit) => commit.changes.map((each) => [each, commit])));
  const fixes = new Map<LoggedCommit, DriftFinding[]>();
  for await (const [change, before, after] of readVersions(repository, [...edits.keys()], (bytes) => bytes)) {
    const commit = edits.get(change);
    const mended = ((before && after && replacedLines(before, after)) ?? []).map(({ line, from, to }) => {
      const alike = (byFile.get(change.path) ?? []).filter(
        ({ text, fix }) => unmarked(text) === from && unmarked(fix?.text ?? "") === to,
      );
      return alike.some((each) => each.line === line) ? alike.filter((each) => each.line === line) : alike;
    });
    if (commit && mended.length > 0 && mended.every((each) => each.length > 0)) fixes.set(commit, mended.flat());
  }
  return fixes;
}

/** A finding with what git says of the commit that made it untrue, where this clone has that. */
export interface ShownDrift extends DriftFinding {
  cause?: { subject: string; date: string };
}

export async function causesOf(
  repository: Repository,
  findings: readonly DriftFinding[],
): Promise<Map<string | undefined, ShownDrift["cause"]>> {
  const ids = [...new Set(findings.flatMap(({ since }) => since ?? []))];
  const commits = ids.length > 0 ? await readLog(repository, ["--no-walk", "--no-patch", "--"], ids) : [];
  return new Map(
    commits.map(({ id, message, author }) => [
      id,
      { subject: message.split("\n")[0] ?? "", date: new Date(author.time * 1000).toISOString().slice(0, 10) },
    ]),
  );
}
