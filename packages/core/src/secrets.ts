import { digest } from "./sha256.ts";

/** Only formats with few false positives, since a match blocks a commit. Every repetition is bounded. */
const SHAPES: Record<string, string> = {
  "private key": String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s>"']|\\[rn]|[A-Z][\w-]{1,20}: .{1,80}){1,40}[A-Za-z0-9+/]{16}[^-]{0,20000}`,
  "AWS access key": String.raw`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`,
  "AWS secret key": String.raw`\b(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["']? {0,4}[=:] {0,4}["']?[A-Za-z0-9/+]{40}`,
  "GitHub token": String.raw`\b(?:gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255})`,
  "GitLab token": String.raw`\bglpat-[\w-]{20,255}`,
  "Slack token": String.raw`\bxox[abeprs]-\d{6,20}-[A-Za-z0-9-]{10,255}`,
  "Slack webhook": String.raw`hooks\.slack\.com/services/T[A-Z0-9]{6,20}/B[A-Z0-9]{6,20}/\w{20,80}`,
  "Anthropic key": String.raw`\bsk-ant-[a-z]{2,8}\d\d-[\w-]{20,255}`,
  "OpenAI key": String.raw`\bsk-(?:(?:proj|svcacct|admin)-[\w-]{32,255}|[A-Za-z0-9]{32,255})`,
  "Stripe key": String.raw`\b[sr]k_live_[A-Za-z0-9]{20,255}`,
  "Google API key": String.raw`\bAIza[\w-]{35}`,
  "npm token": String.raw`\bnpm_[A-Za-z0-9]{36}`,
  "Hugging Face token": String.raw`\bhf_[A-Za-z0-9]{34}\b`,
  "signed token": String.raw`(?<![\w-])eyJ[\w-]{15,400}\.eyJ[\w-]{15,4000}\.[\w-]{20,1000}`,
  "password in a URL": String.raw`://[\w.%-]{1,64}:(?=[^\s@/]{0,63}\d)(?=[^\s@/]{0,63}[A-Za-z])[\w%+=!~.-]{10,64}@(?!localhost|127\.0\.0\.1|[\w.-]{0,64}example\.)`,
};
const KINDS = Object.keys(SHAPES);
const ANY = new RegExp(
  Object.values(SHAPES)
    .map((shape) => `(${shape})`)
    .join("|"),
  "g",
);
const PLACEHOLDER = /x{12}|X{12}|your[-_]|YOUR[-_]|EXAMPLE/;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
const SHORTEST_SECRET = 12;

export interface Secret {
  kind: string;
  value: string;
  offset: number;
  /** A hash that tells secrets apart. At sixteen bits it is too short to confirm a guess. */
  mark: string;
}

/** The values of those variables whose names suggest a credential, whatever their format. */
export function secretValues(env: Record<string, string | undefined>, names: readonly string[]): string[] {
  return names.flatMap((name) => {
    const value = env[name] ?? "";
    return SECRET_NAME.test(name) && !/_(?:FILE|PATH|DIR|URL|ID)$/.test(name) && value.length >= SHORTEST_SECRET
      ? value
      : [];
  });
}

export function secretsIn(text: string, known: readonly string[] = []): Secret[] {
  const found: Secret[] = [];
  const add = (kind: string, value: string, offset: number): unknown =>
    found.push({ kind, value, offset, mark: digest(value, 4) });
  ANY.lastIndex = 0;
  for (let match = ANY.exec(text); match; match = ANY.exec(text)) {
    if (!PLACEHOLDER.test(match[0])) add(KINDS[match.indexOf(match[0], 1) - 1] ?? "", match[0], match.index);
  }
  for (const value of known)
    if (text.includes(value) && !found.some((each) => each.value === value))
      add("value of a secret variable", value, text.indexOf(value));
  return found;
}

export function redact(text: string, known: readonly string[] = []): string {
  // The replacement is a plain word, so that the YAML or JSON around it stays valid.
  return known.reduce((rest, value) => rest.replaceAll(value, "REDACTED"), text).replace(ANY, "REDACTED");
}
