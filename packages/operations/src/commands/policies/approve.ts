import { FieldworkError, shellWord } from "@fieldwork/core";
import { type ApproveOptions, approve } from "@fieldwork/policy/proposals/approve";
import { accept } from "@fieldwork/review/accept";
import { inAnyCheckout, inCheckout } from "@fieldwork/workspace/workspace";
import { argument, flag, Outcome, operation, option, type Person } from "../../operation.ts";
import { dim, lines, paragraphs, renderChange, renderFindings, workspacePlace, yellow } from "../../render/index.ts";
import { withModel } from "../progress.ts";

export default operation({
  example: "policy approve constitution",
  details:
    "It shows the change, then commits a record of the exact text under policies/.approvals/. Going back to an older constitution needs a new approval. Signing needs ssh-keygen; GPG keys are not supported.",
  input: {
    what: argument("[what]"),
    key: option("--key <file>", "the SSH key to sign with (default: the one that git signs with)"),
    staged: flag("--staged", "approve what is staged, where the file on disk differs"),
    despiteFindings: flag("--despite-findings", "approve although it seems to go against another policy"),
    accept: flag("--no-accept", "leave a run that proposes only policies unaccepted"),
    yes: flag("-y, --yes", "do not ask"),
  },
  async run({ what, ...flags }, person: Person) {
    const asks = person.canAsk() && !flags.yes;
    const approval = await withModel(person, (options, progress) => {
      const confirm: ApproveOptions["confirm"] = async (changes, findings) => {
        progress.close();
        person.tell(paragraphs(...changes.map(renderChange), renderFindings(findings)));
        if ((await person.choose("\nApprove exactly this? [y]es, [N]o", "yn", "n")) === "n")
          throw new FieldworkError("USAGE", "Stopped. Nothing was approved.");
      };
      return inAnyCheckout(person.cwd, (workspace) =>
        approve(workspace, what, { ...flags, ...options, confirm: asks ? confirm : undefined }),
      );
    });
    const { approved, already, uncommitted, signed, commit, findings, run: proposal } = approval;
    const accepted =
      proposal?.alone && flags.accept
        ? await inCheckout(person.cwd, (workspace) => accept(workspace, proposal.id, { attended: asks }))
        : undefined;
    const where = commit
      ? `commit ${commit.slice(0, 7)}`
      : approval.local
        ? "its earlier rules no longer bind"
        : "staged, to go in with the merge";
    const text = (): string =>
      paragraphs(
        ...(asks ? [] : [...approved.map(renderChange), renderFindings(findings)]),
        lines(
          approved.length > 0 &&
            `Approved ${approved.map(({ file }) => workspacePlace({ file })).join(", ")}${signed ? `, signed as ${signed}` : ""} ${dim(`(${where})`)}`,
          already.length > 0 && `This content of ${already.join(", ")} was approved already.`,
          accepted &&
            (accepted.dropped.length + (accepted.unapproved?.length ?? 0) === 0
              ? `Accepted ${accepted.id}, so it is in force.`
              : yellow(
                  `Not all of it is in force: see \`fieldwork review ${accepted.id}\` and \`fieldwork policy show\`.`,
                )),
          proposal && !accepted && `It takes effect with: fieldwork accept ${proposal.id}`,
          uncommitted.length > 0 &&
            `Next, commit it as it is: git add ${uncommitted.map(shellWord).join(" ")} && git commit`,
        ),
      );
    return new Outcome({ ...approval, accepted }, text);
  },
});
