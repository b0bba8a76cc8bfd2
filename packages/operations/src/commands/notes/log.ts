import { oneLine } from "@fieldwork/core";
import { type Log, type LogEntry, log } from "@fieldwork/review/log/log";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, count, operation, withDefault } from "../../operation.ts";
import { bold, dim, lines, minuteOf, noteAt, paragraphs, renderLink, wrapped, yellow } from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "log adr/0015-dns-infrastructure",
  details:
    "This follows a renamed note, but not a renamed folder. Name a removed note by its whole id. Edits made inside a merge commit are not listed.",
  input: { ref: argument("[ref]"), limit: withDefault(count("--limit <n>", "show at most this many changes"), 30), at },
  run: ({ ref, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => log(workspace, ref, options)),
  text: render,
});

const VERBS: Partial<Record<LogEntry["action"], string>> = { placed: "linked", unplaced: "unlinked" };

function render({ entries, more, shallow }: Log): string {
  const text = entries.map((entry, at) =>
    lines(
      entry.commit !== entries[at - 1]?.commit && `${at > 0 ? "\n" : ""}${heading(entry)}`,
      `  ${(VERBS[entry.action] ?? entry.action).padEnd(8)}  ${detail(entry)}`,
      entry.why !== entry.message && wrapped("            ", dim(entry.why)),
    ),
  );
  const cut = shallow && "This clone is shallow. `git fetch --unshallow` brings the earlier history.";
  return paragraphs(text.join("\n"), more ? "There is more: raise --limit." : cut) || "No change has been committed.";
}

function heading({ commit, time, by, message }: LogEntry): string {
  const who = "person" in by ? bold(by.person) : `${bold(by.invocable)} ${dim(`(${by.dispatch})`)}`;
  return lines(
    `${yellow(commit.slice(0, 8))}  ${dim(minuteOf(time))}  ${who}`,
    ...message
      .split("\n\n")
      .slice(0, "person" in by ? 2 : 1)
      .map((paragraph) => wrapped("  ", oneLine(paragraph, 300))),
  );
}

function detail(entry: LogEntry): string {
  if ("placement" in entry)
    return renderLink(
      entry.placement,
      (entry.ends ?? []).map(({ id, file }) => noteAt(id, file)),
    );
  const id = noteAt(entry.id, entry.file);
  if (entry.action === "moved") return `${id} from ${entry.from}`;
  return entry.action === "edited"
    ? `${id} ${dim(`(${entry.keys.join(", ")})`)}`
    : `${id}  ${oneLine(entry.gist, 60)}`.trim();
}
