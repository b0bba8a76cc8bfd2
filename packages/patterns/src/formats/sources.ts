import { type Dirent, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { compareText, FieldworkError, LIMITS, messageOf, withoutCredentials } from "@fieldwork/core";
import { Git } from "@fieldwork/git";
import { readCapped } from "@fieldwork/git/checkout/files";
import { portable } from "@fieldwork/store/file-names";
import { decode, FormatError } from "@fieldwork/store/format/text";
import { isHidden } from "@fieldwork/store/layout";
import { excludedFrom, type Skipped, type SourceFile } from "@fieldwork/workspace/edits/import-sources";
import { type ConvertedPattern, convert, type PatternFormat } from "../convert.ts";

export interface FoundPattern extends ConvertedPattern {
  file: string;
  /** The other files of a skill's folder. `path` is from that folder. */
  resources: (SourceFile & { path: string })[];
}

export const NO_PATTERN = "not a skill, a Cursor rule or a flexiarg file";

const isSkill = (name: string): boolean => name.toLowerCase() === "skill.md";

const isLfsPointer = (file: string): boolean =>
  statSync(file).size < 1024 && String(readCapped(file)).startsWith("version https://git-lfs.github.com/spec/");

function formatOf(disk: string): PatternFormat | undefined {
  if (/\.(?:flexiarg|multiarg)$/i.test(disk)) return "flexiarg";
  return /\.mdc$|\.cursorrules$|\/\.cursor\/rules\/(?!readme).*\.md$/i.test(disk.replaceAll(sep, "/"))
    ? "rule"
    : undefined;
}

/** Reads every pattern at or below a path, except what git ignores. Runs nothing, and follows no symlink below it. */
export async function readPatternsAt(
  path: string,
  force?: boolean,
): Promise<{ found: FoundPattern[]; skipped: Skipped[] }> {
  const real = realpathSync.native(path);
  const top = statSync(real).isDirectory() ? real : isSkill(basename(real)) ? dirname(real) : undefined;
  const excluded = await excludedFrom(top ?? real, force);
  const [found, skipped]: [FoundPattern[], Skipped[]] = [[], []];
  const take = (format: PatternFormat, { disk, file }: SourceFile, resources: FoundPattern["resources"] = []): void => {
    const stem = /^(?:skill|rule)\.md$/i.test(basename(disk))
      ? basename(dirname(disk))
      : basename(disk).replace(/(?<=.)\.\w+$/, "");
    try {
      found.push(
        ...convert(format, decode(readCapped(disk) ?? ""), stem).map((each) => ({ ...each, file, resources })),
      );
    } catch (error) {
      const { line, column } = error instanceof FormatError ? error.context : {};
      skipped.push({ file, reason: messageOf(error), line, column });
    }
  };
  const entriesOf = (folder: string, file: string): Dirent[] => {
    try {
      return readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
    } catch (error) {
      skipped.push({ file, reason: messageOf(error) });
      return [];
    }
  };
  const walk = (
    folder: string,
    prefix: string,
    around?: { prefix: string; resources: FoundPattern["resources"] },
  ): void => {
    const entries = entriesOf(folder, prefix || ".").filter(({ name }) => name !== ".git");
    const own = entries.find((entry) => entry.isFile() && isSkill(entry.name));
    const reasonOf = ({ name }: Dirent): string | undefined => excluded.get(join(folder, name));
    const ownReason = own && reasonOf(own);
    if (own && ownReason) return void skipped.push({ file: prefix + own.name, reason: ownReason });
    const skill = own ? { prefix, resources: [] } : around;
    if (own) take("skill", { disk: join(folder, own.name), file: prefix + own.name }, skill?.resources);
    for (const entry of entries.filter((each) => each !== own)) {
      const [disk, file] = [join(folder, entry.name), prefix + entry.name];
      const [format, reason] = [formatOf(disk), reasonOf(entry)];
      const skip = (why: string): unknown => skipped.push({ file, reason: why });
      // Agents keep their skills in hidden folders. Inside a skill, a hidden file is more likely a secret.
      if (entry.name === "node_modules" || (skill && isHidden(entry.name))) skip("hidden");
      else if (reason) skip(reason);
      else if (entry.isDirectory()) walk(disk, `${file}/`, skill);
      else if (!entry.isFile()) skip(entry.isSymbolicLink() ? "a symlink" : "not a regular file");
      else if (!skill) format ? take(format, { disk, file }) : skip(NO_PATTERN);
      else if (statSync(disk).size > LIMITS.fileBytes) skip(`larger than ${LIMITS.fileBytes / 2 ** 20} MB`);
      else if (isLfsPointer(disk)) skip("kept in Git LFS; import from a clone that has it");
      else
        skill.resources.push({ disk, file, path: file.slice(skill.prefix.length).split("/").map(portable).join("/") });
    }
  };
  if (top) walk(top, "");
  else if (formatOf(real) || /\.md$/i.test(real)) take(formatOf(real) ?? "skill", { disk: real, file: basename(path) });
  return { found, skipped };
}

/** Follows git's rules: `host:path` needs no user, and a single letter before the colon is a Windows drive. */
const isRemote = (source: string): boolean =>
  /^(?:(?:https?|ssh|git|file):\/\/|(?:[\w.-]+@)?\w[\w.-]+:(?!:|\/\/))/.test(source);

/** A source's name, safe to show and commit: it has no password and no local path. */
export function sourceLabel(source: string): string {
  if (!isRemote(source) || source.startsWith("file:")) return basename(resolve(source));
  return source.replace(/(?<=:\/\/)[^/]*@/, "");
}

/** Calls `work` with a source's folder. A git repository is cloned temporarily, without hooks or submodules. */
export async function withSource<T>(cwd: string, source: string, work: (path: string) => T | Promise<T>): Promise<T> {
  const local = resolve(cwd, source);
  const isHere = existsSync(local);
  if (!isRemote(source) && !isHere) throw new FieldworkError("NOT_FOUND", `${source} does not exist.`);
  const isBare = ["HEAD", "objects", "refs"].every((name) => existsSync(join(local, name)));
  if (isHere && !isBare) return work(local);
  const scratch = mkdtempSync(join(tmpdir(), "fieldwork-patterns-"));
  try {
    const folder = join(scratch, portable(basename(source.replace(/^[^/]*:/, ""), ".git")) || "patterns");
    // `autocrlf` is off, or a script would gain carriage returns in the clone and keep them once imported.
    const settings = [
      "core.autocrlf=false",
      ...["filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.required=false"],
      `core.hooksPath=${join(scratch, ".none")}`,
      "http.lowSpeedLimit=1000",
      "http.lowSpeedTime=30",
    ];
    const clone = ["clone", "--quiet", "--depth=1", "--no-recurse-submodules", "--", isBare ? local : source, folder];
    const { status, stderr } = await new Git(scratch).attempt([...settings.flatMap((each) => ["-c", each]), ...clone], {
      env: { GIT_TERMINAL_PROMPT: "0" },
    });
    if (status === 0) return await work(folder);
    // Git prints the cause after any warnings (such as ssh's about a new host) and before its general advice.
    const said = stderr.split(/\r?\n/).find((line) => /\w/.test(line) && !/^(?:warning|@|\*\*)/i.test(line)) ?? "";
    const needsLogin = /could not read Username|Authentication failed|Permission denied/.test(said);
    throw new FieldworkError("GIT_FAILED", `${sourceLabel(source)} could not be cloned: ${withoutCredentials(said)}`, {
      hint: needsLogin
        ? "Give git a credential helper or an ssh key for it, or clone it yourself and name that folder."
        : undefined,
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
