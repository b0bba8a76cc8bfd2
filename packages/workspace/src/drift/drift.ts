import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import {
  CONFIG_FILE,
  type DriftFinding,
  type DriftReport,
  FieldworkError,
  isDocument,
  matcherOf,
  type PathSelection,
  plural,
  selectorOf,
  tensionPrint,
} from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { shallowEnds } from "@fieldwork/git/history/commit-pages";
import { readGitSettings } from "@fieldwork/git/history/partial-clone";
import type { Config } from "@fieldwork/store/config";
import { rangeEnds } from "../range.ts";
import { cachedReport, cacheReport, hashOfInputs } from "./cache.ts";
import { type EditedFile, stepOfEdits } from "./edited-files.ts";
import type { MeaningReader } from "./meaning.ts";
import { type RepositoryFiles, readFiles } from "./read-files.ts";
import { committedSteps, type OnProgress, uncommittedStep } from "./read-steps.ts";
import { rejectedFindings } from "./rejected.ts";

export interface DriftOptions {
  /** Only the documents at or under these, from the top of the repository. */
  paths?: string[];
  /** Only what the next commit would leave behind. */
  staged?: boolean;
  /** Only what these commits left behind. */
  range?: string;
  /** Only what the changes of these files on disk left behind. */
  edited?: readonly EditedFile[];
  /** A commit to read in place of the working tree. */
  at?: string;
  /** Also finds the passages that cannot hold together. */
  meaning?: MeaningReader;
  /** Told how many of the commits that are not in the cache have been read. */
  onProgress?: OnProgress;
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
      hint:
        shallowEnds(repository).size > 0 ? "This clone is shallow. Fetch more of it: git fetch --unshallow" : undefined,
    });
  };
  if (range === undefined) return { tip: at === undefined ? undefined : await named(at) };
  const [start, end] = rangeEnds(range);
  const [base, tip] = await Promise.all([named(start), named(end)]);
  return { base, tip };
}

/** The documents that the person asked for, less those that the settings leave out. */
function select(
  repository: Repository,
  { tree, documents }: RepositoryFiles,
  paths: readonly string[],
  settings: PathSelection,
): { selected: string[]; excluded: string[] } {
  const absent = paths.find((path) => path !== "." && !tree.has(path));
  if (absent !== undefined)
    throw new FieldworkError("NOT_FOUND", `${absent} is no file or folder that git knows here.`);
  const isAsked = (file: string): boolean =>
    paths.length === 0 || paths.some((path) => path === "." || `${file}/`.startsWith(`${path}/`));
  const isSelected = selectorOf(settings);
  const selected = new Set(documents.filter((file) => isAsked(file) && isSelected(repository.fromGit(file))));
  return { selected: [...selected], excluded: documents.filter((file) => isAsked(file) && !selected.has(file)) };
}

export function silencerOf(
  repository: Repository,
  { drift }: Pick<Config, "drift">,
  rejected: ReadonlySet<string>,
): (finding: DriftFinding, ids: readonly string[]) => boolean {
  const silences = (drift?.ignore ?? []).map(({ files = ["**"], kinds }) => ({ covers: matcherOf(files), kinds }));
  // Which side of a conflict counts as stale can change, and a person's decision holds for the pair.
  const printOf = (sides: DriftFinding["evidence"]): string =>
    tensionPrint(
      sides.map(({ file }) => file),
      sides.map(({ quote = "" }) => quote),
    );
  return ({ file, kind, evidence }, ids) =>
    ids.some((id) => rejected.has(id)) ||
    (kind === "conflict" && rejected.has(printOf(evidence.slice(0, 2)))) ||
    silences.some(({ covers, kinds }) => covers(repository.fromGit(file)) && (kinds?.includes(kind) ?? true));
}

/** What the repository's documents say that no longer holds. It writes only its cache, under the git directory. */
export async function findDrift(repository: Repository, options: DriftOptions = {}): Promise<DriftReport> {
  const { paths = [], staged = false, edited, meaning, onProgress } = options;
  const [{ tip, base }, head, { inert, remotes }, settings] = await Promise.all([
    revisionsOf(repository, options),
    repository.commitOf("HEAD"),
    readGitSettings(repository),
    driftSettings(repository),
  ]);
  const [last, isChange] = [tip ?? head, staged || base !== undefined || edited !== undefined];
  const uncommitted = tip
    ? undefined
    : uncommittedStep(repository, head ?? (await repository.emptyTree()), inert, staged);
  const deleted = uncommitted?.then((step) => step.deleted) ?? Promise.resolve([]);
  const [lastStep, files, rejected] = await Promise.all([
    edited ? stepOfEdits(repository, edited) : uncommitted,
    readFiles(repository, tip ? { commit: tip } : staged ? "staged" : "disk", inert, deleted),
    rejectedFindings(repository),
  ]);
  const { tree, hasAllCode, faults } = files;
  // A document that is new or has been moved need not be tracked yet.
  const written = (edited ?? []).map(({ path }) => path).filter((path) => isDocument(path) && tree.texts.has(path));
  const documents = [...new Set([...files.documents, ...written])];
  const { selected, excluded } = select(repository, { ...files, documents }, paths, settings);
  const cut = isChange ? "" : [...shallowEnds(repository)].join();
  const facts = [
    last,
    cut,
    lastStep,
    remotes,
    settings,
    paths,
    selected,
    [...rejected],
    [...tree.files],
    [...faults],
    files.unread,
  ];
  const inputs = isChange || meaning ? undefined : hashOfInputs(facts, tree.texts);
  const kept = inputs && cachedReport(repository, inputs);
  if (kept) return kept;

  const [history, { contextOf, DETECTORS, detect }] = await Promise.all([
    last && !staged && !edited ? committedSteps(repository, last, base, onProgress) : { steps: [], unread: [] },
    import("@fieldwork/drift/detect"),
  ]);
  const steps = lastStep ? [...history.steps, lastStep] : history.steps;
  const isQuiet = silencerOf(repository, settings, rejected);
  const given = { tree, hasAllCode, steps, isChange, remotes, documents: selected, named: paths, isQuiet };
  const context = contextOf(given);
  const meant = await meaning?.(context, paths);
  const more = meant ? [(await import("@fieldwork/drift/detectors/conflicts")).staleSides(meant.conflicts)] : [];
  const found = detect(given, [...DETECTORS, ...more], context);
  const unanswered = meant?.unanswered || undefined;
  const report = {
    ...found,
    unanswered,
    read: { ...found.read, commits: history.steps.length },
    passedOver: [
      ...(meant ?? found).passedOver,
      ...(excluded.length > 0 ? [{ why: `what ${CONFIG_FILE} excludes`, files: excluded }] : []),
    ],
    unread: [
      ...(unanswered ? [`The model gave no answer on ${plural(unanswered, "cluster")}. Run this again to go on.`] : []),
      ...(cut ? ["This clone is shallow, so older changes are unknown. `git fetch --unshallow` brings them."] : []),
      ...history.unread,
      ...files.unread,
      // Single documents come last, since a long list is cut short.
      ...selected.flatMap((file) => (faults.has(file) ? `${file} ${faults.get(file)}.` : [])),
      ...found.unread,
    ],
  };
  if (inputs && history.unread.length === 0) cacheReport(repository, inputs, report);
  return report;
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
  return withLedgerNotice(
    repository,
    await findDrift(repository, { ...options, paths: pathsFromTop(repository, cwd, typed) }),
  );
}

/** `drift` uses no network, so it can only say that somebody may have rejected these findings. */
export async function withLedgerNotice(repository: Repository, report: DriftReport): Promise<DriftReport> {
  if (report.findings.length === 0) return report;
  const { missingLedgerNotice } = await import("@fieldwork/ledger/first-fetch");
  return { ...report, unread: [...report.unread, ...(await missingLedgerNotice(repository))] };
}
