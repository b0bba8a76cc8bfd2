import { cpSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { PROJECT, Sandbox, scratch } from "./support/sandbox.ts";

test("the linter refuses each way of breaking the tiers", () => {
  const needs = (...names: string[]) =>
    JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [`@fieldwork/${name}`, "*"])) });
  const project = new Sandbox(scratch()).write({
    "packages/runtime/package.json": needs("policy", "tripwires"),
    "packages/runtime/src/upward.ts": 'import "@fieldwork/policy/change-guard";',
    "packages/runtime/src/feature.ts": 'import "@fieldwork/tripwires/catalogue";',
    "packages/runtime/src/unlisted.ts": 'import "@fieldwork/core";',
    "packages/runtime/src/unexported.ts": 'import "@fieldwork/policy/messages/blind-views";',
    "packages/runtime/src/inside.ts": 'import "../../core/src/io.ts";',
    "packages/runtime/src/a/one.ts": 'import "../b/two.ts";',
    "packages/runtime/src/b/two.ts": 'import "../a/one.ts";',
    "packages/core/src/io.ts": 'import "node:fs";',
    "packages/invocables/package.json": needs("core"),
    "packages/invocables/src/main.ts": 'import "@fieldwork/core";',
    "packages/web/package.json": needs("git"),
    "packages/web/src/main.ts": 'import "@fieldwork/git";',
    "packages/unknown/src/main.ts": 'import "node:path";',
  });
  cpSync(`${PROJECT}/.dependency-cruiser.cjs`, project.path(".dependency-cruiser.cjs"));
  symlinkSync(`${PROJECT}/node_modules`, project.path("node_modules"));
  const { status, stdout } = project.exec(`${PROJECT}/node_modules/.bin/depcruise`, ["packages"]);
  expect(status).toBeGreaterThan(0);
  expect([...new Set(stdout.match(/(?<=error )[\w-]+/g))].sort()).toEqual([
    "has-a-tier",
    "listed",
    "no-feature-in-the-runtime",
    "no-file-cycles",
    "no-folder-cycles",
    "no-io",
    "only-exports",
    "only-the-protocol",
    "only-types",
    "resolves",
    "tiers",
  ]);
});
