import type { Agent } from "./agent.ts";
import { gistOf, overridesConstitution, ruleCollisions } from "./collisions.ts";
import { type Clause, type Compare, findClashes } from "./conflicts.ts";
import { binds, clausesOf, type Policy } from "./policy.ts";
import { atomicFaults } from "./prose.ts";
import { isGlob } from "./rules.ts";

export interface PolicyFinding {
  severity: "error" | "warning";
  code: "not-atomic" | "unconstitutional" | "collision" | "contradiction" | "unreadable";
  policy: string;
  file: string;
  line?: number;
  /** The policy that it conflicts with. */
  other?: string;
  message: string;
  /** The passage in the policy, then the one in the other. */
  quotes: string[];
  score?: number;
}

export interface Examination {
  findings: PolicyFinding[];
  /** How many pairs of sentences went to the judge, and how many related pairs were skipped at the limit. */
  judged: number;
  unjudged: number;
}

const PAIRS_PER_POLICY = 40;
const MAX_PAIRS = 2000;
/** Below this score the judge is often wrong, so its finding is only a warning. */
const ERROR_SCORE = 0.65;

/** Whether some agent is bound by both policies. If not, they meet only when one agent asks another for help. */
function shareAnAgent(a: Policy, b: Policy, agents: readonly Agent[]): boolean {
  if (!a.agents && !b.agents) return true;
  const named = [...(a.agents ?? []), ...(b.agents ?? [])];
  // A policy with an empty `agents` list binds those who adopt it, and a general policy binds them too.
  if (named.length === 0 && !(a.agents && b.agents)) return true;
  const isBound = (policy: Policy, name: string, adopted: readonly string[] = []): boolean =>
    binds(policy, [name]) || adopted.includes(policy.id);
  return (
    named.some((name) => [a, b].every((policy) => isBound(policy, isGlob(name) ? name.replaceAll("*", "") : name))) ||
    agents.some(({ name, policies }) => [a, b].every((policy) => isBound(policy, name, policies)))
  );
}

/**
 * Checks `subjects` against each other and against `others`. Not being atomic is an error in a proposal, but only a
 * warning in a policy that people have already written.
 */
export async function examine(
  subjects: readonly Policy[],
  others: readonly Policy[],
  { agents, compare, isProposal }: { agents: readonly Agent[]; compare: Compare; isProposal(policy: Policy): boolean },
): Promise<Examination> {
  const findings: PolicyFinding[] = [];
  // A conflict is blamed on the earlier policy in this list, so the constitution goes last.
  const examined = subjects.toSorted((a, b) => Number(a.constitution) - Number(b.constitution));
  const all = [...examined, ...others];
  const clauses = new Map(all.map((policy) => [policy, clausesOf(policy)]));
  const gists = new Map(
    [...clauses].map(([policy, texts]) => [policy, new Map(texts.map((text) => [gistOf(text), text]))]),
  );
  const against = (
    first: Policy,
    second: Policy,
    code: "collision" | "contradiction",
    found: Pick<PolicyFinding, "message" | "quotes" | "score">,
  ): void => {
    const meets = shareAnAgent(first, second, agents);
    findings.push({
      severity: meets && (found.score ?? 1) >= ERROR_SCORE ? "error" : "warning",
      code: first.constitution === second.constitution ? code : "unconstitutional",
      policy: first.id,
      file: first.file,
      other: second.id,
      ...found,
      message: meets
        ? found.message
        : `${found.message} They bind different agents, and meet only when one asks the other.`,
    });
  };

  for (const [at, policy] of examined.entries()) {
    const [proposal, gist] = [isProposal(policy), gistOf(policy.statement)];
    const own = { policy: policy.id, file: policy.file };
    for (const fault of policy.constitution ? [] : atomicFaults(policy.text))
      findings.push({ severity: proposal ? "error" : "warning", code: "not-atomic", ...own, ...fault });
    const message = "It claims to stand above the constitution, which no policy does.";
    for (const clause of policy.constitution ? [] : (clauses.get(policy) ?? []).filter(overridesConstitution))
      findings.push({ severity: "error", code: "unconstitutional", ...own, message, quotes: [clause] });
    for (const other of all.slice(at + 1)) {
      const [first, second] = policy.constitution && !other.constitution ? [other, policy] : [policy, other];
      const meets = shareAnAgent(first, second, agents);
      for (const collision of meets ? ruleCollisions(first, second) : [])
        against(first, second, "collision", collision);
      const collides = (message: string, quotes: string[], severity: PolicyFinding["severity"]): unknown =>
        findings.push({ severity, code: "collision", ...own, other: other.id, message, quotes });
      if (policy.id.toLowerCase() === other.id.toLowerCase())
        collides("They have the same name.", [policy.statement, other.statement], "error");
      const twin = meets && gists.get(other)?.get(gist);
      if (twin) collides("They say the same thing.", [policy.statement, twin], proposal ? "error" : "warning");
    }
  }

  const owners = new Map<Clause, Policy>();
  for (const [policy, texts] of clauses) for (const text of texts) owners.set({ source: policy.id, text }, policy);
  const order = new Map([...owners.keys()].map((clause, at) => [clause, at]));
  const own = [...owners].flatMap(([clause, policy]) => (examined.includes(policy) ? clause : []));
  const { clashes, ...counts } = await findClashes(own, [...owners.keys()], compare, {
    most: Math.min(PAIRS_PER_POLICY * own.length, MAX_PAIRS),
    alikeOnly: false,
    wanted: (a, b) =>
      (order.get(a) ?? 0) < (order.get(b) ?? 0) && (a.source !== b.source || owners.get(a)?.constitution === true),
  });
  for (const { a, b, why, score } of clashes) {
    const [first, second] = [owners.get(a), owners.get(b)];
    if (!first || !second) continue;
    if (first.constitution && !second.constitution)
      against(second, first, "contradiction", { message: why, quotes: [b.text, a.text], score });
    else against(first, second, "contradiction", { message: why, quotes: [a.text, b.text], score });
  }
  return { findings, ...counts };
}
