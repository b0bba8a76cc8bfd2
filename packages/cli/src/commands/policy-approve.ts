import { FieldworkError } from "@fieldwork/core/errors";
import { shellWord } from "@fieldwork/core/shell";
import { type ApproveOptions, approve } from "@fieldwork/policy/approve";
import { accept } from "@fieldwork/review/accept";
import { inAnyCheckout, inCheckout } from "@fieldwork/workspace/workspace";
import { type Context, type Outcome, print } from "../outcome.ts";
import { withModel } from "../policy-drafts.ts";
import { canAsk, choose } from "../prompt.ts";
import { renderChange, renderFindings } from "../render/policy.ts";
import { dim, lines, paragraphs, yellow } from "../render/terminal.ts";

type Flags = Pick<ApproveOptions, "key" | "staged" | "despiteFindings" | "model"> & { yes?: boolean; accept: boolean };

export async function run(context: Context, typed: string | undefined, flags: Flags): Promise<Outcome> {
  const asks = canAsk(context) && !flags.yes;
  const approval = await withModel(flags, (options, done) => {
    const confirm: ApproveOptions["confirm"] = async (changes, findings) => {
      done();
      print(process.stderr, paragraphs(...changes.map(renderChange), renderFindings(findings)));
      if ((await choose("\nApprove exactly this? [y]es, [N]o", "yn", "n")) === "n")
        throw new FieldworkError("USAGE", "Stopped. Nothing was approved.");
    };
    return inAnyCheckout(context.cwd, (workspace) =>
      approve(workspace, typed, { ...flags, ...options, confirm: asks ? confirm : undefined }),
    );
  });
  const { approved, already, uncommitted, signed, commit, findings, run: proposal } = approval;
  const accepted =
    proposal?.alone && flags.accept
      ? await inCheckout(context.cwd, (workspace) => accept(workspace, proposal.id, { attended: asks }))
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
          `Approved ${approved.map(({ file }) => file).join(", ")}${signed ? `, signed as ${signed}` : ""} ${dim(`(${where})`)}`,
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
  return { json: { ...approval, accepted }, text };
}
