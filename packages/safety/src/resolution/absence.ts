import { findTarget } from "@fieldwork/ledger/find-runs";
import { CONNECTED } from "@fieldwork/ledger/names";
import type { TripReport } from "@fieldwork/tripwires/records";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { AgentSession } from "../inspection/agent-session.ts";
import { recall } from "../trips/local-notes.ts";
import { isAlive } from "../trips/processes.ts";
import type { Proof } from "./proof.ts";

/** Whether what tripped is gone, where the workspace has no code of it that could have changed. */
export async function isAbsent({ repository, store }: Workspace, report: TripReport): Promise<Proof> {
  const names = report.invocables.join(" and ");
  if (report.inline)
    return { holds: false, text: `Nothing here shows that the command ${names} has changed. Only a clean run can.` };
  if (report.wire === "policy-breach") return { holds: true, text: "The command has ended, and a person has looked." };
  if (!report.run && report.wire === "livelock")
    return AgentSession.isLatestStoppedBy(repository, report.trip)
      ? {
          holds: false,
          text: "The agent is still in the turn that looped. Send it a message, or work in a new session.",
        }
      : { holds: true, text: "The turn that looped is over." };
  const record = report.run ? (await findTarget(repository, report.run))?.record : undefined;
  if (report.invocables.some((name) => name.startsWith(CONNECTED))) {
    const server = recall(repository, "server", report.trip);
    // A parked connection's run has ended while its agent goes on. Only this clone can tell the two apart.
    return (server ? isAlive(server) : !record || record.status === "running")
      ? { holds: false, text: "The connection that tripped has not been seen to end. End that agent's session first." }
      : { holds: true, text: "The connection that tripped has ended." };
  }
  return record?.base && !(await repository.isAncestor(record.base, store.status.head ?? ""))
    ? {
        holds: false,
        text: `This branch is not the one that it tripped on, so it does not show what has become of ${names}.`,
      }
    : { holds: true, text: `The workspace defines no ${names} now.` };
}
