import type { GraphCommit } from "@fieldwork/git/writer/commit-graph";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { type Admission, type Extended, extensionOf, type RunExtension } from "@fieldwork/runtime/extension";
import { entriesOf, type Versions } from "@fieldwork/runtime/field/branches";
import type { Member } from "@fieldwork/runtime/field/member";
import type { PartialView, Write } from "@fieldwork/runtime/field/write-hooks";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { termsFor } from "../enforcement/member-terms.ts";
import { policiesIn } from "../enforcement/run-policies.ts";
import { remember } from "../rulebook/guidelines.ts";
import { BlindViews } from "./blind-views.ts";
import { Blindness, blindError } from "./blindness.ts";
import { MessageBus } from "./message-bus.ts";
import { memoryPrompt } from "./transcripts.ts";

/** Every string in a value. */
const stringsIn = (value: unknown): string[] =>
  typeof value === "string"
    ? [value]
    : typeof value === "object" && value !== null
      ? Object.values(value).flatMap(stringsIn)
      : [];

/** A run's conversations, and the blindness between its agents. It needs `RunPolicies`, earlier in the order. */
export class RunMessages implements RunExtension {
  bus!: MessageBus;
  blindness!: Blindness;
  #run!: LiveRun;
  #views: BlindViews | undefined;

  static async create(): Promise<RunMessages> {
    return new RunMessages();
  }

  /** A dispatch's request is a message too. */
  admit({ member, grant }: Admission): void {
    const { parent } = member;
    if (!parent) return;
    this.bus.requireDiscreet(parent, () => [grant.instruction, ...(grant.guidelines ?? [])].join("\n"));
    const policy = this.blindness.isBlinded(parent) && this.blindness.beforeStart(parent, termsFor(member));
    if (policy) throw blindError(policy, parent.agent, member.agent);
  }

  opened(run: LiveRun): void {
    this.#run = run;
    this.blindness = new Blindness(policiesIn(run).book);
    this.bus = new MessageBus(run, this.blindness);
    if (this.blindness.isUsed) this.#views = new BlindViews(run.start.records, this.blindness);
  }

  /** Records an agent's request, and any guidelines that it is to remember, before it starts. */
  launched(dispatch: Dispatch): Promise<unknown> | undefined {
    const { run, parent, grant, member } = dispatch;
    this.blindness.joined(member);
    const { agent, guidelines, remembered } = termsFor(member);
    const given = guidelines.slice(parent && termsFor(parent.member).guidelines.length);
    const said = [grant.instruction, ...given.map(({ text }) => `Guideline: ${text}`)].filter(Boolean).join("\n\n");
    const fresh = grant.remember ? given.filter(({ text }) => !remembered.some((each) => each.text === text)) : [];
    if (fresh.length === 0 && !(parent && said)) return undefined;
    const kept = remember(run.repository, run.record.run, agent, fresh);
    policiesIn(run).book.remembered.set(agent, [...remembered, ...kept.remembered]);
    return Promise.all([kept.stored, parent && this.bus.onRequest(dispatch, "request", said)]);
  }

  /** What the agent remembers, less the request that it is working on. */
  async briefing(dispatch: Dispatch): Promise<string> {
    const memory = await this.bus.memoryOf(dispatch);
    return memoryPrompt(memory.filter(({ kind, run }) => kind !== "request" || run !== dispatch.member.run));
  }

  partialViewOf(member: Member): PartialView | undefined {
    return this.#views?.of(member);
  }

  authorise({ member, transition }: Write): void {
    const { chunks, placements } = transition.difference;
    const said = (side: "before" | "after") => (): string =>
      stringsIn([
        ...[chunks, placements].map(({ changed }) => changed.map((each) => each[side])),
        side === "after" && [chunks.added, placements.added],
      ]).join("\n");
    this.bus.requireDiscreet(member, said("after"), said("before"));
  }

  afterWrite(versions: Versions, by?: Member, commit?: GraphCommit): void {
    if (!this.#views) return;
    this.#views.wrote({ by, entries: entriesOf(versions), commit });
    this.#run.shared.refresh();
  }

  /** Notes that a blind dispatch has committed its view, by saying so or by ending. */
  commitView(member: Member): void {
    const side = this.blindness.sideOf(member);
    if (!side || side.committed.done) return;
    side.committed.settle();
    this.#run.barrier.wrote();
  }

  ended({ member }: Dispatch): undefined {
    this.commitView(member);
  }

  async close(): Promise<void> {
    const failure = await this.bus.close();
    if (failure) this.#run.notices.push(`Some messages could not be recorded, and were not delivered: ${failure}`);
  }
}

export const messagesIn = (run: Extended): RunMessages => extensionOf(run, RunMessages);
