import { expect, it } from "vitest";
import type { Order } from "./order.ts";
import { requireAllowed, type WorkerPermissions } from "./trust.ts";

const ALLOWED: WorkerPermissions = {
  branch: "main",
  backend: "lexical",
  with: [],
  env: ["CI"],
  paths: ["docs"],
  talk: false,
  timeoutMs: 60_000,
};

function ask(changes: Partial<Order>): void {
  const grant = { field: "f", read: [], write: [] };
  requireAllowed({ grant, model: "lexical", invocables: [], parts: [], ...changes }, ALLOWED);
}

it("allows what the operator gave, and the backends that cost nothing", () => {
  expect(() => ask({ model: "local", env: ["CI"], paths: ["docs", "docs/a"], timeoutMs: 60_000 })).not.toThrow();
});

it("names each thing that the operator did not give", () => {
  expect(() => ask({ model: "anthropic", env: ["CI", "KEY"], talk: true, timeoutMs: 60_001 })).toThrow(
    "Its operator has not allowed --model anthropic, --env KEY, --talk, --timeout 61.",
  );
});

it.each(["docs/../src", "docs-old", "/docs", "docs/a\\..\\..", "."])("refuses the path %s", (path) => {
  expect(() => ask({ paths: [path] })).toThrow(`--path ${path}`);
});
