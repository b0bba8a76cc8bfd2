import { type Field, LIMITS, redact } from "@fieldwork/core";
import { newDispatchId } from "@fieldwork/ledger/names";
import { writeChunk } from "@fieldwork/store/format/write";
import { Dispatch } from "./dispatch.ts";
import { runProcess } from "./execute.ts";
import type { Admission, Extended } from "./extension.ts";
import { agentOf, type Grant, type Member, newMember } from "./field/member.ts";
import { type BuiltIns, findBuiltIn, findInvocables, type Invocable } from "./invocables/invocable.ts";
import type { LiveRun } from "./live-run.ts";
import { Semaphore } from "./semaphore.ts";

/** The invocables that a name stands for: the built-in triad, what an extension knows by it, or an invocable's file. */
export function findWorkers({ extensions }: Extended, field: Field, name: string, builtIns: BuiltIns): Invocable[] {
  if (name === "triad") return findBuiltIn(name, builtIns);
  const known = extensions.map((each) => each.findInvocables?.(name, field, builtIns)).find(Boolean);
  return known ?? findInvocables(field, [name], builtIns);
}

/** The member that this request would make. It throws if an extension refuses. Without `ids` it only asks. */
export function admit(
  { extensions }: Extended,
  request: Omit<Admission, "member">,
  ids = { id: "", run: "" },
  parent?: Member,
): Member {
  const member = newMember(request.field, ids, request.invocable, request.grant, parent);
  for (const each of extensions) each.admit?.({ ...request, member });
  return member;
}

/** A dispatch with its rights and its own scope, not yet started. */
export function prepare(live: LiveRun, invocable: Invocable, grant: Grant, parent?: Dispatch): Dispatch {
  const { run, part } = live.record;
  const taken = live.dispatches.map(({ member }) => member.id);
  const id = newDispatchId(part ? `${run}-p${part.number}` : run, agentOf(invocable, grant), taken);
  const request = { invocable, grant, field: live.start.field, isSupervised: live.settings.supervised };
  const member = admit(live, request, { id, run }, parent?.member);
  const { field, read, write, instruction, pattern, beside } = grant;
  const scope = {
    id,
    invocable: invocable.name,
    agent: member.agent,
    run,
    field,
    read,
    write,
    instruction: instruction && redact(instruction, live.secrets),
    pattern,
    beside: beside?.length ? beside : undefined,
    parent: parent?.member.id,
    part: parent ? undefined : part,
    completes: live.completes,
  };
  live.shared.setScope(id, writeChunk(scope, undefined));
  return new Dispatch(live, invocable, member, grant, parent);
}

/** Adds a prepared dispatch to its run, and starts it when its turn comes. */
export function launch(dispatch: Dispatch, life = runProcess): void {
  const { run } = dispatch;
  run.dispatches.push(dispatch);
  dispatch.parent?.children.push(dispatch);
  run.record.dispatches.push(dispatch.record);
  run.writer.start(dispatch.member.branch, run.start.head ?? "");
  run.writer.note(run.record);
  if (run.stopReason) dispatch.stop(run.stopReason);
  const pending = run.extensions.flatMap((each) => each.launched?.(dispatch) ?? []);
  const ready = Promise.all(pending);
  // A dispatch that waits for its turn hears of a failure only then.
  ready.catch(() => undefined);
  const whenReady: typeof life = (own) => run.barrier.during(ready).then(() => life(own));
  dispatch.start(pending.length > 0 ? whenReady : life, slotsOf(dispatch));
}

/** Undefined for a dispatch that need not take turns, as a person's write, which starts no process. */
function slotsOf({ run, parent, invocable }: Dispatch): Semaphore | undefined {
  const [owner, wanted] = parent ? [parent, LIMITS.fanOut] : [run, run.settings.parallel];
  if (invocable.executable.length === 0 || wanted === undefined) return undefined;
  owner.slots ??= new Semaphore(
    run.extensions.reduce((most, each) => each.parallelism?.(most, parent?.member) ?? most, wanted),
  );
  return owner.slots;
}
