import { posix } from "node:path";
import { CONFIG_FILE, type DriftKind, FieldworkError, RESERVED_FIELDS, type Rung } from "@fieldwork/core";
import { unportable } from "./file-names.ts";
import { checked, configSchema } from "./format/schemas.ts";
import { decode, FormatError } from "./format/text.ts";
import { readYaml } from "./format/yaml.ts";
import type { LayoutSettings, Mounts } from "./layout.ts";

export interface Config extends LayoutSettings {
  mounts: Mounts;
  drift?: { block?: boolean; ignore?: { files?: string[]; kinds?: DriftKind[] }[] };
  model?: string;
  budget?: { usd?: number; tokens?: number };
  modelsDir?: string;
  wires?: Record<string, { rung?: Rung; seconds?: number } | undefined>;
}

/** `prefix` is the workspace's path from the top of the repository. */
export function parseConfig(content: Uint8Array | string, prefix: string): Config {
  try {
    const yaml = readYaml(decode(content));
    const { format: _, mounts, models_dir, ...rest } = checked(configSchema, yaml.data, yaml, "invalid-config");
    const folders: Mounts = {};
    for (const [field, written] of Object.entries(mounts ?? {})) {
      const folder = posix.normalize(written.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
      const fault = mountFault(field, folder, folders, prefix);
      if (fault)
        throw new FormatError(
          "invalid-config",
          `${written} cannot be mounted as ${field}: ${fault}.`,
          yaml.at("mounts", field),
        );
      folders[field.normalize()] = folder;
    }
    return { ...rest, mounts: folders, modelsDir: models_dir };
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FieldworkError("VALIDATION_ERROR", error.message, { ...error.context, file: CONFIG_FILE });
  }
}

function mountFault(field: string, folder: string, others: Mounts, prefix: string): string | undefined {
  if (RESERVED_FIELDS.includes(field)) return "that name is reserved";
  if (field.includes("/")) return "a mount's name has no slash";
  const fromTop = (path: string): string => `${posix.join("/top", prefix, path)}/`;
  if (posix.isAbsolute(folder) || !fromTop(folder).startsWith("/top/") || /(?:^|\/)\.git(?:\/|$)/i.test(folder)) {
    return "it is outside the repository's files";
  }
  if (/^(?:fields|policies)(?:\/|$)/.test(folder)) return "it is already part of the workspace";
  const overlapping = Object.entries(others).find(
    ([, other]) => fromTop(folder).startsWith(fromTop(other)) || fromTop(other).startsWith(fromTop(folder)),
  );
  if (!overlapping) return unportable(field);
  const [name, path] = overlapping;
  const read = fromTop(path) === "/top/" ? "the whole repository" : `"${path}"`;
  return `it overlaps the field ${name}, which reads ${read}. Use that field, or take it out of ${CONFIG_FILE} first`;
}
