// What must hold after any fault. Only git and the file system are asked, never the product.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { messageOf } from "@fieldwork/core";
import { isDraft } from "./acts.ts";
import type { Site } from "./site.ts";

const TOKEN = "tok-[a-z0-9-]+";
/** What may be pushed is a branch, and what is private is not. */
const HOMES = ["refs/heads/fieldwork", "refs/fieldwork"];
const RUN = /^refs\/(?:heads\/)?fieldwork\/run\//;
const globs = (kind: string): string[] => HOMES.map((home) => `--glob=${home}/${kind}/*`);
const UNFINISHED =
  /^(?:index\.lock|HEAD\.lock|MERGE_HEAD|refs\/heads\/main\.lock|fieldwork\/(?:unfinished|journals\/.*\.journal))$/;

const repeated = (items: readonly string[]): string[] => [
  ...new Set(items.toSorted().filter((item, at, sorted) => item === sorted[at - 1])),
];

/** The user's files down to their times, which show a rewrite with the same text. */
export function usersFiles(site: Site): string[] {
  return readdirSync(site.path("src")).map((name) => {
    const { mode, mtimeMs } = statSync(site.path(`src/${name}`));
    return `src/${name} ${mode} ${mtimeMs} ${JSON.stringify(readFileSync(site.path(`src/${name}`), "utf8"))}`;
  });
}

/** Their files, branch and stash, and how index and working tree differ from `HEAD`. No write of ours may show in that. */
export async function usersState(site: Site): Promise<string[]> {
  const [status, stash] = await Promise.all([
    site.git("--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=all"),
    site.git("stash", "list", "--format=stash %H"),
  ]);
  const isFree = (line: string): boolean => line.startsWith("# branch.oid") || (line.startsWith("?") && isDraft(line));
  return [...usersFiles(site), ...stash, ...status.filter((line) => !isFree(line))];
}

export function differences(before: readonly string[], after: readonly string[]): string[] {
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `the user lost: ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `the user gained: ${line}`),
  ];
}

async function damage(site: Site): Promise<string[]> {
  const said = await site
    .startGit("fsck", "--strict", "--no-dangling")
    .then(({ stdout, stderr }) => stdout + stderr, messageOf);
  return said ? [`git fsck: ${said}`] : [];
}

function unrecovered(site: Site): string[] {
  return [".", "refs/heads", "fieldwork", "fieldwork/journals/workspace-"]
    .filter((folder) => site.has(`.git/${folder}/`))
    .flatMap((folder) =>
      readdirSync(site.path(`.git/${folder}`)).map((name) => `${folder}/${name}`.replace(/^\.\//, "")),
    )
    .flatMap((file) => (UNFINISHED.test(file) ? `not recovered: ${file} is left` : []));
}

function grep(site: Site, ...args: string[]): Promise<string[]> {
  return site.git("grep", ...args).catch((error): string[] => {
    // Git exits with 1 when it finds nothing.
    if (error.code === 1) return [];
    throw error;
  });
}

async function brokenPromises(site: Site): Promise<string[]> {
  const refs = await site.git("for-each-ref", "--format=%(refname)", ...HOMES);
  const runs = refs.filter((ref) => RUN.test(ref));
  const ledger = refs.filter((ref) => /^refs\/(?:heads\/)?fieldwork\/ledger$/.test(ref));
  const [found, inRuns, inBranch, added, inLedger, running] = await Promise.all([
    grep(site, "-o", "-E", TOKEN, "HEAD", ...runs, "--", "fields"),
    site.git("rev-list", ...globs("run")),
    site.git("log", "--format=%H %s", "HEAD"),
    site.git(
      "log",
      "-p",
      "--format=",
      "--no-merges",
      "--grep=^Dispatch: ",
      ...globs("run"),
      ...globs("dispatch"),
      "^HEAD",
    ),
    ledger.length > 0 ? site.git("ls-tree", "-r", "--name-only", ...ledger) : [],
    site.git("for-each-ref", "--format=%(refname)", "refs/fieldwork/running"),
  ]);
  const hits = found.map((line) => /^(.*?):(.*?):(.*)$/.exec(line)?.slice(1) ?? []);
  const copies = hits.flatMap(([tip, , word]) => (word?.startsWith("tok-") ? `${word} in ${tip}` : []));
  const isIn = (token: string, tip: string): boolean => copies.some((copy) => copy.startsWith(`${token} in ${tip}`));
  const commits = { run: new Set(inRuns), branch: new Set(inBranch.map((line) => line.split(" ")[0])) };

  const lost = site
    .acknowledged()
    .filter(
      ({ token, commit, place }) =>
        !isIn(token, place === "run" ? "refs/" : "HEAD") || (commit !== undefined && !commits[place].has(commit)),
    );
  const written = added.flatMap((line) => new RegExp(`^\\+(${TOKEN})$`).exec(line)?.[1] ?? []);
  const recordsOf = (ref: string): number =>
    inLedger.filter((path) => path.startsWith("fields/runs/") && path.includes(ref.replace(RUN, ""))).length;
  // The record of a run that ended while the ledger could not take it waits on its ref.
  const ended = running.length > 0 ? await grep(site, "-l", "^ended: ", ...running, "--", "fields/runs") : [];
  const isWaiting = (ref: string): boolean => ended.some((found) => found.endsWith(`/${ref.split("/").at(-1)}.md`));
  const unended = [...runs.filter((ref) => recordsOf(ref) === 0), ...running].filter((ref) => !isWaiting(ref));
  const halfAccepted = site.proposals.flatMap((proposal) => {
    const { run, tokens } = proposal;
    const merges = inBranch.filter((line) => line.includes(` Accept run ${run}`)).length;
    const records = inLedger.filter((path) => path.startsWith("fields/verdicts/") && path.includes(run)).length;
    const notes = tokens.filter((token) => isIn(token, "HEAD")).length;
    proposal.isAccepted = merges > 0;
    const isWhole = merges <= 1 && records === merges && notes === merges * tokens.length;
    return isWhole ? [] : `accepted in part: ${run} has ${merges} merges, ${records} verdicts and ${notes} notes`;
  });
  return [
    ...lost.map(({ token, commit = "saved" }) => `lost: ${token} (${commit})`),
    ...repeated(copies).map((copy) => `doubled: ${copy}`),
    ...repeated(written).map((token) => `doubled: ${token} by two commits`),
    ...refs.filter((ref) => ref.endsWith("-kept")).map((ref) => `doubled: ${ref}`),
    ...runs.filter((ref) => recordsOf(ref) > 1).map((ref) => `doubled: the record of ${ref}`),
    ...unended.map((ref) => `not recovered: ${ref} has not ended`),
    ...halfAccepted,
  ];
}

/** Each invariant that does not hold, in words. `user` is their state before the first fault. */
export async function violations(site: Site, user: readonly string[]): Promise<string[]> {
  const [damaged, broken, now] = await Promise.all([damage(site), brokenPromises(site), usersState(site)]);
  const drafts = [...site.drafts].flatMap(([file, text]) =>
    site.has(file) && readFileSync(site.path(file), "utf8") === text ? [] : `the user lost: ${file}`,
  );
  return [...damaged, ...broken, ...differences(user, now), ...drafts, ...unrecovered(site)];
}
