import { join } from "node:path";
import { jsonIn } from "@fieldwork/core";
import { type Repository, replaceFile, textIn } from "@fieldwork/git";
import type { Grant } from "@fieldwork/runtime/field/member";
import type { CodeFiles } from "@fieldwork/runtime/invocables/code";
import type { Invocable } from "@fieldwork/runtime/invocables/invocable";
import type { RunSettings } from "@fieldwork/runtime/live-run";
import type { ProcessName } from "./processes.ts";

/** How the dispatches that tripped were started, so that they can be started again. */
export interface Launch extends Pick<RunSettings, "confine" | "env" | "paths" | "folder" | "talk"> {
  /** Names, or the program that a person gave to `exec`. */
  invocables: string[] | Invocable;
  grant: Grant;
}

/** What only this clone knows. None of it is in the ledger, where anybody who can push could choose a command to run. */
interface Notes {
  launch: Launch;
  drift: { process: ProcessName; loaded: CodeFiles };
  /** The process that served a connection when it tripped. */
  server: ProcessName;
  /** The checkout in which a trip happened. */
  checkout: string;
  /** The identity with which a user's wire passed its calibration. */
  armed: string;
}

/** A wire's name is its workspace's own. The ids of trips and runs stay good when the workspace moves. */
const fileOf = ({ sharedDir, prefix }: Repository, kind: string, name: string): string =>
  join(sharedDir, "wires", kind, `${encodeURIComponent(kind === "armed" ? prefix + name : name)}.json`);

export function remember<Kind extends keyof Notes>(
  repository: Repository,
  kind: Kind,
  name: string,
  note: Notes[Kind],
): void {
  replaceFile(fileOf(repository, kind, name), JSON.stringify(note));
}

export function recall<Kind extends keyof Notes>(
  repository: Repository,
  kind: Kind,
  name: string,
): Notes[Kind] | undefined {
  // Only `remember` writes these files, and only whole.
  return (jsonIn(textIn(fileOf(repository, kind, name))) ?? undefined) as Notes[Kind] | undefined;
}
