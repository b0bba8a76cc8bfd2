import { existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type UserConfig } from "tsdown";
import * as models from "../models/bundle.ts";
import { notices } from "./notices.ts";
import { precompile } from "./precompile.ts";

const shared: UserConfig = {
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: false,
  report: false,
  // Less text to parse is a quicker start. Names stay, so that a stack trace can still be read.
  minify: { mangle: false },
  alias: {
    "js-yaml": fileURLToPath(new URL("no-js-yaml.ts", import.meta.url)),
    "@modelcontextprotocol/server/_shims": fileURLToPath(new URL("no-ajv.ts", import.meta.url)),
    // Its main file loads its parts in a way that no bundler can follow.
    "jsonc-parser": "jsonc-parser/lib/esm/main.js",
    // BullMQ only packs. As ES modules, the two leave out msgpackr's native part, which only speeds up unpacking.
    bullmq: "bullmq/dist/esm/index.js",
    msgpackr: "msgpackr/pack",
  },
  // gray-matter's JavaScript engine holds an `eval`, which `front-matter.ts` never lets it reach.
  checks: { eval: false, legacyCjs: false, pluginTimings: false },
  // libsql holds a native binary, so it is the one package that is installed rather than bundled.
  deps: { neverBundle: ["libsql"], alwaysBundle: [/^(?!libsql$)/], onlyBundle: false },
};

/** Each folder of the invocables package that has a `main.ts` is a built-in invocable of that name. */
const builtIns = Object.fromEntries(
  readdirSync("../invocables/src")
    .map((name) => [`invocables/${name}`, `../invocables/dist/${name}/main.js`] as const)
    .filter(([, main]) => existsSync(main)),
);

/** This repository's patterns, less those about Fieldwork's own code, are what `pattern import --starter` brings. */
const starters = readdirSync("../../patterns")
  .filter((name) => !/^ +group: fieldwork$/m.test(readFileSync(`../../patterns/${name}/SKILL.md`, "utf8")))
  .map((name) => ({ from: `../../patterns/${name}`, to: "dist/patterns" }));

/** On Windows, ps-list runs one of these from beside its own code. */
const processListers = { from: "../../node_modules/ps-list/vendor/*.exe", to: "dist/vendor" };

export default defineConfig([
  // Node loads CommonJS sooner than ES modules, by about a sixth of a short command's time.
  {
    ...shared,
    entry: { fieldwork: "src/launch.ts", main: "src/main.ts" },
    format: "cjs",
    copy: [processListers],
    plugins: [notices("NOTICES-cli.txt"), precompile()],
  },
  {
    ...shared,
    entry: {
      ...builtIns,
      ...models.entry,
    },
    copy: [...models.copy, ...starters],
    plugins: [notices("NOTICES-workers.txt")],
  },
  // The canvas, as the static files that `fieldwork ui` serves.
  {
    entry: { app: "../web/dist/main.js" },
    outDir: "dist/web",
    platform: "browser",
    target: "es2022",
    fixedExtension: false,
    dts: false,
    report: false,
    minify: true,
    checks: shared.checks,
    // The page uses no part of core that imports these.
    deps: { alwaysBundle: [/^(?!node:)/], neverBundle: [/^node:/], onlyBundle: false },
    copy: [{ from: "../web/static/*", to: "dist/web" }],
    plugins: [notices("NOTICES-web.txt")],
  },
  // The client's types name zod's, which are bundled with them.
  { ...shared, entry: { client: "../client/dist/client.js" }, minify: false },
  {
    ...shared,
    entry: { client: "../client/dist/client.d.ts" },
    minify: false,
    dts: { dtsInput: true, sourcemap: false },
  },
]);
