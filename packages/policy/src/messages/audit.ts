import type { Guideline } from "@fieldwork/governance/policy/terms";
import { findTarget, requireTarget } from "@fieldwork/ledger/find-runs";
import { RUN_ID } from "@fieldwork/ledger/names";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { readRemembered } from "../rulebook/guidelines.ts";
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

/** A search is for messages, so it leaves the guidelines out. */
export async function memoryOf(
  { repository }: Workspace,
  typed: string,
  options: Selection,
): Promise<Messages & { guidelines?: Guideline[] }> {
  requireNoDispatch(repository);
  const agent = agentNamed(typed);
  const guidelines = options.search ? undefined : (await readRemembered(repository)).get(agent);
  return { ...selected(await readMemory(repository, agent), options), guidelines };
}
