import { isManifest } from "./manifests.ts";
import { isSample, roleOf } from "./roles.ts";

const LITERAL = /"[^"\s]{1,40}"|'[^'\s]{1,40}'|(?<![\w.])\d[\d._]*(?!\w)|\b(?:[tT]rue|[fF]alse)\b/.source;
const KEY = /(?<![\w-])["']?((?:--)?[A-Za-z_][\w-]*)["']?(?:\s*:\s*[\w[\]|<>& ]+?)?/.source;
/** An assignment, a fallback, or the `default` among the arguments that declare an option. */
const GIVES = /:?=|:|\|\||\?\?|,[^=]*default\w*\s*[=:(]/.source;
const SETTING = new RegExp(`${KEY}\\s*(?:${GIVES})\\s*(${LITERAL})(?!\\s*[*+/])`, "g");
/** A key and its fallback as arguments: `.option("--port <n>", "the port", 80)`, `flag.Int("port", 80, …)`, `getenv("PORT", 80)`. */
const ARGUMENTS = new RegExp(
  `\\.option\\(["'][^"']*(--[\\w-]+)[^"']*["'],\\s*["'].*["'],\\s*(${LITERAL})\\)|(?:get|env|fetch|Int|Bool|String|Duration)\\w*\\((?:&[\\w.]+,\\s*)?["']([\\w-]+)["'],\\s*(${LITERAL})[,)]`,
  "g",
);
const HINT = /[=:|?(,]\s*(?:["'\d]|[tT]rue|[fF]alse)/;

/** Versions have a detector of their own, and dot files configure other people's tools. */
export const holdsSettings = (path: string): boolean =>
  roleOf(path) === "source" && !isSample(path) && !isManifest(path) && !/(?:^|\/)\./.test(path);

/** The keys that a line of code gives a literal value. */
export function settingsIn(line: string): [key: string, value: string][] {
  if (!HINT.test(line)) return [];
  const matches = [...line.matchAll(SETTING), ...(line.includes("(") ? line.matchAll(ARGUMENTS) : [])];
  return matches
    .map((match) => match.slice(1).filter(Boolean))
    .map(([key = "", value = ""]) => [key, value.replace(/^["']|["']$/g, "").replace(/(?<=\d)_(?=\d)/g, "")]);
}
