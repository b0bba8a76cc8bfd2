import { plural, type ScopeResult } from "@fieldwork/core";
import { scope } from "@fieldwork/search/queries";
import { filesOf } from "@fieldwork/workspace/evidence";
import { inWorkspace, stateAt } from "@fieldwork/workspace/workspace";
import { argument, count, flag, list, Outcome, operation, type Person } from "../../operation.ts";
import { bold, dim, lines, noteAt, paragraphs, renderChunks, table } from "../../render/index.ts";
import { at } from "../options.ts";

const PAGE = 50;
const CONNECTED = 10;

export default operation({
  example: "scope adr core/question --not adr/0002-hosting",
  details:
    "Name a field or folder to list its notes, or a note to list what links to it. Name several to list what they have in common. Name none to list everything. Stale lines shown here come from the last check, so they may be out of date.",
  input: {
    ref: argument("[ref...]"),
    not: list("--not <ref>", "leave out the notes that are in this, or link to it"),
    deep: flag("--deep", "include the notes in subfolders"),
    limit: count("--limit <n>", "show at most this many (default: 50, or all with --json)"),
    offset: count("--offset <n>", "skip this many first"),
    at,
  },
  run: ({ ref: scopes, ...options }, { cwd, json }: Person) => {
    const limit = options.limit ?? (json ? undefined : PAGE);
    return inWorkspace(cwd, async (workspace) => {
      const state = await stateAt(workspace, options.at);
      const result = await scope(workspace, state, { ...options, scopes, limit });
      const shown = json ? [] : [...result.chunks.items, ...result.connected.slice(0, CONNECTED)];
      const files = filesOf(
        state.field,
        shown.map(({ id }) => id),
      );
      return new Outcome(result, () => render(result, options.offset ?? 0, files));
    });
  },
});

function render(
  { scope: scopes, chunks: { in_scope, items }, connected }: ScopeResult,
  offset: number,
  files: ReadonlyMap<string, string>,
): string {
  const shownUpTo = offset + items.length;
  return paragraphs(
    bold(`${plural(in_scope, "note")} in ${scopes.map(({ id }) => id).join(" and ") || "this workspace"}`),
    lines(
      renderChunks(items, files),
      shownUpTo < in_scope && dim(`${in_scope - shownUpTo} more: add --offset ${shownUpTo}`),
    ),
    scopes.length > 0 &&
      connected.length > 0 &&
      lines(
        bold("Related notes and folders, each with how many of these it shares"),
        table(
          connected.slice(0, CONNECTED).map(({ id, shared }) => [noteAt(id, files.get(id)), String(shared)]),
          "  ",
        ),
        connected.length > CONNECTED && dim(`  and ${connected.length - CONNECTED} more`),
      ),
  );
}
