import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { FieldworkError, messageOf } from "@fieldwork/core";
import * as z from "zod/mini";

/** A build of ONNX Runtime. Both have one API. */
export interface OnnxRuntime {
  name: string;
  /** Where the package onnxruntime-node is. The WebAssembly build is bundled, and has none. */
  folder?: string;
}

export const WASM: OnnxRuntime = { name: "wasm" };

const PACKAGE = "onnxruntime-node";
const MODULES = `${sep}node_modules${sep}`;
const manifest = z.object({ version: z.string() });

/**
 * The `node_modules` folders that hold Fieldwork or its one dependency, and so are as trusted as it is. Node's own
 * search would go on upwards, and could reach a workspace where a pull request has planted a package.
 */
function ownFolders(): string[] {
  const own = fileURLToPath(import.meta.url);
  return [createRequire(own).resolve("libsql"), own]
    .filter((file) => file.includes(MODULES))
    .map((file) => file.slice(0, file.lastIndexOf(MODULES) + MODULES.length));
}

function nativeIn(folders: string[]): OnnxRuntime | undefined {
  const folder = folders.map((each) => join(each, PACKAGE)).find((each) => existsSync(join(each, "package.json")));
  if (!folder) return undefined;
  const { version } = manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")));
  return { name: `native ${version}`, folder };
}

/** The runtime that `FIELDWORK_RUNTIME` names, or else the native one if it is installed beside Fieldwork. Runs nothing. */
export function findRuntime({ FIELDWORK_RUNTIME: chosen }: NodeJS.ProcessEnv): OnnxRuntime {
  if (chosen === WASM.name) return WASM;
  if (!chosen) return nativeIn(ownFolders()) ?? WASM;
  // A relative path would be another folder in each workspace.
  const runtime = isAbsolute(chosen) ? nativeIn([join(chosen, "node_modules")]) : undefined;
  if (runtime) return runtime;
  throw new FieldworkError("USAGE", `FIELDWORK_RUNTIME is "${chosen}", which is not a runtime.`, {
    hint: `Unset it, or set it to wasm or to the absolute path of a folder that holds node_modules/${PACKAGE}.`,
  });
}

export function nativeFailure({ folder }: OnnxRuntime, cause: unknown): string {
  const [reason] = messageOf(cause).split("\n");
  return `The native runtime in ${folder} does not work, so the models run on WebAssembly: ${reason}`;
}
