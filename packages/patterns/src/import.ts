import { posix } from "node:path";
import { FieldworkError } from "@fieldwork/core";
import { type FileCopy, readCapped } from "@fieldwork/git/checkout/files";
import { PatternMatcher } from "@fieldwork/governance/patterns/matcher";
import { patternFile } from "@fieldwork/governance/patterns/pattern";
import { profileOf } from "@fieldwork/governance/patterns/profile";
import { readRulebook, requireAgent } from "@fieldwork/policy/rulebook/rulebook";
import { withLineFeeds } from "@fieldwork/store/format/text";
import { Draft } from "@fieldwork/store/plan/draft";
import type { Skipped } from "@fieldwork/workspace/edits/import-sources";
import { type EditOptions, type Saved, saveDraft, workingSource } from "@fieldwork/workspace/edits/save";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { nameFrom } from "./convert.ts";
import { type DuplicatePair, duplicatePairs } from "./duplicates.ts";
import { type FoundPattern, NO_PATTERN, readPatternsAt, sourceLabel, withSource } from "./formats/sources.ts";
import { readLibrary } from "./library.ts";

export { NO_PATTERN };

export interface PatternImportOptions extends EditOptions {
  /** Replaces patterns of the same name. */
  overwrite?: boolean;
  /** Takes the source even if git ignores it as a whole. */
  force?: boolean;
  /** Makes them this agent's own. */
  agent?: string;
}

export interface ImportedPatterns extends Saved {
  imported: number;
  patterns: string[];
  unchanged: number;
  resources: number;
  skipped: Skipped[];
  adjusted: Skipped[];
  /** Found by keywords only, since importing loads no model. */
  duplicates: DuplicatePair[];
}

/** Above this many imports, looking for duplicates would take longer than the import itself. */
const MAX_COMPARED = 500;

/** Compares contents ignoring line endings, which git may have converted on checkout. */
function isSame(a: Uint8Array | string | undefined, b: Uint8Array | string | undefined): boolean {
  const plain = (content: Uint8Array | string): string => withLineFeeds(Buffer.from(content).toString("latin1"));
  return a !== undefined && b !== undefined && plain(a) === plain(b);
}

/** Collections reuse names such as `general` across folders, so a repeated name is prefixed with its folder's. */
function withUniqueNames(found: readonly FoundPattern[], skipped: Skipped[]): FoundPattern[] {
  const named = new Map<string, FoundPattern>();
  for (const pattern of found) {
    const { name, file } = pattern;
    const folders = posix
      .dirname(file)
      .split("/")
      .filter((folder) => !/^(?:\..*|rules|skills)$/.test(folder) && folder !== name);
    const names = [name, ...folders.reverse().map((folder) => nameFrom(`${folder} ${name}`))];
    const twin = names
      .map((each) => named.get(each.toLowerCase()))
      .find((other) => other?.content(name) === pattern.content(name));
    const free = names.find((each) => !named.has(each.toLowerCase()));
    if (twin) skipped.push({ file, reason: `the same as ${twin.file}` });
    else if (!free) skipped.push({ file, reason: `${named.get(name.toLowerCase())?.file} has the name ${name} too` });
    else {
      const notes = free === name ? pattern.notes : [...pattern.notes, `named ${free}, since ${name} is taken`];
      named.set(free.toLowerCase(), { ...pattern, name: free, notes });
    }
  }
  return [...named.values()];
}

function duplicatesOf({ field }: Draft, names: readonly string[]): Promise<DuplicatePair[]> {
  const active = readLibrary(field.records).patterns.filter(({ status }) => status === "active");
  return duplicatePairs(new PatternMatcher(active.map((pattern) => profileOf(pattern))), ({ name }) =>
    names.includes(name),
  );
}

/** Copies skills, Cursor rules and flexiarg files into the library, from a path or a git repository. */
export async function importPatterns(
  workspace: Workspace,
  typed: string,
  options: PatternImportOptions,
): Promise<ImportedPatterns> {
  const { repository, store, cwd } = workspace;
  const agent = options.agent && requireAgent(await readRulebook(workspace), options.agent);
  const source = await workingSource(workspace);
  const existing = new Map(readLibrary(source.field.records).patterns.map(({ name }) => [name.toLowerCase(), name]));
  return withSource(cwd, typed, async (path) => {
    const { found, skipped } = await readPatternsAt(path, options.force);
    if (found.length === 0 && skipped.every(({ reason }) => reason === NO_PATTERN || reason === "hidden"))
      throw new FieldworkError("NOT_FOUND", `${sourceLabel(typed)} holds no SKILL.md, .mdc or .flexiarg file.`);
    const patterns = withUniqueNames(found, skipped);
    const placeOf = (name: string, resource: { path: string }): string => `patterns/${name}/${resource.path}`;
    const places = patterns.flatMap(({ name, resources }) => resources.map((each) => placeOf(name, each)));
    const ignored = new Set(await repository.ignoredAmong(places));
    const [draft, attachments] = [new Draft(source), new Map<string, FileCopy>()];
    const [imported, adjusted]: [string[], Skipped[]] = [[], []];
    let unchanged = 0;
    for (const { name, file, notes, resources, content } of patterns) {
      const [target, text] = [patternFile(name), content(name, { agent })];
      const wanted = resources.filter((each) => !ignored.has(placeOf(name, each)));
      const changed = wanted.filter((each) => !isSame(source.read(placeOf(name, each)), readCapped(each.disk)));
      const [there, namesake = name] = [source.read(target), existing.get(name.toLowerCase())];
      const clashes = there !== undefined || changed.some((each) => source.read(placeOf(name, each)) !== undefined);
      if (isSame(there, text) && changed.length === 0) unchanged++;
      else if (namesake !== name) skipped.push({ file, reason: `patterns/${namesake} differs from it only in case` });
      else if (clashes && !options.overwrite)
        skipped.push({ file, reason: `patterns/${name} exists, and differs; --overwrite replaces it` });
      else {
        if (!isSame(there, text)) draft.write(target, text);
        for (const each of changed) attachments.set(placeOf(name, each), { copyOf: each.disk });
        for (const each of resources)
          if (!wanted.includes(each)) skipped.push({ file: each.file, reason: "git ignores it" });
        adjusted.push(...notes.map((reason) => ({ file, reason })));
        imported.push(name);
      }
    }
    const duplicates = imported.length > MAX_COMPARED ? [] : await duplicatesOf(draft, imported);
    const message = imported.length === 1 ? `Import the pattern ${imported[0]}` : `Import ${imported.length} patterns`;
    const saved = await saveDraft(workspace, draft, message, {
      ...options,
      attachments,
      discarded: options.overwrite ? store.status.dirty : [],
    });
    return {
      imported: imported.length,
      patterns: imported,
      unchanged,
      resources: attachments.size,
      skipped,
      adjusted,
      duplicates,
      ...saved,
    };
  });
}
