import type { output, ZodType } from "zod";

/**
 * One value that an operation takes. It is plain data, because loading zod would slow the quickest commands by a tenth.
 * The command line makes an argument or an option of it, and `schema.ts` a schema for MCP and HTTP.
 */
export interface Parameter<Value = unknown> extends OptionRules {
  /** As the help shows it: `<ref>`, `[path...]`, `--limit <n>` or `-y, --yes`. */
  usage: string;
  help?: string;
  kind: "text" | "list" | "count" | "flag";
  choices?: readonly string[];
  isRequired?: boolean;
  fallback?: Value;
}

/** What holds only on the command line. */
interface OptionRules {
  conflicts?: string[];
  implies?: Record<string, string>;
  /** The option's section of the help. */
  heading?: string;
  /** Says what is wrong with a value, if anything is. */
  complaint?(text: string): string | undefined;
}

/** An operation's parameters by name. One that is no command may also use zod's schemas. */
export type Shape = Record<string, Parameter | ZodType>;

type ValueOf<Each> = Each extends ZodType ? output<Each> : Each extends Parameter<infer Value> ? Value : never;

/** What a handler is given for these parameters. */
export type InputOf<Of> = {
  [Key in keyof Of as undefined extends ValueOf<Of[Key]> ? never : Key]: ValueOf<Of[Key]>;
} & { [Key in keyof Of]?: ValueOf<Of[Key]> };

type ArgumentOf<Usage> = Usage extends `${string}...${string}`
  ? string[]
  : Usage extends `<${string}`
    ? string
    : string | undefined;

/** `<required>`, `[optional]`, or with `...` all the words that are left. */
export function argument<Usage extends string>(usage: Usage, help?: string): Parameter<ArgumentOf<Usage>> {
  return { usage, help, kind: usage.includes("...") ? "list" : "text", isRequired: usage.startsWith("<") };
}

/** An option with a value. Where the usage has `[value]`, leaving the value out gives `true`. */
export function option<Usage extends string>(
  usage: Usage,
  help: string,
  rules?: OptionRules,
): Parameter<string | undefined | (Usage extends `${string}]` ? true : never)> {
  return { usage, help, kind: "text", ...rules };
}

/** An option that may be given several times. */
export function list(usage: string, help: string, rules?: OptionRules): Parameter<string[] | undefined> {
  return { usage, help, kind: "list", ...rules };
}

/** An option that takes a whole number. */
export function count(usage: string, help: string, rules?: OptionRules): Parameter<number | undefined> {
  return { usage, help, kind: "count", ...rules };
}

/** An option with no value. One that starts with `--no-` is true unless it is given. */
export function flag<Usage extends string>(
  usage: Usage,
  help: string,
  rules?: OptionRules,
): Parameter<Usage extends `--no-${string}` ? boolean : boolean | undefined> {
  return { usage, help, kind: "flag", ...rules };
}

/** An option or an argument that takes one of these words. */
export function choice<const Word extends string>(
  usage: string,
  help: string,
  choices: readonly Word[],
  rules?: OptionRules,
): Parameter<Word | undefined> {
  return { usage, help, kind: "text", choices, ...rules };
}

export function required<Value>(parameter: Parameter<Value | undefined>): Parameter<Value> {
  return { ...parameter, isRequired: true, fallback: undefined };
}

export function withDefault<Value>(
  parameter: Parameter<Value | undefined>,
  fallback: NoInfer<Value>,
): Parameter<Value> {
  return { ...parameter, fallback };
}
