import { invocable } from "@fieldwork/client";
import { readingIntersections } from "../layers/intersections.ts";
import { afterLayers, namingDimensions } from "../layers/naming.ts";
import { markingDrift } from "./drift.ts";
import { sentinel } from "./sentinel.ts";
import { partOf } from "./share.ts";

await invocable(async (client) => {
  await afterLayers(client);
  const part = await partOf(client);
  const passes = part?.from === undefined ? [markingDrift(client), await readingIntersections(client)] : [];
  // The engine reads the history while the models read the notes.
  await Promise.all([passes.length > 0 && client.drift(), sentinel(namingDimensions(client), passes, part)]);
});
