import { compareText, FieldworkError, KEY, lastSegment, type Problem, type Records, refusal } from "@fieldwork/core";
import { type Pattern, patternFile, readPattern } from "@fieldwork/governance/patterns/pattern";

export interface Library {
  /** Sorted by name. Includes drafts and retired patterns. */
  patterns: Pattern[];
  /** The problems of the pattern files that could not be parsed. */
  unreadable: Problem[];
}

/** Only files under `patterns/` are patterns: a note that is merely placed on the `patterns` scope is not one. */
export function readLibrary(records: Records): Library {
  const files = records.find(KEY.inside("patterns")).filter(({ path }) => path.startsWith("patterns/"));
  const whole = files.filter(({ chunk }) => chunk && !chunk.origin);
  records.prefetch(
    [],
    whole.map(({ path }) => path),
  );
  return {
    patterns: whole
      .map(({ chunk, path }) => readPattern(lastSegment(chunk?.location ?? ""), records.body(path)))
      .sort((a, b) => compareText(a.name, b.name)),
    unreadable: files.flatMap(({ chunk, problems = [] }) => (chunk?.origin === "broken" ? problems : [])),
  };
}

/** Takes a name, an id or a path. */
export function patternNamed({ patterns, unreadable }: Library, typed: string): Pattern {
  const name = typed.normalize().replace(/^(?:\.\/)?patterns\/|\/(?:SKILL\.md)?$/g, "");
  const pattern = patterns.find((each) => each.name === name);
  if (pattern) return pattern;
  const problems = unreadable.filter(({ file }) => file === patternFile(name));
  if (problems.length > 0) throw refusal(`The pattern ${name} cannot be read`, problems);
  throw new FieldworkError("NOT_FOUND", `There is no pattern "${name}".`, {
    hint: "`fieldwork pattern list` names them, and `fieldwork match` finds one by what it does.",
  });
}

export function requireActive({ name, status }: Pattern): void {
  if (status === "active") return;
  const file = patternFile(name);
  throw new FieldworkError("VALIDATION_ERROR", `The pattern ${name} is ${status === "draft" ? "a draft" : status}.`, {
    file,
    hint:
      status === "draft" ? `Write its steps in ${file}.` : `To bring it back, delete its \`status\` line in ${file}.`,
  });
}
