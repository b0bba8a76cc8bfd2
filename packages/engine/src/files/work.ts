import { relative, sep } from "node:path";
import type { FileRecord } from "@fieldwork/core/record";
import { DURABLE, FIELDWORK, importChain } from "@fieldwork/store/git/importer";
import { type Blob, treeChanges } from "@fieldwork/store/git/objects";
import { PrivateCheckout } from "@fieldwork/store/git/private-checkout";
import { isHidden } from "@fieldwork/store/layout";
import { watchFolders } from "@fieldwork/store/watch/hints";
import { Looker } from "@fieldwork/store/watch/looker";
import { namedFiles } from "../run/confine.ts";
import type { Dispatch } from "../run/dispatch.ts";
import { Harvest, type Refused } from "./harvest.ts";

/** Long enough for a program to finish writing a file. */
const SETTLE_MS = 300;
/** The record lists this many refused files; the ref that keeps them has them all. */
const LISTED = 50;

/** Runs a program in a private checkout, and commits what it saves. Returns why it failed, if it did. */
export async function workInCheckout(dispatch: Dispatch): Promise<string | undefined> {
  const { run, invocable, record } = dispatch;
  const { repository, start, settings } = run;
  const checkout = new PrivateCheckout(repository);
  const lent = namedFiles(repository, start, invocable.executable).filter(
    (path) => !repository.toGit(path).startsWith(".") && !/(?:^|\/)node_modules\//.test(path),
  );
  const first = await checkout.fill(start.head ?? "", unreadableFiles(dispatch), lent);
  const harvest = new Harvest(dispatch);
  const look = async (): Promise<Refused[]> =>
    harvest.take(await treeChanges(repository, first, await checkout.tree()));

  // A look that fails while the program is at work loses nothing: the last one below sees everything again.
  const looker = new Looker(
    () =>
      look().then(
        () => undefined,
        () => undefined,
      ),
    SETTLE_MS,
  );
  const skips = (path: string): boolean => relative(checkout.top, path).split(sep).some(isHidden);
  const hints = await watchFolders([checkout.top], skips, looker.hint, looker.hint);
  let failure: string | undefined;
  try {
    const process = await dispatch.spawn(checkout.root, checkout.top);
    await process.relay((text) => settings.onEvent({ type: "output", dispatch: record, text }));
    failure = process.failure;
  } finally {
    await Promise.all([hints.close(), looker.close()]);
  }

  // From here on an error leaves the checkout in place, since it may hold the only copy of some work.
  try {
    const refused = await look();
    const left = await keepAside(dispatch, checkout, first, refused);
    checkout.remove();
    return failure ?? (left > 0 ? `had ${left} ${left === 1 ? "change" : "changes"} refused` : undefined);
  } catch (error) {
    run.notices.push(`The files of ${invocable.name} are still in ${checkout.top}.`);
    throw error;
  }
}

/** The notes that it may not read, and the placement files that would tell of them. */
function unreadableFiles({ run: { shared, start }, member }: Dispatch): string[] {
  const { canRead } = shared.accessOf(member);
  const isReadable = (file: FileRecord): boolean => {
    if (file.chunk) return canRead(file.chunk.id);
    const [placed] = start.field.placedBy(file);
    return placed !== undefined && canRead(placed.placement.chunk_id) && canRead(placed.placement.scope_id);
  };
  return start.records
    .all()
    .filter((file) => file.chunk?.origin !== "folder" && !isReadable(file))
    .map(({ path }) => path);
}

/** Commits what was refused, and any note that git ignores, under a ref that is on no branch. Returns how many files. */
async function keepAside(
  { run, member, record }: Dispatch,
  checkout: PrivateCheckout,
  first: string,
  refused: Refused[],
): Promise<number> {
  const { repository, start } = run;
  const seen = await checkout.tree();
  const all = await checkout.tree(start.layout.roots.filter((root) => !root.startsWith(".")));
  const ignored = (await treeChanges(repository, seen, all)).filter(({ path }) => start.layout.slotOf(path));
  const left = [...refused, ...ignored.map(({ path }) => ({ file: path, reason: "Git ignores it." }))];
  if (left.length === 0) return 0;
  const paths = new Set(left.map(({ file }) => file));
  const files = (await treeChanges(repository, first, all)).flatMap(({ path, after }): [string, Blob | null][] =>
    paths.has(path) ? [[path, after ?? null]] : [],
  );
  const ref = `refs/fieldwork/refused/${member.id}`;
  const commit = {
    author: FIELDWORK,
    time: Math.floor(Date.now() / 1000),
    message: `Keep the refused changes of ${member.id}\n`,
    files,
  };
  await importChain(repository, start.head, [commit], (id) => repository.git.run([...DURABLE, "update-ref", ref, id]));
  Object.assign(record, { refused: left.slice(0, LISTED), kept: ref });
  return left.length;
}
