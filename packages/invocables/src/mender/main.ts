import { invocable } from "@fieldwork/client";
import { mender } from "./mender.ts";

await invocable(mender);
