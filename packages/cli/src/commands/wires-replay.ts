import { resolve } from "node:path";
import { plural } from "@fieldwork/core/plural";
import { replay } from "@fieldwork/safety/replay";
import type { Context, Outcome } from "../outcome.ts";
import { red } from "../render/terminal.ts";

export async function run({ cwd }: Context, file: string): Promise<Outcome> {
  const json = await replay(file === "-" ? file : resolve(cwd, file));
  const text = (): string =>
    json.trips.map(({ wire, line, message }) => `${file}:${line}: ${red(wire)}: ${message}`).join("\n") ||
    `No loop in ${plural(json.steps, "step")}.`;
  return { json, text, failed: json.trips.length > 0 };
}
