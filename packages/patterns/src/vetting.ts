import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type Pattern, patternFile } from "@fieldwork/governance/patterns/pattern";
import type { Breach } from "@fieldwork/governance/policy/conflicts";
import { requireNoDispatch } from "@fieldwork/policy/rulebook/require-person";

/** What the judge reads of a pattern. */
export const proseOf = ({ description, text }: Pick<Pattern, "description" | "text">): string =>
  `${description}\n\n${text}`;

const describeBreach = ({ policy, rule, passage }: Breach): string =>
  `goes against ${policy}. It says “${passage}”, and the rule is “${rule}”`;

/** Overrules the judge's findings, which only a person may do. Returns a notice for each. */
export function overruleBreaches(repository: Repository, name: string, breaches: readonly Breach[]): string[] {
  requireNoDispatch(repository);
  return breaches.map((breach) => `Overruled: the judge finds that ${name} ${describeBreach(breach)}`);
}

export function requireNoBreach(name: string, breaches: readonly Breach[], exists: boolean): void {
  const [first] = breaches;
  if (!first) return;
  const { policy } = first;
  throw new FieldworkError("POLICY_VIOLATION", `The ${exists ? "" : "new "}pattern ${name} ${describeBreach(first)}`, {
    file: exists ? patternFile(name) : undefined,
    hint: `${exists ? "Change that step" : "Nothing was proposed. Ask in other words"}. If the judge is mistaken, a person may pass --overrule.`,
    details: { policy, breaches },
  });
}
