import type { EditOptions } from "@fieldwork/engine/person/edit";
import { init } from "@fieldwork/engine/person/init";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, options: EditOptions): Promise<Outcome> {
  const json = await init(cwd, options);
  const text = (): string =>
    lines(
      json.created ? renderSaved("Made a workspace", json) : "This folder is a workspace already.",
      "Next, give it some notes:",
      "  fieldwork mount <folder of this repository> --as <field>",
      "  fieldwork import <folder elsewhere> --field <field>",
    );
  return { json, text };
}
