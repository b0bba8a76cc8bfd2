import { escapeRegExp, memo } from "@fieldwork/core";
import { type DriftDetector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { codeIn, type Document, type Line } from "../documents/document.ts";
import { presentName, proofOfRemoval } from "../history/renames.ts";
import type { Removal } from "../history/step.ts";
import { declaredIn, isTaskFile, KEYS, mayHoldTask } from "../tree/declarations.ts";
import { packageNameIn, programsOf, scriptsIn, scriptWords } from "../tree/manifests.ts";
import { isSample, roleOf } from "../tree/roles.ts";
import { folderOf, foldersAround, nameOf } from "../tree/tree.ts";
import { partsOf, patternOf, type Span, squashed } from "../words.ts";

const SCRIPT =
  /\b(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|npm(?= (?:test|start)\b)|yarn|pnpm)(?: +--?(?:silent|s|if-present|r|w))* +([\w][\w:.-]*\w)(?![\w:./*<{-])/dg;
const TARGET = /(?:^|[$>;&] *)\s*(?:make|just) +([a-zA-Z][\w.-]*\w)(?![\w=/*<{-])/dg;
const TASK = /(?:^|[$>;&] *)\s*task +([a-zA-Z][\w:.-]*\w)(?![\w:=/*<{-])/dg;
const FLAG = /(?<![\w-])(--[a-z][a-z\d-]*[a-z\d])(?![\w*-])/dg;
/** The package managers' own subcommands, which win over any script of the same name. */
const BUILT_IN =
  /^(?:install|i|add|remove|publish|pack|link|version|update|upgrade|audit|create|init|exec|dlx|run|ci|clean|deploy|setup|why|list|outdated|dedupe|info)$/;
const IN_OTHER_PACKAGES = /\s(?:-(?:[rwCF]|ws)|--(?:recursive|workspaces?|filter|prefix|cwd|dir))\b/;
const USUAL = /^(?:build|test|dev|start|lint|format|preview|serve|watch|coverage)$/;
/** Documents that are about this repository, and never about the reader's own project. */
const FOR_CONTRIBUTORS =
  /(?:^|\/)(?:contributing|agents|claude|gemini|develop(?:ment|ing)|hacking|copilot-instructions)\.md$|^\.cursorrules$/i;
const OTHER_PROGRAM =
  /(?:^|[\s|(])(?:git|gh|docker|kubectl|helm|pip3?|curl|apt(?:-get)?|brew|(?:npm|pnpm|yarn|cargo|go) (?:install|i|add|build|publish))\s[^|;&]*$/;

type Mention = Span & { document: Document; line: Line; name: string };

function mentionsOf(pattern: RegExp, document: Document, line: Line): Mention[] {
  return codeIn(line).flatMap((span) =>
    [...line.text.slice(span.start, span.end).replaceAll("\u00a0", " ").matchAll(pattern)].map(
      ({ 1: name = "", indices }) => {
        const start = span.start + (indices?.[1]?.[0] ?? 0);
        return { document, line, name, start, end: start + name.length };
      },
    ),
  );
}

/** Scripts, make targets, subcommands and flags that no longer exist. */
export const staleCommands: DriftDetector = (context) => {
  const { tree, history, code } = context;
  const manifests = [...tree.texts]
    .filter(([path]) => nameOf(path) === "package.json")
    .map(([path, text]) => ({ path, ...scriptsIn(text) }));
  const taskFiles = [...tree.texts].filter(([path]) => isTaskFile(path));
  const targets = new Set(
    taskFiles.flatMap(([path, text]) => text.split("\n").flatMap((line) => declaredIn(path, line))),
  );
  const programs = programsOf(tree);
  const subcommands = new Map<string, boolean>();

  const hasTarget = (name: string): boolean =>
    targets.has(KEYS.target + name) ||
    taskFiles.some(([, text]) =>
      new RegExp(
        `^(?:[^\\s#:].*\\s)?${escapeRegExp(name)}(?:\\s[^:=\\n]*)?:|^alias ${escapeRegExp(name)}\\b`,
        "m",
      ).test(text),
    );
  const hasTask = (name: string): boolean => [...tree.texts].some(([path, text]) => mayHoldTask(path, text, name));
  const hasFlag = (flag: string): boolean => {
    const name = flag.replace(/^--(?:no-)?/, "");
    return code.has(flag) || code.has(`"${name}"`) || (name.includes("-") && code.hasAnySpelling(name));
  };
  const hasSubcommand = (name: string): boolean =>
    memo(
      subcommands,
      name,
      () =>
        [`"${name}"`, `"${name} `, `def ${name.replaceAll("-", "_")}`].some((phrase) =>
          code
            .filesWith(phrase)
            .some((file) => roleOf(file) === "source" && /command|parser/i.test(tree.texts.get(file) ?? "")),
        ) ||
        [...tree.files].some(
          (file) =>
            /command|cmd|cli/i.test(folderOf(file)) && squashed(nameOf(file).replace(/\..*/, "")) === squashed(name),
        ),
    );

  /** Libraries make flags and subcommands out of fields, variants and file names, so a declaration may only have changed its form. */
  function isStillServed({ line, name, start }: Mention, { file }: Removal, at: number): boolean {
    const [before = ""] = line.text.slice(0, start).match(/[\w-]+ $/) ?? [];
    const declaring = tree.texts.get(history.presentPath(file) ?? "") ?? "";
    const spellings = new RegExp(`^\\s*(?:pub )?${partsOf(name).join("_?")}\\s*[,{(:]`, "im");
    return (
      spellings.test(declaring) ||
      code.filesWith("derive(").some((each) => spellings.test(tree.texts.get(each) ?? "")) ||
      context.lastUse(name.startsWith("--") ? name : before + name) >= at
    );
  }

  function removed(
    mention: Mention,
    what: string,
    prefix: string,
    exists: (name: string) => boolean,
    split?: (text: string) => string[],
  ): Suspicion[] {
    const { document, line, name, start, end } = mention;
    const { removal, at = -1 } = history.removals.get(prefix + name) ?? {};
    if (!removal || !history.predates(line.text, name, at) || exists(name)) return [];
    // The tasks of a folder are run from there, and what an example declares is its own.
    const isLocal = prefix === KEYS.target || prefix === KEYS.task || isSample(removal.file);
    if (prefix === "" && removal.file.startsWith(".")) return [];
    if (isLocal && !document.path.startsWith(folderOf(removal.file))) return [];
    // Many programs have a `--force`, so a one-word flag counts only where the text names our program.
    const isOurs = (): boolean =>
      [...programs, nameOf(removal.file)].some((program) => `${line.section?.title} ${line.text}`.includes(program));
    if (/^--[a-z]+$/.test(name) && !context.isRecent(at) && !isOurs()) return [];
    const next = presentName(history, name, exists, (each) => prefix + each, split);
    if (!next && (what === "flag" || what === "subcommand") && isStillServed(mention, removal, at)) return [];
    const why = `The ${what} ${name} ${next ? `is now ${next.word}` : `was removed from ${removal.file}`}.`;
    const fix = fixOf(mention, next?.word, `the ${name} ${what}'s name`);
    const evidence = [proofOfRemoval(removal, next?.edit)];
    return [{ kind: "command", document, line, start, end, at, why, evidence, fix }];
  }

  /** Whether a page may be speaking of another package: it names its folder or its name, or the line picks packages. */
  function mayMean({ document, line }: Mention, path: string): boolean {
    const names = [nameOf(folderOf(path)), packageNameIn(tree.texts.get(path) ?? "")];
    return IN_OTHER_PACKAGES.test(line.text) || names.some((name) => name && patternOf(name).test(document.text));
  }

  function script(mention: Mention): Suspicion[] {
    const { document, line, name, start, end } = mention;
    const isRun = /\b(?:run(?:-script)?|npm)\s(?:-\S+ )*$/.test(line.text.slice(0, start));
    // Without a script of that name, yarn, pnpm and bun run a dependency's program or a file.
    const runsProgram =
      !/\bnpm \S* ?$/.test(line.text.slice(0, start)) &&
      (name.includes(".") || manifests.some(({ packages }) => packages.some((each) => nameOf(each) === name)));
    // A script is run in the package nearest the page. If that one lost it, another's script of the same name is no use.
    const own = foldersAround(document.path).flatMap((folder) =>
      manifests.filter(({ path }) => folderOf(path) === folder),
    );
    const isLostHere = own[0] !== undefined && history.removals.get(KEYS.script + name)?.removal.file === own[0].path;
    // A page in a folder such as docs/ may be about any package.
    const meant =
      isLostHere && (own[0]?.path.includes("/") || !document.path.includes("/"))
        ? manifests.filter((each) => own.includes(each) || mayMean(mention, each.path))
        : manifests;
    const hasScript = (each: string): boolean => meant.some(({ scripts }) => scripts.includes(each));
    if (hasScript(name) || runsProgram || (!isRun && BUILT_IN.test(name))) return [];
    // Every project has scripts of these names, so a guide may well mean the reader's.
    if (
      USUAL.test(name) &&
      document.path.includes("/") &&
      !FOR_CONTRIBUTORS.test(document.path) &&
      !/README|develop|contribut|^\./i.test(document.path)
    )
      return [];
    const gone = removed(mention, "script", KEYS.script, hasScript, scriptWords);

    if (gone.length > 0 || !own[0] || !isRun || !FOR_CONTRIBUTORS.test(document.path) || code.has(`run ${name}`))
      return gone;
    const why = `No package.json has a script ${name}.`;
    return [{ kind: "command", document, line, start, end, why, evidence: [{ file: own[0].path }] }];
  }

  const each = (hint: RegExp, pattern: RegExp, check: (mention: Mention) => Suspicion[]): Suspicion[] =>
    eachLine(context, hint, (document, line) => mentionsOf(pattern, document, line).flatMap(check));
  const inTasks = [
    ...each(/(?:npm|yarn|bun)\s/, SCRIPT, script),
    ...each(/(?:make|just)\s/, TARGET, (target) => removed(target, "target", KEYS.target, hasTarget)),
    ...each(/task\s/, TASK, (task) => removed(task, "task", KEYS.task, hasTask)),
  ];
  if (!code.isComplete) return inTasks;
  const program = programs.map(escapeRegExp).join("|");
  // The first word after a program's name, and the second.
  const subcommandPatterns = program
    ? ["", " [a-z][\\w-]*"].map(
        (skipped) => new RegExp(`(?:^|[\\s/])(?:${program})${skipped} ([a-z][\\w-]*)(?![\\w./:-])`, "dg"),
      )
    : [];
  return [
    ...inTasks,
    ...subcommandPatterns.flatMap((pattern) =>
      each(new RegExp(`(?:${program}) [a-z]`), pattern, (word) =>
        removed(word, "subcommand", KEYS.subcommand, hasSubcommand),
      ),
    ),
    ...each(/--[a-z]/, FLAG, (flag) =>
      OTHER_PROGRAM.test(flag.line.text.slice(0, flag.start)) ? [] : removed(flag, "flag", "", hasFlag),
    ),
  ];
};
