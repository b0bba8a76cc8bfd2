import { FieldworkError, type Message, oneLine, type Request, type Results, redact } from "@fieldwork/core";
import { againstChannel, requireLength } from "@fieldwork/governance/messages/channels";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { termsFor } from "../enforcement/member-terms.ts";
import type { BlindSide } from "./blindness.ts";
import { messagesIn } from "./run-messages.ts";
import { selected } from "./transcripts.ts";

const DEFAULT_RECALLED = 100;
const REPLY_CHARS = 600;

export async function receive(dispatch: Dispatch, { wait }: Request<"receive">): Promise<Results["receive"]> {
  const { run } = dispatch;
  for (let isQuiet = false; ; ) {
    const messages = messagesIn(run).bus.take(dispatch);
    if (messages.length > 0 || !wait || isQuiet) return { messages, quiet: isQuiet && messages.length === 0 };
    isQuiet = await dispatch.idle(run.barrier.wait(dispatch.member.id, dispatch.isService));
  }
}

export async function recall(
  dispatch: Dispatch,
  { query, limit = DEFAULT_RECALLED }: Request<"recall">,
): Promise<Results["recall"]> {
  return selected(await messagesIn(dispatch.run).bus.memoryOf(dispatch), { search: query, limit });
}

/** Answers a request without carrying it out. No cap applies, since an agent must always be able to say no. */
export async function reply(
  dispatch: Dispatch,
  kind: "refusal" | "question" | "escalation",
  text: string,
): Promise<Record<string, never>> {
  const { record, run, member } = dispatch;
  if (record.reply)
    throw new FieldworkError(
      "INVALID_REQUEST",
      `This dispatch has answered its request already, with a ${record.reply.kind}.`,
    );
  messagesIn(run).bus.requireDiscreet(member, () => text);
  // The run's record must stay readable however many dispatches answer. The transcript has the whole text.
  record.reply = { kind, text: oneLine(redact(text, run.secrets), REPLY_CHARS) };
  await messagesIn(run).bus.onRequest(dispatch, kind, text);
  return {};
}

/** Waits until the peers have committed, and until every agent that the rule names has joined or the run is idle. */
async function peersCommitted(dispatch: Dispatch, side: BlindSide): Promise<void> {
  const { barrier, dispatches } = dispatch.run;
  const { blindness } = messagesIn(dispatch.run);
  const { id } = dispatch.member;
  for (let isQuiet = false; ; ) {
    // A queued peer is not waited for, since it may need this dispatch's slot.
    const hasTurn = (peer: BlindSide): boolean =>
      dispatches.some(({ member, record }) => member === peer.member && record.status !== "pending");
    const open = blindness.peersOf(side).filter((peer) => !peer.committed.done && hasTurn(peer));
    if (open.length > 0) await barrier.blockedOn(id, Promise.all(open.map(({ committed }) => committed.promise)));
    else if (isQuiet || blindness.isComplete(side)) return;
    else isQuiet = await barrier.wait(id, dispatch.isService);
  }
}

/** Commits a blind dispatch's view, and waits until it may see the others'. */
export async function conclude(dispatch: Dispatch, { view }: Request<"conclude">): Promise<Results["conclude"]> {
  const { run, member } = dispatch;
  const { blindness } = messagesIn(run);
  const side = blindness.sideOf(member);
  if (view !== undefined) {
    if (side?.committed.done || side?.view)
      throw new FieldworkError("POLICY_VIOLATION", "Its view is committed, and cannot be changed.");
    requireLength(termsFor(member), view);
    messagesIn(run).bus.requireDiscreet(member, () => view);
    const recorded = messagesIn(run).bus.view(dispatch, view);
    if (side) side.view = recorded;
    await recorded;
  }
  if (!side) return { views: [], head: await run.head() };
  messagesIn(run).commitView(member);
  await dispatch.idle(peersCommitted(dispatch, side));
  const views: Message[] = [];
  for (const peer of blindness.peersOf(side))
    if (peer.view && !againstChannel(termsFor(member), termsFor(peer.member))) views.push(await peer.view);
  side.released = blindness.peersOf(side).every(({ committed }) => committed.done);
  run.shared.refresh();
  if (views.length > 0) await messagesIn(run).bus.show(dispatch, views);
  return { views, head: await run.head() };
}
