import { FieldworkError } from "@fieldwork/core/errors";
import { LIMITS } from "@fieldwork/core/limits";
import { type AddOptions, add } from "@fieldwork/engine/person/add";
import { inCheckout } from "@fieldwork/engine/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";

export async function run({ cwd }: Context, field: string, text: string, options: AddOptions): Promise<Outcome> {
  const content = text === "-" ? await readInput() : text;
  const json = await inCheckout(cwd, (workspace) => add(workspace, field, content, options));
  return { json, text: () => renderSaved(`Added ${json.id}`, json) };
}

async function readInput(): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > LIMITS.fileBytes)
      throw new FieldworkError("VALIDATION_ERROR", `A note holds at most ${LIMITS.fileBytes / 2 ** 20} MB.`, {
        hint: "Split it into smaller notes.",
      });
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
