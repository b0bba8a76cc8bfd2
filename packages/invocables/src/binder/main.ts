import { invocable } from "@fieldwork/client";
import { binder } from "./binder.ts";
import { ClosePairs } from "./wholes/close-pairs.ts";
import { composing } from "./wholes/wholes.ts";

const kinship = new ClosePairs();
await invocable((client) => binder(client, [composing(kinship)], kinship));
