const GLOBAL_OPTIONS = /\s(?:--json|(?:-C\s+|--model[=\s]\s*)(?:"[^"]*"|'[^']*'|\S+))/g;
/** Matches a call of this program in a command line, and captures its arguments. A mere mention, as in `grep`, does not match. */
const CALL =
  /(?:^|[;&|(`]|sh -l?c ["'])[ \t]{0,99}(?:\w+=\S{0,999}\s+|(?:npx|node|env|sudo|exec|command|time|timeout|then|do)\s+(?:[-\d]\S{0,99}\s+){0,4}){0,8}\S{0,300}fieldwork\S{0,300}(?=([ \t](?:"[^"]{0,999}"|[^\n;&|]){0,999}))/gm;

/** A whole command line that only hands `fieldwork answer` a quoted here-document, whose text the shell leaves alone. */
const ANSWERS =
  /^(\s*(?:cd (?:[\w./~-]+|"[\w./~ -]+") && )?(?:npx |node )?[\w./-]*fieldwork(?:\.cjs)?(?: --json)? answer(?: [\w./-]+)* ?)<< ?(['"])(\w+)\2\n(?:(?!\3\n)[^\n]*\n)*\3\s*$/;

/** Commands that no agent may run, even with its person's permission. */
const RULINGS = /^(?:policy approve|trips (?:discharge|overrule))\b/;
/** Commands that need the person's permission: verdicts, consents, reading transcripts and changing what governs agents. */
const DECISIONS =
  /^(?:accept|reject|revert|settle|ui|audit|new|setup(?!.* --check)|(?:hooks )?uninstall(?!.* (?:-n|--dry-run)\b)|wires calibrate|trips (?:answer|resume|cancel)|agent (?:new|memory|forget)|pattern (?:import|review)|policy init)(?![\w-])| --(?:overrule|yes|include|transcripts|accept-rewrite|no-confine)\b|^pr .*-y\b/;

export const callsFieldwork = (line: string): boolean => line.search(CALL) >= 0;

/**
 * Whether a command line visibly runs something reserved for a person. That includes `--as` with another agent's name,
 * which nothing verifies.
 */
export function personsPart(line: string, agent: string): "ruling" | "decision" | undefined {
  const calls = [...line.replace(ANSWERS, "$1").matchAll(CALL)]
    .map(([, words = ""]) => words.replace(GLOBAL_OPTIONS, "").trim().replace(/\s+/g, " "))
    .filter((words) => !/^[\w -]* (?:-h|--help)\b/.test(words));
  if (calls.some((words) => RULINGS.test(words))) return "ruling";
  const isAnother = (words: string): boolean =>
    /^(?:run|exec|do|mcp|pattern)\b/.test(words) &&
    [...words.matchAll(/ --as[= ]["']?([^\s"']+)/g)].some(([, name]) => name !== agent);
  return calls.some((words) => DECISIONS.test(words) || isAnother(words)) ? "decision" : undefined;
}
