import { invocable } from "@fieldwork/client";
import { binder } from "./binder.ts";
import { Kinship } from "./wholes/kinship.ts";
import { composing } from "./wholes/wholes.ts";

const kinship = new Kinship();
await invocable((client) => binder(client, [composing(kinship)], kinship));
