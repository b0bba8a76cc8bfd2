import { invocable } from "@fieldwork/client";
import { sentinel } from "./sentinel.ts";

await invocable(sentinel);
