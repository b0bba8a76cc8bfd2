import { FieldworkError, memo, type Problem } from "@fieldwork/core";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { escapedKeys, parseFile } from "@fieldwork/store/format/parse";
import { editChunk } from "@fieldwork/store/format/write";
import type { Layout } from "@fieldwork/store/layout";
import type { ImportedDocument } from "./import-documents.ts";

const KEYS_BY_PROBLEM: Record<string, string[]> = {
  "duplicate-id": ["id"],
  "duplicate-name": ["name"],
  "invalid-key": ["id", "name"],
  "invalid-spec": ["spec"],
  "unresolved-type": ["spec"],
  "invalid-placement": ["instance", "relates"],
  "broken-placement": ["instance", "relates"],
};

/** A document from elsewhere may use our reserved keys for its own ends. Moves the offending one under `body`. */
export function keepAsData(document: ImportedDocument, { code, message, line }: Problem): boolean {
  const front = code in KEYS_BY_PROBLEM ? readFrontMatter(document.content) : undefined;
  const present = (KEYS_BY_PROBLEM[code] ?? []).filter((each) => front && Object.hasOwn(front.data, each));
  const nearest = present
    .filter((each) => (front?.at(each).line ?? 0) <= line)
    .sort((a, b) => (front?.at(b).line ?? 0) - (front?.at(a).line ?? 0));
  const key = present.find((each) => message.startsWith(`\`${each}`)) ?? nearest[0] ?? present[0];
  return key !== undefined && moveUnderBody(document, key);
}

/** Does the same for ids and names that several documents share, since validating many rivals takes quadratic time. */
export function keepSharedAsData(layout: Layout, documents: Iterable<ImportedDocument>): void {
  const holders = { id: new Map<string, ImportedDocument[]>(), name: new Map<string, ImportedDocument[]>() };
  for (const document of documents) {
    const chunk = parseFile(layout, document.path, document.content)?.record.chunk;
    if (chunk && chunk.id !== chunk.location) memo(holders.id, chunk.id, () => []).push(document);
    if (chunk?.explicitName) memo(holders.name, `${chunk.parent}/${chunk.name}`, () => []).push(document);
  }
  for (const [key, groups] of Object.entries(holders))
    for (const rivals of groups.values()) if (rivals.length > 1) for (const rival of rivals) moveUnderBody(rival, key);
}

function moveUnderBody(document: ImportedDocument, key: string): boolean {
  const data = readFrontMatter(document.content)?.data ?? {};
  const escaped = escapedKeys(data) ?? (data.body === undefined ? {} : { body: data.body });
  try {
    document.content = editChunk(document.content, { [key]: undefined, body: { ...escaped, [key]: data[key] } });
  } catch (error) {
    if (error instanceof FieldworkError) return false;
    throw error;
  }
  document.moved.push(`\`${key}\``);
  return true;
}
