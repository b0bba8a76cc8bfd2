import { init } from "@fieldwork/operations/init";
import type { EditOptions } from "@fieldwork/workspace/edits/save";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context, options: EditOptions & { policies?: boolean }): Promise<Outcome> {
  const json = await init(cwd, options);
  const text = (): string =>
    lines(
      json.created ? renderSaved("Made a workspace", json) : "This folder is a workspace already.",
      json.files.length > 1 &&
        lines(
          "  policies/constitution.md         is told to every agent, and changes only with your approval",
          "  policies/leave-secrets-alone.md  refuses agents' changes of .env files and keys, but not .env.example",
          "`fieldwork policy init` offers more.",
        ),
      "Next, give it some notes:",
      "  fieldwork mount <folder of this repository> --as <field>",
      "  fieldwork import <folder elsewhere> --field <field>",
      "Or give agents some skills: fieldwork pattern import --starter",
    );
  return { json, text };
}
