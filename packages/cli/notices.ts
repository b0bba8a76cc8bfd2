import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Rolldown } from "tsdown";

/** Bundled packages are shipped without their own folders, so their licences go into one file beside the bundle. */
export const notices = (fileName: string): Rolldown.Plugin => ({
  name: "notices",
  generateBundle(_, bundle) {
    const modules = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
    const folders = new Set(
      modules.flatMap((id) => /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []),
    );
    const texts = [...folders].sort().map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
      return [
        `${name} ${version} (${license})`,
        ...files.map((file) => readFileSync(join(folder, file), "utf8").trim()),
      ].join("\n\n");
    });
    this.emitFile({
      type: "asset",
      fileName,
      source: `${texts.join(`\n\n${"-".repeat(80)}\n\n`)}\n`,
    });
  },
});
