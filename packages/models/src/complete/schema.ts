import { type ValidationResult, Validator } from "@cfworker/json-schema";
import { FieldworkError, messageOf } from "@fieldwork/core";
import { valuesIn } from "./json.ts";

export type ParsedReply = { value?: unknown; fault?: undefined } | { fault: string };

/** Reports a faulty schema as the caller's error. Some faults show only when a value is validated. */
function usingSchema<T>(use: () => T): T {
  try {
    return use();
  } catch (error) {
    const [reason] = messageOf(error).split("\n");
    throw new FieldworkError("INVALID_REQUEST", `complete: schema: ${reason}`);
  }
}

/** Makes the reader of replies for one schema. Without a schema, any text is an answer. */
export function readerFor(schema: Record<string, unknown> | undefined): (reply: string) => ParsedReply {
  if (!schema) return (reply) => (reply.trim() === "" ? { fault: "it was empty" } : {});
  // The validator writes into the schema that it is given.
  const validator = usingSchema(() => new Validator(structuredClone(schema), "2020-12"));
  const check = (value: unknown): ValidationResult => usingSchema(() => validator.validate(value));
  // A trial validation finds the commonest faults in a schema before any call is paid for.
  check({});
  return (reply) => {
    let fault: string | undefined;
    for (const value of valuesIn(reply)) {
      const { valid, errors } = check(value);
      if (valid) return { value };
      const deepest = errors.findLast(({ keyword }) => keyword !== "false");
      fault ??= deepest ? `at ${deepest.instanceLocation}: ${deepest.error}` : "it does not fit the schema";
    }
    return { fault: fault ?? "it held no complete JSON value" };
  };
}
