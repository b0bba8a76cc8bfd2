import {
  CONFIG_FILE,
  isDocument,
  isEngineRecord,
  lastSegment,
  MARKDOWN_EXTENSION,
  type PathSelection,
  parentOf,
  selectorOf,
} from "@fieldwork/core";

export const PLACEMENT_EXTENSION = ".placement.yaml";

/** Each mounted field's folder or file, relative to the workspace. */
export type Mounts = Record<string, string>;

/** The settings that decide which files are read, and under which ids. */
export interface LayoutSettings extends PathSelection {
  mounts?: Mounts;
  /** There is no `fieldwork.yaml`, so `fields/`, `patterns/` and `policies/` are folders like any other. */
  bare?: true;
}

/** The one field of a repository that has no workspace. */
export const PROSE = "prose";
export const BARE = { mounts: { [PROSE]: "." }, bare: true } satisfies LayoutSettings;

/** Where runs on that field keep what they generate. */
const BARE_STORAGE = [`fields/${PROSE}/_generated/`, "fields/_generated/"];

/** The role that a file's path gives it. */
export interface Slot {
  holds: "chunk" | "placement";
  location: string;
  parent?: string;
  area: "field" | "storage" | "mount" | "pattern" | "policy";
}

/** Whether a path segment is one in which editors and package managers keep their own files. */
export const isHidden = (segment: string): boolean => segment.startsWith(".") || segment === "node_modules";

/** The hidden folders that no mount reads: they hold other people's files, templates and deleted notes. */
export const isToolFolder = (segment: string): boolean =>
  /^(?:node_modules|\.(?:git|fieldwork|obsidian|trash|foam|venv))$/.test(segment);

/** Whether a dot file is skipped. Agents' rule files are read; the other documents are editors' temporary copies. */
export const isHiddenFile = (name: string): boolean =>
  isHidden(name) && (!isDocument(name) || /\.(?:md|markdown|mdx|mdc)$/i.test(name));

export const isWorkspaceOwn = (path: string): boolean => /^(?:fields|patterns|policies)\//.test(path);

/** Maps paths to ids and back. */
export class Layout {
  readonly mounts: Mounts;
  readonly isBare: boolean;
  /** Every path that can hold a record lies under one of these. */
  readonly roots: string[];
  /** Equal for two layouts that map every path the same way. */
  readonly key: string;
  readonly isSelected: (path: string) => boolean;

  constructor({ mounts = {}, include, exclude, bare }: LayoutSettings) {
    this.mounts = mounts;
    this.isBare = bare === true;
    this.roots = [CONFIG_FILE, "fields", "patterns", "policies", ...Object.values(mounts)];
    const mounted = Object.entries(mounts).sort();
    this.key = JSON.stringify(mounted.length > 0 ? [mounted, include, exclude, bare] : []);
    this.isSelected = include || exclude ? selectorOf({ include, exclude }) : () => true;
  }

  slotOf(path: string): Slot | undefined {
    const slot = this.#slotOf(path);
    return slot?.area === "mount" && !this.isSelected(path) ? undefined : slot;
  }

  /** The folder that holds a location's members. If a field mounts a single file, they go under `fields/`. */
  folderOf(location: string): string {
    const [field = ""] = location.split("/");
    if (field === "patterns" || field === "policies") return location;
    const mount = Object.hasOwn(this.mounts, field) ? this.mounts[field] : undefined;
    return mount === undefined || isDocument(mount)
      ? `fields/${location}`
      : (mount + location.slice(field.length)).replace(/^\.\//, "");
  }

  /** The location that a path to a note or a folder stands for, with or without its extension. */
  locationOf(path: string): string | undefined {
    return (isDocument(path) ? this.slotOf(path) : this.#slotOf(`${path}/_index.md`.replace(/^\.\//, "")))?.location;
  }

  #slotOf(path: string): Slot | undefined {
    const home = this.#homeOf(path);
    if (!home) return undefined;
    const segments = home.rest.normalize().split("/");
    const name = segments.pop() ?? "";
    const isRead =
      home.area === "mount"
        ? isDocument(name) && !isHiddenFile(name) && !segments.some(isToolFolder)
        : ![...segments, name].some(isHidden);
    if (!isRead) return undefined;
    if (home.area === "field" && /\.placement\.ya?ml$/.test(path))
      return { holds: "placement", location: "", area: "storage" };
    if (home.area !== "mount" && !MARKDOWN_EXTENSION.test(path)) return undefined;

    const stem = name.replace(MARKDOWN_EXTENSION, "");
    const speaksForFolder = stem === "_index" || home.area === "pattern";
    const location = [...(home.field ? [home.field] : []), ...segments, ...(speaksForFolder ? [] : [stem])].join("/");
    if (location === "") return undefined;
    if (home.area === "field" && segments.some((folder) => folder.startsWith("_")))
      return { holds: "chunk", location, area: "storage" };
    return { holds: "chunk", location, parent: parentOf(location), area: home.area };
  }

  #homeOf(path: string): { area: Slot["area"]; field?: string; rest: string } | undefined {
    const isOwn = this.isBare
      ? isEngineRecord(path) || BARE_STORAGE.some((folder) => path.startsWith(folder))
      : isWorkspaceOwn(path);
    if (isOwn) {
      if (path.startsWith("fields/")) return { area: "field", rest: path.slice("fields/".length) };
      if (/^patterns\/[^/]+\/SKILL\.md$/.test(path)) return { area: "pattern", rest: path };
      if (path.startsWith("policies/") && lastSegment(path) !== "README.md") return { area: "policy", rest: path };
    }
    for (const [field, folder] of Object.entries(this.mounts)) {
      if (path === folder) return { area: "mount", field, rest: lastSegment(path) };
      const prefix = folder === "." ? "" : `${folder}/`;
      const rest = path.slice(prefix.length);
      if (path.startsWith(prefix) && !rest.startsWith("../") && !(isOwn && folder === "."))
        return { area: "mount", field, rest };
    }
    return undefined;
  }
}
