import { plural } from "@fieldwork/core";
import { sync } from "@fieldwork/sharing/sync";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, flag, list, operation } from "../../operation.ts";
import { dim, lines, yellow } from "../../render/index.ts";

export default operation({
  example: "sync origin",
  details:
    "If a run's branch has diverged, both copies stay, and the remote's is under refs/fieldwork/fetched/. A shallow clone is deepened when a run needs older commits. Rejections of a private run are shared as fingerprints, without any text. Trips from hooks, from `check` or from your own edits are never shared.",
  input: {
    remote: argument("[remote]"),
    include: list(
      "--include <run>",
      "push this run even if it carries uncommitted notes, or commits that the remote lacks",
    ),
    transcripts: flag("--transcripts", "also push what agents said to each other, off the record included"),
    acceptRewrite: flag("--accept-rewrite", "go on although the remote's history was replaced"),
  },
  run: ({ remote, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => sync(workspace, remote, options)),
  text({ remote, pulled, pushed, ledger, held, published, unshared_messages: messages, unshared_records: records }) {
    const moved = (verb: string, branches: string[], count: number, where: string): string | false => {
      const runs = new Set(branches.map((branch) => /\d{8}-\w{6}/.exec(branch)?.[0])).size;
      const parts = [runs > 0 && plural(runs, "run"), count > 0 && plural(count, "ledger record")].filter(Boolean);
      return parts.length > 0 && `${verb} ${parts.join(" and ")} ${where} ${remote}.`;
    };
    return lines(
      lines(moved("Pulled", pulled, ledger.pulled, "from"), moved("Pushed", pushed, ledger.pushed, "to")) ||
        (held.length > 0 ? `Nothing was exchanged with ${remote}.` : `Already in step with ${remote}.`),
      published.length > 0 &&
        `That also published ${plural(published.length, "commit")} of yours that ${remote} did not have, up to ${published[0]?.slice(0, 7)}.`,
      records !== undefined &&
        dim(`${plural(records, "ledger record")} about work that ${remote} does not have stayed in this clone.`),
      messages !== undefined &&
        dim(`${plural(messages, "message")} between agents stayed in this clone; --transcripts shares them.`),
      ...held.map(({ branch, message, hint }) =>
        lines(`${yellow("Held back:")} ${branch} ${message}.`, hint && `  ${dim(hint)}`),
      ),
    );
  },
  failed: ({ held }) => held.some(({ reason }) => reason === "diverged" || reason === "unreadable"),
});
