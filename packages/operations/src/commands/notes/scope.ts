import { plural, type ScopeResult } from "@fieldwork/core";
import { scope } from "@fieldwork/search/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, count, flag, list, operation, type Person } from "../../operation.ts";
import { bold, cyan, dim, lines, paragraphs, renderChunks, table } from "../../render/index.ts";
import { at } from "../options.ts";

const PAGE = 50;
const CONNECTED = 10;

export default operation({
  example: "scope adr core/question --not adr/0002-hosting",
  input: {
    ref: argument("[ref...]"),
    not: list("--not <ref>", "leave out the chunks placed on this scope"),
    deep: flag("--deep", "include the members of members"),
    limit: count("--limit <n>", "show at most this many (default: 50, or all with --json)"),
    offset: count("--offset <n>", "skip this many first"),
    at,
  },
  run: ({ ref: scopes, ...options }, { cwd, json }: Person) => {
    const limit = options.limit ?? (json ? undefined : PAGE);
    return inWorkspace(cwd, (workspace) => scope(workspace, { ...options, scopes, limit }));
  },
  text: (result, { offset = 0 }) => render(result, offset),
});

function render({ scope: scopes, chunks: { in_scope, items }, connected }: ScopeResult, offset: number): string {
  const shownUpTo = offset + items.length;
  return paragraphs(
    bold(`${plural(in_scope, "chunk")} in ${scopes.map(({ id }) => id).join(" ∩ ") || "this workspace"}`),
    lines(renderChunks(items), shownUpTo < in_scope && dim(`${in_scope - shownUpTo} more: add --offset ${shownUpTo}`)),
    connected.length > 0 &&
      lines(
        bold("Also placed on"),
        table(
          connected.slice(0, CONNECTED).map(({ id, shared }) => [cyan(id), String(shared)]),
          "  ",
        ),
        connected.length > CONNECTED && dim(`  and ${connected.length - CONNECTED} more`),
      ),
  );
}
