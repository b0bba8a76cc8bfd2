import { invocable } from "@fieldwork/client";
import { partOf } from "../sentinel/share.ts";
import { binder } from "./binder.ts";

await invocable(async (client) => binder(client, await partOf(client)));
