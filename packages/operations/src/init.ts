import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { CONFIG_FILE, FieldworkError } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { FOUNDING } from "@fieldwork/policy/rulebook/starter";
import { PROSE } from "@fieldwork/store/layout";
import { type EditOptions, type Saved, saveFiles } from "@fieldwork/workspace/edits/save";
import { withCheckoutLock } from "@fieldwork/workspace/workspace";

const STARTING_CONFIG = `# Fieldwork's settings. A field is a named set of notes, in fields/<field>/.
format: 1
`;

/** Findings that were accepted before there was a workspace name their notes by the ids that this mount keeps. */
function startingConfig({ root }: Repository, mountsDocs = false): string {
  const hasFindings = [`${PROSE}/_generated`, `_generated/${PROSE}`].some((at) => existsSync(join(root, "fields", at)));
  return mountsDocs || hasFindings
    ? `${STARTING_CONFIG}# A mount reads a folder in place as a field. This one makes all the docs searchable.\nmounts:\n  ${PROSE}: .\n`
    : STARTING_CONFIG;
}

/** A `policies` folder that is there already is somebody's own. */
async function hasRoomForPolicies({ root, git, prefix }: Repository): Promise<boolean> {
  if (lstatSync(join(root, "policies"), { throwIfNoEntry: false })) return false;
  return (await git.attempt(["check-ignore", "--", `./${prefix}policies/constitution.md`])).status !== 0;
}

/** A workspace there would turn its starting policies into notes of the outer one. */
async function requireNotAmongNotes({ root }: Repository): Promise<void> {
  const { root: outer } = await Repository.find(root);
  if (!existsSync(join(outer, CONFIG_FILE)) || relative(outer, root).split(sep)[0] !== "fields") return;
  throw new FieldworkError("USAGE", `This folder holds notes of the workspace at ${outer}.`, {
    hint: "Every other command works from here as it is.",
  });
}

export async function init(
  cwd: string,
  options: EditOptions & { policies?: boolean; mountsDocs?: boolean },
): Promise<Saved & { workspace: string; created: boolean }> {
  const repository = await Repository.find(cwd, "here");
  await requireNotAmongNotes(repository);
  return withCheckoutLock(repository, async () => {
    const created = !existsSync(join(repository.root, CONFIG_FILE));
    const files = new Map(created ? [[CONFIG_FILE, startingConfig(repository, options.mountsDocs)]] : []);
    if (created && options.policies !== false && (await hasRoomForPolicies(repository)))
      for (const [path, text] of FOUNDING) files.set(path, text);
    const saved = await saveFiles(repository, files, "Make a Fieldwork workspace", options);
    const fields = join(repository.root, "fields");
    if (!options.mountsDocs && !lstatSync(fields, { throwIfNoEntry: false })) mkdirSync(fields);
    return { workspace: repository.root, created, ...saved };
  });
}
