import type { Body, FileRecord } from "@fieldwork/core";
import { readFrontMatter } from "../format/front-matter.ts";
import { rewriteLinks } from "../format/markdown.ts";
import { structuralKeys } from "../format/parse.ts";
import { editChunk } from "../format/write.ts";
import { isData } from "../format/yaml.ts";
import type { Draft } from "./draft.ts";

/** A wikilink's new target, or undefined to leave it unchanged. */
type Retarget = (target: string) => string | undefined;

function relinked(value: unknown, change: Retarget): unknown {
  if (typeof value === "string")
    return rewriteLinks(value, (form, target) => (form === "wikilink" ? change(target) : undefined));
  if (Array.isArray(value)) return value.map((item) => relinked(item, change));
  if (!isData(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, relinked(item, change)]));
}

/** Rewrites the wikilinks in a note's body keys, such as `up: "[[a]]"`, which note editors follow. */
export function editPropertyLinks(draft: Draft, file: FileRecord, { text: _, ...data }: Body, change: Retarget): void {
  const slot = draft.source.layout.slotOf(file.path);
  const written = JSON.stringify(data);
  if (!slot || !written.includes("[[") || JSON.stringify(relinked(data, change)) === written) return;
  draft.edit(file, (source) => {
    const keys = readFrontMatter(source)?.data ?? {};
    const structural = structuralKeys(slot, keys);
    const properties = Object.entries(keys).filter(([key]) => !structural.includes(key));
    return editChunk(source, Object.fromEntries(properties.map(([key, value]) => [key, relinked(value, change)])));
  });
}
