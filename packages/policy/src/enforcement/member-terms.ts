import type { Terms } from "@fieldwork/governance/policy/terms";
import type { Member } from "@fieldwork/runtime/field/member";

const TERMS = new WeakMap<Member, Terms>();

export const bindTerms = (member: Member, terms: Terms): void => void TERMS.set(member, terms);

/** The policies and guidelines that bind a dispatch. */
export function termsFor(member: Member): Terms {
  const terms = TERMS.get(member);
  if (terms) return terms;
  throw new Error(`${member.id} was not admitted.`);
}
