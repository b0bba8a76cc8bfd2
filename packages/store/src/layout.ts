import { lastSegment, MARKDOWN_EXTENSION, parentOf } from "@fieldwork/core/record";

export const CONFIG_FILE = "fieldwork.yaml";
export const PLACEMENT_EXTENSION = ".placement.yaml";
/** What a path holds, once it is text, in place of bytes that are not UTF-8. */
export const UNDECODED = "\uFFFD";

/** Each mounted field's folder, relative to the workspace. */
export type Mounts = Record<string, string>;

/** What a path makes of the file at it. */
export interface Slot {
  holds: "chunk" | "placement";
  location: string;
  parent?: string;
  area: "field" | "storage" | "mount" | "pattern" | "policy";
}

/** Editors and package managers keep files of their own in these. */
export const isHidden = (segment: string): boolean => segment.startsWith(".") || segment === "node_modules";

/** Maps paths to ids and back. */
export class Layout {
  readonly mounts: Mounts;
  /** Every path that can hold a record lies under one of these. */
  readonly roots: string[];

  constructor(mounts: Mounts) {
    this.mounts = mounts;
    this.roots = [CONFIG_FILE, "fields", "patterns", "policies", ...Object.values(mounts)];
  }

  slotOf(path: string): Slot | undefined {
    const home = this.#homeOf(path);
    if (!home) return undefined;
    const segments = home.rest.normalize().split("/");
    if (segments.some(isHidden)) return undefined;
    if (home.area === "field" && /\.placement\.ya?ml$/.test(path))
      return { holds: "placement", location: "", area: "storage" };
    if (!MARKDOWN_EXTENSION.test(path)) return undefined;

    const stem = segments.pop()?.replace(MARKDOWN_EXTENSION, "") ?? "";
    const speaksForFolder = stem === "_index" || home.area === "pattern";
    const location = [...(home.field ? [home.field] : []), ...segments, ...(speaksForFolder ? [] : [stem])].join("/");
    if (location === "") return undefined;
    if (home.area === "field" && segments.some((folder) => folder.startsWith("_")))
      return { holds: "chunk", location, area: "storage" };
    return { holds: "chunk", location, parent: parentOf(location), area: home.area };
  }

  /** The folder that holds the members of this location. */
  folderOf(location: string): string {
    const [field = ""] = location.split("/");
    if (field === "patterns" || field === "policies") return location;
    const mount = Object.hasOwn(this.mounts, field) ? this.mounts[field] : undefined;
    return mount === undefined ? `fields/${location}` : (mount + location.slice(field.length)).replace(/^\.\//, "");
  }

  /** The location that a path to a note or a folder stands for, with or without its extension. */
  locationOf(path: string): string | undefined {
    return (MARKDOWN_EXTENSION.test(path) ? this.slotOf(path) : this.slotOf(`${path}/_index.md`.replace(/^\.\//, "")))
      ?.location;
  }

  #homeOf(path: string): { area: Slot["area"]; field?: string; rest: string } | undefined {
    if (path.startsWith("fields/")) return { area: "field", rest: path.slice("fields/".length) };
    if (/^patterns\/[^/]+\/SKILL\.md$/.test(path)) return { area: "pattern", rest: path };
    if (path.startsWith("policies/") && lastSegment(path) !== "README.md") return { area: "policy", rest: path };
    for (const [field, folder] of Object.entries(this.mounts)) {
      const prefix = folder === "." ? "" : `${folder}/`;
      if (path.startsWith(prefix)) return { area: "mount", field, rest: path.slice(prefix.length) };
    }
    return undefined;
  }
}
