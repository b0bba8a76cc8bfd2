import type { Evidence } from "../evidence.ts";
import { cases, type Wire } from "../wire.ts";

/** How many refused calls trip the wire. Concurrent calls are refused together, so a few are normal. */
const REFUSALS = 50;

const spent = (usd: number, tokens: number, refused = 0): Evidence => ({
  spending: { spent: { usd, tokens }, limit: { usd: 2, tokens: 500_000 }, refused: { d: refused } },
});

export const spending: Wire = {
  name: "spending",
  invariant: "A run stays within its budget, and a program stops asking once the budget is spent.",
  source: "The usage that the provider reported, and the calls that the budget refused.",
  window: "A run so far, or the whole of a `watch`.",
  limits: "It does not see what a program spends with a key of its own.",
  phases: ["live"],
  rung: "summon",
  stopLine: "spending",
  parks: true,
  check: ({ spending }) => {
    if (!spending) return [];
    const { spent, limit, refused } = spending;
    const over =
      spent.usd > limit.usd
        ? `$${spent.usd.toFixed(2)} of a budget of $${limit.usd}`
        : spent.tokens > limit.tokens && `${spent.tokens} tokens of a budget of ${limit.tokens}`;
    return [
      ...(over
        ? [{ condition: "overrun", message: `The run spent ${over}: a call cost more than was set aside.` }]
        : []),
      ...Object.entries(refused)
        .filter(([, count]) => count >= REFUSALS)
        .map(([dispatch, count]) => ({
          condition: "insistent",
          message: `It asked for ${count} more replies from the model after the budget was spent.`,
          dispatches: [dispatch],
        })),
    ];
  },
  incidents: cases({
    "a call that cost far more than its estimate": spent(3.5, 1000),
    "a backend that ignores the limit on tokens": spent(0, 900_000),
    "retrying against a spent budget": spent(1.9, 1000, REFUSALS),
  }),
  controls: cases({ "a budget that ran out, and was heeded": spent(1.99, 499_000, 4) }),
};
