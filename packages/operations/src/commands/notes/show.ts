import { type Placement, plural, shellWord } from "@fieldwork/core";
import { type Caveats, caveatLines } from "@fieldwork/search/caveats/caveats";
import { show } from "@fieldwork/search/queries";
import type { ShownChunk } from "@fieldwork/workspace/queries";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import {
  bold,
  cyan,
  dim,
  lines,
  paragraphs,
  relation,
  renderIntersections,
  wrapped,
  yellow,
} from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "show adr/0015-dns-infrastructure",
  input: { ref: argument("<ref>"), at },
  run: ({ ref, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => show(workspace, ref, options)),
  text: render,
});

function render({
  id,
  file,
  spec,
  body: { text, ...keys },
  placements,
  related,
  instances,
  intersections,
  ...caveats
}: ShownChunk & Caveats): string {
  const list = (title: string, listed: Placement[], end: "chunk_id" | "scope_id"): string | false =>
    listed.length > 0 &&
    lines(
      bold(title),
      listed
        .map((placement) =>
          lines(
            `  ${relation(placement).padEnd(9)} ${cyan(placement[end])}`,
            placement.why && wrapped("            ", dim(placement.why)),
          ),
        )
        .join("\n"),
    );
  const data = Object.entries(Object.keys(spec).length > 0 ? { spec, ...keys } : keys);
  return paragraphs(
    lines(
      `${bold(id)}  ${dim(file ?? "")}`,
      ...data.map(([key, value]) => `${dim(`${key}:`)} ${typeof value === "string" ? value : JSON.stringify(value)}`),
    ),
    lines(...caveatLines(caveats).map((caveat) => wrapped("", yellow(caveat)))),
    text?.trim(),
    list("Placed on", placements, "scope_id"),
    list("Related from", related, "chunk_id"),
    intersections.dimensions.length > 0 && renderIntersections(intersections),
    instances > 0 && `It has ${plural(instances, "instance")}: fieldwork scope ${shellWord(id)}`,
  );
}
