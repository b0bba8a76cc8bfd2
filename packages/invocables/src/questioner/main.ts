import { invocable } from "@fieldwork/client";
import { questioner } from "./questioner.ts";

await invocable(questioner);
