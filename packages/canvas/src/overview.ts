import { basename } from "node:path";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import type { Canvas } from "./canvas.ts";

export interface Overview {
  name: string;
  /** Empty when `HEAD` is detached. */
  branch: string;
  /** The genuine trips that are in force. */
  trips: number;
  fault?: string;
}

export async function overview({ repository, fault }: Canvas): Promise<Overview> {
  const [{ stdout }, registry] = await Promise.all([
    repository.git.attempt(["symbolic-ref", "--quiet", "--short", "HEAD"]),
    readTripRegistry(repository),
  ]);
  return { name: basename(repository.root), branch: stdout.trim(), trips: registry.inForce.length, fault };
}
