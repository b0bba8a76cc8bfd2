import { fileURLToPath } from "node:url";
import { defineConfig } from "tsdown";
import * as models from "../models/bundle.ts";

import { notices } from "./notices.ts";

export default defineConfig({
  entry: {
    fieldwork: "src/main.ts",
    client: "../client/src/client.ts",
    binder: "../invocables/src/binder/main.ts",
    questioner: "../invocables/src/questioner/main.ts",
    sentinel: "../invocables/src/sentinel/main.ts",
    ...models.entry,
  },
  copy: models.copy,
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: false,
  report: false,
  // Less text to parse is a quicker start. Names stay, so that a stack trace can still be read.
  minify: { mangle: false },
  alias: { "js-yaml": fileURLToPath(new URL("no-js-yaml.ts", import.meta.url)) },
  plugins: [notices],
  // gray-matter's JavaScript engine holds an `eval`, which `front-matter.ts` replaces.
  checks: { eval: false },
  // libsql holds a native binary, so it is the one package that is installed rather than bundled.
  deps: { neverBundle: ["libsql"], alwaysBundle: [/^(?!libsql$)/], onlyBundle: false },
});
