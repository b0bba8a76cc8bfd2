import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { alphanumerics, isDocument, isGenerated, type Problem, type Records } from "@fieldwork/core";
import { detect } from "@fieldwork/drift/detect";
import type { DriftDetector } from "@fieldwork/drift/detector";
import { staleLinks } from "@fieldwork/drift/detectors/links";
import { affectedBy, cluesTo } from "@fieldwork/drift/history/affected";
import type { HistoryStep } from "@fieldwork/drift/history/step";
import type { Repository } from "@fieldwork/git";
import { OFFLINE, readGitSettings } from "@fieldwork/git/history/partial-clone";
import type { Layout } from "@fieldwork/store/layout";
import { silencerOf } from "../drift/drift.ts";
import { type FileSource, readFiles, stagedEnv } from "../drift/read-files.ts";
import { committedSteps, uncommittedStep } from "../drift/read-steps.ts";
import { rejectedFindings } from "../drift/rejected.ts";
import type { Workspace } from "../workspace.ts";

/** Which version of the files to check. With `since`, only links that broke after that commit are reported. */
export interface LinkCheck {
  source: FileSource;
  since?: string;
}

const LINK_MARKS = ["](", "]:", "href=", "src=", "srcset="];
/** Keeps git from searching the code. The layout then says which of these are notes. */
const DOCUMENTS = [":(icase)*.m[da]*", "*rules", "*hints"];
/** What the detector reads beside documents: the files that a build makes, and where a site's pages are. */
const SETTINGS = /(?:^|\/)(?:\.gitignore|(?:mkdocs|properdocs|zensical)[\w.-]*)$/;
/** The detector gives up where a large share of the links fail, so it is also shown about this many ordinary lines. */
const USUAL_LINES = 300;

/** The field resolves wikilinks itself, by names and aliases too. */
const pathLinks: DriftDetector = (evidence) =>
  staleLinks(evidence).filter(({ line, start }) => !line.text.endsWith("[[", start));

/** The lines of documents that may hold a link. Git finds them far sooner than we could read every note. */
async function linkLines({ git }: Repository, source: FileSource, inert: string[]): Promise<[string, string][]> {
  const options = "-z -a -F --no-color --no-line-number --no-column --no-recurse-submodules".split(" ");
  const where = source === "disk" ? "--untracked" : source === "staged" ? "--cached" : source.commit;
  const { stdout } = await git.attempt(
    [...inert, "grep", ...options, ...LINK_MARKS.flatMap((mark) => ["-e", mark]), where, "--", ...DOCUMENTS],
    { env: source === "staged" ? stagedEnv() : OFFLINE },
  );
  const lead = typeof source === "object" ? `${source.commit}:`.length : 0;
  return [...stdout.matchAll(/([^\0]+)\0([^\n]*)\n/g)].map(([, path = "", text = ""]) => [path.slice(lead), text]);
}

async function stepsOf(repository: Repository, { source, since }: LinkCheck, inert: string[]): Promise<HistoryStep[]> {
  if (since === undefined) return [];
  return typeof source === "object"
    ? (await committedSteps(repository, source.commit, since)).steps
    : [await uncommittedStep(repository, since, inert, true)];
}

/** Most links name a whole note that is there, or another site. A note with no others need not be read. */
function hasDoubtfulLink(records: Records, note: string, text: string): boolean {
  const isSound = (target: string): boolean =>
    /^https?:/.test(target)
      ? !/\/(?:main|master|HEAD)\//i.test(target)
      : !/^\/|#/.test(target) && records.get(posix.join(posix.dirname(note), target)) !== undefined;
  const rest = text.replace(/\]\(([^\s()]+)\)/g, (link, target: string) => (isSound(target) ? "" : link));
  return LINK_MARKS.some((mark) => rest.includes(mark));
}

/** The links, images and anchors of the notes that lead nowhere, as `drift` judges them. */
export async function brokenLinks(
  { repository, store }: Pick<Workspace, "repository" | "store">,
  state: Promise<{ layout: Layout; records: Records }>,
  check: LinkCheck,
): Promise<Problem[]> {
  const { source, since } = check;
  const settings = readGitSettings(repository);
  const [{ inert, remotes }, found, steps, { layout, records }] = await Promise.all([
    settings,
    settings.then(({ inert }) => linkLines(repository, source, inert)),
    settings.then(({ inert }) => stepsOf(repository, check, inert)),
    state,
  ]);
  const isReached = since === undefined ? () => true : affectedBy(steps);
  // A generated part quotes its note, whose links start from another folder.
  const isInNote = ([path]: [string, string]): boolean =>
    !isGenerated(path) && layout.slotOf(repository.fromGit(path)) !== undefined;
  const doubtful = found
    .filter(([path, text]) => isReached(path, text) && hasDoubtfulLink(records, repository.fromGit(path), text))
    .filter(isInNote);
  if (doubtful.length === 0) return [];

  const stride = Math.ceil(found.length / USUAL_LINES);
  const lines = [...doubtful, ...found.filter((line, at) => at % stride === 0 && isInNote(line))];
  const linking = new Set(lines.map(([path]) => path));
  const withAnchors = lines.filter(([, text]) => text.includes("#"));
  const anchored = new Set(withAnchors.flatMap(([, text]) => alphanumerics(unescapeUrl(text).toLowerCase())));
  const isWanted = (path: string): boolean =>
    linking.has(path) ||
    SETTINGS.test(path) ||
    (anchored.size > 0 && isDocument(path) && cluesTo(path).some((word) => anchored.has(word)));
  const deleted =
    source === "disk"
      ? repository.git.fields([...inert, "ls-files", "-z", "--deleted"], { env: OFFLINE })
      : Promise.resolve([]);
  const [{ tree }, rejected] = await Promise.all([
    readFiles(repository, source, inert, deleted, isWanted),
    rejectedFindings(repository),
  ]);
  const documents = [...linking];
  const { findings } = detect(
    {
      tree,
      hasAllCode: false,
      steps,
      isChange: since !== undefined,
      remotes,
      documents,
      named: documents,
      isQuiet: silencerOf(repository, store.config, rejected),
    },
    [pathLinks],
  );
  return findings.map((finding) => ({
    severity: "warning",
    code: "unresolved-link",
    message: finding.why,
    file: repository.fromGit(finding.file),
    line: finding.line,
    column: finding.column,
  }));
}
