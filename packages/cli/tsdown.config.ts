import { defineConfig } from "tsdown";
import * as models from "../models/bundle.ts";

export default defineConfig({
  entry: {
    fieldwork: "src/main.ts",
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
  // libsql holds a native binary, so it is the one package that is installed rather than bundled.
  deps: { neverBundle: ["libsql"], alwaysBundle: [/^(?!libsql$)/], onlyBundle: false },
});
