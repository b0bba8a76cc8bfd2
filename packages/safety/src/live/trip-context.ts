import { CONNECTED, runBranch } from "@fieldwork/ledger/names";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { causeOf, codeOf, identityOf } from "@fieldwork/runtime/invocables/code";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import type { Firing } from "@fieldwork/tripwires/calibration";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { Phase } from "@fieldwork/tripwires/wire";
import { remember } from "../trips/local-notes.ts";
import { nameOf } from "../trips/processes.ts";
import type { TripContext } from "../trips/respond.ts";
import type { Monitor } from "./monitor.ts";

const COMMITS_SHOWN = 8;

const unique = (names: string[]): string[] => [...new Set(names)].sort();
const isGiven = ({ file, builtIn }: Invocable): boolean => !file && !builtIn;
const rootOf = (dispatch: Dispatch): Dispatch => (dispatch.parent ? rootOf(dispatch.parent) : dispatch);

/** Whom a firing in a live run is about. */
export interface Parties {
  /** The dispatches that the wire named. */
  named: Dispatch[];
  concerned: Dispatch[];
  isEngines: boolean;
}

export function partiesTo({ dispatches }: LiveRun, { wire, violation }: Firing): Parties {
  const named = dispatches.filter(({ member }) => violation.dispatches?.includes(member.id));
  // The engine's own drift is nobody's fault, and a fault of the whole run is everybody's.
  const isEngines = wire.name === "code-drift" && named.length === 0;
  const concerned = named.length > 0 || isEngines ? named : dispatches.filter(({ parent }) => !parent);
  return { named, concerned, isEngines };
}

/** The run as it stands at this call. Parking ends a process and its history with it, so this comes first. */
export function contextOf(
  run: LiveRun,
  monitor: Monitor,
  { named, concerned, isEngines }: Parties,
  phase: Phase,
  evidence: Evidence,
): TripContext {
  const { record, writer, secrets } = run;
  const history = concerned.flatMap((dispatch) => monitor.historyOf(dispatch));
  const commits = concerned
    .flatMap(({ member }) => writer.history.commitsOf(member.branch).slice(-COMMITS_SHOWN))
    .sort((a, b) => a.mark - b.mark);
  // The branch of a run with one dispatch has no commits of its own.
  const frozen = [...commits, ...(phase === "run" ? writer.history.commitsOf(runBranch(record.run)) : [])].at(-1);
  const pinned = [...concerned, ...concerned.map(rootOf)].filter(({ invocable }) => invocable.isPinned);
  return {
    phase,
    evidence,
    run: record.run,
    fields: unique(concerned.map(({ member }) => member.field)),
    invocables: unique(concerned.map(({ invocable }) => invocable.name)),
    inline: concerned.some(({ invocable }) => isGiven(invocable) && invocable.executable.length > 0) || undefined,
    pinned: pinned.length > 0 ? unique(pinned.map(({ invocable }) => invocable.name)) : undefined,
    subject: isEngines
      ? "the engine"
      : unique(concerned.map(({ invocable, member }) => `${invocable.name} on ${member.field}`)).join(", "),
    revision: run.start.head,
    occurrence: named.map(({ member }) => member.id).join(", ") || record.run,
    secrets,
    freeze: async () => {
      const lines = commits
        .slice(-COMMITS_SHOWN)
        .map(async (commit) => `commit ${(await writer.durable(commit)).slice(0, 12)}  ${commit.author.name}`);
      const [snapshot, ...made] = await Promise.all([run.idOf(frozen), ...lines]);
      await writer.publish();
      return { snapshot, history: [...made, ...history] };
    },
  };
}

/** The code that tripped, as loaded and as it is now. Call it after parking, since reading the disk may be slow or fail. */
export function codeIn({ repository }: LiveRun, { concerned }: Parties): Pick<TripContext, "cause" | "identities"> {
  const invocables = concerned.map(({ invocable }) => invocable);
  const listed = (codes: string[]): string => [...new Set(codes)].join(", ");
  const cause = causeOf(repository, invocables);
  if (concerned.length === 0) return { cause };
  const loaded = listed(concerned.map(({ record }) => record.code ?? "none"));
  const source = listed(invocables.map((invocable) => identityOf(codeOf(repository, invocable))));
  return { cause, identities: { loaded, source } };
}

/** Notes how the dispatches were started, so that `discharge --rerun` and `resume` can start them again. */
export function rememberLaunch({ repository, settings }: LiveRun, { concerned }: Parties, trip: string): void {
  const roots = [...new Set(concerned.map(rootOf))];
  const [first] = roots;
  if (!first) return;
  const { confine, env, paths, folder, talk } = settings;
  if (first.invocable.name.startsWith(CONNECTED)) remember(repository, "server", trip, nameOf(process.pid));
  const invocables = isGiven(first.invocable)
    ? first.invocable
    : roots.map(({ invocable }) => invocable.agent ?? invocable.name);
  remember(repository, "launch", trip, { invocables, grant: first.grant, confine, env, paths, folder, talk });
}
