import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "@fieldwork/store/git/repository";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import { withCheckoutLock } from "../workspace.ts";
import { type EditOptions, type Saved, saveFiles } from "./edit.ts";

const STARTING_CONFIG = `# Marks this folder as a Fieldwork workspace. Notes go in fields/<field>/.
format: 1
`;

export async function init(
  cwd: string,
  options: EditOptions,
): Promise<Saved & { workspace: string; created: boolean }> {
  const repository = await Repository.find(cwd, "here");
  return withCheckoutLock(repository, async () => {
    const created = !existsSync(join(repository.root, CONFIG_FILE));
    const files = new Map(created ? [[CONFIG_FILE, STARTING_CONFIG]] : []);
    const saved = await saveFiles(repository, files, "Make a Fieldwork workspace", options);
    const fields = join(repository.root, "fields");
    if (!lstatSync(fields, { throwIfNoEntry: false })) mkdirSync(fields);
    return { workspace: repository.root, created, ...saved };
  });
}
