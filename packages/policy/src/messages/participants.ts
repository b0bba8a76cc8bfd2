import { FieldworkError } from "@fieldwork/core";
import { type Terms, termsOf } from "@fieldwork/governance/policy/terms";
import { isUnended } from "@fieldwork/ledger/run-record";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import type { Member } from "@fieldwork/runtime/field/member";
import { termsFor } from "../enforcement/member-terms.ts";
import { invocableOf } from "../enforcement/requests.ts";
import { policiesIn } from "../enforcement/run-policies.ts";
import { invocableNames } from "../rulebook/files.ts";
import { agentNamed } from "../rulebook/rulebook.ts";
import { type Blindness, blindError } from "./blindness.ts";

/** An agent in a conversation. One that is not in this run has no dispatch, and finds the messages in its memory. */
export interface Participant {
  terms: Terms;
  dispatch?: Dispatch;
}

export const isSame = (a: Participant, b: Participant): boolean =>
  a.dispatch === b.dispatch && a.terms.agent === b.terms.agent;
export const asParticipant = (dispatch: Dispatch): Participant => ({ terms: termsFor(dispatch.member), dispatch });
export const agentsOf = (participants: readonly Participant[]): string[] => [
  ...new Set(participants.map(({ terms }) => terms.agent)),
];

/** A name means the dispatches that are at work under it, or else the agent itself. */
export function participantsNamed(from: Dispatch, typed: string): Participant[] {
  const { dispatches, start, settings } = from.run;
  const { book } = policiesIn(from.run);
  if (typed === "requester" && from.parent) return [asParticipant(from.parent)];
  const name = agentNamed(typed);
  const meant = dispatches.filter((each) => each !== from && (each.member.id === typed || each.member.agent === name));
  const atWork = meant.filter(({ record }) => isUnended(record));
  if (meant.length > 0) return (atWork.length > 0 ? atWork : meant.slice(-1)).map(asParticipant);
  if (name === from.member.agent) return [];
  if (book.agents.has(name) || invocableNames(start.records, settings.builtIns).includes(name))
    return [
      { terms: termsOf(book, { agent: name, invocable: invocableOf(book, name, start.field, settings.builtIns) }) },
    ];
  throw new FieldworkError("NOT_FOUND", `There is no agent "${typed}".`);
}

/** Refuses what would reach a blind listener. The sender may be passing on what it has `heard` from that one's peer. */
export function requireSighted(
  blindness: Blindness,
  { run, member: sender }: Dispatch,
  speaker: Participant,
  { dispatch, terms }: Participant,
  heard: Iterable<Member> = [],
): void {
  const author = speaker.dispatch?.member;
  if (!author || !blindness.isUsed) return;
  const sources = author === sender ? [author, ...heard] : [author];
  for (const source of sources) {
    const policy = dispatch ? blindness.between(dispatch.member, source) : blindness.beforeStart(source, terms);
    if (policy) throw blindError(policy, source.agent, terms.agent);
  }
  // Once a peer has written, the sender may have read its view in the field.
  const mayRelay = dispatch && author === sender && run.shared.partialViewOf(dispatch.member);
  const policy = mayRelay && blindness.againstRelay(dispatch.member, sender);
  if (policy) throw blindError(policy, sender.agent, terms.agent);
}
