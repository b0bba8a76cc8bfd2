import { isEntrenched } from "@fieldwork/governance/policy/approval";
import type { PolicyFinding } from "@fieldwork/governance/policy/examine";

export interface ApprovalRefusal {
  file: string;
  reason: string;
  hint: string;
}

/** Why `policy approve` refuses these files, given what examining them found. Undefined if it does not. */
export function approvalRefusal(
  findings: readonly PolicyFinding[],
  files: readonly string[],
  despite = false,
): ApprovalRefusal | undefined {
  // A conflict never blocks the constitution itself. It blocks the policy that goes against it.
  const weighs = ({ code, file }: PolicyFinding): boolean =>
    code === "unreadable" || (!despite && code !== "not-atomic" && !isEntrenched(file));
  const first = findings.find((each) => each.severity === "error" && files.includes(each.file) && weighs(each));
  if (!first) return undefined;
  const { file, policy, code, other = "the constitution", message } = first;
  return code === "unreadable"
    ? { file, reason: `${policy} cannot be read. ${message}`, hint: "Mend it first." }
    : {
        file,
        reason: `${policy} goes against ${other}. ${message}`,
        hint: "Reword one of them. If the finding is wrong, add --despite-findings.",
      };
}
