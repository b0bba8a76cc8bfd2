import { FieldworkError } from "@fieldwork/core/errors";
import type { Repository } from "@fieldwork/git/repository";
import { type Pattern, patternFile } from "@fieldwork/governance/patterns/pattern";
import type { Breach } from "@fieldwork/governance/policy/conflicts";
import { requireNoDispatch } from "@fieldwork/policy/person";

/** What the judge reads of a pattern. */
export const proseOf = ({ description, text }: Pick<Pattern, "description" | "text">): string =>
  `${description}\n\n${text}`;

const against = ({ policy, rule, passage }: Breach): string =>
  `goes against ${policy}. It says “${passage}”, and the rule is “${rule}”`;

/** Sets the judge's findings aside, which only a person may do, and gives a notice of each. */
export function overruled(repository: Repository, name: string, breaches: readonly Breach[]): string[] {
  requireNoDispatch(repository);
  return breaches.map((breach) => `Overruled: the judge finds that ${name} ${against(breach)}`);
}

export function requireNoBreach(name: string, breaches: readonly Breach[], exists: boolean): void {
  const [first] = breaches;
  if (!first) return;
  const { policy } = first;
  throw new FieldworkError("POLICY_VIOLATION", `The ${exists ? "" : "new "}pattern ${name} ${against(first)}`, {
    file: exists ? patternFile(name) : undefined,
    hint: `${exists ? "Change that step" : "Nothing was proposed. Ask in other words"}. If the judge is mistaken, a person may pass --overrule.`,
    details: { policy, breaches },
  });
}
