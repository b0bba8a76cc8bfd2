import { FieldworkError } from "@fieldwork/core";
import type { ProtocolHandler, RunExtension } from "@fieldwork/runtime/extension";
import { inputSchema } from "./schema.ts";
import { LINES } from "./table.ts";

/** Offers dispatches the table's `op` lines. All are loaded first, so that requests take effect in the order sent. */
export async function protocolExtension(): Promise<RunExtension> {
  const operations = new Map<string, ProtocolHandler>();
  for (const line of LINES) {
    if (line.op === undefined) continue;
    const { input, perform } = (await line.load()).default;
    const schema = inputSchema(input);
    operations.set(line.op, async (request, dispatch) => {
      const { data, error } = schema.safeParse(request);
      if (data) return (await perform(data, dispatch)).json ?? {};
      const [issue] = error.issues;
      throw new FieldworkError("INVALID_REQUEST", `${line.op}: ${issue?.path.join(".")}: ${issue?.message}`);
    });
  }
  return { operations };
}
