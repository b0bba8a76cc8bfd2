import { invocable } from "@fieldwork/client";
import { composer } from "./composer.ts";

await invocable(composer);
