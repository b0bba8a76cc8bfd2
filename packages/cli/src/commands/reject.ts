import { reject } from "@fieldwork/review/reject";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";

export async function run({ cwd }: Context, name: string, { why }: { why?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => reject(workspace, name, why));
  return {
    json,
    text: () =>
      `Rejected ${json.id}: ${json.summary}.\nThey will not be proposed again unless what they are about changes. The branch ${json.branch} stays.`,
  };
}
