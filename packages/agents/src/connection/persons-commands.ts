const GLOBAL_OPTIONS = /\s(?:--json|(?:-C\s+|--model[=\s]\s*)(?:"[^"]*"|'[^']*'|\S+))/g;
/** Where a command line starts this program, and its arguments. Looking for its name, as with `grep`, is no such place. */
const CALL =
  /(?:^|[;&|(`]|sh -l?c ["'])[ \t]{0,99}(?:\w+=\S{0,999}\s+|(?:npx|node|env|sudo|exec|command|time|timeout|then|do)\s+(?:[-\d]\S{0,99}\s+){0,4}){0,8}\S{0,300}fieldwork\S{0,300}(?=([ \t](?:"[^"]{0,999}"|[^\n;&|]){0,999}))/gm;

/** No agent does these, whoever is watching. */
const RULINGS = /^(?:policy approve|trips (?:discharge|overrule))\b/;
/** These pass a verdict, give a consent, read what agents may not, or change what governs them. */
const DECISIONS =
  /^(?:accept|reject|revert|ui|audit|new|setup(?!.* --check)|(?:hooks )?uninstall(?!.* (?:-n|--dry-run)\b)|wires calibrate|trips (?:answer|resume|cancel)|agent (?:new|memory|forget)|pattern (?:import|review)|policy init)(?![\w-])| --(?:overrule|yes|include|transcripts|accept-rewrite|no-confine)\b|^pr .*-y\b/;

export const callsFieldwork = (line: string): boolean => line.search(CALL) >= 0;

/**
 * Whether a connected agent's command line does something that is a person's to do, as far as the line shows.
 * `--as` is anybody's word, so taking another agent's name counts too.
 */
export function personsPart(line: string, agent: string): "ruling" | "decision" | undefined {
  const calls = [...line.matchAll(CALL)]
    .map(([, words = ""]) => words.replace(GLOBAL_OPTIONS, "").trim().replace(/\s+/g, " "))
    .filter((words) => !/^[\w -]* (?:-h|--help)\b/.test(words));
  if (calls.some((words) => RULINGS.test(words))) return "ruling";
  const isAnother = (words: string): boolean =>
    /^(?:run|exec|do|mcp|pattern)\b/.test(words) &&
    [...words.matchAll(/ --as[= ]["']?([^\s"']+)/g)].some(([, name]) => name !== agent);
  return calls.some((words) => DECISIONS.test(words) || isAnother(words)) ? "decision" : undefined;
}
