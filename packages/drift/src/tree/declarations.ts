import { escapeRegExp } from "@fieldwork/core";
import { isCompound } from "../words.ts";
import { nameOf } from "./tree.ts";

/**
 * Code also names what belongs to its libraries, and a name that it stops calling is not gone. So only what a line
 * declares counts as the repository's own. These are the ways in which the common languages do that.
 */
const DECLARATIONS = [
  /\b(?:def|class|function\*?|func(?: \([^)]*\))?|fn|fun|interface|type|struct|enum|trait|module|record|macro_rules!|#define)\s+(?:self\.)?([A-Za-z_]\w+)/g,
  /^(?:\s*(?:export|pub(?:\(\w+\))?)\s+|)(?:const|let|var|static|val)\s+([A-Za-z_]\w+)/g,
  /^\s*(?:(?:public|protected|static|async|readonly|final|override|get|pub)\s+)+(?:[\w<>[\],?]+\s+)?([A-Za-z_]\w+)\s*[(<:={;]/g,
  // A method, a key, a field, a parameter or a constant.
  /^\s*([A-Za-z_]\w+)\s?\(.*\)(?::.*)?\s*\{$|^\s*["']?([A-Za-z_][\w-]+)["']?\??:(?!:)|^\s*([A-Z][A-Z\d_]+)\s*[?:]?=|^([A-Za-z_][\w-]+)\s*=/g,
  /(?:\b(?:self|this|exports|prototype)\.|@)([A-Za-z_]\w+)\s*=[^=]/g,
  // A field of a Go struct, and the key that it has in a file.
  /^\t([A-Z]\w+)\s+[\w*[\].]+(?:\s+`|$)|\b(?:json|yaml|toml|mapstructure|env):"([\w-]+)/g,
  /(?:env(?:iron)?(?:\.get|::var(?:_os)?|\.fetch)?\s?[.[(=]|getenv\(|lookupenv\(|envvar=)\s*["']?([A-Za-z]+_\w+)/gi,
];
const PARAMETERS = /\bdef \w+\((.*)/;
const OPTION =
  /option|argument|flag|\barg\b|\.on\(|^\s*["']-[-\w]+["'],\s*(?:["']--[\w-]+["'],\s*)?$|^\s*[-\w|="*]+\)/i;
const FLAG =
  /(?<![\w-])--([a-z][a-z\d-]+)|(?:[fF]lags?(?:\(\))?\.\w+\((?:&[\w.]+,\s*)?|\blong\s*[=(]\s*)"([a-z][a-z\d-]+)"/g;
const SUBCOMMAND = /(?:\bcommand\(\s*(?:name\s*=\s*)?|add_parser\(|Command(?:::new)?\(|\bUse:\s*)["'`]([a-z][\w-]+)/;
/** Its value is no version, as a dependency's is. */
const SCRIPT = /^\s*"([\w:.-]+)":\s*"(?![\^~<>=*\d]|workspace:|catalog:|latest")/;
const TARGET = /^@?([a-zA-Z][\w./-]*)(?: [\w *+="'-]*)?::?(?!=)/;
/** A key of the second level. Those that are no tasks do no harm, since no page runs them. */
const TASK = /^ {2}["']?([a-zA-Z][\w:.-]*\w)["']?:(?:\s|$)/;

/** Scripts, targets and subcommands may be plain words, so they are told from other names by a prefix. */
export const KEYS = { script: "script ", target: "target ", task: "task ", subcommand: "subcommand " };

export const isTaskFile = (path: string): boolean =>
  /^(?:(?:GNU)?makefile|\.?justfile)$|\.(?:mk|just)$/i.test(nameOf(path));

/** A file of Task, the task runner. */
const isTaskYaml = (path: string): boolean => /(?:^|\/)taskfile(?:\.dist)?\.ya?ml$/i.test(path);

const YAML_KEY = /(?<=^[ \t]{1,8}["']?)[\w*][\w:.*-]*(?=["']?:(?:\s|$))/gm;
const ALIASES = /\baliases:(?:\s*\[[^\]]*|(?:\s*- .*)+)/g;

/** A task may also live on as an alias, under a wildcard, or in an included file of any name, where it gets a prefix. */
export function mayHoldTask(path: string, text: string, name: string): boolean {
  if (!/\.ya?ml$/.test(path) || !/^(?:tasks|includes):/m.test(text)) return false;
  const isIncluded = path.includes("/") || !isTaskYaml(path);
  const aliases = (text.match(ALIASES) ?? []).join(" ").match(/[\w:.-]+/g) ?? [];
  return [...(text.match(YAML_KEY) ?? []), ...aliases].some((key) =>
    new RegExp(`${isIncluded ? "(?:^|:)" : "^"}${key.split(/\*+/).map(escapeRegExp).join(".*")}$`).test(name),
  );
}

export function declaredIn(path: string, line: string): string[] {
  if (path.endsWith("package.json"))
    return (
      SCRIPT.exec(line)
        ?.slice(1)
        .map((name) => KEYS.script + name) ?? []
    );
  if (/^\s*(?:\/\/|\/?\*|# |$)/.test(line)) return [];
  const names: string[] = [];
  const target = /(?:file|\.mk|\.just)$/i.test(path) && isTaskFile(path) && TARGET.exec(line)?.[1];
  if (target) return [KEYS.target + target];
  const task = path.endsWith("ml") && isTaskYaml(path) && TASK.exec(line)?.[1];
  if (/[a-z][A-Z]|[a-zA-Z][_-][a-zA-Z\d]|[A-Z]{2}[a-z]/.test(line)) {
    for (const pattern of DECLARATIONS)
      for (let match = pattern.exec(line); match; match = pattern.exec(line)) names.push(match.slice(1).join(""));
    names.push(...(PARAMETERS.exec(line)?.[1]?.match(/(?<=^|,\s*)\w+/g) ?? []));
  }
  const declared = names.filter(isCompound);
  if (task) declared.push(KEYS.task + task);
  if (OPTION.test(line)) for (const [, long, named] of line.matchAll(FLAG)) declared.push(`--${long ?? named}`);
  const subcommand = SUBCOMMAND.exec(line)?.[1];
  return subcommand ? [...declared, KEYS.subcommand + subcommand] : declared;
}
