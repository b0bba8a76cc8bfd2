import { posix } from "node:path";
import { BUILTINS } from "./builtins.ts";
import { compareText } from "./chunk.ts";
import {
  type ChunkRecord,
  type FileRecord,
  KEY,
  lastSegment,
  MARKDOWN_EXTENSION,
  parentOf,
  type Records,
  tailOf,
  type WrittenPlacement,
} from "./record.ts";

export type ChunkFile = FileRecord & { chunk: ChunkRecord };
type Rule = (file: ChunkFile) => boolean;

export function holdsChunk(record: FileRecord | undefined): record is ChunkFile {
  return record?.chunk !== undefined;
}

/** The files that a reference could mean, in path order, so that every state picks the same one of several copies. */
export function candidatesFor(records: Records, reference: string): ChunkFile[] {
  return records
    .find(KEY.named(tailOf(reference)))
    .filter(holdsChunk)
    .sort((a, b) => compareText(a.path, b.path));
}

/**
 * The ids that a reference could mean: none when it is broken, several when it is ambiguous.
 * `from` is the path of the file that holds it. Chunks that fail `visible` are not considered at all.
 */
export function resolve(
  records: Records,
  reference: string,
  via: WrittenPlacement["via"],
  from: string,
  visible: (id: string) => boolean = () => true,
): string[] {
  const candidates = candidatesFor(records, reference).filter(({ chunk }) => visible(chunk.id));
  const matching = (rule: Rule): string[] => [...new Set(candidates.filter(rule).map(({ chunk }) => chunk.id))];
  const atLocation: Rule = ({ chunk }) => chunk.location === reference;
  if (via === "folder") return matching(atLocation).slice(0, 1);

  const rules: Rule[] =
    via === "reference"
      ? referenceRules(reference, from)
      : via === "link"
        ? [atLocation, ({ chunk }) => chunk.location.toLowerCase() === reference.toLowerCase()]
        : wikilinkRules(reference, from);
  for (const [rank, rule] of rules.entries()) {
    const ids = matching(rule);
    if (ids.length > 0) return ids;
    if (rank === 0 && BUILTINS.has(reference)) return [reference];
  }
  return via === "reference" && BUILTINS.has(`core/${reference}`) ? [`core/${reference}`] : [];
}

function referenceRules(reference: string, from: string): Rule[] {
  const isPath = MARKDOWN_EXTENSION.test(reference) || reference.startsWith(".");
  const beside = isPath ? posix.join(posix.dirname(from), reference) : undefined;
  const bare = reference.replace(MARKDOWN_EXTENSION, "");
  return [
    ({ chunk }) => chunk.id === reference,
    ({ chunk }) => chunk.location === reference,
    ({ path }) => path.normalize() === reference,
    ({ path }) => path.normalize() === beside || withoutExtension(path) === beside,
    ({ chunk }) => chunk.location === bare || `fields/${chunk.location}` === bare,
    ({ chunk }) => chunk.name === reference,
  ];
}

/** Resolves wikilinks as note editors do: by any suffix of the path or by alias, ignoring case, nearest note first. */
function wikilinkRules(reference: string, from: string): Rule[] {
  const target = reference.replace(MARKDOWN_EXTENSION, "").toLowerCase();
  const beside = posix.join(posix.dirname(from), target).normalize().toLowerCase();
  const byPath: Rule = ({ path, chunk }) =>
    `/${chunk.location.toLowerCase()}`.endsWith(`/${target}`) ||
    lastSegment(withoutExtension(path)).toLowerCase() === target;
  const byName: Rule = ({ chunk }) =>
    [chunk.name, ...(chunk.aliases ?? [])].some((name) => name?.toLowerCase() === target);
  const isFile: Rule = ({ chunk }) => chunk.origin !== "folder";
  const rules: Rule[] = [
    ({ chunk }) => chunk.id === reference && chunk.id === chunk.location && reference.includes("/"),
    ({ path }) => withoutExtension(path).toLowerCase() === beside,
  ];
  for (let folder = parentOf(from); folder !== undefined; folder = parentOf(folder)) {
    const prefix = `${folder}/`;
    const atTop = `${prefix}${target}`.toLowerCase();
    // The top of `fields/` is outside this note's own field, so a match deeper in that field comes first.
    if (folder !== "fields") rules.push(({ path }) => withoutExtension(path).toLowerCase() === atTop);
    if (parentOf(folder) === "fields" || (parentOf(folder) === undefined && folder !== "fields")) {
      rules.push((file) => file.path.startsWith(prefix) && byPath(file));
    }
  }
  // Fixed ids rank last: any file may claim any id, and must not capture a link from a note in the link's own field.
  const byFixedId: Rule = ({ chunk }) => chunk.id === reference && chunk.id !== chunk.location;
  return [...rules, byFixedId, (file) => isFile(file) && byPath(file), (file) => isFile(file) && byName(file), byPath];
}

function withoutExtension(path: string): string {
  return path.normalize().replace(MARKDOWN_EXTENSION, "");
}
