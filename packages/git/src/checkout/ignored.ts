import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { Git, gitFailure } from "../git.ts";

export const IGNORED = "git ignores it";

/** A repository's configuration can name a program for git to run when it reads the index. */
const NO_MONITOR = ["-c", "core.fsmonitor=false"];

/** The ignore rules of one working tree. */
interface Rules {
  top: string;
  args: string[];
  /** What the repository has committed or staged, with its folders. No rule excludes that. */
  tracked: Set<string>;
  submodules: string[];
}

function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}

const hasEntry = (name: string) => (folder: string) => existsSync(join(folder, name));

/**
 * What git would keep out of a commit at or below any path on this machine, by absolute path and with the reason. An
 * ignored folder stands for all that it holds. `force` waives the rules from above that exclude the path itself.
 */
export async function excludedAt(path: string, force = false): Promise<Map<string, string>> {
  const scratch = mkdtempSync(join(tmpdir(), "fieldwork-rules-"));
  let empty: Promise<unknown> | undefined;
  /** Git reads `.gitignore` only in a repository, so an empty one stands in where there is none that it will open. */
  const withoutRepository = async (top: string): Promise<Rules> => {
    empty ??= new Git(scratch).run(["init", "--quiet", "--template="]);
    await empty;
    return { top, args: [`--git-dir=${scratch}/.git`, `--work-tree=${top}`], tracked: new Set(), submodules: [] };
  };
  const rulesOf = async (top: string): Promise<Rules> => {
    const opened = await repositoryRules(top);
    if (opened) return opened;
    const [rules, own] = [await withoutRepository(top), join(top, ".git/info/exclude")];
    rmSync(join(scratch, ".git/info"), { recursive: true, force: true });
    if (existsSync(own)) cpSync(own, join(scratch, ".git/info/exclude"), { dereference: true });
    return rules;
  };
  try {
    const isFolder = statSync(path).isDirectory();
    const above = foldersFrom(isFolder ? path : dirname(path));
    const top = above.find(hasEntry(".git"));
    let rules = await (top
      ? rulesOf(top)
      : withoutRepository(above.findLast(hasEntry(".gitignore")) ?? above[0] ?? path));
    if (path !== rules.top && (await ignoredBy(rules, [path])).length > 0) {
      if (!force) return new Map([[path, IGNORED]]);
      if (isFolder) rules = await withoutRepository(path);
    }
    const found = new Map<string, string>();
    const trees = isFolder ? [path] : [];
    for (const tree of trees) {
      if (tree !== path) rules = await rulesOf(tree);
      for (const each of rules.submodules)
        if (!hasEntry(".git")(each)) found.set(each, "a submodule that is not checked out");
      trees.push(...(await walk(rules, tree, found)));
    }
    return found;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function repositoryRules(top: string): Promise<Rules | undefined> {
  const args = [...NO_MONITOR, `--work-tree=${top}`];
  const env = { GIT_CEILING_DIRECTORIES: dirname(top) };
  const { status, stdout } = await new Git(top).attempt([...args, "ls-files", "-z", "--stage"], { env });
  if (status !== 0) return undefined;
  const rules: Rules = { top, args, tracked: new Set(), submodules: [] };
  for (const [, mode, name = ""] of stdout.matchAll(/(\d+) [^\t]*\t([^\0]*)\0/g)) {
    if (mode === "160000") rules.submodules.push(join(top, name));
    for (let at = join(top, name); at !== top && !rules.tracked.has(at); at = dirname(at)) rules.tracked.add(at);
  }
  return rules;
}

/** Notes what is ignored below a folder, a level at a time. Resolves to the repositories in it, which have their own rules. */
async function walk(rules: Rules, folder: string, found: Map<string, string>): Promise<string[]> {
  const nested: string[] = [];
  for (let level = [folder]; level.length > 0; ) {
    const entries = level.flatMap(entriesOf);
    const paths = entries.map(({ path }) => path);
    for (const path of await ignoredBy(rules, paths)) found.set(path, IGNORED);
    const folders = entries.flatMap(({ path, isFolder }) => (isFolder && !found.has(path) ? path : []));
    nested.push(...folders.filter(hasEntry(".git")));
    level = folders.filter((each) => !hasEntry(".git")(each));
  }
  return nested;
}

function entriesOf(folder: string): { path: string; isFolder: boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== ".git" && name !== "node_modules")
      .map((entry) => ({ path: join(folder, entry.name), isFolder: entry.isDirectory() }));
  } catch {
    // The caller fails to list this folder too, and reports that.
    return [];
  }
}

async function ignoredBy({ top, args, tracked }: Rules, paths: readonly string[]): Promise<string[]> {
  const asked = new Map(
    paths.flatMap((path) => (tracked.has(path) ? [] : [[`./${relative(top, path).replaceAll(sep, "/")}`, path]])),
  );
  if (asked.size === 0) return [];
  // With the index, git would match each path against each of its entries.
  const query = [...args, "check-ignore", "--no-index", "-z", "--stdin"];
  const result = await new Git(top).attempt(query, { input: `${[...asked.keys()].join("\0")}\0` });
  if (result.status > 1) throw gitFailure(query, result);
  return result.stdout.split("\0").flatMap((name) => asked.get(name) ?? []);
}
