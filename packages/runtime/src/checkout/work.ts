import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { firstOf, messageOf, plural } from "@fieldwork/core";
import { type Blob, type TreeChange, treeChanges } from "@fieldwork/git";
import { PrivateCheckout } from "@fieldwork/git/checkout/private-checkout";
import { DURABLE } from "@fieldwork/git/refs/refs";
import { FIELDWORK_IDENTITY, importChain } from "@fieldwork/git/writer/importer";
import { isHidden } from "@fieldwork/store/layout";
import { Debouncer } from "@fieldwork/store/watch/debouncer";
import { watchFolders } from "@fieldwork/store/watch/file-events";
import type { Dispatch } from "../dispatch.ts";
import { namedFiles } from "../process/confine.ts";
import { spawn } from "../spawn.ts";
import { sortIgnored } from "./ignored.ts";
import { type Refused, SavedFiles, screen } from "./saved-files.ts";
import { unreadableFiles } from "./unreadable.ts";

/** Long enough for a program to finish writing a file. */
const SETTLE_MS = 300;
/** The record lists this many refused files; the ref that keeps them has them all. */
const LISTED = 50;
const NAMED = 10;

/** Runs a program in a private checkout, and commits what it saves. Returns why it failed, if it did. */
export async function workInCheckout(dispatch: Dispatch): Promise<string | undefined> {
  const { run, invocable } = dispatch;
  const checkout = new PrivateCheckout(run.repository);
  const keep = (why: string): unknown =>
    run.notices.push(`The files of ${invocable.name} are still in ${checkout.top}${why}`);
  const discard = (): void => {
    try {
      checkout.remove();
    } catch (error) {
      keep(`, which could not be deleted: ${messageOf(error)}`);
    }
  };
  try {
    const { first, harvest } = await fill(dispatch, checkout);
    const changes = async (): Promise<TreeChange[]> => treeChanges(run.repository, first, await checkout.tree());
    const failure = await runWatched(dispatch, checkout, async () => harvest.take(await changes()));
    const beyond = await checkout.beyondGit();
    const ignored = await sortIgnored(dispatch, checkout, await harvest.moves.takerTest(await changes()));
    await checkout.include(ignored.work);
    const all = await changes();
    const doubt = failure ? `the program ${failure}` : beyond.length > 0 ? "git could not take every file" : undefined;
    const refused = await harvest.finish(all, ignored.work, doubt);
    const leaking = await keepAside(dispatch, all, refused);
    if (beyond.length > 0) {
      keep(`, because git could not take them all: ${beyond.slice(0, LISTED).join("; ")}.`);
      return failure ?? "left files that git could not take";
    }
    if (leaking.length > 0)
      keep(`, because no commit may hold the credentials in ${leaking.slice(0, LISTED).join(", ")}.`);
    else {
      if (ignored.rest.length > 0)
        run.notices.push(
          `Git ignores ${firstOf(ignored.rest, NAMED)}, which ${invocable.name} made. That is not in the run, and lies in ${checkout.setAside(ignored.rest)} for a week.`,
        );
      discard();
    }
    return failure ?? (refused.length > 0 ? `had ${plural(refused.length, "change")} refused` : undefined);
  } catch (error) {
    // Once the program has started, the checkout may hold the only copy of some work.
    if (dispatch.process) keep(".");
    else discard();
    throw error;
  }
}

/** `first` is the tree that the program finds. */
async function fill(dispatch: Dispatch, checkout: PrivateCheckout): Promise<{ first: string; harvest: SavedFiles }> {
  const { repository, start, settings } = dispatch.run;
  const lent = namedFiles(repository, start, dispatch.invocable.executable, settings.folder).filter(
    (path) => !repository.toGit(path).startsWith(".") && !/(?:^|\/)node_modules\//.test(path),
  );
  const hidden = await unreadableFiles(dispatch);
  const first = await checkout.fill(start.head ?? "", hidden, lent);
  const differing = lent.length > 0 ? await treeChanges(repository, start.head, first, lent) : [];
  const uncommitted = differing.map(({ path }) => path);
  return { first, harvest: new SavedFiles(dispatch, hidden, uncommitted) };
}

/** Runs the program to its end, with a `look` after each save. Returns why it failed, if it did. */
async function runWatched(
  dispatch: Dispatch,
  checkout: PrivateCheckout,
  look: () => Promise<void>,
): Promise<string | undefined> {
  const { settings } = dispatch.run;
  const cwd = resolve(checkout.root, settings.folder ?? ".");
  mkdirSync(cwd, { recursive: true });
  // A look that fails while the program is at work loses nothing: the last one sees everything again.
  const debouncer = new Debouncer(() => look().catch(() => undefined), SETTLE_MS);
  const skips = (path: string): boolean => relative(checkout.top, path).split(sep).some(isHidden);
  const hints = await watchFolders([checkout.top], skips, debouncer.trigger, debouncer.trigger);
  const aside = mkdtempSync(join(tmpdir(), "fieldwork-briefing-"));
  try {
    const briefing = join(aside, "briefing.md");
    writeFileSync(briefing, `${await dispatch.briefing()}\n`);
    const { process } = await spawn(dispatch, cwd, checkout.top, briefing);
    await process.relay((text) => {
      for (const each of dispatch.run.extensions) each.printed?.(text);
      settings.onEvent({ type: "output", dispatch: dispatch.record, text });
    });
    return process.failure;
  } finally {
    rmSync(aside, { recursive: true, force: true });
    await Promise.all([hints.close(), debouncer.close()]);
  }
}

/** Commits what was refused under a ref that is on no branch. Returns the files with a credential, which stay out even of that. */
async function keepAside(
  { run, member, record }: Dispatch,
  all: readonly TreeChange[],
  refused: Refused[],
): Promise<string[]> {
  if (refused.length === 0) return [];
  const { repository, start } = run;
  const paths = new Set(refused.map(({ file }) => file));
  const changes = all.filter(({ path }) => paths.has(path));
  const leaking = await screen(run, changes);
  const files = changes.flatMap(({ path, after }): [string, Blob | null][] =>
    leaking.has(path) ? [] : [[path, after ?? null]],
  );
  const ref = `refs/fieldwork/refused/${member.id}`;
  const commit = { author: FIELDWORK_IDENTITY, message: `Keep the refused changes of ${member.id}\n`, files };
  await importChain(repository, start.head, [commit], (id) => repository.git.run([...DURABLE, "update-ref", ref, id]));
  Object.assign(record, { refused: refused.slice(0, LISTED), kept: ref });
  return [...leaking];
}
