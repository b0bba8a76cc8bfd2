import { interject } from "@fieldwork/thinking/inbox";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";

export async function run({ cwd }: Context, text: string, options: { type?: string; to?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, ({ repository }) => interject(repository, text, options));
  return { json, text: () => `Added thought ${json.seq} (${json.type}) to ${json.field}, in run ${json.run}.` };
}
