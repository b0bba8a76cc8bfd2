import { endsOf, type Transition } from "@fieldwork/core";
import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import type { RunExtension } from "@fieldwork/runtime/extension";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readDismissals } from "./dismissals.ts";
import { type IsRejected, readRejections } from "./rejections.ts";

/** Keeps a run from proposing again what a person has rejected or removed. */
export class RunVerdicts implements RunExtension {
  /** The pairs of notes on which this run has met a rejected tension. */
  readonly #dismissed = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    readonly verdicts: Verdict[],
    private hasVerdict: IsRejected,
  ) {}

  /** A rejected tension takes its pair's binding along, or each rejection would bring a new finding on the same two notes. */
  isRejected(proposal: Transition): boolean {
    const { placements } = proposal.difference;
    const pairs = (wanted: string): string[] =>
      placements.added
        .filter(({ kind }) => kind === wanted)
        .map((each) => endsOf(proposal.after, each).sort().join("\0"));
    if (!this.hasVerdict(proposal))
      return placements.added.length === 1 && pairs("binding").some((pair) => this.#dismissed.has(pair));
    for (const pair of pairs("tension")) this.#dismissed.add(pair);
    return true;
  }

  static async read(workspace: Workspace): Promise<RunVerdicts> {
    const verdicts = await readVerdicts(workspace.repository);
    return new RunVerdicts(workspace, verdicts, await readRejections(workspace, verdicts, undefined));
  }

  /** Removed markers and moved notes bear only on tensions, and are found by reading all of history. */
  async readHistory(start: string | undefined, head: string | undefined): Promise<void> {
    this.verdicts.push(...(await readDismissals(this.workspace, start)));
    this.hasVerdict = await readRejections(this.workspace, this.verdicts, head);
  }
}
