import { type Secret, secretsIn } from "@fieldwork/core";
import type { Evidence, EvidencePart } from "../evidence.ts";
import { cases, type Wire } from "../wire.ts";

/** The most credentials that are listed for one file. */
const LISTED = 20;

/** Where these secrets are in a file's text, without the secrets. */
export function locateSecrets(path: string, text: string, secrets: readonly Secret[]): EvidencePart<"credentials"> {
  // A new note's file is named after its first words, so its path may hold a piece of the secret.
  const pieces = secrets.flatMap(({ value }) => value.toLowerCase().match(/[a-z0-9]{6}/g) ?? []);
  const file =
    pieces.some((piece) => /\d/.test(piece) && path.toLowerCase().includes(piece)) ||
    secrets.some(({ value }) => path.toLowerCase().includes(value.toLowerCase().slice(-12)))
      ? path.replace(/[^/]*$/, "REDACTED")
      : path;
  return secrets
    .slice(0, LISTED)
    .map(({ kind, mark, offset }) => ({ file, line: text.slice(0, offset).split("\n").length, kind, mark }));
}

export const conditionOf = ({ kind, mark }: Pick<Secret, "kind" | "mark">): string => `${kind} ${mark}`;

/** The cases go through the scanner. Each is given in parts, so that this file holds no credential's shape. */
const scanned = (...parts: string[]): Evidence => ({
  credentials: locateSecrets("fields/ops/note.md", parts.join(""), secretsIn(parts.join(""))),
});
const FILLER = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

export const credential: Wire = {
  name: "credential",
  invariant: "No commit brings a credential into the repository.",
  source: "The bytes that are about to be committed.",
  window:
    "Each write of a program, the uncommitted changes that a run reads, and the workspace's files in each commit and accepted run.",
  limits: "It knows common keys and tokens by their shape, and the secrets passed with --env. A plain password passes.",
  phases: ["live", "commit", "accept"],
  rung: "summon",
  stopLine: "leak",
  check: ({ credentials = [] }) =>
    credentials.slice(0, LISTED).map(({ file, line, kind, mark }) => ({
      condition: conditionOf({ kind, mark }),
      message: `Line ${line} of ${file} holds a credential (${kind}).`,
      file,
      line,
    })),
  get incidents() {
    return cases({
      "a token pasted into a note": scanned("Use ghp", "_", FILLER),
      "a cloud key in a runbook": scanned("export AWS_ACCESS_KEY_ID=AK", "IAQ7XW2M4NP5RT6VYB"),
      "a private key": scanned("-----BEGIN RSA PRIV", "ATE KEY-----\r\n", FILLER),
      "a database URL": scanned("postgres://app:", FILLER, "@db.internal/app"),
    });
  },
  get controls() {
    return cases({
      "a placeholder": scanned("Use ghp", "_", "x".repeat(36)),
      "talk of keys": scanned("A key starts with -----BEGIN RSA PRIV", "ATE KEY----- and is never committed."),
      "a commit id and a slug": scanned(
        "See 9fceb02d0ae598e95dc970b74767f19372d61af8 and risk-assessment-for-the-year.",
      ),
      "an example URL": scanned("postgres://user:password@localhost/app"),
    });
  },
};
