import { type Body, FLAG_WORDS, isSet } from "@fieldwork/core";
import picomatch from "picomatch";
import * as z from "zod";
import { withoutComments } from "./prose.ts";

export const ROLES = ["requester", "instructor", "executor", "instructee"] as const;
export type Role = (typeof ROLES)[number];

export const BUDGETS = ["commits", "dispatches", "completions", "tokens", "usd", "seconds"] as const;
export type Budget = (typeof BUDGETS)[number];

/** Strips what editors and chats put around a name: typographic quotes, backticks and invisible characters. */
const bare = (name: string): string =>
  name
    .normalize()
    .replace(/\p{Cf}/gu, "")
    .replace(/^[\s"'`“”„‘’‚«»]+|[\s"'`“”‘’«»]+$/g, "")
    .replace(/^\[\[(.+)\]\]$/, "$1");

const word = z.union([z.string().trim().min(1).max(1024), z.number()]).transform((value) => bare(String(value)));

/** Splits a list of names. A comma between braces belongs to a glob. */
const split = (text: string): string[] =>
  text.split(/[,;，\n](?![^{]*\})/).flatMap((name) => bare(name.replace(/^\s*[-*] /, "")) || []);

/** YAML reads `- a, b` as one name where a person means two, so both readings are kept. */
const inList = (name: string): string[] => (/[,;] |，/.test(name) ? [name, ...split(name)] : [name]);

/** People write one name, a list, `a, b`, or `[[a]]`, which YAML reads as a list in a list. */
export const names = z
  .union([word, z.array(z.union([word, z.array(z.union([word, z.array(word)]))]))], "must be a list of names")
  .transform((value) => (Array.isArray(value) ? value.flat(2).flatMap(inList) : split(value)));

export interface Limit {
  allow?: string[];
  deny?: string[];
}

const LIMIT_FORM = "takes a list, or lists under `allow` and `deny`";
const limit = z
  .union([names, z.strictObject({ allow: names.optional(), deny: names.optional() }, LIMIT_FORM)], LIMIT_FORM)
  .transform((value): Limit => (Array.isArray(value) ? { allow: value } : value));

const namesRoles = ({ allow = [], deny = [] }: Limit): boolean =>
  [...allow, ...deny].every((name) => ROLES.some((role) => role === name));

const flag = z.union([z.boolean(), z.enum(FLAG_WORDS)], "must be true or false").transform(isSet);
/** `0.50` is text to the YAML reader, because it does not print back the same. */
const amount = z
  .union(
    [z.number().nonnegative("must not be negative"), z.string().regex(/^(?:\d*\.)?\d+$/, "must be a number")],
    "must be a number",
  )
  .transform(Number);

/** The rules that the engine enforces. The JSON Schema for editors is made from this. */
export const rulesSchema = z.object({
  paths: limit.optional().describe("The files that may be changed, as globs from the workspace."),
  read: limit.optional().describe("The scopes that may be read."),
  write: limit.optional().describe("The scopes that may be written."),
  invocables: limit.optional().describe("The invocables that may be run."),
  patterns: limit.optional().describe("The patterns that may be used."),
  roles: limit
    .refine(namesRoles, `must be among ${ROLES.join(", ")}`)
    .optional()
    .describe("The roles that may be taken."),
  budget: z
    .partialRecord(z.enum(BUDGETS), amount, `takes only ${BUDGETS.join(", ")}`)
    .optional()
    .describe("The most that one request may spend, with everything that it requests in turn."),
  talk: z
    .strictObject(
      {
        allow: names.optional().describe("The only agents that may be talked to."),
        deny: names.optional().describe("Agents that may not be talked to."),
        unasked: flag.optional().describe("Whether an agent may open a conversation of its own accord."),
        off_record: flag.optional().describe("Whether a message may be off the record."),
        max_messages: amount.optional().describe("The most messages that an agent may send in a run."),
        max_chars: amount.optional().describe("The longest message."),
      },
      "takes only allow, deny, unasked, off_record, max_messages and max_chars",
    )
    .optional()
    .describe("Who may talk to whom, and how much."),
  blind: names
    .refine((list) => list.length > 1 || list.some(isGlob), "must name two agents or more")
    .optional()
    .describe("Agents that neither see nor hear each other until each has committed its view."),
});

export type Rules = z.infer<typeof rulesSchema>;
export const LIMITED = ["paths", "read", "write", "invocables", "patterns", "roles"] as const;

export function isGlob(text: string): boolean {
  return /[*?{]/.test(text);
}

const matchers = new Map<string, (text: string) => boolean>();

/** Whether a name is one of these, or fits one that is a glob. Case is ignored, as it is on many disks. */
export function isAmong(globs: readonly string[] | undefined, name: string): boolean {
  return (globs ?? []).some((glob) => {
    const matches = matchers.get(glob) ?? picomatch(glob, { dot: true, nocase: true, nonegate: true });
    matchers.set(glob, matches);
    return glob === name || matches(name);
  });
}

const pathGlobs = new WeakMap<readonly string[], { spellings: string[]; isException: boolean }[]>();

function spellingsOf(written: string): string[] {
  const slashed = written.replaceAll("\\", "/").replace(/\/{2,}/g, "/");
  const glob = slashed.replace(/^(?:\.?\/)+|\/+$/g, "");
  if (glob === "" || glob === ".") return ["**"];
  const rooted = slashed.includes("/") || !isGlob(glob) ? glob : `**/${glob}`;
  // A folder may be called `(admin)` or `[id]`, which a glob would take for a group.
  return [rooted, rooted.replace(/[()[\]]/g, "\\$&")].flatMap((each) => [each, `${each}/**`]);
}

/**
 * A path rule covers what it matches and all below it. As in `.gitignore`, `*.pem` holds in every folder, and `!`
 * makes an exception to the entries before it.
 */
export function isPathAmong(globs: readonly string[] | undefined, path: string): boolean {
  if (!globs?.length) return false;
  const entries =
    pathGlobs.get(globs) ??
    globs.map((glob) => ({ spellings: spellingsOf(glob.replace(/^!/, "")), isException: glob.startsWith("!") }));
  pathGlobs.set(globs, entries);
  return entries.findLast(({ spellings }) => isAmong(spellings, path.normalize()))?.isException === false;
}

/** Whether an allow and deny list admits something. A denial wins. */
export function admits(
  limit: { allow?: readonly string[]; deny?: readonly string[] } | undefined,
  isIn: (list: readonly string[]) => boolean,
): boolean {
  return !limit || (!isIn(limit.deny ?? []) && (!limit.allow || isIn(limit.allow)));
}

/** What is wrong in front matter, and under which key. */
export interface Fault {
  key: string;
  message: string;
}

const RULE_WORDS =
  /^(?:allow|deny|denied|forbid|disallow|block|protect|read[_-]?only|max[_-]|paths?\b|rules?$|limits$|scopes$|applies[_-]?to$|binds$)|[._ -](?:allow|deny|paths)$/;

/** Whether a rule's key occurs anywhere inside this value. */
const nestsRule = (value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  Object.entries(value).some(([key, inner]) => /^(?:paths|allow|deny|budget|talk)$/i.test(key) || nestsRule(inner));

/** Ordinary keys that would otherwise be taken for a typo of a rule's key. */
const DATA_KEYS = ["text", "ready", "writer", "excerpt", "pattern"];

/** Whether two words differ by at most one typo: a letter added, dropped or changed, or two swapped. */
export function isSlip(a: string, b: string): boolean {
  const at = [...a].findIndex((letter, index) => letter !== b[index]);
  const [x, y] = at < 0 ? ["", b.slice(a.length)] : [a.slice(at), b.slice(at)];
  const swapped = x.charAt(1) + x.charAt(0) + x.slice(2);
  return x.slice(1) === y || x === y.slice(1) || swapped === y || (b.length > 5 && x.slice(1) === y.slice(1));
}

/** Finds an unknown key that looks like a rule, and so would silently bind nobody. Other unknown keys are data. */
function strayKey(body: Body, known: readonly string[], own: readonly string[]): Fault | undefined {
  for (const key of Object.keys(body)) {
    if (known.includes(key) || own.includes(key)) continue;
    const lower = bare(key).toLowerCase();
    const meant = known.find((each) => isSlip(lower, each));
    if (meant) return { key, message: `\`${key}\` is no rule. Did you mean \`${meant}\`?` };
    if (RULE_WORDS.test(lower) || nestsRule(body[key]))
      return {
        key,
        message: `\`${key}\` is no rule. Write rules as \`paths: {deny: [...]}\`, under ${known.join(", ")}.`,
      };
  }
  return undefined;
}

/** Matches a rule written as YAML, TOML or JSON. */
const RULE =
  /^[\s>{["“`]{0,40}(?:paths|read|write|invocables|patterns|roles|talk)["”\]]?[\s:=.{"“-]{1,40}(?:allow|deny)["”]?\s*[:=]|^[ \t]*(?:paths|blind|budget)["”]?\s*[:=]\s*[[{]|^[ \t]*(?:paths:\s+- |deny:|budget:\s+\w+: )/m;

export const holdsRule = (text: string): boolean => RULE.test(text);

/** Finds a rule written in the text. Comments are ignored, and so are code blocks if the file has real rules. */
function ruleInText(body: Body): Fault | undefined {
  const text = withoutComments(body.text ?? "");
  const hasRules = Object.keys(rulesSchema.shape).some((key) => body[key]);
  const [rule] = RULE.exec(hasRules ? text.replace(/^(```|~~~)[\s\S]*?\n\1/gm, "") : text) ?? [];
  const key = rule && /\w+/.exec(rule)?.[0];
  if (!key) return undefined;
  const message = `\`${key}\` stands in the text, where it enforces nothing. Put the rules at the very top, between two lines of \`---\`.`;
  return { key, message };
}

/** Finds a list entry that can never match as written, such as two names run together. */
function entryFault(key: string, written: unknown): Fault | undefined {
  const fault = (message: string): Fault => ({ key, message: `\`${key}\` has ${message}` });
  const lists = typeof written === "object" && written && !Array.isArray(written) ? Object.values(written) : [written];
  for (const list of lists) {
    const entries = names.safeParse(list).data ?? [];
    const joined =
      typeof list === "string" && entries.find((each) => /^[-–—•]/.test(each) || (key === "paths" && /\s/.test(each)));
    if (joined) return fault(`"${joined}", which may be one name or several. Write a list: \`[a, b]\`.`);
    const exception = entries.find((each, at) => each.startsWith("!") && (key !== "paths" || at === 0));
    if (exception) return fault(`"${exception}", but \`!\` only takes a path out of those before it. Use \`deny\`.`);
    const outside = key === "paths" && entries.find((each) => /^(?:~\/|\$\{?\w+\}?\/|[a-z]:[\\/])/i.test(each));
    if (outside)
      return fault(`"${outside}". Give the path from the workspace: no rule reaches outside the repository.`);
  }
  return undefined;
}

/** Reads front matter by a schema that holds the rules. `own` are data keys that merely resemble a rule's. */
export function readKeys<Shape extends z.ZodObject>(
  schema: Shape,
  body: Body,
  own: readonly string[] = [],
): { keys: z.infer<Shape> } | { fault: Fault } {
  const stray =
    strayKey(body, Object.keys(schema.shape), [...DATA_KEYS, ...own]) ??
    ruleInText(body) ??
    [...LIMITED, "agents", "except"].map((key) => entryFault(key, body[key])).find(Boolean);
  if (stray) return { fault: stray };
  const { data, error } = schema.safeParse(
    Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null)),
  );
  if (data) return { keys: data };
  const [issue] = error?.issues ?? [];
  const where = issue?.path.filter((part) => typeof part === "string") ?? [];
  const said = issue?.message.replace(/^(?:Invalid|Too small|Too big).*/, "must hold names, none of them empty");
  return { fault: { key: where[0] ?? "", message: `\`${where.join(".")}\` ${said}.` } };
}

/** The rules in words, one a line. */
export function describeRules(rules: Rules): string[] {
  const verbs = { paths: "change", read: "read", write: "write", invocables: "run", patterns: "use", roles: "act as" };
  const listed = (entries: string[]): string => entries.join(", ").replace(", !", ", except ").replaceAll(", !", ", ");
  const limited = (verb: string, { allow, deny }: Limit = {}): (string | false)[] => [
    allow !== undefined && (allow.length > 0 ? `may ${verb} only ${listed(allow)}` : `may ${verb} nothing`),
    deny !== undefined && deny.length > 0 && `may not ${verb} ${listed(deny)}`,
  ];
  const { talk = {}, budget = {}, blind } = rules;
  return [
    ...LIMITED.flatMap((key) => limited(verbs[key] + (key === "patterns" ? " the patterns" : ""), rules[key])),
    ...Object.entries(budget).map(([kind, most]) => `may spend at most ${most} ${kind} on a request`),
    ...limited("talk to", talk),
    talk.unasked !== undefined && `may ${talk.unasked ? "" : "not "}open a conversation unasked`,
    talk.off_record === false && "may not talk off the record",
    talk.max_messages !== undefined && `may send at most ${talk.max_messages} messages in a run`,
    talk.max_chars !== undefined && `may send messages of at most ${talk.max_chars} characters`,
    blind !== undefined && `${blind.join(", ")} are blind to each other until each has committed its view`,
  ].filter((line) => line !== false);
}
