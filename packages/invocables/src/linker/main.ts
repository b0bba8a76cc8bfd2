import { invocable } from "@fieldwork/client";
import { linker } from "./linker.ts";

await invocable(linker);
