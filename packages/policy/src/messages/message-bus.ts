import { FieldworkError, LIMITS, type Message, memo, type Request, type Results, redact } from "@fieldwork/core";
import {
  requireAllowance,
  requireChannel,
  requireLength,
  requireOffRecord,
  requireUnasked,
} from "@fieldwork/governance/messages/channels";
import { Confidences } from "@fieldwork/governance/messages/confidences";
import { isUnended } from "@fieldwork/ledger/run-record";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Member } from "@fieldwork/runtime/field/member";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { termsFor } from "../enforcement/member-terms.ts";
import { areRelated, type Blindness, withRequesters } from "./blindness.ts";
import {
  agentsOf,
  asParticipant,
  isSame,
  type Participant,
  participantsNamed,
  requireSighted,
} from "./participants.ts";
import { readMemory, TranscriptWriter } from "./transcripts.ts";

interface Conversation {
  id: string;
  onRecord: boolean;
  participants: Participant[];
  messages: Message[];
}

/** Carries the messages of one run. None is delivered before the ledger has it. */
export class MessageBus {
  readonly #transcripts: TranscriptWriter;
  readonly #conversations = new Map<string, Conversation>();
  readonly #requests = new Map<Dispatch, Conversation>();
  readonly #inboxes = new Map<Dispatch, Message[]>();
  readonly #sent = new Map<string, number>();
  readonly #confidences = new Map<Member, Confidences>();
  /** Whose messages have reached each dispatch, at first or second hand. */
  readonly #heard = new Map<Member, Set<Member>>();
  readonly #memories = new Map<string, Promise<Message[]>>();
  #count = 0;

  constructor(
    private readonly run: LiveRun,
    private readonly blindness: Blindness,
  ) {
    this.#transcripts = new TranscriptWriter(run.repository, run.record.run);
  }

  async send(
    from: Dispatch,
    { to = [], conversation: id, text, off_record }: Request<"send">,
  ): Promise<Results["send"]> {
    const own = asParticipant(from);
    const earlier = id === undefined ? undefined : this.#conversations.get(id);
    if (id !== undefined && !earlier?.participants.some((each) => isSame(each, own)))
      throw new FieldworkError("NOT_FOUND", `This dispatch is in no conversation "${id}".`);
    const onRecord = earlier?.onRecord ?? !off_record;
    if (off_record !== undefined && off_record === onRecord)
      throw new FieldworkError(
        "INVALID_REQUEST",
        `That conversation is ${onRecord ? "on" : "off"} the record. Open another.`,
      );
    const present = earlier?.participants ?? [own];
    const joining = [to]
      .flat()
      .flatMap((name) => participantsNamed(from, name))
      .filter((each, at, all) => ![...present, ...all.slice(0, at)].some((other) => isSame(each, other)));
    const everyone = [...present, ...joining];
    if (everyone.length < 2)
      throw new FieldworkError(
        "INVALID_REQUEST",
        "A message needs `to`, with another agent in it, or a `conversation`.",
      );
    if (everyone.length > LIMITS.participants)
      throw new FieldworkError("INVALID_REQUEST", `A conversation has at most ${LIMITS.participants} participants.`);
    this.#requireAllowed(from, text, everyone, joining, onRecord);

    const conversation = earlier ?? this.#open(onRecord);
    conversation.participants = everyone;
    for (const agent of new Set(withRequesters(from.member).map(({ agent }) => agent)))
      this.#sent.set(agent, (this.#sent.get(agent) ?? 0) + 1);
    const message = await this.#carry(from, conversation, "message", text, joining);
    return { message: message.id, conversation: conversation.id, to: message.to };
  }

  /** Records what a requester asks of a child, or what the child says to that. With no requester, it goes to the person. */
  onRequest(child: Dispatch, kind: Exclude<Message["kind"], "message">, text: string): Promise<Message> {
    const { parent } = child;
    const conversation = memo(this.#requests, child, () => this.#open(true, [child, ...(parent ? [parent] : [])]));
    return this.#carry(kind === "request" && parent ? parent : child, conversation, kind, text);
  }

  /** Records a view that its peers may not see yet. It enters their memories only when `conclude` shows it to them. */
  view(from: Dispatch, text: string): Promise<Message> {
    return this.#carry(from, this.#open(true, [from]), "view", text);
  }

  show(to: Dispatch, views: readonly Message[]): Promise<void> {
    return this.#store(undefined, new Map([[to.member.agent, views]]));
  }

  take(dispatch: Dispatch): Message[] {
    return this.#inboxes.get(dispatch)?.splice(0) ?? [];
  }

  /** Dispatches of one agent share its memory, so a blind side gets of this run only its own conversations. */
  async memoryOf(reader: Dispatch): Promise<Message[]> {
    const { repository, dispatches } = this.run;
    const { member } = reader;
    const memory = await memo(this.#memories, member.agent, () => readMemory(repository, member.agent));
    if (!this.blindness.isBlinded(member)) return memory;
    return memory.filter(({ conversation, dispatch: id }) => {
      const author = dispatches.find((each) => each.member.id === id)?.member;
      const wasThere = this.#conversations.get(conversation)?.participants.some(({ dispatch }) => dispatch === reader);
      return !author || wasThere || !this.blindness.againstRelay(member, author);
    });
  }

  /** Refuses a text that would put on the record what its author, or a requester of it, has heard off it. */
  requireDiscreet(member: Member, text: () => string, before?: () => string): void {
    if (this.#confidences.size === 0) return;
    if (!withRequesters(member).some((each) => this.#confidences.get(each)?.areIn(text(), before?.()))) return;
    throw new FieldworkError("POLICY_VIOLATION", "It repeats something that was said off the record.");
  }

  close(): Promise<string | undefined> {
    return this.#transcripts.close();
  }

  #open(onRecord: boolean, dispatches: readonly Dispatch[] = []): Conversation {
    const id = `${this.run.record.run}-c${this.#conversations.size + 1}`;
    const conversation = { id, onRecord, participants: dispatches.map(asParticipant), messages: [] };
    this.#conversations.set(id, conversation);
    return conversation;
  }

  #requireAllowed(
    from: Dispatch,
    text: string,
    everyone: Participant[],
    joining: Participant[],
    onRecord: boolean,
  ): void {
    const { member } = from;
    // Everybody in a group hears everybody, so every pair of them must be allowed to.
    for (const a of everyone) for (const b of joining) if (a !== b) requireChannel(a.terms, b.terms);
    for (const a of everyone)
      for (const b of everyone) if (a !== b) requireSighted(this.blindness, from, a, b, this.#heard.get(member));
    const isAsked = ({ dispatch }: Participant): boolean =>
      dispatch !== undefined && areRelated(member, dispatch.member);
    if (!joining.every(isAsked)) requireUnasked(termsFor(member), this.run.settings.talk === true);
    requireLength(termsFor(member), text);
    requireAllowance(termsFor(member), (agent) => this.#sent.get(agent) ?? 0);
    if (this.#count >= LIMITS.messagesPerRun)
      throw new FieldworkError("POLICY_VIOLATION", `A run carries at most ${LIMITS.messagesPerRun} messages.`);
    if (onRecord) this.requireDiscreet(member, () => text);
    else for (const { terms } of everyone) requireOffRecord(terms);
    const away = !onRecord && joining.find(({ dispatch }) => !dispatch || !isUnended(dispatch.record));
    if (away)
      throw new FieldworkError(
        "NOT_FOUND",
        `${away.terms.agent} is not at work, and nothing off the record is kept for later.`,
      );
  }

  async #store(fresh: Message | undefined, memories: ReadonlyMap<string, readonly Message[]>): Promise<void> {
    await this.#transcripts.write(fresh, memories);
    for (const agent of memories.keys()) this.#memories.delete(agent);
  }

  /** Those who are `joining` get the whole conversation. Only a `message` enters inboxes, since other kinds travel otherwise. */
  async #carry(
    from: Dispatch,
    conversation: Conversation,
    kind: Message["kind"],
    text: string,
    joining: Participant[] = [],
  ): Promise<Message> {
    const { barrier, record, secrets } = this.run;
    const { participants, onRecord, messages } = conversation;
    const others = participants.filter(({ dispatch }) => dispatch !== from);
    const message: Message = {
      id: `${record.run}-m${String(++this.#count).padStart(5, "0")}`,
      conversation: conversation.id,
      kind,
      from: from.member.agent,
      to: agentsOf(others),
      text: redact(text, secrets),
      on_record: onRecord,
      run: record.run,
      dispatch: from.member.id,
      at: new Date().toISOString(),
    };
    messages.push(message);
    const deliveries = new Map(participants.map((each) => [each, joining.includes(each) ? [...messages] : [message]]));
    const sources = [from.member, ...(this.#heard.get(from.member) ?? [])];
    for (const [{ dispatch }, unseen] of deliveries) {
      if (!dispatch) continue;
      for (const source of sources) memo(this.#heard, dispatch.member, () => new Set<Member>()).add(source);
      for (const each of onRecord ? [] : unseen)
        memo(this.#confidences, dispatch.member, () => new Confidences()).add(each.text);
    }
    // While a message is on its way the run is not idle, even if its sender has ended.
    await barrier.during(
      this.#store(
        message,
        new Map(onRecord ? [...deliveries].map(([{ terms }, unseen]) => [terms.agent, unseen]) : []),
      ),
    );
    for (const [{ dispatch }, unseen] of kind === "message" ? deliveries : [])
      if (dispatch && dispatch !== from) memo(this.#inboxes, dispatch, () => []).push(...unseen);
    barrier.wrote();
    return message;
  }
}
