import type { AgentName } from "@fieldwork/agents/setup/agent-files";
import { isConnected } from "@fieldwork/agents/setup/settings";
import type { OpenFinding } from "@fieldwork/findings/finding";
import { openFindings } from "@fieldwork/findings/open";
import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { runs } from "@fieldwork/review/runs";
import { readTripLedger } from "@fieldwork/safety/trips/ledger";
import { type HookStatus, hookStatus } from "@fieldwork/workspace/hooks/status";
import type { Workspace } from "@fieldwork/workspace/workspace";

/** How a repository stands. */
export interface Standing {
  documents: number;
  /** How many wait for a decision, of each kind. */
  findings: Record<OpenFinding["kind"], number>;
  /** How many of the stale lines have a fix. */
  fixes: number;
  /** What could not be read, a sentence each. */
  unread: string[];
  /** The runs that wait for review, newest first. */
  runs: string[];
  /** How many are in force. */
  trips: number;
  /** `stale` if any hook is, and otherwise the state of `pre-commit`. */
  hooks: HookStatus["state"];
  agents: AgentName[];
}

export async function standingOf(
  workspace: Workspace,
  onProgress: (done: number, total: number) => void,
): Promise<Standing> {
  const { repository } = workspace;
  const [{ findings, read, unread }, all, { registry }, hooks] = await Promise.all([
    openFindings(workspace, { onProgress }),
    runs(workspace),
    readTripLedger(repository),
    hookStatus(repository),
  ]);
  const of = (kind: OpenFinding["kind"]): OpenFinding[] => findings.filter((finding) => finding.kind === kind);
  return {
    documents: read.documents,
    findings: { stale: of("stale").length, conflict: of("conflict").length, question: of("question").length },
    fixes: of("stale").filter(({ sides }) => sides[0].rewrite).length,
    unread,
    runs: all.runs.filter(({ status }) => status === "open" || status === "partial").map(({ id }) => id),
    trips: registry.inForce.length,
    // A team that has a hook manager may well run only the check before a commit.
    hooks:
      (hooks.find(({ state }) => state === "stale") ?? hooks.find(({ hook }) => hook === "pre-commit"))?.state ??
      "missing",
    agents: AGENT_NAMES.filter((agent) => isConnected(repository, agent)),
  };
}
