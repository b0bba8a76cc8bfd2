import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { propose } from "./acts.ts";
import { buildGates } from "./gate.ts";
import { Site } from "./site.ts";

/** Git's own packing is off, because a `git fsck` beside it reports objects that are only on the move. */
const SETTINGS = "[user]\nname = Tester\nemail = tester@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
const PAGES = 40;

function buildTools(tools: string): void {
  buildGates(join(tools, "gates"));
  writeFileSync(join(tools, "gitconfig"), SETTINGS);
  // Each runs a thousand times, so they are compiled once.
  for (const [name, built, module] of [
    ["probe.ts", "probe.cjs", ts.ModuleKind.CommonJS],
    ["scribe.ts", "scribe.mjs", ts.ModuleKind.ES2022],
  ] as const) {
    const source = readFileSync(new URL(name, import.meta.url), "utf8");
    writeFileSync(join(tools, built), ts.transpile(source, { module, target: ts.ScriptTarget.ES2022 }));
  }
}

/** The repository that each case starts as a copy of: notes, a stash, a loose file and two runs to accept. */
export async function buildTemplate(root: string): Promise<Site> {
  const site = new Site(join(root, "template"), join(root, "template-notes"), join(root, "tools"));
  buildTools(site.tools);
  const executable = JSON.stringify(["node", join(site.tools, "scribe.mjs")]);
  site.write("fieldwork.yaml", "format: 1\n");
  for (const name of ["scribe", "copyist"])
    site.write(`fields/invocables/${name}.md`, `---\nexecutable: ${executable}\n---\n`);
  for (let page = 0; page < PAGES; page++)
    site.write(
      `fields/notes/page-${page}.md`,
      `Page ${page} of the handbook. ${`Rule ${page} holds. `.repeat(page * 9)}\n`,
    );
  site.write("fields/moving/wanderer-0.md", "tok-wanderer\n");
  site.write("fields/moving/signpost.md", "---\nrelates: [moving/wanderer-0]\n---\nThis way.\n");
  for (const name of ["staged", "edited", "stashed"]) site.write(`src/${name}.txt`, "As committed.\n");
  await site.git("init", "-q", "-b", "main", "--template=");
  await site.git("add", ".");
  await site.git("commit", "-q", "-m", "Start");
  site.acknowledge({ token: "tok-wanderer", place: "branch" });
  site.write("src/stashed.txt", "Put aside.\n");
  await site.git("stash", "-q");
  site.write("src/untracked.txt", "Never added.\n");
  for (const mode of ["merge", "replay"] as const) await propose(site, mode, "template");
  await site.git("gc", "-q");
  return site;
}

/** In a `busy` copy the user also has staged and unstaged work. */
export async function copyOf(template: Site, dir: string, notes: string, busy: boolean): Promise<Site> {
  mkdirSync(dir, { recursive: true });
  cpSync(template.dir, dir, { recursive: true });
  const site = new Site(dir, notes, template.tools);
  cpSync(template.acks, site.acks);
  site.proposals = structuredClone(template.proposals);
  if (busy) site.write("src/staged.txt", "Staged.\n");
  await site.git("add", "-u");
  if (busy) for (const name of ["staged", "edited"]) site.write(`src/${name}.txt`, "Not staged.\n");
  return site;
}
