import { type Placement, plural, shellWord } from "@fieldwork/core";
import { type Caveats, caveatLines } from "@fieldwork/search/caveats/caveats";
import { show } from "@fieldwork/search/queries";
import { filesOf } from "@fieldwork/workspace/evidence";
import type { ShownChunk } from "@fieldwork/workspace/queries";
import { inWorkspace, stateAt } from "@fieldwork/workspace/workspace";
import { argument, Outcome, operation } from "../../operation.ts";
import {
  bold,
  dim,
  lines,
  noteAt,
  paragraphs,
  relation,
  renderIntersections,
  workspacePlace,
  wrapped,
  yellow,
} from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "show adr/0015-dns-infrastructure",
  input: { ref: argument("<ref>"), at },
  run: ({ ref, ...options }, { cwd }) =>
    inWorkspace(cwd, async (workspace) => {
      const state = await stateAt(workspace, options.at);
      const chunk = await show(workspace, state, ref, options);
      const ends = [
        ...chunk.placements.map(({ scope_id }) => scope_id),
        ...chunk.related.map(({ chunk_id }) => chunk_id),
      ];
      const files = filesOf(state.field, ends);
      return new Outcome(chunk, () => render(chunk, files));
    }),
});

function render(
  {
    id,
    file,
    spec,
    body: { text, ...keys },
    placements,
    related,
    instances,
    intersections,
    ...caveats
  }: ShownChunk & Caveats,
  files: ReadonlyMap<string, string>,
): string {
  const list = (title: string, listed: Placement[], end: "chunk_id" | "scope_id"): string | false =>
    listed.length > 0 &&
    lines(
      bold(title),
      listed
        .map((placement) =>
          lines(
            `  ${relation(placement).padEnd(9)} ${noteAt(placement[end], files.get(placement[end]))}`,
            placement.why && wrapped("            ", dim(placement.why)),
          ),
        )
        .join("\n"),
    );
  const data = Object.entries(Object.keys(spec).length > 0 ? { spec, ...keys } : keys);
  return paragraphs(
    lines(
      file ? `${bold(id)}  ${dim(workspacePlace({ file }))}` : bold(id),
      ...data.map(([key, value]) => `${dim(`${key}:`)} ${typeof value === "string" ? value : JSON.stringify(value)}`),
    ),
    lines(...caveatLines(caveats).map((caveat) => wrapped("", yellow(caveat)))),
    text?.trim(),
    list("Links", placements, "scope_id"),
    list("Linked from", related, "chunk_id"),
    intersections.dimensions.length > 0 && renderIntersections(intersections),
    instances > 0 && `It holds ${plural(instances, "note")}: fieldwork scope ${shellWord(id)}`,
  );
}
