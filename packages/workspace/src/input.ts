import { createReadStream } from "node:fs";
import { FieldworkError, LIMITS, messageOf } from "@fieldwork/core";
import { Work } from "@fieldwork/mailbox/work";
import { decode } from "@fieldwork/store/format/text";

/** The text of a file, or for `-` of standard input. It stops reading at the limit, since a pipe may never end. */
export async function readInput(file: string, limit: number = LIMITS.fileBytes): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      pieces.push(piece);
      size += piece.length;
      if (size > limit) break;
    }
  } catch (cause) {
    throw new FieldworkError("NOT_FOUND", `${file} cannot be read: ${messageOf(cause)}`, {
      hint: "Name a file, or - for standard input.",
      cause,
    });
  }
  if (file === "-") Work.current?.input.push(Buffer.concat(pieces));
  return decode(Buffer.concat(pieces), file === "-" ? "The input" : file, limit).replace(/^\uFEFF/, "");
}

export const decodeLine = (bytes: Buffer): string => decode(bytes, "The line");
