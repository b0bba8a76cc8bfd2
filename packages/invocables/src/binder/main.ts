import { invocable } from "@fieldwork/client";
import { binder } from "./binder.ts";

await invocable(binder);
