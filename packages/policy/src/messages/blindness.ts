import type { Message } from "@fieldwork/core";
import type { Policy } from "@fieldwork/governance/policy/policy";
import { isAmong, isGlob } from "@fieldwork/governance/policy/rules";
import { ownPolicy, type Rulebook, type Terms, violation } from "@fieldwork/governance/policy/terms";
import type { Member } from "@fieldwork/runtime/field/member";
import { termsFor } from "../enforcement/member-terms.ts";

/** A dispatch that a `blind` rule names. Whatever it dispatches is on its side. */
export interface BlindSide {
  member: Member;
  policies: Policy[];
  committed: Latch;
  view?: Promise<Message>;
  /** It and all its peers have committed, so it may see them. */
  released: boolean;
}

class Latch {
  done = false;
  settle!: () => void;
  readonly promise = new Promise<void>((resolve) => {
    this.settle = () => {
      this.done = true;
      resolve();
    };
  });
}

/** A member and its requesters, nearest first. */
export const withRequesters = (member: Member): Member[] => [
  member,
  ...(member.parent ? withRequesters(member.parent) : []),
];

/** Whether one of them dispatched the other, directly or not. */
export const areRelated = (a: Member, b: Member): boolean =>
  withRequesters(a).includes(b) || withRequesters(b).includes(a);

const names = ({ rules }: Policy, { names }: Terms): boolean => names.some((name) => isAmong(rules.blind, name));

/** Who in a run may not yet see or hear whom. */
export class Blindness {
  readonly #policies: Policy[];
  readonly #sides = new Map<Member, BlindSide>();

  constructor({ policies, agents }: Rulebook) {
    this.#policies = [...policies, ...[...agents.values()].map(ownPolicy)].filter(({ rules }) => rules.blind);
  }

  get isUsed(): boolean {
    return this.#policies.length > 0;
  }

  joined(member: Member): void {
    const policies = this.#policies.filter((policy) => names(policy, termsFor(member)));
    if (policies.length > 0) this.#sides.set(member, { member, policies, committed: new Latch(), released: false });
  }

  sideOf(member: Member): BlindSide | undefined {
    return this.#sides.get(member);
  }

  peersOf(side: BlindSide): BlindSide[] {
    return [...this.#sides.values()].filter(
      (other) =>
        !areRelated(other.member, side.member) && other.policies.some((policy) => side.policies.includes(policy)),
    );
  }

  /** Whether every agent that its rules name has come into the run. */
  isComplete({ policies }: BlindSide): boolean {
    const present = [...this.#sides.keys()].flatMap((member) => termsFor(member).names);
    return policies.every(({ rules }) => rules.blind?.every((name) => isGlob(name) || isAmong(present, name)));
  }

  #closedSides(member: Member): BlindSide[] {
    return withRequesters(member)
      .flatMap((each) => this.#sides.get(each) ?? [])
      .filter(({ released }) => !released);
  }

  isBlinded(member: Member): boolean {
    return this.#closedSides(member).length > 0;
  }

  /** The policy that keeps what `author` does from `reader`. */
  between(reader: Member, author: Member): Policy | undefined {
    for (const side of this.#closedSides(reader)) {
      const peer = this.peersOf(side).find(({ member }) => withRequesters(author).includes(member));
      if (peer) return peer.policies.find((policy) => side.policies.includes(policy));
    }
    return undefined;
  }

  /** Whether `author` is one of the reader's requesters, or on its side. Anybody else could pass a peer's view on. */
  isNear(reader: Member, author: Member): boolean {
    return (
      withRequesters(reader).includes(author) ||
      this.#closedSides(reader).every(({ member }) => withRequesters(author).includes(member))
    );
  }

  /** The policy that keeps a reader from anybody who could pass a peer's view on. */
  againstRelay(reader: Member, author: Member): Policy | undefined {
    return this.isNear(reader, author) ? undefined : this.#closedSides(reader)[0]?.policies[0];
  }

  /** The policy that keeps `member` from an agent that has yet to start, and so has committed nothing. */
  beforeStart(member: Member, other: Terms): Policy | undefined {
    const sides = withRequesters(member).flatMap((each) => this.#sides.get(each) ?? []);
    const isPeer = (side: BlindSide, policy: Policy): boolean =>
      side.member.agent !== other.agent && names(policy, other) && !policy.rules.blind?.includes("*");
    return sides.flatMap((side) => side.policies.filter((policy) => isPeer(side, policy)))[0];
  }
}

export function blindError(policy: Policy, a: string, b: string): Error {
  const binding = { policy, through: "named", holder: a, passed: false } as const;
  return violation(binding, `${a} and ${b} may not hear from each other until each has committed its view`);
}
