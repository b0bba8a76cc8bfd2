import { join } from "node:path";
import { fs } from "zx";
import { output } from "../../project.ts";

export const VERSIONS = {
  "@modelcontextprotocol/server-memory": "2026.8.31",
  "@os-eco/mulch-cli": "0.10.7",
  "backlog.md": "1.52.0",
  bun: "1.5.0",
};

/** Installs a peer into the cache folder if it is not there, with no install script, and returns its `node_modules`. */
export function installed(cache: string, name: keyof typeof VERSIONS): string {
  const home = join(cache, "peers", `${name.replace("/", "-")}@${VERSIONS[name]}`);
  if (!fs.existsSync(join(home, "package-lock.json"))) {
    fs.outputJsonSync(join(home, "package.json"), { dependencies: { [name]: VERSIONS[name] } });
    output(
      home,
      "npm",
      "install",
      "--prefix",
      ".",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--no-update-notifier",
    );
  }
  return join(home, "node_modules");
}
