import { existsSync } from "node:fs";
import { FieldworkError } from "@fieldwork/core";
import { readObjects, treeChanges } from "@fieldwork/git";
import { treeWith } from "@fieldwork/git/checkout/commit";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { findRuns, findTarget, requireTarget } from "@fieldwork/ledger/find-runs";
import { CONNECTED } from "@fieldwork/ledger/names";
import { fieldsOf, startOf } from "@fieldwork/ledger/run-record";
import { readProposal } from "@fieldwork/review/findings";
import { causeOf, codeOf, driftOf, identityOf } from "@fieldwork/runtime/invocables/code";
import { type BuiltIns, findBuiltIn, findInvocables, type Invocable } from "@fieldwork/runtime/invocables/invocable";
import { evaluateWires, type Firing } from "@fieldwork/tripwires/calibration";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { TripReport } from "@fieldwork/tripwires/records";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { AgentSession } from "../inspection/agent-session.ts";
import { auditRun } from "../inspection/audit-run.ts";
import { evidenceToAccept } from "../inspection/before-accept.ts";
import { newCredentials } from "../inspection/credentials.ts";
import { changeEvidence, recordsEvidence } from "../inspection/evidence.ts";
import { readChange } from "../inspection/read-change.ts";
import { filesBetween, filesOf, readUserWires } from "../inspection/user-wires.ts";
import { cloneId, readTripLedger } from "../trips/ledger.ts";
import { recall } from "../trips/local-notes.ts";
import { isAlive } from "../trips/processes.ts";

/** What a look at the present showed. */
export interface Proof {
  holds: boolean;
  text: string;
}

const fails = (text: string): Proof => ({ holds: false, text });

/** The invocables that tripped as they are defined now. Those that are gone are left out. */
async function definedNow(
  { repository, store }: Workspace,
  report: TripReport,
  builtIns: BuiltIns,
): Promise<Invocable[]> {
  const given = recall(repository, "launch", report.trip)?.invocables;
  if (given && !Array.isArray(given)) return Object.keys(codeOf(repository, given)).length > 0 ? [given] : [];
  const { field } = await store.working();
  return report.invocables.flatMap((name) => {
    try {
      return report.pinned?.includes(name) ? findBuiltIn(name, builtIns) : findInvocables(field, [name], builtIns);
    } catch (error) {
      if (error instanceof FieldworkError && error.code === "NOT_FOUND") return [];
      throw error;
    }
  });
}

export async function causeIsGone(workspace: Workspace, report: TripReport, builtIns: BuiltIns): Promise<Proof> {
  const invocables = await definedNow(workspace, report, builtIns);
  const names = report.invocables.join(" and ");
  if (invocables.length === 0) return isAbsent(workspace, report);
  return causeOf(workspace.repository, invocables) === report.cause
    ? fails(`The code of ${names} is still the code that tripped.`)
    : { holds: true, text: `The code of ${names} has changed.` };
}

/** Whether what tripped is gone, where the workspace has no code of it that could have changed. */
async function isAbsent({ repository, store }: Workspace, report: TripReport): Promise<Proof> {
  const names = report.invocables.join(" and ");
  if (report.inline) return fails(`Nothing here shows that the command ${names} has changed. Only a clean run can.`);
  if (report.wire === "policy-breach") return { holds: true, text: "The command has ended, and a person has looked." };
  if (!report.run && report.wire === "livelock")
    return AgentSession.isLatestStoppedBy(repository, report.trip)
      ? fails("The agent is still in the turn that looped. Send it a message, or work in a new session.")
      : { holds: true, text: "The turn that looped is over." };
  const record = report.run ? (await findTarget(repository, report.run))?.record : undefined;
  if (report.invocables.some((name) => name.startsWith(CONNECTED))) {
    const server = recall(repository, "server", report.trip);
    // A parked connection's run has ended while its agent goes on. Only this clone can tell the two apart.
    return (server ? isAlive(server) : !record || record.status === "running")
      ? fails("The connection that tripped has not been seen to end. End that agent's session first.")
      : { holds: true, text: "The connection that tripped has ended." };
  }
  return record?.base && !(await repository.isAncestor(record.base, store.status.head ?? ""))
    ? fails(`This branch is not the one that it tripped on, so it does not show what has become of ${names}.`)
    : { holds: true, text: `The workspace defines no ${names} now.` };
}

/** A run is evidence only of the state that it ran on, and only if nothing has happened since. */
export async function ranClean(
  workspace: Workspace,
  report: TripReport,
  typed: string,
  builtIns: BuiltIns,
): Promise<Proof> {
  const { repository, store } = workspace;
  const { record } = await requireTarget(repository, typed);
  const stale = (why: string): Proof => fails(`Run ${record.run} is stale evidence: ${why}.`);
  if (record.run === report.run || record.trips?.length)
    return fails(`Run ${record.run} tripped ${record.run === report.run ? "itself" : "too"}.`);
  if (record.started <= report.cutoff) return stale("it began before the trip");
  if (record.status !== "completed") return fails(`Run ${record.run} did not complete.`);
  const done = record.dispatches.filter(({ status }) => status === "completed");
  const missing = report.invocables.find((name) => !done.some(({ invocable }) => invocable === name));
  if (
    missing !== undefined ||
    report.invocables.length === 0 ||
    !report.fields.some((field) => fieldsOf(record).includes(field))
  )
    return fails(`Run ${record.run} is no rerun of ${report.subject}.`);
  const again = (await findRuns(repository)).find(
    (other) => other.record.started > record.started && other.record.trips?.includes(report.trip),
  );
  if (again) return stale(`it tripped again in run ${again.record.run}`);
  const edited = (await definedNow(workspace, report, builtIns)).find(
    (each) => !done.some(({ code }) => code === identityOf(codeOf(repository, each))),
  );
  if (edited) return stale(`the code of ${edited.name} has changed since`);
  const own = WIRES.some(({ name }) => name === report.wire)
    ? undefined
    : await isSilentNow(workspace, { ...report, run: record.run }, {});
  if (own && !own.holds) return own;
  const { head, dirty } = store.status;
  const [change] = (
    await treeChanges(repository, startOf(record), await treeWith(repository, head, dirty), store.layout.roots)
  ).filter(({ path }) => store.layout.slotOf(path));
  return change
    ? stale(`${change.path} has changed since`)
    : { holds: true, text: `Run ${record.run} ran ${report.subject} again, and nothing tripped.` };
}

/** Evaluates the wire again, on evidence that is gathered now. `frozen` only says where to look. */
export async function isSilentNow(workspace: Workspace, report: TripReport, frozen: Evidence): Promise<Proof> {
  const checkout = recall(workspace.repository, "checkout", report.trip);
  if (
    !report.run &&
    report.wire !== "code-drift" &&
    checkout &&
    checkout !== workspace.repository.root &&
    existsSync(checkout)
  )
    throw new FieldworkError("USAGE", "It tripped in another checkout, whose files only that one can see.", {
      hint: `Repeat this in ${checkout}.`,
    });
  const builtIn = WIRES.filter(({ name }) => name === report.wire);
  const firings =
    builtIn.length > 0
      ? (
          await Promise.all(
            (await presentEvidence(workspace, report)).map((evidence) => evaluateWires(builtIn, evidence)),
          )
        ).flat()
      : await askAgain(workspace, report, frozen);
  if (!firings)
    return fails(
      `The wire ${report.wire} is gone or not armed, so it cannot be evaluated. \`fieldwork wires calibrate\` arms it.`,
    );
  // A user's wire may word the same fault anew, so any finding of it counts.
  const isSame = ({ violation, broke }: Firing): boolean =>
    broke ||
    (!report.broke &&
      (builtIn.length === 0 || violation.condition === report.condition || violation.file === report.file));
  const still = firings.find(isSame);
  return still
    ? fails(`It still trips: ${still.violation.message}`)
    : { holds: true, text: `The wire ${report.wire} checked again, and found nothing wrong.` };
}

async function presentEvidence(workspace: Workspace, report: TripReport): Promise<Evidence[]> {
  const { repository } = workspace;
  if (report.wire === "code-drift") {
    const drift = recall(repository, "drift", report.trip);
    if (report.clone !== cloneId(repository))
      throw new FieldworkError(
        "USAGE",
        `The process of ${report.trip} ran in another clone, and only that one can see it. It holds nothing here.`,
      );
    return drift && isAlive(drift.process)
      ? [{ code: [{ name: `Process ${drift.process.pid}`, ...(await driftOf(repository, drift.loaded)) }] }]
      : [];
  }
  const reads = await Promise.all([readChange(workspace, "working"), readChange(workspace, "staged")]);
  const file = report.file ?? "";
  const [committed] = await readObjects(repository, [`HEAD:${repository.toGit(file)}`]);
  const evidence: Evidence[] = [
    ...(await Promise.all(reads.map((read) => changeEvidence(repository, read)))),
    {
      credentials: file
        ? newCredentials(repository, undefined, [
            [file, committed],
            [file, readWorkingFile(repository, file)],
          ])
        : [],
    },
    (await readTripLedger(repository)).evidence,
    await recordsEvidence(repository),
  ];
  // Commits that were checked as a range still count while a branch holds them.
  const to = /^[0-9a-f]{40,}$/.test(report.occurrence ?? "") && (await repository.commitOf(report.occurrence ?? ""));
  if (to && report.wire === "credential" && (await repository.refs(`--contains=${to}`, "refs/heads")).size > 0)
    evidence.push({ credentials: (await readChange(workspace, { from: report.revision, to })).credentials });
  const target =
    report.phase === "check" || !report.run
      ? undefined
      : await findTarget(repository, report.phase === "accept" ? report.subject : report.run);
  if (!target?.hasBranch) return evidence;
  if (report.phase !== "accept") return [...evidence, await auditRun(repository, target.record.run, true)];
  const read = await readChange(workspace, { from: target.record.base ?? undefined, to: target.tip }, true);
  return [
    ...evidence,
    await changeEvidence(repository, read),
    await evidenceToAccept(repository, target, await readProposal(workspace, target)),
  ];
}

/** A user's wire sees the files that it tripped on as they are now: on the run's branch, or staged and on disk. */
async function askAgain(
  workspace: Workspace,
  report: TripReport,
  { files = [] }: Evidence,
): Promise<Firing[] | undefined> {
  const { repository, store } = workspace;
  const wires = (await readUserWires(repository)).wires.filter(
    ({ name, approved }) => name === report.wire && approved,
  );
  if (wires.length === 0) return undefined;
  const target = report.run ? await findTarget(repository, report.run) : undefined;
  if (target?.hasBranch)
    return evaluateWires(wires, await filesBetween(repository, startOf(target.record), target.runTip));
  const paths = new Set(files.map(({ path }) => path));
  const base = report.revision ?? store.status.head;
  const onDisk = await filesOf(
    repository,
    [...paths].map((path) => ({ path, before: { mode: "100644", id: `${base}:${repository.toGit(path)}` } })),
    new Map([...paths].map((path) => [path, readWorkingFile(repository, path)])),
  );
  const staged = await filesOf(
    repository,
    (await readChange(workspace, "staged")).changes.filter(({ path }) => paths.has(path)),
  );
  return [...(await evaluateWires(wires, onDisk)), ...(staged.files?.length ? await evaluateWires(wires, staged) : [])];
}
