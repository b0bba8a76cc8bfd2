import { createHash } from "node:crypto";

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

export function digest(value: unknown, length: number): string {
  return sha256(JSON.stringify(value)).slice(0, length);
}
