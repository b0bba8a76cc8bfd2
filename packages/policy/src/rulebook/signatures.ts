import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { APPROVERS, type Approval, signedText } from "@fieldwork/governance/policy/approval";

/** A signature made for anything else, such as a commit, is no approval. */
const NAMESPACE = "fieldwork-approval";
const PUBLIC_KEY = /^(?:ssh-|ecdsa-|sk-)\S+ AAAA/;

/** Runs `ssh-keygen` in a folder that holds these files. */
function keygen(args: string[], input: string, files: Record<string, string>): { ok: boolean; said: string } {
  const cwd = mkdtempSync(join(tmpdir(), "fieldwork-approval-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content, { mode: 0o600 });
    const { status, stdout, stderr, error } = spawnSync("ssh-keygen", args, { cwd, input, encoding: "utf8" });
    if (error && status === null)
      throw new FieldworkError("USAGE", `${APPROVERS} asks for signed approvals, and ssh-keygen could not be run.`, {
        hint: "Install OpenSSH 8.2 or later.",
        cause: error,
      });
    return { ok: status === 0, said: status === 0 ? stdout : stderr.trim() };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The entries of an approvers file, as OpenSSH reads them. A `.pub` file's line may be pasted as it is. */
export function signersIn(list: string): string[] {
  return list
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) =>
      PUBLIC_KEY.test(line) ? `${line.split(/\s+/)[2]?.replace(/[^\w@.+-]/g, "") || "approver"} ${line}` : line,
    );
}

export const isSignerLine = (line: string): boolean => /\s(?:ssh-|ecdsa-|sk-)\S+\s+AAAA\S{20,}/.test(line);

/** Who on the list signed this approval, if anybody did. */
export function signerOf(approval: Approval, signers: readonly string[]): string | undefined {
  if (!approval.signature) return undefined;
  const files = { signers: `${signers.join("\n")}\n`, signature: approval.signature };
  const common = ["-f", "signers", "-s", "signature"];
  const found = keygen(["-Y", "find-principals", ...common], "", files);
  return (found.ok ? found.said.trim().split("\n") : []).find(
    (name) => keygen(["-Y", "verify", ...common, "-n", NAMESPACE, "-I", name], signedText(approval), files).ok,
  );
}

/** The SSH key that git signs this person's commits with, if it is one. */
export async function ownKey({ git }: Repository): Promise<string | undefined> {
  const [format, key] = await Promise.all(
    ["gpg.format", "user.signingKey"].map(async (name) => (await git.attempt(["config", name])).stdout.trim()),
  );
  return (format === "ssh" && key?.replace(/^~(?=\/)/, homedir())) || undefined;
}

/** `key` is an absolute path or, as git allows, a public key whose private half is in the SSH agent. */
export function sign(approval: Approval, key: string): string {
  const literal = key.replace(/^key::/, "");
  const inline = PUBLIC_KEY.test(literal);
  const args = ["-Y", "sign", "-n", NAMESPACE, ...(inline ? ["-U", "-f", "key.pub"] : ["-f", key])];
  const { ok, said } = keygen(args, signedText(approval), inline ? { "key.pub": literal } : {});
  if (ok) return said;
  throw new FieldworkError("USAGE", `The approval could not be signed: ${said}`, {
    hint: "Name your SSH key with --key ~/.ssh/id_ed25519.",
  });
}

export const isKeyText = (key: string): boolean => PUBLIC_KEY.test(key.replace(/^key::/, ""));
