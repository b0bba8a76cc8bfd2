import { invocable } from "@fieldwork/client";
import { afterLayers, namingDimensions } from "../layers/naming.ts";
import { readingIntersections } from "../layers/strains.ts";
import { sentinel } from "./sentinel.ts";
import { partOf } from "./share.ts";

await invocable(async (client) => {
  await afterLayers(client);
  const part = await partOf(client);
  await sentinel(namingDimensions(client), part?.from === undefined ? [await readingIntersections(client)] : [], part);
});
