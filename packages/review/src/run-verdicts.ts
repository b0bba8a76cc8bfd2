import { readVerdicts, type Verdict } from "@fieldwork/ledger/verdicts";
import type { RunExtension } from "@fieldwork/runtime/extension";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readDismissals } from "./dismissals.ts";
import { type IsRejected, readRejections } from "./rejections.ts";

/** Keeps a run from proposing again what a person has rejected or removed. */
export class RunVerdicts implements RunExtension {
  constructor(
    private readonly workspace: Workspace,
    readonly verdicts: Verdict[],
    public isRejected: IsRejected,
  ) {}

  static async read(workspace: Workspace): Promise<RunVerdicts> {
    const verdicts = await readVerdicts(workspace.repository);
    return new RunVerdicts(workspace, verdicts, await readRejections(workspace, verdicts, undefined));
  }

  /** Removed markers and moved notes bear only on tensions, and are found by reading all of history. */
  async readHistory(start: string | undefined, head: string | undefined): Promise<void> {
    this.verdicts.push(...(await readDismissals(this.workspace, start)));
    this.isRejected = await readRejections(this.workspace, this.verdicts, head);
  }
}
