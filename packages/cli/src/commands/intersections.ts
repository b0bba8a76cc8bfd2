import { intersections } from "@fieldwork/workspace/intersections";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { NO_STAMP, renderIntersections } from "../render/intersections.ts";
import { cyan, dim, paragraphs, red, table } from "../render/terminal.ts";

export async function run({ cwd }: Context, reference: string, options: { at?: string }): Promise<Outcome> {
  const json = await inWorkspace(cwd, (workspace) => intersections(workspace, reference, options));
  const text = (): string => {
    const [first, ...more] = json.chunks;
    if (!first)
      return `Nothing in ${json.scope} is on a dimension, so it has no intersections.\nTo place it: fieldwork run layers sentinel --field <field>`;
    if (first.id === json.scope && more.length === 0) return renderIntersections(first);
    const rows = json.chunks.map(({ id, dimensions, holds, total }) => [
      cyan(id),
      dimensions.join(", "),
      `holds at ${holds} of ${total}`,
      total > holds ? red(`in tension at ${total - holds}`) : "",
    ]);
    return paragraphs(table(rows), dim(NO_STAMP));
  };
  return { json, text };
}
