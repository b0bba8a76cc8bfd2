import { findTarget, requireTarget } from "@fieldwork/ledger/find-runs";
import { RUN_ID } from "@fieldwork/ledger/names";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { requireNoDispatch } from "../rulebook/require-person.ts";
import { agentNamed } from "../rulebook/rulebook.ts";
import { type Messages, readMemory, readTranscripts, type Selection, selected } from "./transcripts.ts";

export type { Messages };

/** Every message, on the record or off it. Transcripts outlive their run, so its id will do after its branch has gone. */
export async function audit(
  { repository }: Workspace,
  typed: string | undefined,
  options: Selection & { agent?: string },
): Promise<Messages> {
  requireNoDispatch(repository);
  const isId = new RegExp(`^${RUN_ID.source}$`).test(typed ?? "");
  const run = typed === undefined || isId ? typed : (await requireTarget(repository, typed)).record.run;
  const agent = options.agent && agentNamed(options.agent);
  const messages = await readTranscripts(repository, run);
  if (typed !== undefined && messages.length === 0 && !(await findTarget(repository, typed)))
    await requireTarget(repository, typed);
  return selected(
    messages.filter(({ from, to }) => !agent || from === agent || to.includes(agent)),
    options,
  );
}

export async function memoryOf({ repository }: Workspace, agent: string, options: Selection): Promise<Messages> {
  requireNoDispatch(repository);
  return selected(await readMemory(repository, agentNamed(agent)), options);
}
