// Checks that the packages depend on each other one way only. Usage: tsx scripts/layers.ts [root]
import { isBuiltin } from "node:module";
import ts from "typescript";
import { argv, fs, glob, path } from "zx";
import { PROJECT } from "./project.ts";

/** The packages that each package may import. */
const MAY_USE: Record<string, string[]> = {
  core: [],
  client: ["core"],
  store: ["core"],
  models: ["core"],
  invocables: ["client"],
  governance: ["core", "models"],
  tripwires: ["core"],
  drift: ["core"],
  engine: ["core", "store", "models", "governance", "tripwires", "drift", "invocables"],
  cli: ["engine", "core", "web"],
  web: ["core"],
};
/** The canvas runs in a browser. It may name the types of what the engine sends it, which leaves no code behind. */
const TYPES_ONLY: Record<string, RegExp> = { web: /^import type [^;]+ from "@fieldwork\/engine\/[^"]+";$/gm };
const packageOf = (relative: string): string | undefined => /^packages\/([^/]+)\//.exec(relative)?.[1];
/** These do no I/O of their own: four hold pure rules, the invocables have only the protocol, the canvas a browser. */
const PURE = ["core", "governance", "tripwires", "drift", "invocables", "web"];
const PURE_MODULES = ["node:crypto", "node:path", "node:util"];

function faultOf(root: string, file: string, specifier: string): string | undefined {
  const own = packageOf(file) ?? "";
  if (specifier.startsWith(".")) {
    const other = packageOf(path.posix.join(path.posix.dirname(file), specifier));
    return other === undefined || other === own ? undefined : `reaches into ${other} by path`;
  }
  const used = /^@fieldwork\/([^/]+)/.exec(specifier)?.[1];
  if (used !== undefined) return MAY_USE[own]?.includes(used) ? undefined : `${own} may not use ${used}`;
  if (isBuiltin(specifier))
    return PURE.includes(own) && !PURE_MODULES.includes(specifier) ? `${own} does no I/O` : undefined;
  const name = /^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? "";
  const { dependencies = {} } = fs.readJsonSync(path.join(root, "packages", own, "package.json"));
  return name in dependencies ? undefined : `${own} does not list ${name} as a dependency`;
}

const root = path.resolve(String(argv._[0] ?? PROJECT));
const files = await glob("packages/*/src/**/*.{ts,tsx}", { cwd: root, ignore: ["**/*.test.ts", "**/testing/**"] });
const codeOf = (file: string): string =>
  fs.readFileSync(path.join(root, file), "utf8").replace(TYPES_ONLY[packageOf(file) ?? ""] ?? "", "");
const faults = files.flatMap((file) =>
  ts.preProcessFile(codeOf(file)).importedFiles.flatMap(({ fileName }) => {
    const fault = faultOf(root, file, fileName);
    return fault ? `${file}: imports ${fileName}, but ${fault}` : [];
  }),
);
console.log(faults.join("\n") || `The layer rules hold in ${files.length} files.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;
