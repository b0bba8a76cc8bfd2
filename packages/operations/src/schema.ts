import { FieldworkError, jsonIn } from "@fieldwork/core";
import * as z from "zod";
import type { Parameter, Shape } from "./parameters.ts";

function schemaOf({ usage, help, kind, choices, isRequired, fallback }: Parameter): z.ZodType {
  const text = choices ? z.enum(choices) : z.string();
  const list = z.array(text).min(isRequired ? 1 : 0);
  const plain: z.ZodType = { text, list, count: z.coerce.number().int().min(0), flag: z.boolean() }[kind];
  const schema = help ? plain.describe(help) : plain;
  if (isRequired) return schema;
  // The defaults that the command line gives.
  const absent = fallback ?? (usage.startsWith("--no-") ? true : usage.endsWith("...]") ? [] : undefined);
  return absent === undefined ? schema.optional() : schema.default(absent);
}

/** An operation's parameters as one schema, for the adapters that take JSON. */
export function inputSchema(shape: Shape): z.ZodObject {
  const entries = Object.entries(shape).map(([key, each]) => [key, each instanceof z.ZodType ? each : schemaOf(each)]);
  return z.object(Object.fromEntries(entries));
}

export function parseInput(schema: z.ZodObject, value: unknown): object {
  const { data, error } = schema.safeParse(value);
  if (error) throw new FieldworkError("INVALID_REQUEST", z.prettifyError(error));
  return data;
}

/**
 * Some MCP clients send a number, a boolean or a list as a string of JSON. Only a string that its parameter refuses is
 * read so, which leaves text as it is.
 */
export function inputOfArguments({ shape }: z.ZodObject, args: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(args).map(([key, value]) => {
    const schema = shape[key];
    if (typeof value !== "string" || !(schema instanceof z.ZodType) || schema.safeParse(value).success)
      return [key, value];
    const meant = jsonIn(value) ?? value;
    return [key, typeof meant === "string" ? value : meant];
  });
  return Object.fromEntries(entries);
}

/** A URL's query holds only text, and repeats a key for a list. */
export function inputOfQuery({ shape }: z.ZodObject, query: Record<string, string[]>): object {
  const entries = Object.entries(query).map(([key, texts]) => {
    const schema = shape[key];
    const inner = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault ? schema.unwrap() : schema;
    return [key, inner instanceof z.ZodArray ? texts : inner instanceof z.ZodBoolean ? texts[0] !== "false" : texts[0]];
  });
  return Object.fromEntries(entries);
}
