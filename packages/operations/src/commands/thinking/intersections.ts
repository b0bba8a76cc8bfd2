import { shellWord } from "@fieldwork/core";
import { intersections } from "@fieldwork/workspace/intersections";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { argument, operation } from "../../operation.ts";
import { cyan, dim, NO_STAMP, paragraphs, red, renderIntersections, table } from "../../render/index.ts";
import { at } from "../options.ts";

export default operation({
  example: "intersections handbook --at last",
  input: { ref: argument("<ref>"), at },
  run: ({ ref, ...options }, { cwd }) => inWorkspace(cwd, (workspace) => intersections(workspace, ref, options)),
  text({ chunks, scope }) {
    const [first, ...more] = chunks;
    if (!first)
      return `Nothing in ${scope} is sorted into layers yet, so it has no intersections.\nTo sort it: fieldwork run layers sentinel --field ${shellWord(scope.replace(/\/.*/, ""))}`;
    if (first.id === scope && more.length === 0) return renderIntersections(first);
    const rows = chunks.map(({ id, dimensions, holds, total }) => [
      cyan(id),
      dimensions.join(", "),
      `holds at ${holds} of ${total}`,
      total > holds ? red(`in conflict at ${total - holds}`) : "",
    ]);
    return paragraphs(table(rows), dim(NO_STAMP));
  },
});
