import { appendFileSync, constants, copyFileSync, existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest, jsonIn, MiB } from "@fieldwork/core";
import { type Repository, removeOlder, replaceFile, textIn } from "@fieldwork/git";
import type { EditedFile } from "@fieldwork/workspace/drift/edited-files";

const KEPT_MS = 7 * 24 * 3600 * 1000;
/** `drift` takes a larger file for data. */
const COPIED_BYTES = MiB;

/** `top` is the checkout that holds the file. */
export interface OwnEdit extends EditedFile {
  top: string;
}

const statOf = (file: string) => (existsSync(file) ? lstatSync(file) : undefined);

/**
 * The files that an agent and its subagents have changed in this turn, each as it was before. They are noted call by
 * call, since a comparison of the whole checkout would include the person's edits and whatever git has brought.
 */
export class OwnEdits {
  readonly #folder: string;
  readonly #log: string;
  readonly #told: string;

  constructor({ sharedDir }: Repository, session: string) {
    this.#folder = join(sharedDir, "edits", digest(session, 16));
    this.#log = join(this.#folder, "log");
    this.#told = join(this.#folder, "told");
  }

  /** Before an editing tool writes a file. */
  beforeWriting(top: string, path: string): void {
    const file = join(top, path);
    const copy = this.keep(file, file);
    if (copy || !existsSync(file)) this.add([{ top, path, copy }]);
  }

  /** Copies a file that is about to change, unless this turn has a copy under that key, and says where the copy is. */
  keep(file: string, key: string): string | undefined {
    const kept = this.kept(key);
    const stat = kept ? undefined : statOf(file);
    if (!stat?.isFile() || stat.size > COPIED_BYTES) return kept;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      copyFileSync(file, this.#copyOf(key), constants.COPYFILE_FICLONE);
    } catch {
      // A file that cannot be copied is not followed, which is no reason to refuse the call.
    }
    return this.kept(key);
  }

  kept(key: string): string | undefined {
    return existsSync(this.#copyOf(key)) ? this.#copyOf(key) : undefined;
  }

  /** Also marks the time, so that what is changed later is known to be somebody else's. */
  add(edits: readonly OwnEdit[]): void {
    if (edits.length === 0 && !existsSync(this.#log)) return;
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      appendFileSync(this.#log, `${JSON.stringify(edits)}\n`);
    } catch {
      // As in `keep`.
    }
  }

  /** An interrupted turn has had no end, so its edits count with the next, less the files that were changed since. */
  beginTurn(): void {
    const lastAt = statOf(this.#log)?.mtimeMs ?? 0;
    const untouched = this.#edits().filter(({ top, path }) => (statOf(join(top, path))?.mtimeMs ?? 0) <= lastAt);
    if (untouched.length > 0) replaceFile(this.#log, `${JSON.stringify(untouched)}\n`);
    else this.#forget();
    removeOlder(dirname(this.#folder), KEPT_MS);
  }

  /**
   * Ends the turn, and gives what `tell` has to say of its edits. If that is anything, the agent goes on, and its next
   * end is passed in silence.
   */
  async endTurn(tell: (edits: OwnEdit[]) => Promise<string | undefined>): Promise<string | undefined> {
    const edits = this.#edits();
    const told = await (edits.length > 0 ? tell(edits) : Promise.resolve(undefined)).finally(() => this.#forget());
    if (told) replaceFile(this.#told, "");
    return told;
  }

  /** The first entry of each file. There are none to tell of once the agent has been told. */
  #edits(): OwnEdit[] {
    const lines = existsSync(this.#told) ? [] : textIn(this.#log).split("\n");
    // Only `add` writes these lines. One that a killed hook has torn is no JSON.
    const all = lines.flatMap((line) => (jsonIn(line) ?? []) as OwnEdit[]);
    return [...new Map(all.reverse().map((edit) => [join(edit.top, edit.path), edit])).values()];
  }

  #copyOf(key: string): string {
    return join(this.#folder, digest(key, 32));
  }

  #forget(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
