import { MARKDOWN_EXTENSION } from "@fieldwork/core";
import * as z from "zod/mini";
import { isConstitution } from "./policy.ts";

export const APPROVALS = "policies/.approvals";
export const APPROVERS = "policies/approvers";

const word = z.pipe(z.union([z.string(), z.number()]), z.transform(String));

/** A person's approval of exactly this content for a file. */
export const approvalSchema = z.object({
  id: word,
  file: z.string(),
  /** The id of the blob; null for the file's removal. */
  content: z.nullable(word),
  /** The earlier approvals of the file that this one replaces, so that going back to an old text needs a new one. */
  follows: z.array(word),
  by: word,
  at: z.string(),
  signature: z.optional(z.string()),
});

export type Approval = z.infer<typeof approvalSchema>;

/** The text that a signature covers: every other field of the approval. */
export function signedText({ id, file, content, follows, by, at }: Approval): string {
  return `${JSON.stringify({ id, file, content, follows, by, at })}\n`;
}

/** The approvals of a file that no later one has replaced. */
export function approvalsOf(approvals: readonly Approval[], file: string): Approval[] {
  const own = approvals.filter((approval) => approval.file === file);
  const ended = new Set(own.flatMap(({ follows }) => follows));
  return own.filter(({ id }) => !ended.has(id));
}

export const isApprovalRecord = (path: string): boolean => `${path.toLowerCase()}/`.startsWith(`${APPROVALS}/`);

/** Whether every change of this file needs an approval, even a person's. */
export function isEntrenched(path: string): boolean {
  return path.toLowerCase() === APPROVERS || isConstitution(path.replace(MARKDOWN_EXTENSION, ""));
}
