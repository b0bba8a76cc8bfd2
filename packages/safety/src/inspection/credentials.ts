import { FieldworkError, secretsIn } from "@fieldwork/core";
import { isRegular, type Repository, readEach, type TreeChange } from "@fieldwork/git";
import type { EvidencePart } from "@fieldwork/tripwires/evidence";
import type { TripRegistry } from "@fieldwork/tripwires/trip-registry";
import { conditionOf, locateSecrets } from "@fieldwork/tripwires/wires/credential";

/** `path` is the file's real name, which may itself give the credential away. */
export type Credentials = (EvidencePart<"credentials">[number] & { path: string })[];

/** Editors on Windows save UTF-16, in which every other byte of a token is zero. */
const textOf = (content: Uint8Array | string): string =>
  typeof content === "string" ? content : Buffer.from(content).toString().replaceAll("\0", "");

/** The credentials in these files that the commit `base` does not hold already, in any file. Quoting an old one leaks nothing new. */
export function newCredentials(
  repository: Repository,
  base: string | undefined,
  files: Iterable<readonly [string, Uint8Array | string | null | undefined]>,
  known: readonly string[] = [],
): Credentials {
  const found: Credentials = [];
  for (const [file, content] of files) {
    const text = textOf(content ?? "");
    const secrets = secretsIn(text, known);
    if (secrets.length === 0) continue;
    const lines = secrets.flatMap(({ value }) => linesOf(value));
    const old = base ? repository.git.findSync(base, lines) : new Set<string>();
    const fresh = secrets.filter(({ value }) => !linesOf(value).every((line) => old.has(line)));
    found.push(...locateSecrets(file, text, fresh).map((each) => ({ ...each, path: file })));
  }
  return found;
}

const linesOf = (value: string): string[] => value.split(/[\r\n]+/).filter((line) => line.trim() !== "");

/** The new versions in these changes, which git has as blobs. */
export async function contentsOf(
  repository: Repository,
  changes: readonly TreeChange[],
): Promise<[string, Buffer | undefined][]> {
  const saved = changes.filter(({ after }) => isRegular(after));
  const contents = await readEach(repository, saved, ({ after }) => after?.id);
  return saved.map(({ path }, at) => [path, contents[at]]);
}

export function leakRefusal([first]: Credentials, lead: string, hint?: string): FieldworkError {
  const { file, line, kind } = first ?? {};
  return new FieldworkError("POLICY_VIOLATION", `${lead}: line ${line} of ${file} holds a credential (${kind}).`, {
    file,
    line,
    hint,
  });
}

/** Those that no person has ruled to be harmless. */
export const notOverruled = (registry: TripRegistry, credentials: Credentials): Credentials =>
  credentials.filter((each) => !registry.isOverruled("credential", conditionOf(each)));
