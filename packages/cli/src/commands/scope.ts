import type { ScopeResult } from "@fieldwork/core/chunk";
import { plural } from "@fieldwork/core/plural";
import type { ScopeQuery } from "@fieldwork/core/scope";
import { scope } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderChunks } from "../render/chunks.ts";
import { bold, cyan, dim, lines, paragraphs, table } from "../render/terminal.ts";

const PAGE = 50;
const CONNECTED = 10;

export async function run(
  context: Context,
  scopes: string[],
  options: Omit<ScopeQuery, "scopes"> & { at?: string },
): Promise<Outcome> {
  const limit = options.limit ?? (context.json ? undefined : PAGE);
  const json = await inWorkspace(context.cwd, (workspace) => scope(workspace, { ...options, scopes, limit }));
  return { json, text: () => render(json, options.offset ?? 0) };
}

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
