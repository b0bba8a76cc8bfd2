import { type DeclaredPlacement, FieldworkError, oneLine } from "@fieldwork/core";
import { randomName } from "@fieldwork/git";
import { slug, unportable } from "@fieldwork/store/file-names";
import { readYaml } from "@fieldwork/store/format/yaml";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { lookUp } from "../lookup.ts";
import type { Workspace } from "../workspace.ts";
import { destination, fileIn } from "./destination.ts";
import { type NewNote, nameTaken } from "./new-note.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./save.ts";

export interface AddOptions extends EditOptions {
  instance?: string[];
  relates?: string[];
  /** Body keys, each as `key=value`. */
  set?: string[];
}

/** Writes a note into a field. Its file name ends in random letters unless it is named, so clones never collide. */
export async function add(
  workspace: Workspace,
  field: string,
  note: NewNote,
  options: AddOptions,
): Promise<Saved & { id: string }> {
  const { text } = note.body;
  const source = await workingSource(workspace);
  const folder = destination(workspace, source, field);
  const name = note.name?.normalize();
  const isStem = name !== undefined && !unportable(name);
  const path = fileIn(
    source,
    folder,
    `${isStem ? name : `${slug(name ?? text.trim().split("\n")[0] ?? "", 40)}-${randomName(6)}`}.md`,
  );
  const [taken] = source.field
    .resolve(source.layout.slotOf(path)?.location ?? "", "link")
    .filter((id) => source.field.file(id)?.chunk.origin !== "folder");
  if (taken !== undefined || workspace.repository.isOnDisk(path)) {
    throw nameTaken(source.field, folder, name ?? "", taken, path);
  }

  const on = (type: DeclaredPlacement["type"]): DeclaredPlacement[] =>
    [...note[type], ...(options[type] ?? [])].map((scope) => ({ type, scope_id: lookUp(workspace, source, scope) }));
  const home: DeclaredPlacement = { type: "instance", scope_id: source.field.resolve(folder, "folder")[0] ?? folder };
  const body = { ...note.body, ...Object.fromEntries((options.set ?? []).map(keyAndValue)), text };
  const explicit = source.layout.slotOf(path)?.area === "mount" ? undefined : name;
  const { draft, chunks } = planDeclaration(source, [
    { path, name: explicit, body, placements: [home, ...on("instance"), ...on("relates")] },
  ]);
  return {
    id: chunks[0]?.id ?? "",
    ...(await saveDraft(workspace, draft, `Add to ${folder}: ${oneLine(text, 60)}`, options)),
  };
}

/** The value is read as it would be in front matter, so `3` is a number and `007` is text. */
function keyAndValue(setting: string): [string, unknown] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (!key || value === undefined) throw new FieldworkError("USAGE", `--set takes key=value, not "${setting}".`);
  return [key, /^(?:[\w.-]+|\[.*\])$/.test(value) ? readYaml(`value: ${value}`).data?.value : value];
}
