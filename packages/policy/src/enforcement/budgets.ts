import { FieldworkError } from "@fieldwork/core";
import type { Budget } from "@fieldwork/governance/policy/rules";
import { type Binding, type Terms, violation } from "@fieldwork/governance/policy/terms";
import type { OnCharge } from "@fieldwork/models/complete/options";

interface Account {
  binding: Binding;
  spent: Partial<Record<Budget, number>>;
  opened: number;
  /** The last completion charged to this account. Completions run one at a time, so that several cannot pass the same check. */
  turn: Promise<unknown>;
}

const CHARS_PER_TOKEN = 4;

/** What a request may still spend. A child shares its requester's accounts, so dispatching adds no budget. */
export class Budgets {
  readonly #accounts: Account[];

  constructor({ policies }: Terms, requester?: Budgets) {
    const shared = requester ? requester.#accounts : [];
    const own = policies.filter(
      ({ policy }) => policy.rules.budget && !shared.some(({ binding }) => binding.policy.rules === policy.rules),
    );
    this.#accounts = [
      ...shared,
      ...own.map((binding) => ({ binding, spent: {}, opened: Date.now(), turn: Promise.resolve() })),
    ];
  }

  /** Refuses if `more` would pass a limit. */
  require(kind: Budget, more: number): void {
    const limitOf = ({ binding }: Account): number => binding.policy.rules.budget?.[kind] ?? Infinity;
    const account = this.#accounts.find((each) => (each.spent[kind] ?? 0) + more > limitOf(each));
    if (!account) return;
    const error = violation(account.binding, `It would pass this request's budget of ${limitOf(account)} ${kind}`);
    throw kind === "commits" || kind === "dispatches"
      ? error
      : new FieldworkError("BUDGET_EXCEEDED", error.message, error.context);
  }

  spend(kind: Budget, amount: number): void {
    for (const { spent } of this.#accounts) spent[kind] = (spent[kind] ?? 0) + amount;
  }

  /** The time at which the first budget of seconds runs out, and the policy that says so. */
  deadline(): { at: number; policy: string } | undefined {
    const ends = this.#accounts.flatMap(({ binding: { policy }, opened }) => {
      const seconds = policy.rules.budget?.seconds;
      return seconds === undefined ? [] : { at: opened + seconds * 1000, policy: policy.id };
    });
    return ends.sort((a, b) => a.at - b.at)[0];
  }

  /**
   * Runs one completion. What its reply costs is known only afterwards, so the last one may pass a limit.
   * Calls that must go `together` pay for their prompts at once instead of taking turns.
   */
  complete<T>(promptChars: number, call: (onCharge?: OnCharge) => Promise<T>, together = false): Promise<T> {
    const metered = this.#accounts.filter(({ binding }) =>
      ["tokens", "usd", "completions"].some((kind) => kind in (binding.policy.rules.budget ?? {})),
    );
    if (metered.length === 0) return call();
    const result = Promise.allSettled(metered.map(({ turn }) => turn)).then(() => {
      this.require("completions", 1);
      this.require("tokens", Math.ceil(promptChars / CHARS_PER_TOKEN));
      this.require("usd", 1e-9);
      this.spend("completions", 1);
      let prepaid = together ? Math.ceil(promptChars / CHARS_PER_TOKEN) : 0;
      this.spend("tokens", prepaid);
      return call(({ tokens, usd }) => {
        this.spend("tokens", tokens - prepaid);
        prepaid = 0;
        this.spend("usd", usd);
      });
    });
    if (!together) for (const account of metered) account.turn = result;
    return result;
  }
}
