import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, it } from "vitest";
import { BIN, PROJECT, type Sandbox, workspace } from "./support/sandbox.ts";

const nativeIn = (folder: string): Record<string, string> => ({
  [`${folder}/onnxruntime-node/package.json`]: '{"version": "9.9.9"}',
});

/** Puts a copy of the product in a folder of the workspace, and gives what its `doctor` says of the runtime. */
function installedIn(repo: Sandbox, folder: string): () => string {
  cpSync(dirname(BIN), repo.path(`${folder}/dist`), { recursive: true });
  mkdirSync(repo.path(`${folder}/node_modules`));
  symlinkSync(join(PROJECT, "node_modules/libsql"), repo.path(`${folder}/node_modules/libsql`));
  Object.assign(repo.env, { FIELDWORK_MODEL: "local", FIELDWORK_RUNTIME: "" });
  return () => {
    const { stdout } = repo.exec("node", [repo.path(`${folder}/dist/${basename(BIN)}`), "doctor", "--json"]);
    return JSON.parse(stdout).checks.find(({ check }: { check: string }) => check === "runtime").message;
  };
}

it("uses the native runtime that is installed beside it, unless told not to", () => {
  const repo = workspace().write(nativeIn("lib/node_modules"));
  const runtime = installedIn(repo, "lib/node_modules/fieldwork");
  expect(runtime()).toMatch(/^native 9\.9\.9, from .*lib.node_modules.onnxruntime-node$/);
  repo.env.FIELDWORK_RUNTIME = "wasm";
  expect(runtime()).toMatch(/^wasm/);
});

it("takes no runtime from a workspace that it lies in, unless the user names that folder in full", () => {
  const repo = workspace().write(nativeIn("node_modules"));
  const runtime = installedIn(repo, "tools/fieldwork");
  repo.env.NODE_PATH = "node_modules";
  expect(runtime()).not.toContain("9.9.9");
  repo.env.FIELDWORK_RUNTIME = repo.dir;
  expect(runtime()).toContain("9.9.9");
  repo.env.FIELDWORK_RUNTIME = ".";
  const { status, stderr } = repo.exec("node", [BIN, "compare", "a", "b"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("absolute path")]);
});
