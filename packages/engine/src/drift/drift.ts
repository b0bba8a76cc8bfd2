import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { matcherOf, selectorOf } from "@fieldwork/core/documents";
import type { DriftKind, DriftReport } from "@fieldwork/core/drift";
import { FieldworkError } from "@fieldwork/core/errors";
import { detect } from "@fieldwork/drift/detect";
import type { Step } from "@fieldwork/drift/history/step";
import type { Config } from "@fieldwork/store/config";
import { readWorkingFile } from "@fieldwork/store/git/checkout";
import { Repository } from "@fieldwork/store/git/repository";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import { readFiles, type Source, stagedEnv } from "./files.ts";
import { OFFLINE, readGitSettings } from "./offline.ts";
import { rejectedFindings } from "./rejected.ts";
import { committedSteps, type Progress, uncommittedStep } from "./steps.ts";

export interface DriftOptions {
  /** Only the documents at or under these, from the top of the repository. */
  paths?: string[];
  /** Only what the next commit would leave behind. */
  staged?: boolean;
  /** Only what these commits left behind. */
  range?: string;
  /** A commit to read in place of the working tree. */
  at?: string;
  /** Told how many of the commits that are not in the cache have been read. */
  onProgress?: Progress;
}

/** The settings of `fieldwork.yaml`, which a repository need not have. */
export async function driftSettings(repository: Repository): Promise<Pick<Config, "include" | "exclude" | "drift">> {
  const bytes = readWorkingFile(repository, CONFIG_FILE);
  return bytes ? (await import("@fieldwork/store/config")).parseConfig(bytes, repository.prefix) : {};
}

/** The commit whose files are read, if it is not the checkout, and the commits that led to them. */
async function revisionsOf(
  repository: Repository,
  { range, at }: DriftOptions,
): Promise<{ tip?: string; base?: string }> {
  const named = async (revision: string): Promise<string> => {
    const commit = await repository.commitOf(revision);
    if (commit) return commit;
    throw new FieldworkError("NOT_FOUND", `"${revision}" is no commit of this clone.`, {
      hint: isShallow(repository) ? "This clone is shallow. Fetch more of it: git fetch --unshallow" : undefined,
    });
  };
  if (range === undefined) return { tip: at === undefined ? undefined : await named(at) };
  const [start, end, ...rest] = range.split(/\.{2,3}/);
  if (end === undefined || rest.length > 0)
    throw new FieldworkError("USAGE", `"${range}" is no range.`, { hint: "Write it as main..topic." });
  const [base, tip] = await Promise.all([named(start || "HEAD"), named(end || "HEAD")]);
  return { base, tip };
}

const isShallow = ({ commonDir }: Repository): boolean => existsSync(join(commonDir, "shallow"));

/** What the repository's documents say that no longer holds. It writes only its cache, under the git directory. */
export async function findDrift(repository: Repository, options: DriftOptions = {}): Promise<DriftReport> {
  const { paths, staged, onProgress } = options;
  const [{ tip, base }, head, { inert, remotes }, settings] = await Promise.all([
    revisionsOf(repository, options),
    repository.commitOf("HEAD"),
    readGitSettings(repository),
    driftSettings(repository),
  ]);
  const source: Source = tip ? { commit: tip } : staged ? "staged" : "disk";
  const last = tip ?? head;
  const uncommitted: Promise<Step | undefined> = tip
    ? Promise.resolve(undefined)
    : uncommittedStep(
        repository,
        head ?? (await repository.emptyTree()),
        inert,
        staged ? ["--cached"] : [],
        staged ? stagedEnv() : OFFLINE,
      );
  const [history, lastStep, files, rejected] = await Promise.all([
    last && !staged
      ? committedSteps(repository, base ? [last, `^${base}`] : [last], onProgress)
      : { steps: [], unread: [] },
    uncommitted,
    readFiles(
      repository,
      source,
      inert,
      uncommitted.then((step) => step?.deleted ?? []),
    ),
    rejectedFindings(repository),
  ]);

  const isAsked = (file: string): boolean =>
    !paths?.length || paths.some((path) => path === "" || path === "." || file === path || file.startsWith(`${path}/`));
  const absent = paths?.find((path) => path !== "." && !files.tree.has(path));
  if (absent !== undefined)
    throw new FieldworkError("NOT_FOUND", `${absent} is no file or folder that git knows here.`);
  const isSelected = selectorOf(settings);
  const asked = files.documents.filter(isAsked);
  const excluded = asked.filter((file) => !isSelected(repository.fromGit(file)));
  const selected = asked.filter((file) => isSelected(repository.fromGit(file)));
  const silences = (settings.drift?.ignore ?? []).map(({ files: globs = ["**"], kinds }) => ({
    covers: matcherOf(globs),
    kinds,
  }));
  const isIgnored = (file: string, kind: DriftKind): boolean =>
    silences.some(({ covers, kinds }) => covers(repository.fromGit(file)) && (kinds?.includes(kind) ?? true));

  const { findings, passedOver, read, quiet } = detect({
    tree: files.tree,
    hasAllCode: files.hasAllCode,
    steps: lastStep ? [...history.steps, lastStep] : history.steps,
    isChange: Boolean(staged || base),
    remotes,
    documents: selected,
    named: paths ?? [],
    isQuiet: ({ id, file, kind }) => rejected.has(id) || isIgnored(file, kind),
  });
  return {
    findings,
    read: { ...read, commits: history.steps.length },
    passedOver:
      excluded.length > 0 ? [...passedOver, { why: `excluded by ${CONFIG_FILE}`, files: excluded }] : passedOver,
    unread: [
      ...selected.flatMap((file) => (files.faults.has(file) ? `${file} ${files.faults.get(file)}.` : [])),
      ...(isShallow(repository) && !staged && !base
        ? [
            "This clone is shallow, so what changed before its first commit is unknown. `git fetch --unshallow` brings the rest.",
          ]
        : []),
      ...history.unread,
      ...files.unread,
    ],
    quiet,
  };
}

/** Paths as a person typed them in a folder, made relative to the top of the repository. */
export const pathsFromTop = ({ top }: Repository, cwd: string, typed: readonly string[]): string[] =>
  typed.map((path) => relative(top, resolve(realpathSync(cwd), path)).replaceAll(sep, "/") || ".");

export async function findDriftFrom(
  cwd: string,
  typed: readonly string[],
  options: DriftOptions,
): Promise<DriftReport> {
  const repository = await Repository.find(cwd);
  return findDrift(repository, { ...options, paths: pathsFromTop(repository, cwd, typed) });
}
