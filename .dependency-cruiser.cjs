/** From the lowest tier to the highest. A package may import only from the rows above its own. */
const ORDER = [
  // Rules
  ["core"],
  ["text"],
  ["governance", "tripwires", "drift"],
  // Resources
  ["client"],
  ["git", "models", "invocables"],
  ["store", "mailbox"],
  ["ledger"],
  // Workspace, runtime and review
  ["workspace"],
  ["runtime"],
  ["review"],
  // Features
  ["policy", "search"],
  ["safety"],
  ["watch", "findings"],
  ["patterns", "thinking", "sharing"],
  ["queue", "agents", "canvas"],
  // Wiring
  ["operations"],
  // Adapters
  ["web"],
  ["cli"],
];

const inside = (...names) => `^packages/(${names.join("|")})/`;
const imported = (...names) => `node_modules/@fieldwork/(${names.join("|")})/`;
const ANY = "[^/]+";
const RULES = ["core", "text", "governance", "tripwires", "drift"];

const forbidden = [
  ...ORDER.map((row, at) => ({
    name: "tiers",
    comment: "A package imports only from lower tiers. A feature joins a lower one through an extension.",
    from: { path: inside(...row) },
    to: { path: imported(...ORDER.slice(at).flat()) },
  })),
  {
    name: "has-a-tier",
    comment: "Add the package to ORDER in .dependency-cruiser.cjs.",
    from: { path: "^packages/", pathNot: inside(...ORDER.flat()) },
    to: {},
  },
  {
    name: "no-file-cycles",
    comment: "Types may refer to each other, as a run's and its dispatches' do. Code may not.",
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  { name: "no-folder-cycles", scope: "folder", from: { path: "^packages/[^/]+/src/" }, to: { circular: true } },
  {
    name: "only-exports",
    comment: "Import another package by its name, and only what it exports.",
    from: { path: inside(ANY) },
    to: { path: "^packages/", pathNot: "^packages/$1/" },
  },
  { name: "resolves", from: {}, to: { couldNotResolve: true } },
  {
    name: "listed",
    comment: "Add it to this package's package.json.",
    from: {},
    to: { dependencyTypes: ["npm-no-pkg", "npm-unknown"] },
  },
  {
    name: "no-io",
    comment: "Rules do no I/O, the built-in invocables have only the protocol, and the canvas runs in a browser.",
    from: { path: inside(...RULES, "invocables", "web") },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|util)$" },
  },
  {
    name: "only-the-protocol",
    comment: "A built-in invocable has no more access than anyone else's.",
    from: { path: inside("invocables") },
    to: { path: imported(ANY), pathNot: imported("client", "text") },
  },
  {
    name: "no-feature-in-the-runtime",
    comment: "Features join the runtime as extensions. It names only the types of the trips that it reports.",
    from: { path: inside("runtime") },
    to: { path: imported("governance", "tripwires"), dependencyTypesNot: ["type-only"] },
  },
  {
    name: "only-types",
    comment: "The canvas runs in a browser, so it takes code only from core.",
    from: { path: inside("web") },
    to: { path: imported(ANY), pathNot: imported("core"), dependencyTypesNot: ["type-only"] },
  },
];

module.exports = {
  forbidden: forbidden.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    exclude: { path: "^packages/.*(\\.test\\.ts$|/testing/|/model-worker\\.js$)" },
    doNotFollow: { path: "node_modules" },
    // Our own packages then count as libraries, which must be listed too: turborepo orders and caches by that list.
    preserveSymlinks: true,
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
