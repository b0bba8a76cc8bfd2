import { existsSync, readFileSync } from "node:fs";
import type * as z from "zod";
import { TransportFailure } from "../transport.ts";

/** A command line's own settings. A file that cannot be read stops every call, as it may name another server. */
export function readUserSettings<T>(
  file: string,
  parse: (text: string) => unknown,
  shape: z.ZodType<T>,
): T | undefined {
  try {
    const text = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
    return text === "" ? undefined : shape.parse(parse(text));
  } catch {
    // A parser's message quotes the file, which may hold a key.
    throw new TransportFailure(
      "lasting",
      `${file} cannot be read, so it is unknown where requests should go`,
      "Mend it.",
    );
  }
}
