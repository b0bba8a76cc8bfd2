import { compareText } from "./chunk.ts";
import { acceptedTypes, contractOf, isSubfolder } from "./contract.ts";
import { type Position, type Problem, TOP } from "./errors.ts";
import type { Field, Placed } from "./field.ts";
import { holdersOf } from "./instance-index.ts";
import { memo } from "./memo.ts";
import type { FileRecord, WrittenPlacement } from "./record.ts";
import { type ChunkFile, holdsChunk } from "./resolve.ts";

/** The instances that a contract binds, by scope, unique key and value. */
type Holders = Map<string, string[]>;

/** The problems of these files in this state; by default, of every file. */
export function validate(field: Field, files: readonly FileRecord[] = field.records.all()): Problem[] {
  const holders: Holders = new Map();
  field.prefetch(
    files.flatMap(({ chunk }) => chunk?.id ?? []),
    "of",
  );
  const problems = files.flatMap((file) => [
    ...(file.problems ?? []),
    ...(file.warnings ?? []),
    ...file.placements.flatMap((written) => referenceProblems(field, file, written)),
    ...(holdsChunk(file) && file.chunk.origin !== "broken" ? chunkProblems(field, file, holders) : []),
  ]);
  return problems.sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** False for a path link that names no note: only the disk can tell if it leads to a file that is not a note. */
export const isCertain = ({ code }: Problem): boolean => code !== "unplaced-link";

function error(code: string, file: FileRecord, at: Position, message: string, hint: string, about: string[]): Problem {
  return { severity: "error", code, message, file: file.path, line: at.line, column: at.column, hint, about };
}

function referenceProblems(field: Field, file: FileRecord, written: WrittenPlacement): Problem[] {
  const { via, chunk, scope } = written;
  if (via === "folder") return [];
  const own = file.chunk ? [file.chunk.id] : [];
  const chunkIds = chunk === undefined ? own : field.resolve(chunk, via, file.path);
  const scopeIds = field.resolve(scope, via, file.path);
  const about = [...chunkIds, ...scopeIds];
  const ends = [
    [chunk ?? "", chunkIds],
    [scope, scopeIds],
  ] as const;
  const problems = ends.flatMap(([reference, ids]) => {
    if (ids.length === 1) return [];
    const what = ids.length === 0 ? "names no note" : `could mean ${ids.slice(0, 5).join(" or ")}`;
    const hint = ids.length === 0 ? "Correct or remove the reference." : "Write the whole id.";
    if (via !== "reference") {
      const code = ids.length > 0 ? "ambiguous-link" : via === "link" ? "unplaced-link" : "unresolved-link";
      return {
        ...error(code, file, written, `The link to "${reference}" ${what}.`, hint, about),
        severity: "warning" as const,
      };
    }
    const code = ids.length === 0 ? "broken-placement" : "ambiguous-reference";
    return { ...error(code, file, written, `The reference "${reference}" ${what}.`, hint, about), reference };
  });
  if (via === "reference" && problems.length === 0 && chunkIds[0] === scopeIds[0]) {
    return [error("self-placement", file, written, `${scopeIds[0]} is linked to itself.`, "Remove the link.", about)];
  }
  return problems;
}

function chunkProblems(field: Field, file: ChunkFile, holders: Holders): Problem[] {
  const { id, spec, specAt, contentKey } = file.chunk;
  const problems: Problem[] = [];
  const twin = field
    .copies(id)
    .find((copy) => copy.path !== file.path && (!contentKey || copy.chunk.contentKey !== contentKey));
  if (twin && file.chunk.origin !== "folder") {
    const message = `The id ${id} is held by both ${[file.path, twin.path].sort().join(" and ")}.`;
    problems.push(error("duplicate-id", file, TOP, message, "Change or remove the `id` of one of them.", [id]));
  }
  if (field.file(id)?.path !== file.path) return problems;

  for (const name of spec?.accepts ?? []) {
    const types = acceptedTypes(field, id, name);
    if (types.length === 1) continue;
    const message = `${id} accepts "${name}", but ${types.length === 0 ? "no" : "more than one"} note of that name is in it or linked to it.`;
    const hint = types.length === 0 ? `Add \`relates: [${id}]\` to that type's file.` : "Write the type's whole id.";
    problems.push(error("unresolved-type", file, specAt ?? TOP, message, hint, [id]));
  }
  const memberships = field.placedFrom(id).filter(({ placement }) => placement.type === "instance");
  for (const placed of new Map(memberships.map((copy) => [copy.placement.scope_id, copy])).values()) {
    problems.push(...nameProblems(field, file, placed), ...contractProblems(field, file, placed, holders));
  }
  return problems;
}

function nameProblems(field: Field, file: ChunkFile, { placement: { scope_id } }: Placed): Problem[] {
  const { id, name, explicitName } = file.chunk;
  if (!explicitName || name === undefined || field.isBuiltin(scope_id)) return [];
  const isRival = (other: string): boolean => {
    const chunk = field.file(other)?.chunk;
    return (
      other !== id && chunk?.explicitName === true && chunk.name === name && field.typesOf(other).includes(scope_id)
    );
  };
  const rival = field.named(name).find(isRival);
  if (rival === undefined) return [];
  const message = `${id} and ${rival} are both named "${name}" in ${scope_id}.`;
  return [error("duplicate-name", file, TOP, message, "Rename one of them.", [id, rival, scope_id])];
}

function contractProblems(field: Field, file: ChunkFile, placed: Placed, holders: Holders): Problem[] {
  const { id } = file.chunk;
  const scope = placed.placement.scope_id;
  const contract = contractOf(field, scope);
  if (!contract) return [];
  const isBound = (member: string): boolean =>
    !isSubfolder(field, member, scope) && !contract.accepts?.includes(member);
  if (!isBound(id)) return [];
  const problems: Problem[] = [];
  const body = field.body(id);

  if (contract.accepts) {
    const types = field.typesOf(id).filter((type) => contract.accepts?.includes(type));
    if (types.length !== 1) {
      const found = types.length === 0 ? "none of them" : types.join(" and ");
      const message = `${scope} accepts instances of exactly one of [${contract.accepts.join(", ")}], and ${id} is ${found}.`;
      const hint = "List exactly one of those types under `instance`.";
      problems.push(
        error("not-accepted", placed.file, placed.written, message, hint, [id, scope, ...contract.accepts]),
      );
    }
  }
  for (const key of new Set(contract.required)) {
    if (Object.hasOwn(body, key)) continue;
    const message = `${scope} requires the key "${key}", which ${id} lacks.`;
    problems.push(error("missing-key", file, TOP, message, `Add \`${key}:\` to its front matter.`, [id, scope]));
  }
  for (const key of new Set(contract.unique)) {
    if (!Object.hasOwn(body, key)) continue;
    const value = JSON.stringify(body[key]);
    const same = memo(holders, `${scope}\0${key}\0${value}`, () => holdersOf(field, scope, key, value).filter(isBound));
    const rival = same.find((other) => other !== id);
    if (rival === undefined) continue;
    const message = `${scope} requires "${key}" to be unique, and ${id} has the same value as ${rival}.`;
    problems.push(
      error("duplicate-value", file, TOP, message, `Change \`${key}\` in one of them.`, [id, rival, scope]),
    );
  }
  return problems;
}
