import { rawChange, type TreeChange } from "./objects.ts";
import type { Repository } from "./repository.ts";

export interface LoggedCommit {
  id: string;
  parents: string[];
  author: { name: string; email: string; time: number };
  message: string;
  /** Empty for a merge, unless `-c` asks for the files in which it differs from every parent. */
  changes: TreeChange[];
}

/** Settings of the user's that would change what `git log` prints. */
const PLAIN = [
  "--no-renames",
  "--no-abbrev",
  "--no-show-signature",
  "--no-follow",
  "--no-color",
  "--no-relative",
  "--root",
  "--encoding=UTF-8",
];

/**
 * The commits that `git log` selects with these arguments, each with the files that it changes. A long list of
 * `revisions` goes in by a pipe, since a command line has a limit. Those that this clone lacks are passed over.
 */
export async function readLog(
  repository: Repository,
  selection: readonly string[],
  revisions?: readonly string[],
  env?: NodeJS.ProcessEnv,
): Promise<LoggedCommit[]> {
  const format = "--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%B";
  const piped = revisions ? ["--ignore-missing", "--stdin"] : [];
  const input = revisions?.map((revision) => `${revision}\n`).join("");
  const fields = await repository.git.fields(["log", "-z", "--raw", ...PLAIN, format, ...piped, ...selection], {
    input,
    env,
  });
  const commits: LoggedCommit[] = [];
  for (let at = 0; at < fields.length; ) {
    const [id = "", parents = "", name = "", email = "", time = "", message = ""] = fields.slice(at, at + 6);
    const changes: TreeChange[] = [];
    // With -c, an empty field follows a merge's message.
    for (at += fields[at + 6] === "" ? 7 : 6; fields[at]?.trimStart().startsWith(":"); at += 2) {
      changes.push(rawChange(repository, fields[at] ?? "", fields[at + 1] ?? ""));
    }
    commits.push({
      id,
      parents: parents.split(" ").filter(Boolean),
      author: { name, email, time: Number(time) },
      message,
      changes,
    });
  }
  return commits;
}

/** The value of a trailer in the last paragraph of a message. */
export function trailerOf({ message }: Pick<LoggedCommit, "message">, name: string): string | undefined {
  const lines = message.trim().split("\n\n").at(-1)?.split("\n") ?? [];
  return lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
}
